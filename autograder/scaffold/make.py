"""Make a course folder, or a new week in one."""

import re
from pathlib import Path

from .. import files, portable
from ..course import origin
from ..course.syllabus import SYLLABUS_FILE, read_syllabus
from ..problem import Problem


def init(folder: Path, earlier: Path | None = None) -> None:
    """With the shipped weeks, or with those of an earlier course."""
    is_empty = folder.is_dir() and all(
        child.name in (".git", ".venv") or child.match(".losslab-*") for child in folder.iterdir()
    )
    if folder.exists() and not is_empty:
        raise Problem(f"{folder} is not empty. Name a new or empty folder.")
    with files.new_folder(folder.resolve()) as draft:
        (draft / "exchange").mkdir()
        if earlier:
            from .next_year import teaching_of

            files.fill(draft, teaching_of(earlier))
        else:
            _fill_with_shipped(draft)


def _fill_with_shipped(draft: Path) -> None:
    shipped = origin.shipped_course()
    files.fill(draft / "source", files.contents(shipped / "source"))
    for week in read_syllabus(shipped).weeks:
        for step in ("solutions", "notebooks"):
            files.fill(draft / step / week, files.contents(shipped / step / week))
    singles = [
        shipped / name for name in ("nbgrader_config.py", ".gitignore", "notebooks/syllabus.md")
    ]
    singles += shipped.glob("solutions/*/.built.json")
    files.fill(draft, {path.relative_to(shipped).as_posix(): path.read_bytes() for path in singles})
    origin.record(draft, origin.kit_release(), origin.source_of(shipped))


def new_week(root: Path, week: str) -> list[Path]:
    """Returns the files to edit."""
    if (
        not re.fullmatch(r"[a-z][a-z0-9_]*", week)
        or week in ("reference", "losslab")
        or portable.name(week) != week
        or (root / week).exists()
    ):
        raise Problem(
            f"{week!r} cannot name a week. "
            "Use lower-case letters, digits and underscores, as in week13."
        )
    folder, reference = root / "source" / week, root / "source" / "reference" / f"{week}.py"
    if week in read_syllabus(root).weeks or folder.exists() or reference.exists():
        raise Problem(f"{week} exists already. Choose another name.")
    templates = files.contents(Path(__file__).parent / "week")
    files.write(reference, templates.pop("reference.py"))
    files.fill(
        folder,
        {
            name: data.replace(b"reference.example", f"reference.{week}".encode())
            for name, data in templates.items()
        },
    )
    points = "{ pre-question = 1, tutorial = 4, lab = 5, post-question = 1 }"
    entry = f'\n[weeks.{week}]\ntitle = "A new week"\npoints = {points}\n'
    files.write(root / SYLLABUS_FILE, (root / SYLLABUS_FILE).read_bytes() + entry.encode())
    return [reference, *(folder / name for name in templates), root / SYLLABUS_FILE]
