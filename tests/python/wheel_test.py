"""The wheel, installed with pip in a virtual environment outside the source tree."""

import os

import pytest

from tests.support.manual import blocks
from tests.support.modules import add_chain
from tests.support.programs import CANON, CANOND, EXAMPLES, ROOT, mlir_opt, run, scratch_folder


@pytest.fixture(scope="module")
def python():
    with scratch_folder() as folder:
        made = run(ROOT / "tools/wheel", folder / "dist")
        assert made.returncode == 0, made.stderr.decode()
        [wheel] = (folder / "dist").iterdir()
        version = run(CANOND, "--version").stdout.decode().split()[1]
        assert wheel.name == f"canon_mlir-{version}-py3-none-any.whl"
        # Debian's packages stand in for the index, so pip checks the declared dependencies against them.
        run("/usr/bin/python3", "-m", "venv", "--system-site-packages", "--without-pip", folder / "venv", check=True)
        installed = run(folder / "venv/bin/python", "-m", "pip", "install", "--no-index", wheel)
        assert installed.returncode == 0, installed.stderr.decode()
        assert b"satisfied: grpcio" in installed.stdout and b"satisfied: protobuf" in installed.stdout
        yield folder / "venv/bin/python"


@pytest.fixture
def script(python, folder):
    """Runs Python with nothing on PATH but `canon`."""
    return lambda *arguments: run(python, *arguments, cwd=folder, env=os.environ | {"PATH": str(CANON.parent)})


def test_the_manuals_examples_run(script, folder):
    (folder / "docs").symlink_to(ROOT / "docs")
    ran = script("-c", "\n".join(blocks(ROOT / "docs/python.md", "python")))
    assert (ran.returncode, ran.stderr.decode()) == (0, "")
    assert ran.stdout.startswith(mlir_opt("--canonicalize", "--cse", EXAMPLES / "simplify.mlir").stdout)
    assert b"arith.addi comes from lines [" in ran.stdout and b"<html" in (folder / "run.html").read_bytes()


def test_the_example_program(script, folder):
    (folder / "good.mlir").write_bytes(add_chain(2))
    good = script(EXAMPLES / "canonicalize.py", "good.mlir")
    assert good.stdout == mlir_opt("--canonicalize", stdin=add_chain(2)).stdout
    assert good.stderr == b"AddIAddConstant rewrote arith.addi\n"
    (folder / "bad.mlir").write_bytes(b"\n oops")
    bad = script(EXAMPLES / "canonicalize.py", "bad.mlir")
    assert bad.returncode == 1 and bad.stderr.startswith(b"bad.mlir:2:2: error: custom op 'oops' is unknown")


def test_a_type_checker_sees_the_types(script, folder):
    (folder / "user.py").write_text("""import canon
client = canon.Client()
result = client.optimize("", strict=True)
reveal_type(client.why(result, 1)[0].op.input.line)
reveal_type(next(client.batch([b""])).source)
client.optimize("", strict="yes")
async def main() -> None:
    reveal_type((await canon.AsyncClient().optimize("")).text)
""")
    lines = script("-m", "mypy", "--enable-incomplete-feature=Unpack", "user.py").stdout.decode().splitlines()
    assert [line.split('"')[1] for line in lines[:-1]] == ["builtins.int", "builtins.bytes", "strict", "builtins.str"]
