# Flang's optimizer behind canond, from Debian's libflang-22-dev. docs/own-compiler.md shows how to build and use it.
cmake_minimum_required(VERSION 3.20)
project(flang-opt C CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(MLIR REQUIRED CONFIG)
# Flang's libraries ask for this one, which the optimizer does not use.
add_library(clang-cpp INTERFACE IMPORTED)
find_package(Flang REQUIRED CONFIG HINTS "${MLIR_DIR}/../flang")
list(APPEND CMAKE_MODULE_PATH "${MLIR_CMAKE_DIR}" "${LLVM_CMAKE_DIR}")
include(AddLLVM)
include(HandleLLVMOptions)
include_directories(SYSTEM ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})

add_llvm_executable(flang-opt flang_opt.cc)
target_include_directories(flang-opt SYSTEM PRIVATE ${FLANG_INCLUDE_DIRS})
target_compile_definitions(flang-opt PRIVATE FLANG_LITTLE_ENDIAN=1)
target_link_libraries(flang-opt PRIVATE flangPasses FIROpenACCSupport FIROpenACCTransforms FIROpenMPSupport MLIR)

find_package(Canon 0.2 REQUIRED)
canon_add_server(flang-opt)
