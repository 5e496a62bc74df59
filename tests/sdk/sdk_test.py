"""A team follows docs/own-compiler.md, with the unpacked packages and outside the checkout.

The example is built once, because that takes minutes. The tests at the end change it and build it again.
"""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from tests.support.manual import blocks
from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL
from tests.support.programs import BIN, EXAMPLES, ROOT, has_exited, mlir_opt, run, scratch_folder, wait_until

PAGE = ROOT / "docs/own-compiler.md"
PIPELINE = "--pass-pipeline=builtin.module(func.func(cse,canonicalize),lamp-count)"


def text_of(result):
    return " ".join((result.stdout + result.stderr).decode().split())


class Team:
    """A folder with the packages and the example in it, and a user whose shell sets the XDG_* variables."""

    def __init__(self, folder):
        self.folder = folder
        self.usr = folder / "root/usr"
        self.programs = folder / "build/canon/lamp-opt"
        for name in ("home", "runtime", "data"):
            (folder / name).mkdir()
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("CANON_")} | {
            "HOME": f"{folder}/home", "XDG_RUNTIME_DIR": f"{folder}/runtime", "XDG_DATA_HOME": f"{folder}/data",
            "CMAKE_PREFIX_PATH": str(self.usr), "CMAKE_BUILD_PARALLEL_LEVEL": str(len(os.sched_getaffinity(0)))}

    def attempt(self, *command, **options):
        return run(*command, cwd=self.folder, env=self.environment, timeout=3000, **options)

    def run(self, *command, **options):
        result = self.attempt(*command, **options)
        assert result.returncode == 0, result.stdout.decode()[-8000:] + result.stderr.decode()
        return result.stdout.decode()

    def canon(self, *arguments, **options):
        return self.run(self.programs / "canon", *arguments, **options)

    def json(self, *arguments, programs=None):
        return json.loads(self.run((programs or self.programs) / "canon", *arguments, "--format=json"))

    def build(self, *targets):
        return self.run("cmake", "--build", "build", "--target", *targets)

    def edit(self, name, old, new):
        file = self.folder / "lamp" / name
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))

    def symbols(self, program):
        return self.run("nm", "--demangle", program)

    def stop(self, programs):
        """Ends the server of those programs, and removes its runtime folder."""
        table = self.attempt(programs / "canon", "status").stdout.decode()
        if status := dict(re.findall(r"^(server|pid) +(\S+)", table, re.MULTILINE)):
            self.run(programs / "canon", "stop")
            wait_until(lambda: has_exited(int(status["pid"])))
            shutil.rmtree(Path(status["server"].removeprefix("unix:")).parent)


@pytest.fixture(scope="module")
def packages():
    with scratch_folder() as folder:
        environment = os.environ | {"DPKG_DEB_COMPRESSOR_LEVEL": "0"}
        for command in (("deploy/debian/assemble", BIN), ("deploy/debian/assemble-dev",)):
            run(*command, folder, cwd=ROOT, env=environment, timeout=600, check=True)
        yield {path.name.split("_")[0]: path for path in folder.iterdir()}


@pytest.fixture(scope="module")
def team(packages):
    with scratch_folder() as folder:
        team = Team(folder)
        for package in packages.values():
            team.run("dpkg-deb", "--extract", package, "root")
        # Unlike Debian's, most builds of MLIR have no RTTI. So the example is told that this one has none.
        example = team.usr / "share/canon/examples/dialect/CMakeLists.txt"
        example.write_text(re.sub(r"(?=include\(AddLLVM)", "set(LLVM_ENABLE_RTTI OFF)\n", example.read_text()))
        try:
            script = re.sub(r"^(sudo|tests/).*", "", "".join(blocks(PAGE, "sh")), flags=re.MULTILINE)
            team.transcript = team.run("bash", "-euc", script.replace("/usr/share/", f"{team.usr}/share/"))
            yield team
        finally:
            team.stop(team.usr / "bin")
            if (team.programs / "canond").exists():
                team.stop(team.programs)


def test_the_package_matches_the_main_one_and_satisfies_lintian(packages):
    version = run("dpkg-deb", "--field", packages["canon"], "Version").stdout.decode().strip()
    assert packages["canon-dev"].name == f"canon-dev_{version}_all.deb"
    assert f"canon (= {version})".encode() in run("dpkg-deb", "--field", packages["canon-dev"], "Depends").stdout
    result = run("lintian", "--allow-root", "--no-cfg", "--fail-on=error", packages["canon-dev"], timeout=600)
    assert result.returncode == 0, text_of(result)


def test_the_page_shows_what_the_example_has(team):
    example = "".join("".join(path.read_text().split()) for path in (team.folder / "lamp").rglob("*") if path.is_file())
    snippets = blocks(PAGE, "cmake", "cpp", "python")
    assert len(snippets) == 3 and all("".join(snippet.split()) in example for snippet in snippets)


def test_the_lit_suite_passes_through_the_server_and_the_shell_finds_its_runs(team):
    assert re.search(r"Passed: +3 \(100", team.transcript)
    listed = team.canon("trace", "list", "--limit=0")
    assert [listed.count(f"test/{name}.mlir") for name in ("canonicalize", "count", "invalid")] == [1, 2, 1]
    assert "JoinDims" in team.transcript.partition("stands for")[2]


@pytest.mark.parametrize("flags", [["--canonicalize"], [PIPELINE, "--mlir-print-debuginfo"], ["--show-dialects"]])
def test_the_client_prints_what_the_tool_does(team, flags):
    served, real = (team.run(tool, "lamp/lamp.mlir", *flags) for tool in (team.programs / "lamp-opt", "build/lamp-opt"))
    assert served == real and "lamp" in real


def test_nothing_of_upstream_is_forced_on_the_compiler(team):
    assert team.json("status")["dialects"] == ["builtin", "func", "lamp"]
    assert [each["name"] for each in team.json("passes")["passes"]] == ["canonicalize", "cse", "lamp-count"]
    symbols = team.symbols(team.programs / "canond")
    assert "mlir::func::FuncDialect" in symbols
    assert not re.findall(r"mlir::registerAll\w+|test::TestDialect|mlir::(?:scf|spirv|transform)::\w+Dialect", symbols)


def test_it_knows_which_dialects_and_passes_are_mlirs_own(team):
    listed = set(re.findall(r'"(\w+)"', (ROOT / "sdk/without/upstream_dialects.cc").read_text()))
    shown = mlir_opt("--show-dialects").stdout.decode().split()[-1].split(",")
    assert listed == {name for name in shown if not name.startswith("test")}
    passes = (team.folder / "build/canon/.generated/upstream_passes.cc").read_text()
    assert '"CSE:cse "' in passes and ':convert-scf-to-cf "' in passes and "lamp" not in passes


def test_the_server_would_link_against_an_mlir_without_rtti(team):
    objects = list(team.folder.glob("build/CMakeFiles/*canon-objects.dir/**/*.o"))
    needed = team.run("nm", "--demangle", "--undefined-only", *objects)
    assert "typeinfo for google::protobuf::Message" in needed
    assert re.findall(r"typeinfo for (?:mlir|llvm)::.*", needed) == []


def test_code_from_gcc_sees_the_traits_of_debians_mlir(team, folder):
    # A whole server from GCC would take too long, so this builds only the part that makes it possible.
    (folder / "main.cc").write_text("""#include "mlir/IR/OpDefinition.h"
        int main() {
          mlir::MLIRContext context;
          return !mlir::OperationName("builtin.module", &context).hasTrait<mlir::OpTrait::IsIsolatedFromAbove>();
        }""")
    (folder / "CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.20)
        project(traits C CXX)
        find_package(MLIR REQUIRED CONFIG PATHS /usr/lib/llvm-22)
        find_package(Canon REQUIRED)
        add_executable(traits main.cc)
        target_include_directories(traits PRIVATE ${MLIR_INCLUDE_DIRS})
        target_link_libraries(traits MLIR LLVM)
        _canon_match_trait_names(traits)""")
    configured = team.attempt("cmake", "-S", folder, "-B", folder / "build", "-DCMAKE_CXX_COMPILER=g++")
    assert configured.returncode == 0 and "built with Clang" in text_of(configured), text_of(configured)
    team.run("cmake", "--build", folder / "build")
    team.run(folder / "build/traits")


def test_a_late_library_that_brings_in_more_of_mlir_is_refused(team, folder):
    (folder / "tool").mkdir()
    (folder / "tool/main.cc").write_text("int main() {}")
    (folder / "tool/CMakeLists.txt").write_text("""add_executable(foo-opt main.cc)
        target_link_libraries(foo-opt Foo)
        canon_add_server(foo-opt)""")
    (folder / "CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.20)
        project(late C CXX)
        find_package(MLIR REQUIRED CONFIG PATHS /usr/lib/llvm-22)
        find_package(Canon REQUIRED)
        add_subdirectory(tool)
        add_library(Foo INTERFACE)
        target_link_libraries(Foo INTERFACE MLIRTransformDialect)""")
    configured = team.attempt("cmake", "-S", folder, "-B", folder / "build")
    said = " ".join(text_of(configured).split())
    assert configured.returncode != 0 and "defined later links MLIRTransformDialect" in said


def test_the_tool_itself_has_no_server_in_it(team):
    assert "canon::ServerMain" in team.symbols(team.programs / "canond")
    assert "canon::ServerMain" not in team.symbols("build/lamp-opt")
    assert "grpc" not in team.run("objdump", "-p", "build/lamp-opt")


def test_every_trace_command_answers(team):
    team.canon("opt", "lamp/lamp.mlir", "--cse", "--label=build=old")
    other = team.json("trace", "list")["runs"][0]["runId"]
    team.canon("opt", "lamp/lamp.mlir", PIPELINE, "--label=build=new")
    answers = {"list": "lamp.mlir", "stats": "JoinDims", "show last --diff": '- %', "fusions last": "lamp.dim",
               "why last 3": "JoinDims", "fate last 3": "lamp.flip", "why-not last 2": "JoinDims",
               f"diff last {other}": "JoinDims", "export last": "JoinDims", "view last": "</html>",
               "coverage --dialect=lamp": "JoinDims", "compare --base=build=old --new=build=new": "JoinDims"}
    offered = re.findall(r"^  ([a-z-]+)  ", team.canon("trace", "--help").partition("Subcommands:")[2], re.MULTILINE)
    assert set(offered) == {command.split()[0] for command in answers}
    for command, part in answers.items():
        assert part in team.canon("trace", *command.split()), command


def test_the_viewer_is_that_of_the_stock_server(team):
    page = team.canon("trace", "view", "last")
    parts = [path.read_text() for path in sorted((ROOT / "server/export/viewer").glob("*.js"))]
    assert "".join(parts) in page and (ROOT / "server/export/viewer/viewer.css").read_text() in page


def test_a_request_may_bring_patterns_though_the_compiler_has_not_registered_pdl(team):
    (team.folder / "unflip.pdl").write_text("""pdl.pattern @Unflip : benefit(1) {
        %type = type  %light = operand
        %flip = operation "lamp.flip"(%light : !pdl.value) -> (%type : !pdl.type)
        rewrite %flip { replace %flip with (%light : !pdl.value) } }""")
    assert "lamp.flip" not in team.canon("opt", "lamp/test/count.mlir", "--canonicalize", "--pdl-patterns=unflip.pdl")
    refused = team.attempt(team.programs / "canon-opt", "lamp/lamp.mlir", "--transform-script=lamp/lamp.mlir")
    assert refused.returncode != 0 and "transform" in text_of(refused)


def test_mlir_canonicalize_uses_the_compiler(team):
    team.build("evening")
    made = (team.folder / "build/evening/lamp.mlir").read_text()
    assert made == team.run("build/lamp-opt", "--canonicalize", "lamp/lamp.mlir")


def test_two_builds_and_the_stock_server_never_mix(team):
    stock, second = team.usr / "bin", team.folder / "second"
    shutil.copytree(team.programs, second, symlinks=True)
    first_pid = team.json("status")["pid"]
    try:
        assert team.run(stock / "canon-opt", "--canonicalize", stdin=ADD_ZERO).encode() == ADD_ZERO_CANONICAL
        team.run(second / "lamp-opt", "--canonicalize", EXAMPLES / "dialect/lamp.mlir")
        assert len({team.json("status", programs=each)["pid"] for each in (stock, second, team.programs)}) == 3
        assert [len(team.json("trace", "list", programs=each)["runs"]) for each in (stock, second)] == [1, 1]
        assert (team.folder / "runtime/canon/canond.sock").exists()
        assert (team.folder / "data/canon/runs.sqlite").exists()
        assert len(list(team.folder.glob("home/.local/share/canon/compilers/lamp-opt-*/runs.sqlite"))) == 2
    finally:
        team.stop(second)
    assert team.json("status")["pid"] == first_pid

    (second / "canond.name").write_text("../lamp\n")
    assert "canond.name must" in text_of(team.attempt(second / "canon", "status"))
    (second / "canond.name").unlink()
    stock_pid = team.json("status", programs=stock)["pid"]
    assert "canond.name is missing" in text_of(team.attempt(second / "canon", "status"))
    assert team.json("status", programs=stock)["pid"] == stock_pid


@pytest.mark.parametrize("lines, said", [
    ("find_package(Canon 99 REQUIRED)", 'requested version "99"'),
    ("find_package(Canon 0.2 REQUIRED)\ncanon_add_server(foo-opt)", "call find_package(MLIR) first"),
    ("find_package(Canon 0.2 REQUIRED)\nadd_library(MLIRIR INTERFACE)\ncanon_add_server(foo-opt)", "no such target"),
    ("find_package(Canon 0.1 REQUIRED)\nmlir_canonicalize(a SOURCES a.mlir COMPILER foo-opt)", "canon_add_server(foo-"),
])
def test_a_mistake_in_cmake_is_named(team, folder, lines, said):
    (folder / "CMakeLists.txt").write_text(f"cmake_minimum_required(VERSION 3.20)\nproject(foo NONE)\n{lines}\n")
    result = team.attempt("cmake", "-S", folder, "-B", folder / "build")
    assert result.returncode != 0 and said in text_of(result)


def test_the_main_package_alone_has_its_version_and_asks_for_the_sdk(packages, folder):
    run("dpkg-deb", "--extract", packages["canon"], folder, check=True)
    version = run(folder / "usr/bin/canon", "--version").stdout.decode().split()[1]
    (folder / "CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.20)\nproject(foo NONE)\n"
                                           f"find_package(Canon {version} EXACT REQUIRED)\ncanon_add_server(foo-opt)\n")
    result = run("cmake", "-S", folder, "-B", folder / "build", f"-DCMAKE_PREFIX_PATH={folder}/usr")
    assert result.returncode != 0 and "install the package canon-dev" in text_of(result)


def test_building_the_tool_replaces_the_running_server(team):
    command = (team.programs / "lamp-opt", "--lamp-count", "lamp/lamp.mlir")
    assert "lamp.count = 5" in team.run(*command)
    old = team.json("status")["pid"]
    team.edit("lamp.cc", "int64_t count = 0", "int64_t count = 100")
    team.build("lamp-opt")
    assert "lamp.count = 105" in team.run(*command)
    wait_until(lambda: has_exited(int(old)))
    assert "test/invalid.mlir" in team.canon("trace", "list", "--limit=0")
    team.edit("lamp.cc", "int64_t count = 100", "int64_t count = 0")


def test_it_works_with_a_shared_mlir_and_without_postgresql(team):
    assert "libpq" in (needed := team.run("objdump", "-p", team.programs / "canond")) and "libMLIR" not in needed
    team.run("cmake", "build", "-DMLIR_LINK_MLIR_DYLIB=ON", "-DCANON_WITH_POSTGRESQL=OFF")
    assert re.search(r"Passed: +3 \(100", team.build("check-lamp"))
    assert "libpq" not in (needed := team.run("objdump", "-p", team.programs / "canond")) and "libMLIR" in needed
    assert team.json("status")["dialects"] == ["builtin", "func", "lamp"]
    refused = team.attempt(team.programs / "canond", "--store=postgresql:///runs")
    assert refused.returncode == 1 and "built without PostgreSQL" in text_of(refused)


def test_the_build_says_if_the_line_of_cpp_is_missing(team):
    team.edit("lamp_opt.cc", "canon::ServeIfCanond(argc, argv, registry);", "")
    team.stop(team.programs)  # The failed build removes the server's program.
    result = team.attempt("cmake", "--build", "build", "--target", "lamp-opt")
    assert result.returncode != 0 and "must call canon::ServeIfCanond" in text_of(result)
