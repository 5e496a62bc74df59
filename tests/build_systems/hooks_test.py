"""canon_link_hooks with MLIR's static archives. Bazel runs the same C++ tests against the shared library."""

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
canon_link_hooks(objects)
add_executable(with_lld)
target_link_libraries(with_lld objects)
add_executable(with_gnu_ld)
target_link_libraries(with_gnu_ld objects -fuse-ld=bfd)
"""


def test_the_hooks_fire_with_lld_and_the_check_notices_what_gnu_ld_misses(folder):
    (folder / "CMakeLists.txt").write_text(PROJECT)
    for command in (
        ["-G", "Ninja", "-B", "build", "-DCMAKE_CXX_COMPILER=clang++-22", "-DCMAKE_PREFIX_PATH=/usr/lib/llvm-22"],
        ["--build", "build"],
    ):
        result = run("cmake", *command, cwd=folder, timeout=600)
        assert result.returncode == 0, (result.stdout + result.stderr).decode()

    assert b"libMLIR" not in run("ldd", folder / "build/with_lld", check=True).stdout
    result = run(folder / "build/with_lld")
    assert result.returncode == 0, result.stdout.decode()
    assert b"[  FAILED  ] HooksTest.PassTheirOwnCheck" in run(folder / "build/with_gnu_ld").stdout
