find_package(benchmark REQUIRED)

wattshed_library(bench_cases SOURCES case_generator.cpp USES model)

add_custom_target(benchmarks)
foreach(name greedy_bench optimize_bench)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE wattshed_bench_cases wattshed_placement benchmark::benchmark_main)
  add_dependencies(benchmarks ${name})
endforeach()
