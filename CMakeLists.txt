cmake_minimum_required(VERSION 3.25)
project(warpsafe VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Dependencies.cmake)
include(cmake/Layer.cmake)

add_subdirectory(src/report)
add_subdirectory(src/kernel)
add_subdirectory(src/analysis)
add_subdirectory(src/frontend)
add_subdirectory(src/cli)

option(WARPSAFE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
if(WARPSAFE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
