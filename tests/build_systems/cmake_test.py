"""The function mlir_canonicalize, under Ninja and under Make."""

import json
import os
import re

import pytest

from tests.support.files import make
from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL, add_chain
from tests.support.programs import BIN, CANON_OPT, EXAMPLES, ROOT, mlir_opt, run, running_server

PROJECT = """
cmake_minimum_required(VERSION 3.20)
project(example NONE)
find_package(Canon REQUIRED)
mlir_canonicalize(chains SOURCES a/x.mlir "b b/x.mlir" FLAGS "--canonicalize=top-down=false max-iterations=5")
mlir_canonicalize(traced SOURCES zero.mlir OUTPUT_DIR out TRACE)
file(WRITE "${CMAKE_BINARY_DIR}/listed" "${traced_OUTPUTS}")
"""


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_builds_rebuilds_one_output_and_names_a_broken_line(folder, generator):
    source, out = folder / "source", folder / "build"
    for name, text in (("a/x.mlir", add_chain(2)), ("b b/x.mlir", add_chain(3)), ("zero.mlir", ADD_ZERO),
                       ("CMakeLists.txt", PROJECT.encode())):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_bytes(text)
    run("cmake", "-G", generator, "-S", source, "-B", out, f"-DCanon_DIR={ROOT}/deploy/cmake",
        f"-DCANON_OPT={CANON_OPT}", check=True)
    assert (out / "listed").read_text() == f"{out}/out/zero.mlir"

    with running_server() as server:
        def build():
            result = run("cmake", "--build", out, env=os.environ | {"CANON_SERVER": server.address})
            requests = server.log.read_text().count("rpc=Canonicalize")
            return result.returncode, (result.stdout + result.stderr).decode(), requests

        assert build()[::2] == (0, 3)
        assert (out / "chains/b b/x.mlir").read_bytes() == mlir_opt("--canonicalize", stdin=add_chain(3)).stdout
        assert len(json.loads((out / "out/zero.mlir.trace.json").read_text())["steps"]) == 2
        assert build()[::2] == (0, 3)

        (source / "a/x.mlir").write_bytes(ADD_ZERO)
        assert build()[::2] == (0, 4)
        assert (out / "chains/a/x.mlir").read_bytes() == ADD_ZERO_CANONICAL

        (source / "a/x.mlir").write_bytes(b"\n  oops")
        status, said, _ = build()
        assert status != 0 and f"{source}/a/x.mlir:2:3: error" in said


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_editing_a_file_that_a_flag_names_rebuilds_the_targets_that_use_it(folder, generator):
    pattern, plugin = (EXAMPLES / "double.pdl").read_bytes(), (BIN / "docs/examples/dialect/lamp.so").read_bytes()
    script = b"""module attributes {transform.with_named_sequence} {
                   transform.named_sequence @__transform_main(%root: !transform.any_op) { transform.yield } }"""
    targets = {
        "a a.pdl": (pattern, '"--pdl-patterns=${CMAKE_SOURCE_DIR}/a a.pdl"'),
        "build/b.pdl": (pattern, "-pdl-patterns b.pdl"),
        "c.pdl": (pattern, "--pdl-patterns $<1:${CMAKE_SOURCE_DIR}/c.pdl>"),
        "d.pdl": (pattern, "$<1:--pdl-patterns=../d.pdl> DEPENDS d.pdl"),
        "script.mlir": (script, "-transform-script=../script.mlir"),
        "build/dialect.so": (plugin, "--load-dialect-plugin dialect.so"),
        "passes.so": (plugin, "--load-pass-plugin=../passes.so"),
        "lib/searched.so": (plugin, "--load-dialect-plugin=searched.so DEPENDS lib/searched.so"),
    }
    project = "cmake_minimum_required(VERSION 3.20)\nproject(example NONE)\nfind_package(Canon REQUIRED)\n"
    for number, (name, (contents, flags)) in enumerate(targets.items()):
        project += f"mlir_canonicalize(t{number} SOURCES {number}.mlir FLAGS --canonicalize {flags})\n"
        make(folder, {name: contents, f"{number}.mlir": ADD_ZERO, "CMakeLists.txt": project.encode()})
    run("cmake", "-G", generator, "-B", "build", f"-DCanon_DIR={ROOT}/deploy/cmake", f"-DCANON_OPT={CANON_OPT}",
        cwd=folder, check=True)

    def rebuilt():
        environment = os.environ | {"CANON_LOCAL": "1", "LD_LIBRARY_PATH": f"{folder}/lib"}
        result = run("cmake", "--build", folder / "build", env=environment)
        assert result.returncode == 0, result.stdout + result.stderr
        return {int(number) for number in re.findall(rb"Canonicalizing (\d+)", result.stdout)}

    assert rebuilt() == set(range(len(targets)))
    for number, name in enumerate(targets):
        # The times are set outright, since an edit may fall into the same tick of the clock as the build.
        later = (folder / f"build/t{number}/{number}.mlir").stat().st_mtime + 3600
        os.utime(folder / name, (later, later))
        assert rebuilt() == {number}
        os.utime(folder / name, (1, 1))


def test_both_rules_know_every_flag_that_names_an_input_file():
    flags = set(re.findall(r"--([\w-]+) FILE", run(CANON_OPT, "--help").stdout.decode()))
    outputs, credentials = {"o", "trace-out"}, {"tls-ca", "tls-cert", "tls-key", "token-file"}
    [in_cmake] = re.findall(r"set\(file_flag (.*)", (ROOT / "deploy/cmake/CanonConfig.cmake").read_text())
    [in_bazel] = re.findall(r"_FILE_FLAGS = (.*)", (ROOT / "deploy/bazel/defs.bzl").read_text())
    for listed in (in_cmake, in_bazel):
        assert set(re.findall(r"\w[\w-]+", listed)) == flags - outputs - credentials
