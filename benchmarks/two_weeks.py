"""Take a generated class through two weeks, from the stand-in for Canvas and back, and time it.

Two markers work their pages in Chromium. A question is voided and the lowest week dropped. What
each student should end up with is worked out here first, and compared with what Canvas holds.

python benchmarks/two_weeks.py 200
"""

import math
import random
import re
import sys
import tempfile
from fractions import Fraction
from pathlib import Path
from typing import Any

from harness import Classroom, Notebook, seconds
from in_chromium import launched
from playwright.sync_api import Browser

from autograder.course.questions import Written
from autograder.course.week import Week, load_week

DUE = {"week02": "2026-09-20", "week03": "2026-09-27"}
VOID, MARKERS = ("week03", "post_sigma"), ("kim", "lee")
QUESTION_POINTS, WEEK_POINTS = Fraction(1, 4), 7
# The shares of the class that leave an exercise out, skip a question, are absent and are late.
LEAVE_ONE_OUT, SKIP, ABSENT, LATE = 0.4, 0.3, 0.05, 0.1
KEPT_WHEN_LATE = Fraction(9, 10)
KEYS = re.compile(r"keys: ([\w+ ]+) end")


def to_cents(points: Fraction) -> Fraction:
    return Fraction(math.floor(points * 100 + Fraction(1, 2)), 100)


def generated_work(week: Week, rng: random.Random) -> tuple[bytes, Fraction]:
    """A notebook, and what it earns. Each written answer says which keys its marker is to press."""
    notebook, blank = Notebook.solved(week.name), Notebook.blank(week.name)
    earned = Fraction(WEEK_POINTS)
    if rng.random() < LEAVE_ONE_OUT:
        name = rng.choice(list(week.exercises))
        notebook.write(name, blank.cell(name)["source"])
        earned -= Fraction(week.exercises[name].weight)
    for question in week.questions.post:
        if rng.random() < SKIP:
            notebook.write(question.id, "answer = None")
            if (week.name, question.id) != VOID:
                earned -= QUESTION_POINTS
    for task in week.questions.written:
        keys, share_lost = keys_to_press(task, rng)
        earned -= Fraction(task.weight) * share_lost
        comment = "# " if task.code else ""
        notebook.write(task.id, f"{comment}keys: {' '.join(keys)} end\nprint(1)")
    return bytes(notebook), earned


def keys_to_press(task: Written, rng: random.Random) -> tuple[list[str], Fraction]:
    """They give each rubric line nothing, half or all. With them, the share that this loses."""
    keys = ["0"]
    lost = Fraction(0)
    for number, line in enumerate(task.rubric, start=1):
        key, tick = rng.choice([("", 0), (f"Shift+{number}", 0.5), (str(number), 1)])
        if key:
            keys.append(key)
        lost += Fraction(line.share * (1 - tick))
    return keys, lost / Fraction(sum(line.share for line in task.rubric))


def hand_in(canvas: Any, root: Path, count: int) -> dict[str, dict[str, Fraction]]:
    """Returns what each student's total should be, by week."""
    rng = random.Random(0)
    users = {f"s{n}": canvas.enrol(f"Generated, Number{n}", f"s{n}") for n in range(count)}
    totals = {}
    for name, due in DUE.items():
        week = load_week(root, name)
        assignment = canvas.add_assignment(name, WEEK_POINTS, f"{due}T23:59:59Z")
        totals[name] = dict.fromkeys(users, Fraction(0))
        for student, user in users.items():
            if rng.random() <= ABSENT:
                continue
            is_late = rng.random() < LATE
            notebook, earned = generated_work(week, rng)
            sent = f"{due}T10:00:00Z"
            if is_late:
                sent = f"{due}T22:00:00-08:00"
                earned *= KEPT_WHEN_LATE
            canvas.submit(assignment, user, {f"{name}.ipynb": notebook}, sent)
            totals[name][student] = to_cents(earned)
    return totals


def mark(browser: Browser, path: Path) -> Path:
    """Work through a page, with a reload on the way, and return the file that it saves."""
    page = browser.new_page()
    page.goto(path.as_uri())
    while page.inner_text("#progress") != "All marked":
        if page.inner_text("#progress") == "5 to mark":
            page.reload()
        wanted = KEYS.search(page.inner_text("#answer"))
        assert wanted
        for key in [*wanted[1].split(), "Enter"]:
            page.keyboard.press(key)
    with page.expect_download() as download:
        page.click("#save")
    saved = path.with_name(download.value.suggested_filename)
    download.value.save_as(saved)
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

    with tempfile.TemporaryDirectory() as folder, StandIn() as canvas, launched() as browser:
        room = Classroom.new(Path(folder, "course"))
        ENVIRONMENT["CANVAS_TOKEN"] = canvas.token
        expected = hand_in(canvas, room.root, count)
        expected["Term total"] = term_totals(expected)
        run_term(room, canvas.url, browser)
        for title, totals in expected.items():
            held = canvas.scores(*canvas.called(title))
            wrong = {}
            for student, total in totals.items():
                if held.get(student) != float(total):
                    wrong[student] = (float(total), held.get(student))
            print(f"{title}: {count - len(wrong)} of {count} as worked out", wrong or "")


def term_totals(weeks: dict[str, dict[str, Fraction]]) -> dict[str, Fraction]:
    """In per cent. With the lower of two weeks dropped, that is the better one."""
    totals = {}
    for student in weeks["week03"]:
        best = max(week[student] for week in weeks.values())
        totals[student] = to_cents(100 * best / WEEK_POINTS)
    return totals


if __name__ == "__main__":
    main(int(sys.argv[1]))
