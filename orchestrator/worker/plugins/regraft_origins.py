"""Finds the project's own packages among those that were imported from outside its checkout.

It must run on any Python 3.7 or later that a runner has.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

BUILD_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
TREE_MARKS = (".git", ".regraft.toml", "CMakeLists.txt", *BUILD_FILES)
SITE_FOLDERS = {"site-packages", "dist-packages"}
NOT_THE_PROJECTS = re.compile(
    r"\..*|_?vendor(ed)?|(third|3rd)[-_]?party|extern(als?)?|deps|contrib|subprojects|node_modules"
    r"|(site|dist)-packages|__pycache__|docs?|examples?|fixtures|(test_?)?data",
    re.IGNORECASE,
)
MAX_DEPTH = 3
MAX_FILES_COMPARED = 50


def content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None


def text(path: Path) -> str:
    return (content(path) or b"").decode(errors="replace")


def entries(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def importables(folder: Path, depth: int = 0) -> Iterator[tuple[str, Path]]:
    """Top-level modules and packages by name, in the places where projects keep them."""
    for path in entries(folder):
        if path.suffix in (".py", ".so"):
            yield path.name.partition(".")[0], path
        elif not NOT_THE_PROJECTS.fullmatch(path.name) and os.path.isdir(path):
            is_package = os.path.exists(path / "__init__.py")
            if is_package or folder.name == "src":
                yield path.name, path
            is_searched = not is_package or path.name == "src"
            if is_searched and depth < MAX_DEPTH and not os.path.exists(path / "pyvenv.cfg"):
                yield from importables(path, depth + 1)


def distribution_of(file: Path, site: Path) -> str | None:
    """The name of the distribution that installed this file, where one says that it did."""
    relative = file.relative_to(site)
    top = relative.parts[0].partition(".")[0]
    for info in entries(site):
        if info.suffix not in (".dist-info", ".egg-info"):
            continue
        name = normalised(info.stem.partition("-")[0])
        record = text(info / "RECORD")
        if (
            f"\n{relative}," in "\n" + record
            if record
            else top in text(info / "top_level.txt").split() or name == normalised(top)
        ):
            return name
    return None


def resemble(pairs: list[tuple[Path, Path]]) -> bool:
    """Two versions of one package share most of their words; two packages of one name do not."""
    ours, theirs = (
        set(re.findall(r"\w+", " ".join(text(pair[side]) for pair in pairs[:MAX_FILES_COMPARED])))
        for side in (0, 1)
    )
    return 2 * len(ours & theirs) >= len(ours | theirs)


class Origins:
    def __init__(self, checkout: str, installed: str | None) -> None:
        """`installed` lists the files that this side's build wrote outside the checkout."""
        self.checkout = Path(checkout)
        self.installed = installed
        self.library = Path(os.path.realpath(os.__file__)).parent
        self.seen: set[str] = set()
        self.homes: dict[str, list[Path]] = {}
        for name, path in importables(self.checkout):
            self.homes.setdefault(name, []).append(path)

    def foreign_packages(self) -> Iterator[str]:
        """A sentence about each that has been imported since the last call."""
        for name, files in self.imported_from_outside().items():
            for place in sorted(set(files.values())):
                own = [file for file in files if files[file] == place]
                faults = (self.fault(home, place, own) for home in self.homes[name])
                fault = next(filter(None, faults), None)
                if fault and not self.is_checkouts_code(name, place, own):
                    yield f"{name} was imported from {place}, {fault}"

    def imported_from_outside(self) -> dict[str, dict[Path, Path]]:
        """By top-level name: each module's file, with the package's folder or that file again."""
        found: dict[str, dict[Path, Path]] = {}
        for name, module in list(sys.modules.items()):
            top = name.partition(".")[0]
            if top not in self.homes or name in self.seen:
                continue
            self.seen.add(name)
            try:  # A lazy module would load, or fail, at an ordinary look.
                path = object.__getattribute__(module, "__dict__").get("__file__")
            except AttributeError:
                continue
            if not isinstance(path, str) or not os.path.isabs(path):
                continue
            file = Path(os.path.realpath(path))
            is_standard = self.library in file.parents and not SITE_FOLDERS & set(file.parts)
            if is_standard or self.checkout in file.parents:
                continue
            levels = name.count(".") + (file.name.partition(".")[0] == "__init__")
            place = [file, *file.parents][min(levels, len(file.parents))]
            if place.name.partition(".")[0] == top:
                found.setdefault(top, {})[file] = place
        return found

    def tree_around(self, home: Path, place: Path) -> Path | None:
        """The source tree that holds `place` where the checkout holds `home`."""
        below = home.relative_to(self.checkout).parts
        if place.parent.name in SITE_FOLDERS or place.parts[-len(below) :] != below:
            return None
        root = place.parents[len(below) - 1]
        return root if any(os.path.exists(root / mark) for mark in TREE_MARKS) else None

    def fault(self, home: Path, place: Path, files: list[Path]) -> str | None:
        """What `place` is, if it holds a version of the checkout's `home`."""
        pairs = [(home / file.relative_to(place), file) for file in files]
        ours = declared_names(home, self.checkout)
        tree = self.tree_around(home, place)
        if tree is not None:
            theirs = declared_names(place, tree)
            settings = content(tree / ".regraft.toml")
            is_same = bool(ours & theirs) or resemble(pairs)
            is_same |= settings is not None and settings == content(self.checkout / ".regraft.toml")
            return "which is another source tree" if is_same else None
        owner = distribution_of(files[0], place.parent)
        if owner is None:
            is_same = resemble(pairs)
        elif ours:
            is_same = owner in ours
        else:  # The project's name may be computed.
            is_built = any(os.path.exists(self.checkout / name) for name in BUILD_FILES)
            is_package = home.is_dir() and home.parent in (self.checkout, self.checkout / "src")
            is_same = is_built and is_package and resemble(pairs)
        return "a copy that this commit's build did not install" if is_same else None

    def is_checkouts_code(self, name: str, place: Path, files: list[Path]) -> bool:
        written = set()
        if self.installed is not None:
            lines = os.fsdecode(content(Path(self.installed)) or b"").split("\n")
            written = {os.path.realpath(line) for line in lines if name in line}
        files = [file for file in files if str(file) not in written]
        if not files:
            return True
        homes = self.homes[name]
        if any(self.tree_around(home, place) for home in homes):
            return False
        return any(self.is_copy(home, place, files) for home in homes)

    def is_copy(self, home: Path, place: Path, files: list[Path]) -> bool:
        """A file that only a build makes is trusted where what the build wrote is unknown."""
        pairs = [(content(home / file.relative_to(place)), content(file)) for file in files]
        if self.installed is None:
            pairs = [pair for pair in pairs if pair[0] is not None]
        return all(ours == theirs for ours, theirs in pairs)


def declared_names(home: Path, root: Path) -> set[str]:
    """Every `name = "..."` in the build files above a package."""
    pattern = r"""(?im)name["']?\s*[=:]\s*["']([\w.-]+)["']|^name\s*=\s*([\w.-]+)\s*$"""
    return {
        normalised(quoted or bare)
        for folder in home.parents
        if folder == root or root in folder.parents
        for file in BUILD_FILES
        for quoted, bare in re.findall(pattern, text(folder / file))
    }
