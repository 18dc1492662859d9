"""A built course of one small week, of which a test can afford its own copy.

The week is the scaffold: a pre-question (1 point), `value_range` (4), a written answer (5) and a
post-question (1).
"""

import csv
import functools
import io
import itertools
import json
import re
import shutil
import tempfile
from pathlib import Path

from classroom import zipped
from killing import killed_at
from nbgrader.api import Gradebook, MissingEntry
from quick_classroom import QuickClassroom

WEEK, CODE, ESSAY, PRE, POST = "week09", "value_range", "explain_range", "pre_spread", "post_spread"
SYLLABUS, LESSON = "source/course.toml", f"source/{WEEK}/lesson.md"
QUESTIONS, EXERCISES = f"source/{WEEK}/questions.toml", f"source/{WEEK}/exercises.py"
REFERENCE = f"source/reference/{WEEK}.py"
RIGHT, WRONG = (
    "def value_range(y):\n    return np.ptp(y)",
    "def value_range(y):\n    return y.max()",
)
POLICY = 'time_zone = "UTC"\n[late]\nshare_per_day = 0.1\ncutoff_days = 5\n'
ON_TIME, DAY_LATE, TOO_LATE = "2026-09-27 10:00", "2026-09-28 10:00", "2026-10-10 10:00"


@functools.cache
def _template():
    """Built once for each process. The folder lasts as long as its cached holder."""
    holder = tempfile.TemporaryDirectory()
    room = QuickClassroom.small(Path(holder.name))
    room.run("build")
    (room.root / ".losslab-secret").write_text("a fixed secret")
    return holder


def work(code=RIGHT, essay="Two readings decide it.", post="17", pre='"b"'):
    """A student's notebook. None leaves a slot untouched."""
    notebook = Term(Path(_template().name)).handout(WEEK, solved=False)
    answers = {
        CODE: code,
        ESSAY: essay,
        POST: post and f"answer = {post}",
        PRE: pre and f"answer = {pre}",
    }
    for name, source in answers.items():
        if source:
            notebook.write(name, source)
    return notebook


def worksheet(*rows, columns=("Email address",)):
    """Each row is a participant's number, name and time, and then a cell for each column."""
    text = io.StringIO()
    ending = ["Grade", "Maximum grade", "Grade can be changed", "Last modified (submission)"]
    lines = [["Identifier", "Full name", *columns, *ending]]
    for number, name, time, *cells in rows:
        lines.append([f"Participant {number}", name, *cells, "", "11.00", "Yes", time or "-"])
    csv.writer(text).writerows(lines)
    return text.getvalue()


def moodle(name, number, notebook):
    """One participant's part of Moodle's zip."""
    return {f"{name}_{number}_assignsubmission_file/{WEEK}.ipynb": notebook}


class Term(QuickClassroom):
    """The commands and edits of a term, each with the small week as its default."""

    @classmethod
    def start(cls, root):
        return cls(Path(shutil.copytree(_template().name, root)))

    def with_dates(self, due="2026-09-27"):
        """A day late then costs a tenth, and after five days work earns nothing."""
        self.edit(SYLLABUS, "[weeks]", f"{POLICY}[weeks]")
        self.edit(SYLLABUS, "points =", f"due = {due}\npoints =")
        return self

    def set(self, name, value, week=WEEK):
        """Give a week a setting in the syllabus, in place of any that it has."""
        before, heading, after = (self.root / SYLLABUS).read_text().partition(f"[weeks.{week}]\n")
        own, next_heading, rest = after.partition("[weeks.")
        own = re.sub(rf"(?m)^{name} = .*\n", "", own)
        (self.root / SYLLABUS).write_text(
            f"{before}{heading}{name} = {value}\n{own}{next_heading}{rest}"
        )

    def set_for_the_term(self, name, value):
        text = re.sub(rf"(?m)^{name} = .*\n", "", (self.root / SYLLABUS).read_text())
        (self.root / SYLLABUS).write_text(f"{name} = {value}\n{text}")

    def enrol(self, *students):
        """Each is a line with an id, and perhaps a name and an address."""
        (self.root / "class.csv").write_text("\n".join(["id,name,email", *students]))
        self.run("enrol", "class.csv")

    def weigh(self, tutorial=4, lab=5):
        parts = f"pre-question = 1, tutorial = {tutorial}, lab = {lab}, post-question = 1"
        self.set("points", f"{{ {parts} }}")

    def killed(self, writes, *arguments):
        """Run a command, and SIGKILL it at that many writes. Returns whether it got so far."""
        return killed_at(writes, self.root, lambda: self.run(*arguments))

    def killed_at_each_write(self, *arguments):
        """Copies of this course, in which a command was killed at its first write, and so on."""
        for writes in itertools.count(1):
            copy = self.copy_to(self.root.with_name(f"killed-at-{writes}"))
            if not copy.killed(writes, *arguments):
                break
            yield copy
        assert writes > 5, "so few writes were seen that some must have been missed"

    def with_work(self):
        """The students who have a folder in `submitted`."""
        return sorted(path.name for path in self.root.glob("submitted/*"))

    def hand_in(self, student, work, week=WEEK, time=None):
        folder = super().hand_in(student, work, week)
        if time:
            (folder / "timestamp.txt").write_bytes(time.encode())
        return folder

    def collect(self, members, sheet=None, *options, week=WEEK):
        (self.root / "in.zip").write_bytes(
            members if isinstance(members, bytes) else zipped(members)
        )
        if sheet:
            (self.root / "sheet.csv").write_text(sheet)
            options += ("--roster", "sheet.csv")
        return self.run("collect", week, "in.zip", *options)

    def grade(self, week=WEEK, *options):
        return super().grade(week, *options)

    def mark(self, student, score, item=ESSAY, week=WEEK):
        """With None for the item, it sets the week's total."""
        which = ["--item", item] if item else []
        return self.run(
            "mark", week, "--student", student, *which, "--score", score, "--reason", "seen"
        )

    def totals(self, week=WEEK):
        """Each student's total, or their state if they have none."""
        rows = self.export(week)
        totals = {}
        for student, row in rows.items():
            totals[student] = float(row["total"]) if row["total"] else row["status"]
        return totals

    def feedback(self, student, week=WEEK):
        self.run("feedback", week)
        return (self.root / "feedback" / student / week / f"{week}.html").read_text()

    def sheet(self, marker="kim", week=WEEK):
        return self.rows(f"marking/{week}/{marker}.csv")

    def save_sheet(self, rows, marker="kim", week=WEEK):
        path = self.root / f"marking/{week}/{marker}.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        return path

    def gradebook(self):
        return Gradebook(f"sqlite:///{self.root / 'gradebook.db'}", "losslab")

    def open_page(self, student, name=ESSAY):
        """What Formgrader's marking page has of one answer."""
        shown = json.loads(
            (self.root / "autograded" / student / WEEK / f"{WEEK}.ipynb").read_bytes()
        )
        cells = {c["metadata"].get("nbgrader", {}).get("grade_id"): c for c in shown["cells"]}
        with self.gradebook() as book:
            grade = book.find_grade(name if name == ESSAY else f"test_{name}", WEEK, WEEK, student)
            comment = book.find_comment(name, WEEK, WEEK, student)
            ids = {"grade": grade.id, "comment": comment.id}
            return {**ids, "out_of": grade.max_score, "answer": cells[name]["source"]}

    def type_in(self, page, score=None, comment=None):
        """Save as Formgrader's handlers do. Returns False where they answer 404."""
        with self.gradebook() as book:
            try:
                if score is not None:
                    book.find_grade_by_id(page["grade"]).manual_score = score
                if comment is not None:
                    book.find_comment_by_id(page["comment"]).manual_comment = comment
            except MissingEntry:
                return False
            book.db.commit()
        return True
