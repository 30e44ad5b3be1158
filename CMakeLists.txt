cmake_minimum_required(VERSION 3.22...3.25)
project(warpsafe VERSION 0.1.0 LANGUAGES NONE
        DESCRIPTION "Finds and repairs synchronization faults in CUDA code, with no GPU")

option(WARPSAFE_PROGRAMS "Build warpsafe and warpsafe-nvcc, which need LLVM" ${PROJECT_IS_TOP_LEVEL})
option(WARPSAFE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(WARPSAFE_INSTALL "Add the rules for installing" ${PROJECT_IS_TOP_LEVEL})

add_library(warpsafe_loops INTERFACE)
add_library(warpsafe::loops ALIAS warpsafe_loops)
set_target_properties(warpsafe_loops PROPERTIES EXPORT_NAME loops)
target_include_directories(warpsafe_loops INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                    $<INSTALL_INTERFACE:include>)
target_compile_features(warpsafe_loops INTERFACE cuda_std_17)
include(cmake/WarpsafeCheck.cmake)

if(WARPSAFE_PROGRAMS)
  # The loop library alone does with less.
  cmake_minimum_required(VERSION 3.25)
  enable_language(C CXX)
  set(CMAKE_CXX_STANDARD 20)
  set(CMAKE_CXX_STANDARD_REQUIRED ON)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

  include(cmake/Dependencies.cmake)
  include(cmake/Layer.cmake)

set(WARPSAFE_SANITIZE "" CACHE STRING "A value of -fsanitize; `thread` applies to the runtime alone")
if(WARPSAFE_SANITIZE AND NOT WARPSAFE_SANITIZE STREQUAL "thread")
  add_compile_options(-fsanitize=${WARPSAFE_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${WARPSAFE_SANITIZE})
endif()

  add_subdirectory(src/report)
  add_subdirectory(src/kernel)
  add_subdirectory(src/analysis)
  add_subdirectory(src/frontend)
  add_subdirectory(src/repair)
  add_subdirectory(src/project)
  add_subdirectory(src/explain)
  add_subdirectory(src/lsp)
  add_subdirectory(src/lowering)
  add_subdirectory(src/runtime)
  add_subdirectory(src/cli)
  add_executable(warpsafe::warpsafe ALIAS warpsafe)

  set(manual ${PROJECT_BINARY_DIR}/man/warpsafe.1)
  add_custom_command(
    OUTPUT ${manual}
    COMMAND ${CMAKE_COMMAND} -DBIN=$<TARGET_FILE_DIR:warpsafe> -DVERSION=${PROJECT_VERSION} -DOUTPUT=${manual}
            -P ${PROJECT_SOURCE_DIR}/cmake/WriteManual.cmake
    DEPENDS warpsafe warpsafe-nvcc cmake/WriteManual.cmake cmake/warpsafe.1.in
    VERBATIM)
  add_custom_target(warpsafe_manual ALL DEPENDS ${manual})

  if(WARPSAFE_TESTS)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()

if(WARPSAFE_INSTALL)
  include(cmake/Install.cmake)
endif()
