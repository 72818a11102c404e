"""check_links.py FILE.md...: checks that relative links lead to a file, and to a heading in it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

CODE = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]+))?\)")


def prose_of(page: Path) -> str:
    return CODE.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def faults(page: Path) -> Iterator[str]:
    for name, anchor in LINK.findall(prose_of(page)):
        target = page.parent / name if name else page
        if not target.exists():
            yield f"{page}: there is no {name}"
        elif anchor and anchor not in anchors_of(target):
            yield f"{page}: {target.name} has no heading #{anchor}"


if __name__ == "__main__":
    found = [fault for page in sys.argv[1:] for fault in faults(Path(page))]
    sys.exit("\n".join(found) or None)
