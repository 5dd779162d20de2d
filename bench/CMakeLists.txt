find_package(benchmark REQUIRED)

wattshed_library(bench_cases SOURCES case_generator.cpp USES model)

add_executable(greedy_bench greedy_bench.cpp)
target_link_libraries(greedy_bench PRIVATE wattshed_bench_cases wattshed_placement benchmark::benchmark_main)

add_custom_target(benchmarks DEPENDS greedy_bench)
