# mlir-opt and its server, for whichever MLIR CMake finds. One pair links libMLIR.so, and the other the archives.
cmake_minimum_required(VERSION 3.20)
project(upstream_opt C CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(MLIR REQUIRED CONFIG)
find_package(Canon REQUIRED)
include_directories(SYSTEM ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
if(NOT LLVM_ENABLE_ASSERTIONS)
  add_compile_definitions(NDEBUG)
endif()
# No packaged MLIR has assertions. This way the server's own code at least meets those in MLIR's headers.
set(LLVM_ENABLE_ASSERTIONS ON)
add_compile_options(-fPIC -fvisibility-inlines-hidden)

# It includes the headers of every dialect and pass, so it is compiled only once.
add_library(register OBJECT register.cc)

add_executable(shared-opt main.cc)
target_link_libraries(shared-opt PRIVATE register MLIR LLVM)
canon_add_server(shared-opt)

get_property(archives GLOBAL PROPERTY MLIR_ALL_LIBS)
# These are not needed, and some of them would bring libMLIR.so along.
list(FILTER archives EXCLUDE REGEX "CAPI|ExecutionEngine|JitRunner|MlirOptMain|SparseTensorRuntime|^MLIR$|^mlir_")
add_executable(static-opt main.cc)
target_link_libraries(static-opt PRIVATE register ${archives})
canon_add_server(static-opt)

# Debian has MLIR's test dialects and passes too, as archives without headers. tests/conformance/run-lines gives the
# source that registers the passes.
if(TEST_PASSES_SOURCE)
  file(GLOB test_archives "${LLVM_LIBRARY_DIR}/libMLIR*Test*.a")
  list(FILTER test_archives EXCLUDE REGEX "Translation")
  add_executable(test-opt test_opt.cc "${TEST_PASSES_SOURCE}")
  target_link_libraries(test-opt PRIVATE register -Wl,--start-group ${test_archives} -Wl,--end-group MLIR LLVM)
  target_include_directories(test-opt PRIVATE ../../..)
  canon_add_server(test-opt)
endif()
