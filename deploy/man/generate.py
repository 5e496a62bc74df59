"""Prints the manual page of a program: its --help and that of each command, within the prose of NAME.roff.

Usage: generate.py PROGRAM
"""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

# CLI11 starts every description in this column, on the next line if the name reaches it.
COLUMN = 30


@dataclass
class Entry:
    name: str
    lines: list[str]


@dataclass
class Help:
    summary: str
    usage: str
    groups: dict[str, list[Entry]] = field(default_factory=dict)
    footer: list[str] = field(default_factory=list)


def output(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def read_help(command: list[str]) -> Help:
    summary, rest = output(*command, "--help").split("\nUsage: ", 1)
    usage, *lines = rest.splitlines()
    result = Help(" ".join(summary.split()), usage)
    entries = None
    for line, following in zip(lines, [*lines[1:], ""]):
        if re.fullmatch(r"\S.*:", line) and re.match(r"  \S", following):
            entries = result.groups.setdefault(line[:-1], [])
        elif entries and line.startswith(" " * COLUMN):
            entries[-1].lines.append(line[COLUMN:])
        elif entries is not None and line.startswith("  "):
            # A long name may have a space just before the column, as a short one has.
            padding = line[COLUMN - 2:COLUMN]
            name_only = not padding.endswith(" ") or (padding != "  " and following.startswith(" " * COLUMN))
            entries.append(Entry(line.strip(), []) if name_only else Entry(line[:COLUMN].strip(), [line[COLUMN:]]))
        else:
            entries = None
            result.footer.append(line)
    return result


def escape(text: str) -> str:
    for plain, escaped in (("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq"), ("`", r"\(ga"), ('"', r"\(dq"), ("~", r"\(ti")):
        text = text.replace(plain, escaped)
    # A list of choices can be wider than the page, so it may break after a comma.
    return r"\&" + re.sub(r",(?=\w)", r",\\:", text)


def entry_list(entries: list[Entry]) -> Iterator[str]:
    for entry in entries:
        flags, _, value = entry.name.partition(" ")
        yield ".TP"
        yield rf"\fB{escape(flags.replace(',', ', '))}\fR {escape(value)}"
        yield "\n.br\n".join(map(escape, entry.lines or [""]))


def paragraphs(lines: list[str]) -> Iterator[str]:
    for paragraph in filter(str.strip, "\n".join(lines).split("\n\n")):
        yield ".PP"
        yield from map(escape, paragraph.strip("\n").splitlines())


def commands(command: list[str], parent: Help, shared: list[Entry]) -> Iterator[str]:
    """Describes each command below `command`, without the flags that the page has given already."""
    for entry in parent.groups.get("Subcommands", []):
        words = [*command, entry.name]
        own = read_help(words)
        yield f'.SS "{escape(own.usage)}"'
        yield escape(own.summary.rstrip(".") + ".")
        for title, entries in own.groups.items():
            if title != "Subcommands":
                yield from entry_list([each for each in entries if each not in shared])
        if own.footer != parent.footer:
            yield from paragraphs(own.footer)
        yield from commands(words, own, shared)


def page(program: Path) -> Iterator[str]:
    name = program.name
    top = read_help([str(program)])
    date = time.strftime("%Y-%m-%d", time.gmtime(int(os.environ.get("SOURCE_DATE_EPOCH", time.time()))))
    yield f'.TH {name.upper()} 1 {date} "{output(str(program), "--version").strip()}" "User Commands"'
    yield ".nh\n.ad l"  # A flag must not be hyphenated.
    yield f".SH NAME\n{name} \\- {top.summary.rstrip('.')}"
    yield f".SH SYNOPSIS\n{escape(top.usage)}"
    before, after = Path(__file__).with_name(f"{name}.roff").read_text().split('.\\" The flags go here.\n')
    yield before.rstrip()
    for title, entries in top.groups.items():
        if title != "Subcommands":
            yield f".SH {'ARGUMENTS' if title == 'Positionals' else title.upper()}"
            yield from entry_list(entries)
    if "Subcommands" in top.groups:
        yield ".SH COMMANDS\nEach command also takes the options above."
        yield from commands([str(program)], top, top.groups["Options"])
    notes, _, statuses = "\n".join(top.footer).partition("Exit status: ")
    for title, text in (("NOTES", notes), ("EXIT STATUS", statuses)):
        if text.strip():
            yield f".SH {title}"
            yield from paragraphs(text.splitlines())
    yield after.rstrip()


if __name__ == "__main__":
    print("\n".join(page(Path(sys.argv[1]).absolute())))
