"""Time every command, and a week's commands for a class of each of the given sizes.

python benchmarks/commands.py 300 3000
"""

import argparse
import contextlib
import csv
import shlex
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from urllib.request import Request, urlopen

import canvas_api
from harness import Classroom, Timing, compile_bytecode, generated_class, hand_in, seconds, timed
from jupyter_lab import lab

from autograder import commands, files
from autograder.course.folder import Course
from autograder.demo.downloads import moodle_download
from autograder.demo.run import fill_in
from autograder.scaffold.make import init

WEEK, DUE = "week03", datetime(2026, 9, 27)
EXTENDED_EVERY, SIZE_IN_CANVAS = 20, 20  # students
ANA = "ana.abara@example.org"  # who is in every generated class
TITLE_WIDTH = 26
Timings = dict[str, Timing]  # by the command's title

# Each command, by its title. They run in this order.
OF_A_COURSE = {
    "--help": "--help",
    "init": "init other",
    "upgrade": "upgrade --diff",
    "new": "new week13",
    "build, a new week": "build week13",
    "build --check": "build --check",
    "release --zip": f"release {WEEK} --zip handout.zip",
    "release --notebook": f"release {WEEK} --notebook handout.ipynb",
    "release": f"release {WEEK}",
    "site --stills": "site site --stills",
    "demo": "demo",
}
OF_A_WEEK = {
    "collect": f"collect {WEEK} {WEEK}-submissions.zip --roster {WEEK}-worksheet.csv",
    "collect again": f"collect {WEEK} {WEEK}-submissions.zip --roster {WEEK}-worksheet.csv",
    "grade": f"grade {WEEK}",
    "grade again": f"grade {WEEK}",
    "mark": f"mark {WEEK}",
    "mark --read": f"mark {WEEK} --read marking/{WEEK}/marker.csv",
    "mark --score": f"mark {WEEK} --student {ANA} --score 5 --reason seen",
    "feedback": f"feedback {WEEK}",
    "feedback again": f"feedback {WEEK}",
    "report": f"report {WEEK}",
    "export --to moodle": f"export {WEEK} --to moodle --roster {WEEK}-worksheet.csv -o upload.csv",
    "export, the term": "export -o term.csv",
    "status": "status",
    "log": "log",
    "collect, one late file": f"collect {WEEK} too_late --from folder",
    "restore": f"restore {WEEK} --student {ANA}",
    "enrol": "enrol class.csv",
    "extend": f"extend {WEEK} extensions.csv",
    "group": "group week04 groups.csv",
    "close": f"close {WEEK}",
}
TIMED_APART = {"lab", "send"}


def time_each(root: Path, lines: dict[str, str]) -> Timings:
    timings = {}
    for title, line in lines.items():
        words = shlex.split(line)
        if "--read" in words:
            fill_in(root / words[-1])
        timings[title] = timing = timed((root, ["autograder", *words]))
        print(
            f"  {title:{TITLE_WIDTH}}{timing.seconds:7.2f} s {timing.megabytes:5.0f} MB", flush=True
        )
    return timings


def time_a_course(root: Path) -> None:
    print("A course")
    init(root)
    time_each(root, OF_A_COURSE)
    began = time.perf_counter()
    with server(root):
        print(f"  {'lab, until it answers':{TITLE_WIDTH}}{time.perf_counter() - began:7.2f} s")
    print(f"Canvas's API, with {SIZE_IN_CANVAS} students. canvas_api.py takes other sizes")
    canvas_api.main(SIZE_IN_CANVAS)


def time_a_week(root: Path, size: int) -> Timings:
    print(f"A week of {size} students")
    init(root)
    syllabus = root / "source/course.toml"
    text = syllabus.read_text(encoding="utf-8")
    text = text.replace(f"[weeks.{WEEK}]\n", f"[weeks.{WEEK}]\ndue = {DUE.date()}\n")
    text = text.replace("[late]\n", '[late]\ntaken_by = "losslab"\n')
    syllabus.write_text(f'time_zone = "UTC"\n{text}', encoding="utf-8")
    _, worksheet = moodle_download(root, WEEK, generated_class(root, WEEK, size), DUE)
    write_lists(root, worksheet)
    handout = (root / "notebooks" / WEEK / f"{WEEK}.ipynb").read_bytes()
    too_late = {f"{WEEK}.ipynb": handout, "timestamp.txt": b"2026-12-01 10:00"}
    files.fill(root / "too_late" / ANA, too_late)
    return time_each(root, OF_A_WEEK)


def write_lists(root: Path, worksheet: Path) -> None:
    """A class list with logins, a few extensions, and everyone in pairs."""
    with worksheet.open(encoding="utf-8-sig", newline="") as file:
        emails = [row["Email address"] for row in csv.DictReader(file)]
    lists = {
        "class.csv": ["id,email", *(f"s{n},{email}" for n, email in enumerate(emails))],
        "extensions.csv": ["email,days", *(f"{email},2" for email in emails[::EXTENDED_EVERY])],
        "groups.csv": ["email,group", *(f"{email},g{n // 2}" for n, email in enumerate(emails))],
    }
    for name, lines in lists.items():
        (root / name).write_text("\n".join(lines), encoding="utf-8")


def print_ratios(sizes: list[int], weeks: list[Timings]) -> None:
    print(f"{sizes[-1]} students against {sizes[0]}: the ratios of time and of memory")
    for title, small in weeks[0].items():
        large = weeks[-1][title]
        of_time, of_memory = large.seconds / small.seconds, large.megabytes / small.megabytes
        print(f"  {title:{TITLE_WIDTH}}{of_time:7.1f} {of_memory:7.2f}")


@contextlib.contextmanager
def server(root: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as home, lab(Classroom(root), WEEK, Path(home)) as address:
        yield address


def time_formgrader(root: Path) -> None:
    """Whole responses from a running server, once its templates are compiled."""
    with contextlib.closing(sqlite3.connect(root / "gradebook.db")) as gradebook:
        (first,) = gradebook.execute("select min(id) from submitted_notebook").fetchone()
    pages = {
        "next submission": f"submissions/{first}/next",
        "next incorrect one": f"submissions/{first}/next_incorrect",
        "list to mark": f"api/submitted_notebooks/{WEEK}/{WEEK}",
        "list of submissions": f"api/submissions/{WEEK}",
    }
    print("  Formgrader")
    with server(root) as address:

        def get(page: str) -> None:
            headers = {"Authorization": "token test"}
            urlopen(Request(f"{address}/formgrader/{page}", headers=headers)).read()

        get(pages["next submission"])
        for title, page in pages.items():
            print(f"  {title:{TITLE_WIDTH}}{seconds(get, page):7.2f} s", flush=True)


def time_a_term(root: Path, size: int) -> None:
    print(f"A term of {size} students")
    init(root)
    for week in Course(root).weeks:
        hand_in(root, week, generated_class(root, week, size))
        sheet = f"marking/{week}/marker.csv"
        lines = {f"grade {week}": f"grade {week}", f"mark {week}": f"mark {week}"}
        time_each(root, lines | {f"mark {week} --read": f"mark {week} --read {sheet}"})
    time_each(root, {"status": "status", "export": "export -o term.csv", "log": "log"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, help="of the classes")
    parser.add_argument("--weeks-only", action="store_true", help="leave out the course's commands")
    parser.add_argument("--formgrader", action="store_true", help="also time its pages")
    parser.add_argument("--term", type=int, metavar="SIZE", help="also take a class through a term")
    chosen = parser.parse_args()
    listed = {line.split()[0] for line in (OF_A_COURSE | OF_A_WEEK).values()}
    if missing := set(commands.__all__) - listed - TIMED_APART:
        parser.error(f"nothing here times {', '.join(sorted(missing))}")
    compile_bytecode()
    with tempfile.TemporaryDirectory() as temporary:
        if not chosen.weeks_only:
            time_a_course(Path(temporary, "course"))
        weeks = []
        for size in chosen.sizes:
            weeks.append(time_a_week(Path(temporary, str(size)), size))
            if chosen.formgrader:
                time_formgrader(Path(temporary, str(size)))
        if len(weeks) > 1:
            print_ratios(chosen.sizes, weeks)
        if chosen.term:
            time_a_term(Path(temporary, "term"), chosen.term)


if __name__ == "__main__":
    main()
