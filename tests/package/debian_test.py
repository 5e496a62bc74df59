"""The Debian package, unpacked outside the source tree."""

import os
import re
import shlex
import sys

import pytest

from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL
from tests.support.programs import BIN, ROOT, run, running_server, scratch_folder

UNIT = "lib/systemd/system/canond.service"


@pytest.fixture(scope="module")
def package():
    with scratch_folder() as folder:
        made = run(ROOT / "deploy/debian/assemble", BIN, folder, cwd=ROOT, timeout=280,
                   env=os.environ | {"DPKG_DEB_COMPRESSOR_LEVEL": "0"})
        assert (made.returncode, made.stderr) == (0, b"")
        [path] = folder.iterdir()
        yield path


@pytest.fixture(scope="module")
def root(package):
    with scratch_folder() as folder:
        run("dpkg-deb", "--extract", package, folder, check=True)
        yield folder


def field(package, name):
    return run("dpkg-deb", "--field", package, name, check=True).stdout.decode().strip()


def test_is_named_for_its_version_and_depends_on_what_it_loads(package, root):
    version = run(root / "usr/bin/canond", "--version").stdout.decode().split()[1]
    assert package.name == f"canon_{version}_{field(package, 'Architecture')}.deb"
    depends = {each.split()[0] for each in field(package, "Depends").split(",")}
    assert {"libmlir-22", "libllvm22", "libpq5", "libsqlite3-0", "libseccomp2"} <= depends
    assert not any(name.endswith("-dev") for name in depends)
    for client in ("canon", "canon-opt"):
        assert b"NEEDED" not in run("objdump", "-p", root / "usr/bin" / client, check=True).stdout


def test_lintian_reports_no_error_and_needs_every_override(package):
    result = run("lintian", "--allow-root", "--no-cfg", "--display-info", "--fail-on=error", package, timeout=280)
    faults = re.findall(r"^E: .*|.*(?:-override|manual-page|groff-message|copyright).*", result.stdout.decode(), re.M)
    assert (result.returncode, faults) == (0, []), result.stderr.decode()


def test_carries_the_licence_and_a_notice_for_all_that_is_linked_in(package, root):
    manual = root / "usr/share/doc/canon"
    exceptions = (ROOT / "LICENSE").read_text().partition("---- LLVM Exceptions")[2].split()
    assert " ".join(exceptions) in " ".join((manual / "copyright").read_text().replace("\n .\n", "\n").split())
    named = re.findall(r"^(\S+)\n  In: canon", (manual / "NOTICE").read_text(), re.MULTILINE)
    assert named == re.findall(r"^\w\S*", (ROOT / "deploy/debian/linked.txt").read_text(), re.MULTILINE)
    for name in named:
        assert "copyright" in (manual / f"notices/{name}.txt").read_text().lower()
    sources = {each.split()[0] for each in field(package, "Static-Built-Using").split(",")}
    assert {"glibc", "grpc", "llvm-toolchain-22", "openssl"} <= sources


def test_the_programs_find_each_other_through_a_link(root, folder):
    environment = {"HOME": str(folder), "XDG_RUNTIME_DIR": str(folder)}
    (folder / "mlir-opt").symlink_to(root / "usr/bin/canon-opt")
    try:
        assert run(folder / "mlir-opt", "--canonicalize", stdin=ADD_ZERO, env=environment).stdout == ADD_ZERO_CANONICAL
        assert b"fold" in run(root / "usr/bin/canon", "trace", "show", "last", env=environment).stdout
    finally:
        run(root / "usr/bin/canon", "stop", env=environment)
    local = run(root / "usr/bin/canon", "opt", "--local", "--canonicalize", stdin=ADD_ZERO, env={})
    assert local.stdout == ADD_ZERO_CANONICAL


def test_the_protos_compile_and_cmake_finds_the_rules(root, folder):
    protos = root / "usr/share/canon/proto"
    run("protoc", f"-I{protos}", f"--cpp_out={folder}", "canon/v1/service.proto", "canon/v1/trace_service.proto",
        check=True)
    (folder / "a.mlir").write_bytes(ADD_ZERO)
    (folder / "CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.20)\nproject(example NONE)\n"
                                           "find_package(Canon REQUIRED)\nmlir_canonicalize(done SOURCES a.mlir)\n")
    run("cmake", "-S", folder, "-B", folder / "build", f"-DCMAKE_PREFIX_PATH={root}/usr", check=True)
    run("cmake", "--build", folder / "build", env=os.environ | {"CANON_LOCAL": "1"}, check=True)
    assert (folder / "build/done/a.mlir").read_bytes() == ADD_ZERO_CANONICAL
    assert (root / "usr/share/doc/canon/proto").samefile(protos)
    assert (root / "usr/share/doc/canon/deploy/haproxy/haproxy.cfg").is_file()
    assert set(os.listdir(root / "usr/share/canon/bazel")) == set(os.listdir(ROOT / "deploy/bazel"))


def test_every_link_in_the_manual_leads_somewhere(root):
    manual = root / "usr/share/doc/canon"
    pages = [manual / "README.md", *manual.glob("docs/*.md")]
    result = run(sys.executable, ROOT / "tests/package/check_links.py", *pages)
    assert (result.returncode, result.stderr.decode()) == (0, "")
    assert "(`client/client.h` in the source tree)" in (manual / "docs/api.md").read_text()


@pytest.mark.parametrize(
    "line, offers",
    [
        ("canon b", "batch bisect"),
        ("canon --local trace f", "fusions fate"),
        ("canon opt a.mlir --mlir-print-d", "--mlir-print-debuginfo"),
        ("canon trace show last --di", "--diff"),
        ("canon opt stat", ""),
        ("canon --server = s", ""),
        ("canon --token-file s", ""),
        ("canon --tls s", "status stop"),
        ("canon-opt --pass-p", "--pass-pipeline"),
        ("canond --st", "--store"),
        ("canond --no-", "--no-cache"),
    ],
)
def test_completes_commands_and_flags(root, line, offers):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _canon "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    completion = root / "usr/share/bash-completion/completions" / line.split()[0]
    result = run("bash", "-c", script, completion, *line.split(), env={"PATH": f"{root}/usr/bin:/usr/bin:/bin"})
    assert (set(result.stdout.decode().split()), result.stderr) == (set(offers.split()), b"")


def test_the_unit_is_valid_and_hardened(root, folder):
    (folder / "canond.service").write_text((root / UNIT).read_text().replace("=/usr/bin/", f"={root}/usr/bin/"))
    verified = run("systemd-analyze", "verify", folder / "canond.service")
    assert verified.returncode == 0 and b"canond" not in verified.stderr
    run("systemd-analyze", "security", "--offline=true", "--threshold=20", folder / "canond.service", check=True)


def test_the_units_command_serves_within_its_system_calls(root, folder):
    def system_calls(name):
        if not name.startswith("@"):
            return {name}
        listed = run("systemd-analyze", "syscall-filter", name, check=True).stdout.decode().splitlines()[1:]
        return {call for line in listed if line.strip() and "#" not in line for call in system_calls(line.strip())}

    settings = dict(re.findall(r"^(\w+)=(.*)$", (root / UNIT).read_text(), re.MULTILINE))
    [flags] = re.findall(r'^CANOND_FLAGS="(.*)"', (root / "etc/default/canond").read_text(), re.MULTILINE)
    command = settings["ExecStart"].replace("${STATE_DIRECTORY}", str(folder)).replace("$CANOND_FLAGS", flags)
    (folder / "traced").write_text(f'#!/bin/sh\nexec strace -D -f -qq -o {folder}/calls {root}'
                                   f'{shlex.join(command.replace(":7433", ":0").split())}\n')
    (folder / "traced").chmod(0o755)
    with running_server(program=folder / "traced") as server:
        assert server.canon("opt", "--canonicalize", stdin=ADD_ZERO).stdout == ADD_ZERO_CANONICAL
        server.process.terminate()
        assert server.process.wait() == 0
    assert (folder / "runs.sqlite").exists()
    made = set(re.findall(r"^\d+ +(\w+)\(", (folder / "calls").read_text(), re.MULTILINE))
    assert "seccomp" in made and made - set().union(*map(system_calls, settings["SystemCallFilter"].split())) == set()
