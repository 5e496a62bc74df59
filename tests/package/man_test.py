"""The manual pages, as man shows them."""

import re
import sys

import pytest

from tests.support.programs import CANON, CANON_OPT, CANOND, ROOT, run


def shown(program, width):
    page = run(sys.executable, ROOT / "deploy/man/generate.py", program, check=True).stdout
    result = run("man", "--warnings", "--local-file", "-", stdin=page,
                 env={"PATH": "/usr/bin:/bin", "LC_ALL": "C.UTF-8", "MANWIDTH": str(width)})
    assert (result.returncode, result.stderr.decode()) == (0, "")
    return result.stdout.decode()


def helps(*command):
    """Yields the --help of a command, and of those below it."""
    text = run(*command, "--help", check=True).stdout.decode()
    yield text
    for name in re.findall(r"^  (\S+)", text.partition("\nSubcommands:\n")[2], re.MULTILINE):
        yield from helps(*command, name)


def squeezed(text):
    return "".join(text.split())


@pytest.mark.parametrize("program", [CANON, CANON_OPT, CANOND], ids=lambda program: program.name)
def test_has_every_usage_and_flag_with_its_description(program):
    page = squeezed(shown(program, 80))
    for text in helps(program):
        lines = re.findall(r"^(?:Usage:|  )(.*)", text.partition("\nSubcommands:\n")[0], re.MULTILINE)
        assert len(lines) > 2 and [line for line in lines if squeezed(line) not in page] == []


def test_parts_a_flag_from_its_description_wherever_the_help_breaks_the_line():
    page = shown(CANOND, 200)
    for flag, description in (("--tls-cert FILE Needs: --tls-key", "Use TLS"), ("--workers INT", "How many"),
                              ("--load-pass-plugin FILE ...", "Load passes")):
        assert re.search(rf"^ +{re.escape(flag)}\n +{description}", page, re.MULTILINE)


def test_gives_the_flags_that_all_commands_share_once():
    page = shown(CANON, 200)
    assert page.count("--tls-ca FILE") == 1 and "canon trace why-not [OPTIONS]" in page


@pytest.mark.parametrize("program", [CANON, CANOND], ids=lambda program: program.name)
def test_the_prose_names_only_variables_that_exist(program):
    prose = (ROOT / f"deploy/man/{program.name}.roff").read_text()
    contents = program.read_bytes()
    assert [name for name in re.findall(r"\b(?:CANON|XDG)_\w+", prose) if name.encode() not in contents] == []
