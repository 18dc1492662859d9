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

WEEK, CLASS_SIZE = "week03", 30


def run_demo(folder: Path, losslab: Callable[..., None]) -> dict[str, Path]:
    """Returns the files to look at, by what they are."""
    init(folder)
    with contextlib.chdir(folder):
        losslab("release", WEEK, "--zip", f"{WEEK}-handout.zip")
        dated = 'start = 2026-09-07\ntime_zone = "Europe/Paris"\n'
        files.write(Path(SYLLABUS_FILE), dated.encode() + Path(SYLLABUS_FILE).read_bytes())
        course = Course(Path.cwd())
        record_who_takes_it(course, US)  # the generated Moodle has no late policy
        generated, due = GeneratedClass(course, WEEK), course.syllabus.due(WEEK)
        assert due
        work = {name: generated.notebook(name) for name in names(CLASS_SIZE)}
        last = list(work)[-1]
        work[last] = work[last][:5000]  # an upload that was cut off
        archive, worksheet = moodle_download(Path(), WEEK, work, due)
        losslab("collect", WEEK, str(archive), "--roster", str(worksheet))
        try:
            losslab("grade", WEEK)
        except NoIsolation:  # the generated answers are the kit's own code, and can do without
            losslab("grade", WEEK, "--no-isolation")
        losslab("mark", WEEK, "--markers", "generated")
        losslab("mark", WEEK, "--read", str(fill_in(Path("marking", WEEK, "generated.csv"))))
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


def fill_in(path: Path) -> Path:
    """Give a marking sheet generated marks."""
    sheet, rng = read_marking_sheet(path), random.Random(0)
    for row in sheet.rows:
        row[sheet.header.index("score")] = (
            f"{float(sheet.cell(row, 'out_of')) * rng.choice([0.5, 0.75, 1]):g}"
        )
        row[sheet.header.index("comment")] = "A generated mark, for the demo."
    files.write(path, sheet.to_bytes())
    return path
