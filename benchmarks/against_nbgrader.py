"""Time stock `nbgrader autograde` and `losslab grade` at equal cores, and compare their scores.

python benchmarks/against_nbgrader.py plain week03
"""

import argparse
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import compile_bytecode, generated_class, hand_in, timed
from plain_courses import COURSES, plain_class

from autograder.sandbox.backends import Isolation, open_launcher
from autograder.scaffold.make import init

STOCK_CONFIG = "c = get_config()\nc.CourseDirectory.source_directory = 'solutions'\n"
SCORES = """select s.student_id, c.name, g.auto_score from grade g
    join base_cell c on c.id = g.cell_id
    join submitted_notebook n on n.id = g.notebook_id
    join submitted_assignment s on s.id = n.assignment_id"""


def scores(root: Path) -> dict[tuple[str, str], float]:
    rows = sqlite3.connect(root / "gradebook.db").execute(SCORES)
    return {(student, cell): -1 if score is None else score for student, cell, score in rows}


def differences(grade: list[str], ours: Path, stocks: list[Path]) -> str:
    """Stock lets a wrong function cost again in each that calls it. Those are counted apart."""
    mine = scores(ours)
    theirs = {key: score for root in stocks for key, score in scores(root).items()}
    command = [sys.executable, "-P", "-m", *grade, "--json"]
    records = json.loads(subprocess.run(command, cwd=ours, capture_output=True, check=True).stdout)
    once = {
        (r["student"], f"test_{r['exercise']}") for r in records if "costs once" in r["message"]
    }
    differing = {key for key in theirs if abs(mine[key] - theirs[key]) > 1e-3}
    return (
        f"{len(theirs)} scores compared, {len(differing & once)} differ by "
        f"'one mistake costs once', others: {sorted(differing - once)}"
    )


def compare(week: str, folder: Path, count: int, stock_count: int, isolation: str) -> None:
    template, cores = folder / "template", len(os.sched_getaffinity(0))
    if week in COURSES:
        work = plain_class(template, week, count)
    else:
        init(template)
        work = generated_class(template, week, count)
    ours = Path(shutil.copytree(template, folder / "ours"))
    hand_in(ours, week, work)
    grade = ["autograder", "grade", week, "--isolation", isolation]
    first, again = (timed((ours, grade)) for _ in range(2))
    print(f"{week}, {count} submissions, {cores} cores, isolation by {isolation}")
    print(
        f"  losslab: {first.seconds:.1f} s, {first.megabytes:.0f} MB; rerun {again.seconds:.1f} s"
    )

    if week not in COURSES:
        (template / "nbgrader_config.py").write_text(STOCK_CONFIG)
        timed((template, ["nbgrader", "generate_assignment", week]))
    # Stock grades one at a time, so each core gets a copy of the course and a share of the class.
    stocks = [Path(shutil.copytree(template, folder / f"stock{core}")) for core in range(cores)]
    for core, root in enumerate(stocks):
        hand_in(root, week, dict(list(work.items())[core:stock_count:cores]))
    taken = timed(*((root, ["nbgrader", "autograde", week]) for root in stocks)).seconds
    whole = taken * count / stock_count
    scaled = f" (scaled from {stock_count})" if stock_count != count else ""
    print(f"  stock: {whole:.0f} s{scaled}, {whole / first.seconds:.1f} times losslab's")
    print(f"  {differences(grade, ours, stocks)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weeks", nargs="+", help="plain, sklearn, torch, or weeks of the course")
    parser.add_argument("--count", type=int, default=100)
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
