"""Compares deploy/debian/linked.txt with the symbols in the programs."""

import functools
from pathlib import Path

import pytest

from tests.support.programs import CANON, CANON_OPT, CANOND, ROOT, run

ROWS = [line.split()[:3] for line in (ROOT / "deploy/debian/linked.txt").read_text().splitlines() if line[0] != "#"]

# A piece of a symbol that a program defines only if it has the library's code. fmt and xxHash are always inlined, so
# their users stand for them.
MARKS = {
    "abseil": "_ZN4absl", "c-ares": "ares_init", "cli11": "_ZN3CLI", "fmt": "_ZN6spdlog", "gcc-runtime": "frame_dummy",
    "glibc": " _start\n", "grpc": "grpc_init", "grpc-proto": "_ZN4grpc6health2v1", "mlir": "_ZN4test11TestDialect",
    "libevent": "evhttp_new", "llvm-lsp": "_ZN4llvm3lsp13JSONTransport", "nghttp2": "nghttp2_session_del",
    "openssl": "SSL_CTX_new", "prometheus-cpp": "_ZN10prometheus", "protobuf": "_ZN6google8protobuf", "re2": "_ZN3re2",
    "spdlog": "_ZN6spdlog", "utf8_range": "utf8_naive", "xxhash": "RingHash", "z3": "_ZN2z3", "zlib": "inflateInit",
}

LIBRARY_FOLDERS = ["*-linux-gnu", "gcc/*/*", "llvm-22/lib"]

each_program = pytest.mark.parametrize("program", [CANON, CANON_OPT, CANOND], ids=lambda program: program.name)


@functools.cache
def symbols(program):
    return run("nm", "--defined-only", "--no-sort", program, check=True).stdout.decode()


@functools.cache
def index_of(archive):
    """The symbols that an archive defines. Its first member lists them, which is much quicker to read than with nm."""
    with archive.open("rb") as file:
        if file.read(8) != b"!<arch>\n" or not (header := file.read(60)).startswith(b"/ "):
            return set()
        index = file.read(int(header[48:58]))
    return set(index[4 + 4 * int.from_bytes(index[:4], "big"):].decode().split("\0"))


def unexplained_archives(program, packages):
    """Returns the installed archives that have a function of the program which none of `packages` has."""
    functions = {line.split()[2] for line in symbols(program).splitlines() if " T " in line} - {"main"}
    for path in run("dpkg-query", "--listfiles", *packages, check=True).stdout.decode().splitlines():
        if path.endswith(".a"):
            functions -= index_of(Path(path))
    installed = [archive for folder in LIBRARY_FOLDERS for archive in Path("/usr/lib").glob(f"{folder}/*.a")]
    return {archive.name for archive in installed if archive.exists() and functions & index_of(archive)}


def listed_packages(program):
    return {package for _, packages, programs in ROWS if program.name in programs.split(",")
            for package in packages.split(",")}


@each_program
def test_a_library_is_listed_for_the_programs_that_have_it(program):
    listed = {name for name, _, programs in ROWS if program.name in programs.split(",")}
    assert listed == {name for name, mark in MARKS.items() if mark in symbols(program)}


@each_program
def test_no_linked_archive_is_left_out(program):
    assert unexplained_archives(program, listed_packages(program)) == set()


def test_an_archive_that_is_left_out_would_be_found():
    assert "libMLIRTestDialect.a" in unexplained_archives(CANOND, listed_packages(CANOND) - {"libmlir-22-dev"})
