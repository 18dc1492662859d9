"""Which folders hold libraries, which graded code may read, and which are kept from it."""

import os
import sys
from collections.abc import Collection
from pathlib import Path

import losslab

KIT = Path(__file__).resolve().parent.parent
# What libraries read in /proc/self. threadpoolctl, under scikit-learn, needs the first.
OWN_PROCESS = [Path("/proc/self", name) for name in ("maps", "stat", "statm", "status")]


def is_within(path: Path, folders: Collection[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def importable_folders() -> list[Path]:
    return [Path(entry).resolve() for entry in sys.path if entry]


def library_folders() -> list[Path]:
    """Python's libraries, those borrowed from another environment, and the students' package."""
    python = [Path(prefix, "lib").resolve() for prefix in (sys.prefix, sys.base_prefix)]
    borrowed = []
    for path in importable_folders():
        if path.name == "site-packages" and not is_within(path, python):
            borrowed.append(path)
    return [*python, *borrowed, Path(losslab.__file__).parent.resolve()]


def private_folders(named: list[Path]) -> list[Path]:
    """The named ones, the kit's staff code, and any other course that Python's path leads into."""
    return [*named, KIT, *_courses_around([KIT, *importable_folders()])]


def _courses_around(paths: list[Path]) -> list[Path]:
    """The courses that these paths lead into, such as the kit's checkout or last year's copy."""
    enclosing: set[Path] = set()
    for path in paths:
        enclosing.update((path, *path.parents))
    return [folder for folder in enclosing if os.access(folder / "source/course.toml", os.F_OK)]
