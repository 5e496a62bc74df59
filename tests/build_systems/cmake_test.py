"""The function mlir_canonicalize, under Ninja and under Make."""

import json
import os

import pytest

from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL, add_chain
from tests.support.programs import CANON_OPT, ROOT, mlir_opt, run, running_server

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
