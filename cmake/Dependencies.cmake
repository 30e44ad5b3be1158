find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_library(CLANG_CPP_LIBRARY clang-cpp HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
find_library(Z3_LIBRARY z3 REQUIRED)
find_path(Z3_INCLUDE_DIR z3++.h REQUIRED)

add_library(deps::llvm INTERFACE IMPORTED)
target_include_directories(deps::llvm INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(deps::llvm INTERFACE LLVM)

add_library(deps::clang INTERFACE IMPORTED)
target_link_libraries(deps::clang INTERFACE ${CLANG_CPP_LIBRARY} deps::llvm)

add_library(deps::z3 INTERFACE IMPORTED)
target_include_directories(deps::z3 INTERFACE ${Z3_INCLUDE_DIR})
target_link_libraries(deps::z3 INTERFACE ${Z3_LIBRARY})
