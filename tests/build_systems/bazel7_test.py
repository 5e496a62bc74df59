"""The two ways to load the rules in Bazel 7, without a network. $CANON_BAZEL7 is the prefix of that Bazel."""

import os
import shutil
from pathlib import Path

import pytest

from tests.support.bazel import LOAD, BazelProject
from tests.support.files import make
from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL
from tests.support.programs import BIN, CANON, EXAMPLES, scratch_folder

# Bazel itself depends on these modules, and would fetch them from a registry. The rules use none of them.
BAZELS_OWN_MODULES = ["apple_support", "buildozer", "platforms", "protobuf", "rules_cc", "rules_java", "rules_license",
                      "rules_proto", "rules_python", "zlib"]


def stand_in_modules(project):
    """Returns the flags that put a folder in the place of each of Bazel's own modules."""
    modules = project.folder / "modules"
    installed = Path(project.bazel("info", "--noenable_bzlmod", "install_base").stdout.decode().strip())
    shutil.copytree(installed / "platforms", modules / "platforms")
    make(modules, {f"{name}/MODULE.bazel": f'module(name = "{name}")\n'.encode() for name in BAZELS_OWN_MODULES})
    with (modules / "platforms/MODULE.bazel").open("a") as module:
        module.write('use_repo(use_extension("//host:extension.bzl", "host_platform"), "host_platform")\n')
    return [f"--override_module={name}={modules}/{name}" for name in BAZELS_OWN_MODULES]


@pytest.fixture(scope="module")
def project():
    prefix = os.environ["CANON_BAZEL7"]
    with scratch_folder() as folder:
        # This Bazel must unpack itself into its prefix, because its sandbox finds libraries by a relative path.
        made = BazelProject(folder, f"{prefix}/bin/bazel", f"--output_base={folder}/cache",
                            JAVA_HOME=f"{prefix}/lib/jvm")
        (folder / "empty").mkdir()
        make(made.root, {
            "WORKSPACE": b"",
            ".bazelrc": f"common --registry=file://{folder}/empty --experimental_repository_disable_download".encode(),
            "ir/BUILD": made.documented('"canonical"').encode(),
            "ir/a.mlir": ADD_ZERO,
            "lamp/BUILD": f'{LOAD}mlir_canonicalize(name = "done", srcs = ["a.mlir"])'.encode(),
            "lamp/a.mlir": (EXAMPLES / "dialect/lamp.mlir").read_bytes(),
        })
        yield made
        made.bazel("clean", "--expunge")


@pytest.fixture(scope="module")
def as_module(project):
    return ["--noenable_workspace", *stand_in_modules(project)]


def write_module(project, more=""):
    (project.root / "MODULE.bazel").write_text(project.documented("bazel_dep") + more)


@pytest.mark.parametrize("strategy, reported", [("worker", "1 worker"), ("sandboxed", "-sandbox")])
def test_the_documented_module(project, as_module, strategy, reported):
    write_module(project)
    project.bazel("clean", *as_module)
    assert reported in project.build("//ir:canonical", f"--strategy=MlirCanonicalize={strategy}", *as_module)
    assert project.output("canonical/a.mlir") == ADD_ZERO_CANONICAL


def test_a_module_names_a_teams_own_programs(project, as_module, folder):
    write_module(project)
    assert b"lamp/a.mlir:" in project.bazel("build", "//lamp:done", *as_module).stderr

    shutil.copy(CANON, folder)
    (folder / "canond").symlink_to(BIN / "docs/examples/dialect/lamp_canond")
    write_module(project, project.documented("use_extension").replace("/opt/foo/bin", str(folder)))
    project.build("//lamp:done", *as_module)
    assert b"lamp.flip" not in project.output("done/a.mlir", "lamp")


def test_a_module_cannot_name_two_folders(project, as_module):
    write_module(project, project.documented("use_extension") + 'canon.programs(path = "/opt/bar/bin")\n')
    result = project.bazel("build", "//ir:canonical", *as_module)
    assert result.returncode == 1 and b"canon.programs() is called 2 times" in result.stderr


def test_another_module_uses_the_rules_but_does_not_choose_the_programs(project, as_module):
    pattern_flags = ["--canonicalize", "--pdl-patterns=external/models~/double.pdl"]
    make(project.folder / "models", {
        "MODULE.bazel": ('module(name = "models")\nbazel_dep(name = "rules_canon")\n' +
                         project.documented("use_extension")).encode(),
        "BUILD": f'{LOAD}mlir_canonicalize(name = "done", srcs = ["a.mlir"], flags = {pattern_flags})'.encode(),
        "a.mlir": ADD_ZERO,
        "double.pdl": (EXAMPLES / "double.pdl").read_bytes(),
    })
    write_module(project, 'bazel_dep(name = "models")\nlocal_path_override(module_name = "models", path = "../models")')
    assert "is not rebuilt" not in project.build("@models//:done", *as_module)
    assert project.output("done/a.mlir", "external/models~") == ADD_ZERO_CANONICAL


def test_the_documented_workspace(project):
    (project.root / "WORKSPACE").write_text(project.documented("local_repository"))
    project.bazel("clean", "--noenable_bzlmod")
    project.build("//ir:canonical", "--noenable_bzlmod")
    assert project.output("canonical/a.mlir") == ADD_ZERO_CANONICAL
