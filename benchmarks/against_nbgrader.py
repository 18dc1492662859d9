"""Time stock `nbgrader autograde` and `losslab grade` at equal cores, and compare their scores.

python benchmarks/against_nbgrader.py plain week03
"""

import argparse
import shutil
import sqlite3
import tempfile
from pathlib import Path

from harness import compile_bytecode, generated_class, hand_in, timed
from plain_courses import COURSES, plain_class

from autograder.course.folder import Course
from autograder.engine.running import cores
from autograder.ledger.ledger import open_ledger
from autograder.sandbox.backends import Isolation, open_launcher
from autograder.scaffold.make import init

STOCK_CONFIG = "c = get_config()\nc.CourseDirectory.source_directory = 'solutions'\n"
NO_SCORE = -1
SCORES = """select s.student_id, c.name, g.auto_score from grade g
    join base_cell c on c.id = g.cell_id
    join submitted_notebook n on n.id = g.notebook_id
    join submitted_assignment s on s.id = n.assignment_id"""


def scores(root: Path) -> dict[tuple[str, str], float]:
    rows = sqlite3.connect(root / "gradebook.db").execute(SCORES)
    return {(student, cell): NO_SCORE if score is None else score for student, cell, score in rows}


def costs_once(root: Path, week: str) -> set[tuple[str, str]]:
    """The items that losslab checked with a correct version of an earlier answer."""
    found = set()
    with open_ledger(Course(root)) as ledger, ledger.week(week) as record:
        record.read_details(list(record.results))
        for student, result in record.results.items():
            for key, item in result.items.items():
                if "costs once" in item.message:
                    found.add((student, key.rpartition("/")[2]))
    return found


def differences(week: str, ours: Path, stocks: list[Path]) -> str:
    """Stock lets a wrong function cost again in each that calls it. Those are counted apart."""
    mine = scores(ours)
    theirs = {key: score for root in stocks for key, score in scores(root).items()}
    differing = {key for key in theirs if abs(mine[key] - theirs[key]) > 1e-3}
    once = costs_once(ours, week)
    lines = [
        f"{len(theirs)} scores compared, {len(differing & once)} differ by 'one mistake costs once'"
    ]
    for key in sorted(differing - once):
        lines.append(f"{', '.join(key)}: {mine[key]:g} here, {theirs[key]:g} in stock")
    return "\n  ".join(lines).replace(f" {NO_SCORE} ", " no score ")


def stock_courses(template: Path, week: str, work: dict[str, bytes]) -> list[Path]:
    """Stock grades one at a time, so each core gets a copy of the course and part of the work."""
    if week not in COURSES:
        (template / "nbgrader_config.py").write_text(STOCK_CONFIG)
        timed((template, ["nbgrader", "generate_assignment", week]))
    roots = []
    for core in range(cores()):
        root = Path(shutil.copytree(template, template.with_name(f"stock{core}")))
        hand_in(root, week, dict(list(work.items())[core :: cores()]))
        roots.append(root)
    return roots


def stock_seconds(roots: list[Path], week: str, scale: float) -> float:
    """Stock's time for `scale` times this work. Its start-up is counted only once."""
    jobs = [(root, ["nbgrader", "autograde", week]) for root in roots]
    taken = timed(*jobs).seconds
    start_up = timed(*jobs).seconds  # a second run skips every submission
    return start_up + (taken - start_up) * scale


def compare(week: str, folder: Path, count: int, stock_count: int, isolation: str) -> None:
    template = folder / "template"
    if week in COURSES:
        work = plain_class(template, week, count)
    else:
        init(template)
        work = generated_class(template, week, count)
    print(f"{week}, {count} submissions, {cores()} cores, isolation by {isolation}")

    ours = Path(shutil.copytree(template, folder / "ours"))
    hand_in(ours, week, work)
    grade = ["autograder", "grade", week, "--isolation", isolation]
    first = timed((ours, grade))
    again = timed((ours, grade))
    print(f"  losslab: {first.seconds:.1f} s, {first.megabytes:.0f} MB", end="; ")
    print(f"rerun {again.seconds:.1f} s")

    stocks = stock_courses(template, week, dict(list(work.items())[:stock_count]))
    whole = stock_seconds(stocks, week, count / stock_count)
    scaled = f" (scaled from {stock_count})" if stock_count != count else ""
    print(f"  stock: {whole:.0f} s{scaled}, {whole / first.seconds:.1f} times losslab's")
    print(f"  {differences(week, ours, stocks)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weeks", nargs="+", help="plain, sklearn, torch, or weeks of the course")
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--stock", type=int, help="give stock only this many, and scale its time")
    parser.add_argument("--isolation", default="kernel")
    options = parser.parse_args()
    compile_bytecode()
    open_launcher(Isolation(options.isolation), [], {})[0].close()  # first use is not timed
    for name in options.weeks:
        with tempfile.TemporaryDirectory() as temporary:
            compare(
                name,
                Path(temporary),
                options.count,
                options.stock or options.count,
                options.isolation,
            )
