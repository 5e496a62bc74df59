"""Fails if a link in the given Markdown pages names a file or a heading that is not there."""

import re
import sys
from pathlib import Path


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def is_there(page: Path, link: str) -> bool:
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


def main(pages: list[Path]) -> None:
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([^):]+)\)", page.read_text())]
    sys.exit("\n".join(f"{page}: {link} is not there" for page, link in links if not is_there(page, link)) or None)


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
