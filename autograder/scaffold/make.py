"""Make a course folder, or a new week in one."""

import re
from pathlib import Path

from .. import files
from ..course.syllabus import SYLLABUS_FILE, read_syllabus
from ..problem import Problem

KIT = Path(__file__).resolve().parent.parent


def init(folder: Path) -> None:
    if folder.exists() and (
        not folder.is_dir()
        or any(child.name not in (".git", ".venv") for child in folder.iterdir())
    ):
        raise Problem(f"{folder} is not empty. Name a new or empty folder.")
    shipped = (
        KIT / "bundled" if (KIT / "bundled").exists() else KIT.parent
    )  # installed from a wheel, or a checkout
    with files.new_folder(folder.resolve()) as draft:
        files.fill(draft / "source", files.contents(shipped / "source"))
        for week in read_syllabus(shipped).weeks:
            for step in ("solutions", "notebooks"):
                files.fill(draft / step / week, files.contents(shipped / step / week))
        (draft / "exchange").mkdir()
        singles = [
            shipped / name for name in ("nbgrader_config.py", ".gitignore", "notebooks/syllabus.md")
        ]
        singles += shipped.glob("solutions/*/.built.json")
        files.fill(
            draft, {path.relative_to(shipped).as_posix(): path.read_bytes() for path in singles}
        )


def new_week(root: Path, week: str) -> list[Path]:
    """Returns the files to edit."""
    if (
        not re.fullmatch(r"[a-z][a-z0-9_]*", week)
        or week in ("reference", "losslab")
        or (root / week).exists()
    ):
        raise Problem(
            f"{week!r} cannot name a week. "
            "Use lower-case letters, digits and underscores, as in week09."
        )
    folder, reference = root / "source" / week, root / "source" / "reference" / f"{week}.py"
    if week in read_syllabus(root).weeks or folder.exists() or reference.exists():
        raise Problem(f"{week} exists already. Choose another name.")
    templates = files.contents(KIT / "scaffold" / "week")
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
