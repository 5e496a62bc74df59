"""canon_link_hooks with MLIR's static archives. Bazel runs the same C++ tests against the shared library."""

import os

from tests.support.programs import ROOT, run

PROJECT = f"""
cmake_minimum_required(VERSION 3.20)
project(hooks C CXX)
set(CMAKE_CXX_STANDARD 20)
find_package(MLIR REQUIRED)
include("{ROOT}/core/hooks/hooks.cmake")
file(GLOB sources "{ROOT}/core/hooks/*.cc")
add_library(objects OBJECT ${{sources}})
target_compile_definitions(objects PRIVATE NDEBUG)
target_include_directories(objects PRIVATE "{ROOT}" ${{MLIR_INCLUDE_DIRS}})
target_link_libraries(objects PUBLIC MLIRParser MLIRTransforms gtest_main gmock gtest)
canon_link_hooks(objects STATIC)
file(WRITE plugin.c "void mlirGetPassPluginInfo(void) {{}}")
add_library(plugin MODULE plugin.c)
foreach(linker lld-22 bfd)
  add_executable(${{linker}})
  target_link_libraries(${{linker}} objects -fuse-ld=${{linker}})
endforeach()
"""


# lld also wraps the calls within an object file, and GNU's linker does not.
def test_the_hooks_fire_with_either_linker_but_are_not_trusted_beside_a_plugin(folder):
    (folder / "CMakeLists.txt").write_text(PROJECT)
    for command in (
        ["-G", "Ninja", "-B", "build", "-DCMAKE_CXX_COMPILER=clang++-22", "-DCMAKE_PREFIX_PATH=/usr/lib/llvm-22"],
        ["--build", "build"],
    ):
        result = run("cmake", *command, cwd=folder, timeout=600)
        assert result.returncode == 0, (result.stdout + result.stderr).decode()

    for program in (folder / "build/lld-22", folder / "build/bfd"):
        assert b"libMLIR" not in run("ldd", program, check=True).stdout
        result = run(program)
        assert result.returncode == 0 and b"[  PASSED  ]" in result.stdout, result.stdout.decode()
        beside_plugin = run(program, env=os.environ | {"LD_PRELOAD": str(folder / "build/libplugin.so")})
        assert b"[  FAILED  ] HooksTest.PassTheirOwnCheck" in beside_plugin.stdout
