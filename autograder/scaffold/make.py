"""Make a course folder, or a new week in one."""

import re
from pathlib import Path

from .. import files, portable
from ..build.stamp import STAMP_FILE
from ..course import origin
from ..course.syllabus import SYLLABUS_FILE, read_syllabus
from ..problem import Problem

# Beside its weeks, a new course gets these of the shipped one's files.
SINGLE_FILES = ("nbgrader_config.py", ".gitignore", "notebooks/syllabus.md")
EXAMPLE_WEEK = Path(__file__).parent / "week"
EXAMPLE_ENTRY = """
[weeks.{week}]
title = "A new week"
points = {{ pre-question = 1, tutorial = 4, lab = 5, post-question = 1 }}
"""


def init(folder: Path, earlier: Path | None = None) -> None:
    """With the shipped weeks, or with those of an earlier course."""
    if folder.exists() and not _is_as_good_as_empty(folder):
        raise Problem(f"{folder} is not empty. Name a new or empty folder.")
    with files.new_folder(folder.resolve()) as draft:
        (draft / "exchange").mkdir()
        if earlier:
            from .next_year import teaching_of  # slow to load, and a first course needs none

            files.fill(draft, teaching_of(earlier))
        else:
            _fill_with_shipped(draft)


def _is_as_good_as_empty(folder: Path) -> bool:
    """It may hold a new repository, Python's environment, and what a killed `init` left."""
    return folder.is_dir() and all(
        child.name in (".git", ".venv") or child.match(".losslab-*") for child in folder.iterdir()
    )


def _fill_with_shipped(draft: Path) -> None:
    """The weeks come built, with their stamps, so that they can be released at once."""
    shipped = origin.shipped_course()
    files.fill(draft / "source", files.contents(shipped / "source"))
    for week in read_syllabus(shipped).weeks:
        for step in ("solutions", "notebooks"):
            files.fill(draft / step / week, files.contents(shipped / step / week))
    singles = [shipped / name for name in SINGLE_FILES]
    singles += shipped.glob(f"solutions/*/{STAMP_FILE}")
    files.fill(draft, {path.relative_to(shipped).as_posix(): path.read_bytes() for path in singles})
    origin.record(draft, origin.kit_release(), origin.source_of(shipped))


def new_week(root: Path, week: str) -> list[Path]:
    """Copy the example week, and add it to the syllabus. Returns the files to edit."""
    _require_free_name(root, week)
    example = files.contents(EXAMPLE_WEEK)
    reference = root / "source" / "reference" / f"{week}.py"
    files.write(reference, example.pop("reference.py"))
    written = [reference]
    for name, data in example.items():
        path = root / "source" / week / name
        files.write(path, data.replace(b"reference.example", f"reference.{week}".encode()))
        written.append(path)
    syllabus = root / SYLLABUS_FILE
    files.write(syllabus, syllabus.read_bytes() + EXAMPLE_ENTRY.format(week=week).encode())
    return [*written, syllabus]


def _require_free_name(root: Path, week: str) -> None:
    """It will name a module, and folders on any system. `losslab lab` makes one at the top."""
    if not re.fullmatch(r"[a-z][a-z0-9_]*", week):
        raise Problem(
            f"{week!r} cannot name a week. "
            "Use lower-case letters, digits and underscores, as in week13."
        )
    if week in ("reference", "losslab") or portable.name(week) != week:
        raise Problem(f"{week!r} cannot name a week, since that name is reserved. Choose another.")
    places = (week, f"source/{week}", f"source/reference/{week}.py")
    if week in read_syllabus(root).weeks or any((root / place).exists() for place in places):
        raise Problem(f"{week} exists already. Choose another name.")
