"""Take a generated class through two weeks, from the stand-in for Canvas and back, and time it.

Two markers work their pages in Chromium. A question is voided and the lowest week dropped. What
each student should end up with is worked out here first, and compared with what Canvas holds.

python benchmarks/two_weeks.py 200
"""

import math
import random
import re
import shutil
import sys
import tempfile
from fractions import Fraction
from pathlib import Path
from typing import Any

from harness import Classroom, Notebook, seconds
from playwright.sync_api import Browser, sync_playwright

from autograder.course.week import Week, load_week

DUE = {"week02": "2026-09-20", "week03": "2026-09-27"}
VOID, MARKERS = ("week03", "post_sigma"), ("kim", "lee")
QUESTION_POINTS, WEEK_POINTS = Fraction(1, 4), 7
KEYS = re.compile(r"keys: ([\w+ ]+) end")


def to_cents(points: Fraction) -> Fraction:
    return Fraction(math.floor(points * 100 + Fraction(1, 2)), 100)


def generated_work(week: Week, rng: random.Random) -> tuple[bytes, Fraction]:
    """A notebook, and what it earns. Each written answer says which keys its marker is to press."""
    notebook, blank = Notebook.solved(week.name), Notebook.blank(week.name)
    earned = Fraction(WEEK_POINTS)
    if rng.random() < 0.4:
        name = rng.choice(list(week.exercises))
        notebook.write(name, blank.cell(name)["source"])
        earned -= Fraction(week.exercises[name].weight)
    for question in week.questions.post:
        if rng.random() < 0.3:
            notebook.write(question.id, "answer = None")
            earned -= QUESTION_POINTS * ((week.name, question.id) != VOID)
    for task in week.questions.written:
        keys, whole = ["0"], Fraction(sum(line.share for line in task.rubric))
        for number, line in enumerate(task.rubric, 1):
            key, share = rng.choice([("", 0), (f"Shift+{number}", 0.5), (str(number), 1)])
            keys += [key] if key else []
            earned -= Fraction(task.weight) * Fraction(line.share * (1 - share)) / whole
        notebook.write(task.id, f"{'# ' if task.code else ''}keys: {' '.join(keys)} end\nprint(1)")
    return bytes(notebook), earned


def hand_in(canvas: Any, root: Path, count: int) -> dict[str, dict[str, Fraction]]:
    """Returns each week's totals by student. One in ten is a day late, and one in twenty absent."""
    rng, totals = random.Random(0), {}
    users = {f"s{n}": canvas.enrol(f"Generated, Number{n}", f"s{n}") for n in range(count)}
    for name, due in DUE.items():
        week, assignment = load_week(root, name), canvas.add_assignment(name, 7, f"{due}T23:59:59Z")
        totals[name] = dict.fromkeys(users, Fraction(0))
        for student, user in users.items():
            if rng.random() > 0.05:
                is_late, (notebook, earned) = rng.random() < 0.1, generated_work(week, rng)
                at = f"{due}T22:00:00-08:00" if is_late else f"{due}T10:00:00Z"
                canvas.submit(assignment, user, {f"{name}.ipynb": notebook}, at)
                totals[name][student] = to_cents(earned * Fraction(9 if is_late else 10, 10))
    return totals


def mark(browser: Browser, path: Path) -> Path:
    """Work through a page, with a reload on the way, and return the file that it saves."""
    page = browser.new_page()
    page.goto(path.as_uri())
    while (left := page.inner_text("#progress")) != "All marked":
        if left == "5 to mark":
            page.reload()
        wanted = KEYS.search(page.inner_text("#answer"))
        assert wanted
        for key in [*wanted[1].split(), "Enter"]:
            page.keyboard.press(key)
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(saved := path.with_name(download.value.suggested_filename))
    page.close()
    return saved


def run_term(room: Classroom, url: str, browser: Browser) -> None:
    def run(*words: object) -> None:
        print(f"{seconds(room.run, *words):5.1f} s  losslab {words[0]} {words[1]}", flush=True)

    syllabus = "source/course.toml"
    room.edit(syllabus, "# time_zone", 'time_zone = "UTC"\n#')
    for week, due in DUE.items():
        room.edit(syllabus, f"[weeks.{week}]", f"[weeks.{week}]\ndue = {due}")
        run("collect", week, "--canvas", url)
        run("grade", week)
        run("mark", week, "--markers", *MARKERS)
        saved = [mark(browser, room.root / f"marking/{week}/{name}.html") for name in MARKERS]
        run("mark", week, "--read", *saved)
    week, question = VOID
    room.edit(
        syllabus, f"[weeks.{week}]", f'[weeks.{week}]\nvoid = {{ {question} = "full credit" }}'
    )
    room.edit(syllabus, "# drop_lowest", "drop_lowest")
    run("send", "--yes")


def main(count: int) -> None:
    from canvas_stand_in import StandIn  # `harness` has put the tests on the path
    from classroom import ENVIRONMENT

    with tempfile.TemporaryDirectory() as folder, StandIn() as canvas, sync_playwright() as driver:
        room = Classroom.new(Path(folder, "course"))
        ENVIRONMENT["CANVAS_TOKEN"] = canvas.token
        expected = hand_in(canvas, room.root, count)
        best = {s: max(week[s] for week in expected.values()) for s in expected["week03"]}
        expected["Term total"] = {s: to_cents(100 * best[s] / WEEK_POINTS) for s in best}
        run_term(room, canvas.url, driver.chromium.launch(executable_path=shutil.which("chromium")))
        for title, totals in expected.items():
            held = canvas.scores(*canvas.called(title))
            wrong = {
                s: (float(t), held.get(s)) for s, t in totals.items() if held.get(s) != float(t)
            }
            print(f"{title}: {count - len(wrong)} of {count} as worked out", wrong or "")


if __name__ == "__main__":
    main(int(sys.argv[1]))
