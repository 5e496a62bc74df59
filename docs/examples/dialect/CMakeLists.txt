# A small compiler, set up as MLIR's standalone example is. docs/own-compiler.md walks through it.
cmake_minimum_required(VERSION 3.20)
project(lamp C CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(MLIR REQUIRED CONFIG)
list(APPEND CMAKE_MODULE_PATH "${MLIR_CMAKE_DIR}" "${LLVM_CMAKE_DIR}")
include(AddLLVM)
include(AddMLIR)
include(HandleLLVMOptions)
include_directories(SYSTEM ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})

add_llvm_executable(lamp-opt PARTIAL_SOURCES_INTENDED lamp.cc lamp_opt.cc)
# With -DMLIR_LINK_MLIR_DYLIB=ON, this links libMLIR.so in their place.
mlir_target_link_libraries(lamp-opt PRIVATE MLIRFuncDialect MLIROptLib MLIRTransforms)

find_package(Canon 0.2 REQUIRED)
canon_add_server(lamp-opt)

mlir_canonicalize(evening COMPILER lamp-opt SOURCES lamp.mlir)

find_program(LLVM_EXTERNAL_LIT NAMES lit llvm-lit HINTS "${LLVM_TOOLS_BINARY_DIR}" REQUIRED)
configure_lit_site_cfg("${PROJECT_SOURCE_DIR}/test/lit.site.cfg.py.in" "${PROJECT_BINARY_DIR}/test/lit.site.cfg.py")
add_lit_testsuite(check-lamp "Running the lamp compiler's tests" "${PROJECT_BINARY_DIR}/test" DEPENDS lamp-opt)
