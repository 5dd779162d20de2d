find_program(NODE_PROGRAM NAMES node nodejs REQUIRED)
find_program(NPM_PROGRAM npm REQUIRED)

# The libraries go into the build folder, without the linters and the test tools.
set(package_files package.json package-lock.json .npmrc)
list(TRANSFORM package_files PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
add_custom_command(OUTPUT libraries.stamp
  COMMAND ${CMAKE_COMMAND} -E copy ${package_files} .
  COMMAND ${NPM_PROGRAM} ci --omit=dev --prefer-offline --loglevel=error
  COMMAND ${CMAKE_COMMAND} -E touch libraries.stamp
  DEPENDS ${package_files}
  COMMENT "Installing the console's libraries")

file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS src/* ${PROJECT_SOURCE_DIR}/examples/broadcast/*)
add_custom_command(OUTPUT page.cpp
  COMMAND ${NODE_PROGRAM} ${CMAKE_CURRENT_SOURCE_DIR}/build.mjs
  DEPENDS build.mjs tsconfig.json ${page_sources} ${CMAKE_CURRENT_BINARY_DIR}/libraries.stamp
  COMMENT "Bundling the console")

wattshed_library(console SOURCES ${CMAKE_CURRENT_BINARY_DIR}/page.cpp)
target_compile_options(wattshed_console PRIVATE -Wno-overlength-strings)
