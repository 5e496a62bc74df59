"""The rule mlir_canonicalize, in a workspace of its own."""

import json
import re
import shutil

import pytest

from tests.support.bazel import LOAD, BazelProject
from tests.support.files import make
from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL, add_chain
from tests.support.programs import BIN, CANON, CANOND, EXAMPLES, ROOT, mlir_opt, scratch_folder

BUILD = """
load("@rules_canon//:defs.bzl", "mlir_canonicalize")
mlir_canonicalize(name = "done", srcs = glob(["chains/*.mlir"]))
mlir_canonicalize(name = "traced", srcs = ["zero.mlir"], trace = True, flags = ["--canonicalize=top-down=false fold"])
mlir_canonicalize(name = "broken", srcs = ["broken.mlir"])
"""

CHAINS = 12

DOUBLING = b"func.func @f(%x: i32) -> i32 {\n  %y = arith.addi %x, %x : i32\n  return %y : i32\n}\n"
PATTERN = (EXAMPLES / "double.pdl").read_bytes()


class Project(BazelProject):
    def __init__(self, folder):
        super().__init__(folder)
        (self.root / "ir/chains").mkdir(parents=True)
        (self.root / "WORKSPACE").write_text(self.documented("local_repository"))
        (self.root / "ir/BUILD").write_text(BUILD)
        (self.root / "ir/zero.mlir").write_bytes(ADD_ZERO)
        (self.root / "ir/broken.mlir").write_bytes(b"\n\n  oops")
        for length in range(1, CHAINS + 1):
            (self.root / f"ir/chains/{length}.mlir").write_bytes(add_chain(length))


@pytest.fixture(scope="module")
def project():
    with scratch_folder() as folder:
        made = Project(folder)
        yield made
        made.bazel("clean", "--expunge")


def test_one_worker_serves_many_actions_and_a_change_rebuilds_one(project):
    flags = ("//ir:done", "--experimental_worker_multiplex", "--worker_verbose", "--jobs=8")
    log = project.build(*flags)
    assert f"{CHAINS} worker" in log or f"{CHAINS} multiplex-worker" in log
    assert len(set(re.findall(r"logging to (\S+)", log))) == 1
    for length in range(1, CHAINS + 1):
        expected = mlir_opt("--canonicalize", stdin=add_chain(length)).stdout
        assert project.output(f"done/chains/{length}.mlir") == expected

    (project.root / "ir/chains/3.mlir").write_bytes(ADD_ZERO)
    assert re.search(r"\b1 (multiplex-)?worker\b", project.build(*flags))
    assert project.output("done/chains/3.mlir") == ADD_ZERO_CANONICAL


def test_a_plain_action_gives_the_same_bytes_as_a_worker_and_can_be_cached(project):
    flags = ("//ir:traced", "--output_groups=+traces")
    cache = f"--disk_cache={project.folder}/disk"
    built = []
    for more, strategy in (([], "worker"), (["--strategy=MlirCanonicalize=sandboxed", cache], "sandbox"),
                           ([cache], "cache hit")):
        project.bazel("clean")
        assert re.search(rf"processes: .*{strategy}", project.build(*flags, *more))
        built.append((project.output("traced/zero.mlir"), project.output("traced/zero.mlir.trace.json")))
    [(output, trace)] = set(built)
    assert output == ADD_ZERO_CANONICAL
    assert json.loads(trace)["steps"][0]["root"]["locations"][0]["file"] == "ir/zero.mlir"


def test_the_documented_target(project):
    make(project.root, {"manual/BUILD": project.documented('"canonical"').encode(), "manual/a.mlir": ADD_ZERO})
    project.build("//manual:canonical")
    assert (project.root / "bazel-bin/manual/canonical/a.mlir").read_bytes() == ADD_ZERO_CANONICAL


@pytest.mark.parametrize("strategy", ["worker", "sandboxed"])
def test_a_broken_input_fails_with_its_file_and_line(project, strategy):
    result = project.bazel("build", "//ir:broken", f"--strategy=MlirCanonicalize={strategy}")
    assert result.returncode == 1 and b"ir/broken.mlir:3:3: error: custom op 'oops'" in result.stderr


@pytest.mark.parametrize("strategy", ["worker", "sandboxed"])
def test_editing_a_file_that_a_flag_names_rebuilds(project, strategy):
    spellings = [["--pdl-patterns=own/p.pdl"], ["-pdl-patterns=./own/p.pdl"], ["--pdl-patterns", "own/p.pdl"],
                 ["-pdl-patterns", "own/p.pdl"]]
    build = LOAD
    for number, flags in enumerate(spellings):
        build += f'mlir_canonicalize(name = "t{number}", srcs = ["a.mlir"], flags = {["--canonicalize", *flags]})\n'
    build += project.documented('"doubled"')
    make(project.root, {"own/BUILD": build.encode(), "own/a.mlir": DOUBLING,
                        "patterns/BUILD": b'exports_files(["double.pdl"])'})
    for factor in (2, 3):
        pattern = PATTERN.replace(b"= 2 :", b"= %d :" % factor)
        make(project.root, {"own/p.pdl": pattern, "patterns/double.pdl": pattern})
        assert "is not rebuilt" not in project.build("//own:all", f"--strategy=MlirCanonicalize={strategy}")
        for target in ("t0", "t1", "t2", "t3", "doubled"):
            assert b"arith.constant %d :" % factor in project.output(f"{target}/a.mlir", "own")


def test_every_kind_of_file_is_an_input(project):
    flags = [f"--{flag}={flag}" for flag in ("transform-script", "load-dialect-plugin", "load-pass-plugin")]
    files = {flag.split("=")[1]: b"" for flag in flags}
    build = f'{LOAD}mlir_canonicalize(name = "kinds", srcs = ["a.mlir"], flags = {flags})'
    make(project.root, {"BUILD": build.encode(), "a.mlir": ADD_ZERO, **files})
    [inputs] = re.findall(r"Inputs: \[(.*)\]", project.bazel("aquery", "//:kinds").stdout.decode())
    assert set(files) <= set(inputs.split(", "))


def test_a_file_that_bazel_cannot_track_still_works_with_a_warning(project):
    flags = ["--canonicalize", f"--pdl-patterns={project.folder}/outside.pdl"]
    build = LOAD + f"""
mlir_canonicalize(name = "absolute", srcs = ["a.mlir"], flags = {flags})
mlir_canonicalize(name = "selected", srcs = ["a.mlir"], flags = select({{"//conditions:default": {flags}}}))
"""
    make(project.root, {"../outside.pdl": PATTERN, "loose/BUILD": build.encode(), "loose/a.mlir": DOUBLING})
    assert project.build("//loose:all").count("outside.pdl changes; add that file to `data`") == 2
    assert b"arith.muli" in project.output("absolute/a.mlir", "loose")
    assert b"arith.muli" in project.output("selected/a.mlir", "loose")


def test_a_worker_serves_the_plugin_as_it_is_now(project):
    flags = ["--canonicalize", "--allow-unregistered-dialect", "--load-dialect-plugin=plugged/dialect.so"]
    build = f'{LOAD}mlir_canonicalize(name = "done", srcs = ["a.mlir"], flags = {flags})'
    make(project.root / "plugged", {"BUILD": build.encode(), "a.mlir": (EXAMPLES / "dialect/lamp.mlir").read_bytes()})
    for plugin, knows_lamp in (("core/testing/faulty.so", False), ("docs/examples/dialect/lamp.so", True)):
        shutil.copyfile(BIN / plugin, project.root / "plugged/new")
        (project.root / "plugged/new").rename(project.root / "plugged/dialect.so")
        project.build("//plugged:done", "--strategy=MlirCanonicalize=worker")
        assert (b"lamp.flip" not in project.output("done/a.mlir", "plugged")) == knows_lamp


@pytest.fixture
def own_programs(project, folder):
    """Points the project at a folder with a team's own server, and gives it a target in that server's dialect."""
    workspace = project.root / "WORKSPACE"
    usual = workspace.read_text()
    workspace.write_text(usual.replace('name = "canon_programs"', f'name = "canon_programs", path = "{folder}"'))
    make(project.root / "lamp", {"BUILD": f'{LOAD}mlir_canonicalize(name = "done", srcs = ["a.mlir"])'.encode(),
                                 "a.mlir": (EXAMPLES / "dialect/lamp.mlir").read_bytes()})
    (folder / "canond").symlink_to(BIN / "docs/examples/dialect/lamp_canond")
    yield folder
    workspace.write_text(usual)


def test_a_teams_own_server_does_the_work_until_it_is_replaced(project, own_programs):
    shutil.copy(CANON, own_programs)
    # Once a multiplex worker has had requests in parallel, Bazel keeps it even if its programs change.
    project.build("//lamp:done", "//ir:done", "--experimental_worker_multiplex", "--jobs=8")
    assert b"lamp.flip" not in project.output("done/a.mlir", "lamp")

    (own_programs / "canond").unlink()
    shutil.copy(CANOND, own_programs)
    result = project.bazel("build", "//lamp:done", "--experimental_worker_multiplex")
    assert result.returncode == 1 and b"lamp/a.mlir:" in result.stderr


def test_a_client_that_would_start_another_server_is_refused(project, own_programs):
    (own_programs / "canon").symlink_to(CANON)
    result = project.bazel("build", "//lamp:done")
    assert result.returncode == 1 and f"and not {own_programs}/canond; put a copy of canon".encode() in result.stderr


def test_the_checkouts_bazelrc_draws_no_warning(folder):
    result = Project(folder).bazel("--batch", f"--bazelrc={ROOT}/tests/build_systems/bazelrc", "info", "release")
    assert result.returncode == 0 and b"bazelrc" not in b"".join(re.findall(b"WARNING.*", result.stderr))
