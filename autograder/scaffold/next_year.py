"""Start a course from another one's teaching, with nothing of its class."""

from pathlib import Path

import tomlkit

from ..course import origin
from ..course.folder import CONFIG_FILE, Course
from ..course.sources import source_files
from ..course.syllabus import SYLLABUS_FILE
from ..decoding import read_source
from ..problem import Problem

DATES = ("release", "due", "extensions", "handed_in")
RULINGS = ("excused", "void", "also_right", "bonus", "groups")


def teaching_of(folder: Path) -> dict[str, bytes]:
    """The files that carry over. Dates and all that names a student are taken out."""
    if not (folder / SYLLABUS_FILE).exists():
        raise Problem(f"{folder} is not a losslab course: it has no {SYLLABUS_FILE}.")
    course = Course(folder)
    syllabus = tomlkit.parse(read_source(course.root / SYLLABUS_FILE))
    syllabus.pop("start", None)
    syllabus.pop("withdrawn", None)
    for week in course.syllabus.weeks:
        for setting in DATES + RULINGS:
            syllabus["weeks"][week].pop(setting, None)
    paths = {f"source/{name}": path for name, path in source_files(course.root).items()}
    for name in (CONFIG_FILE, ".gitignore", origin.VERSION_FILE, origin.BASE_FILE):
        paths[name] = course.root / name
    found = {name: path.read_bytes() for name, path in paths.items() if path.exists()}
    return found | {SYLLABUS_FILE: tomlkit.dumps(syllabus).encode()}
