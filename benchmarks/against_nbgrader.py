"""Time stock `nbgrader autograde` and `losslab grade` on the same generated class, and compare their scores.

python benchmarks/against_nbgrader.py plain week03
"""

import argparse
import json
import os
import shutil
import sqlite3
import tempfile
from pathlib import Path

from harness import compile_bytecode, generated_class, hand_in, plain_class, timed

from autograder.scaffold.make import init

STOCK_CONFIG = "c = get_config()\nc.CourseDirectory.source_directory = 'solutions'\n"
SCORES = """select s.student_id, c.name, g.auto_score from grade g join base_cell c on c.id = g.cell_id
    join submitted_notebook n on n.id = g.notebook_id join submitted_assignment s on s.id = n.assignment_id"""


def scores(root: Path) -> dict[tuple[str, str], float]:
    rows = sqlite3.connect(root / "gradebook.db").execute(SCORES)
    return {(student, cell): -1 if score is None else score for student, cell, score in rows}


def differences(ours: Path, stock: Path) -> str:
    """Stock lets a wrong function cost again in each one that calls it. Those differences are counted apart."""
    mine, theirs = scores(ours), scores(stock)
    results = [
        json.loads(row[0]) for row in sqlite3.connect(ours / "gradebook.db").execute("select data from losslab_result")
    ]
    once = {(r["student"], i["cell"]) for r in results for i in r["items"] if "costs once" in i["message"]}
    differing = {key for key in theirs if abs(mine[key] - theirs[key]) > 1e-3}
    others = sorted(differing - once)
    return (
        f"{len(theirs)} scores compared, {len(differing & once)} differ by 'one mistake costs once', others: {others}"
    )


def without_presentation(notebook: bytes) -> bytes:
    data = json.loads(notebook)
    return json.dumps({**data, "cells": [cell for cell in data["cells"] if "nbgrader" in cell["metadata"]]}).encode()


def compare(week: str, folder: Path, count: int, stock_count: int, side_count: int) -> None:
    template = folder / "template"
    if week != "plain":
        init(template)
    work = plain_class(template, count) if week == "plain" else generated_class(template, week, count)
    ours = Path(shutil.copytree(template, folder / "ours"))
    if week != "plain":
        (template / "nbgrader_config.py").write_text(STOCK_CONFIG)
        timed((template, ["nbgrader", "generate_assignment", week]))

    def stock(name: str, share: list[tuple[str, bytes]]) -> tuple[Path, list[str]]:
        root = Path(shutil.copytree(template, folder / name))
        hand_in(root, week, dict(share))
        return root, ["nbgrader", "autograde", week]

    def line(title: str, seconds: float, graded: int, against: float) -> None:
        whole = seconds * count / graded
        scaled = f" (scaled from {graded})" if graded != count else ""
        print(f"  {title}: {whole:.0f} s{scaled}, {whole / against:.1f} times losslab's", flush=True)

    hand_in(ours, week, work)
    first, again = (timed((ours, ["autograder", "grade", week])) for _ in range(2))
    print(
        f"{week}, {count} submissions: losslab {first.seconds:.1f} s, {first.megabytes:.0f} MB; rerun "
        f"{again.seconds:.1f} s"
    )
    everyone, cores = list(work.items()), os.cpu_count() or 1
    line("stock", timed(stock("stock", everyone[:stock_count])).seconds, stock_count, first.seconds)
    print(f"  {differences(ours, folder / 'stock')}")
    if side := everyone[:side_count]:
        shares = [stock(f"share{i}", side[i::cores]) for i in range(cores)]
        line(f"stock in {cores} processes", timed(*shares).seconds, side_count, first.seconds)
        if week != "plain":
            bare = stock("bare", [(name, without_presentation(notebook)) for name, notebook in side])
            line("stock without presentation cells", timed(bare).seconds, side_count, first.seconds)
    feedback = timed((ours, ["autograder", "feedback", week])).seconds
    print(f"  losslab feedback: {feedback:.1f} s")
    line(
        "stock feedback",
        timed((folder / "stock", ["nbgrader", "generate_feedback", week])).seconds,
        stock_count,
        feedback,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weeks", nargs="+", help='"plain", or weeks of the course')
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--stock", type=int, help="give stock only this many, and scale its time up")
    parser.add_argument("--side", type=int, help="as --stock, for the split and the presentation runs; 0 skips them")
    options = parser.parse_args()
    compile_bytecode()
    for name in options.weeks:
        stock_count = options.stock or options.count
        with tempfile.TemporaryDirectory() as temporary:
            compare(
                name, Path(temporary), options.count, stock_count, stock_count if options.side is None else options.side
            )
