"""tools/setup, with stand-ins for the package tools so that nothing is installed."""

import os

import pytest

from tests.support.programs import ROOT, run


@pytest.fixture
def setup(folder):
    tools = {
        # A package is installed unless a file here says that it is absent.
        "dpkg-query": f'for last; do :; done; [ -e "{folder}/$last.absent" ] || echo installed',
        "apt-get": f"""echo "$*" >> {folder}/calls; echo noise
            for word; do [ -e "{folder}/$word.broken" ] && exit 100; done
            for word; do rm -f "{folder}/$word.absent"; done""",
        "sudo": 'exec "$@"',
    }
    for name, script in tools.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    return lambda *groups: run(ROOT / "tools/setup", *groups, env={"PATH": f"{folder}:{os.environ['PATH']}"})


def test_does_nothing_when_nothing_is_missing(setup, folder):
    assert setup("build", "test", "lint").returncode == 0
    assert not (folder / "calls").exists()


def test_installs_only_what_is_missing_and_keeps_stdout_clean(setup, folder):
    (folder / "lld-22.absent").touch()
    result = setup("build")
    assert (result.returncode, result.stdout) == (0, b"")
    assert (folder / "calls").read_text().endswith("--no-install-recommends lld-22\n")


def test_names_the_package_that_cannot_be_installed(setup, folder):
    for name in ("lld-22.absent", "clang-22.absent", "clang-22.broken"):
        (folder / name).touch()
    result = setup("build")
    assert result.returncode == 2
    assert b"cannot install these packages: clang-22\n" in result.stderr
