"""Runs the manual's examples as they are written, on free ports of loopback. tests/build_systems has Bazel's."""

import re

import pytest

from tests.support.files import make
from tests.support.manual import blocks, pages
from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL
from tests.support.postgres import psql
from tests.support.programs import BIN, CANON, CANON_OPT, CANOND, EXAMPLES, ROOT, free_port, run

# These build, install or measure.
NOT_RUN = re.compile(r"^(tools/(test|package|wheel)|tests/\S+|bazel|sudo|docker|pip)\b.*", re.MULTILINE)

# tests/sdk follows the page that is left out, which takes a build of its own.
PAGES = [page for page in pages() if page.name != "own-compiler.md"]

# A person waits for a server before typing the next command.
PRELUDE = """set -euo pipefail
trap 'for job in $(jobs -p); do kill -KILL $job; done' EXIT
wait_for_canond() { until grep -q "is listening" log; do kill -0 $! && sleep 0.05 || { cat log >&2; exit 1; }; done; }
wait_for_haproxy() { until canon --server=$CANON_BIND status; do kill -0 $!; done; }
"""


@pytest.fixture(scope="module")
def database(postgres):
    [script] = blocks(ROOT / "docs/fleet.md", "sql")
    psql(postgres.url("postgres"), script)
    return {"PGPORT": str(postgres.port), "PGPASSWORD": re.findall("PASSWORD '(.*)'", script)[0]}


@pytest.fixture
def shell(folder, database):
    """Runs commands in a stand-in for a checkout, with the programs on PATH."""
    links = {"docs": ROOT / "docs", "deploy": ROOT / "deploy", "proto": ROOT / "proto", "bazel-bin": BIN,
             "tools/canon": CANON, **{f"bin/{each.name}": each for each in (CANON, CANON_OPT, CANOND)}}
    for name, target in links.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).symlink_to(target)
    ports = {str(port): str(free_port()) for port in range(7433, 7437)}
    addresses = zip(("BIND", "REPLICA_1", "REPLICA_2", "REPLICA_3"), ports.values())
    environment = {"PATH": f"{folder}/bin:/usr/bin:/usr/sbin", "HOME": str(folder), "XDG_RUNTIME_DIR": str(folder),
                   **database, **{f"CANON_{name}": f"127.0.0.1:{port}" for name, port in addresses}}

    def run_script(script):
        script = NOT_RUN.sub("", script).replace("/tmp/", f"{folder}/").replace("0.0.0.0", "127.0.0.1")
        script = re.sub(r"\b743[3-6]\b", lambda port: ports[port[0]], script)
        script = re.sub(r"^((\w+) .*) &$", r": >log; \1 >log 2>&1 & wait_for_\2", script, flags=re.MULTILINE)
        result = run("bash", "-c", PRELUDE + script, cwd=folder, env=environment)
        assert result.returncode == 0, f"{script}\n{result.stdout.decode()}\n{result.stderr.decode()}"
        return result.stdout.decode()

    yield run_script
    run_script("canon stop")


def words(text):
    return re.sub(r"\b[0-9a-f]{16}\b", "ID", text).split()


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh", "console")], ids=lambda p: p.name)
def test_the_commands_succeed_and_print_what_is_shown(page, shell):
    for script in blocks(page, "sh"):
        shell(script)
    for transcript in blocks(page, "console"):
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript, re.MULTILINE):
            assert words(shell(command + " 2>&1")) == words(shown)


def test_the_cmake_example_builds_and_installs(shell, folder):
    [example] = blocks(ROOT / "docs/build-systems.md", "cmake")
    project = "cmake_minimum_required(VERSION 3.20)\nproject(example NONE)\n" + example
    make(folder, {"CMakeLists.txt": project.encode(), "a.mlir": ADD_ZERO, "sub/b.mlir": ADD_ZERO})
    shell("cmake -B build -DCanon_DIR=$PWD/deploy/cmake; cmake --build build; cmake --install build --prefix done")
    assert (folder / "done/share/models/b.mlir").read_bytes() == ADD_ZERO_CANONICAL


def test_the_cpp_examples_come_from_programs_that_are_built(server):
    sources = ["".join((EXAMPLES / name).read_text().split()) for name in ("client.cc", "dialect/lamp_canond.cc")]
    for example in (each for page in PAGES for each in blocks(page, "cpp")):
        assert any("".join(example.split()) in source for source in sources), example
    assert run(BIN / "docs/examples/client", server.address, stdin=ADD_ZERO).stdout == ADD_ZERO_CANONICAL
