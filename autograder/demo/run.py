"""Take a generated class through week 3, with the commands that a TA would type."""

import contextlib
import random
from collections.abc import Callable
from pathlib import Path

from .. import files
from ..course.folder import Course
from ..course.syllabus import SYLLABUS_FILE
from ..export.penalty import US, record_who_takes_it
from ..marking.entries import read_marking_sheet
from ..sandbox.backends import NoIsolation
from ..scaffold.make import init
from .downloads import moodle_download
from .students import GeneratedClass, names

WEEK = "week03"
CLASS_SIZE = 30
DATES = b'start = 2026-09-07\ntime_zone = "Europe/Paris"\n'
CUT_OFF_AT = 5000  # bytes of the last student's upload
GENERATED_SHARES = (0.5, 0.75, 1)


def run_demo(folder: Path, losslab: Callable[..., None]) -> dict[str, Path]:
    """Returns the files to look at, by what they are."""
    init(folder)
    with contextlib.chdir(folder):
        losslab("release", WEEK, "--zip", f"{WEEK}-handout.zip")
        archive, worksheet = _generate_a_class()
        losslab("collect", WEEK, str(archive), "--roster", str(worksheet))
        try:
            losslab("grade", WEEK)
        except NoIsolation:  # the generated answers are the kit's own code, and can do without
            losslab("grade", WEEK, "--no-isolation")
        losslab("mark", WEEK, "--markers", "generated")
        sheet = fill_in(Path("marking", WEEK, "generated.csv"))
        losslab("mark", WEEK, "--read", str(sheet))
        losslab("feedback", WEEK)
        losslab("report", WEEK)
        losslab("export", WEEK, "-o", "grades.csv")
        losslab(
            "export", WEEK, "--to", "moodle", "--roster", str(worksheet), "-o", "moodle-upload.csv"
        )
        first_page = min(Path("feedback").glob(f"*/{WEEK}/{WEEK}.html"))
    return {
        "a marker's page": folder / "marking" / WEEK / "generated.html",
        "a student's feedback": folder / first_page,
        "the class report": folder / "reports" / f"{WEEK}.html",
        "the grades": folder / "grades.csv",
        "the sheet for Moodle": folder / "moodle-upload.csv",
    }


def _generate_a_class() -> tuple[Path, Path]:
    """Give the course its dates, and write what Moodle would have at the week's end."""
    files.write(Path(SYLLABUS_FILE), DATES + Path(SYLLABUS_FILE).read_bytes())
    course = Course(Path.cwd())
    record_who_takes_it(course, US)  # the generated Moodle has no late policy
    generated = GeneratedClass(course, WEEK)
    students = names(CLASS_SIZE)
    work = {name: generated.notebook(name) for name in students}
    work[students[-1]] = work[students[-1]][:CUT_OFF_AT]
    due = course.syllabus.due(WEEK)
    assert due
    return moodle_download(Path(), WEEK, work, due)


def fill_in(path: Path) -> Path:
    """Give a marking sheet generated marks."""
    sheet, rng = read_marking_sheet(path), random.Random(0)
    for row in sheet.rows:
        score = float(sheet.cell(row, "out_of")) * rng.choice(GENERATED_SHARES)
        row[sheet.header.index("score")] = f"{score:g}"
        row[sheet.header.index("comment")] = "A generated mark, for the demo."
    files.write(path, sheet.to_bytes())
    return path
