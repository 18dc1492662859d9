"""Random terms, against a model that is small enough to be plainly right.

LOSSLAB_TERMS sets how many are tried.
"""

import itertools
import math
import os
import re
import sqlite3
import tempfile
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from fractions import Fraction
from pathlib import Path

from classroom import needs_isolation, zipped
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule
from small_term import CODE, ESSAY, QUESTIONS, RIGHT, WEEK, WRONG, Term, moodle, worksheet
from small_term import work as notebook

from autograder.problem import Problem

pytestmark = needs_isolation
NAMES = {"ana@example.org": "Ana Ruiz", "ana2@example.org": "Ana Ruiz", "bo@example.org": "Bo Berg"}
CODES = {RIGHT: 1, WRONG: 0, "def value_range(y):\n    return y.min()": 0}


@dataclass(frozen=True)
class Work:
    code: str
    essay: str | None
    remark: str  # changes the bytes, and no answer

    @property
    def answers(self):
        return {CODE: self.code, ESSAY: self.essay}


@dataclass
class Model:
    points: dict = field(default_factory=lambda: {CODE: 4, ESSAY: 5})
    due: dict = field(default_factory=lambda: dict.fromkeys(NAMES, datetime(2026, 9, 28)))
    collected: dict = field(default_factory=lambda: {student: {} for student in NAMES})  # by time
    graded: dict = field(default_factory=dict)
    marks: dict = field(default_factory=dict)  # by student, item and answer: a share and its marker
    comments: dict = field(default_factory=dict)
    overrides: list = field(default_factory=list)

    @property
    def out_of(self):
        return 2 + sum(self.points.values())

    def current(self, student):
        sent = self.collected[student]
        return sent[max(sent)] if sent else None

    def days_late(self, student, work):
        first_sent = min(time for time, sent in self.collected[student].items() if sent == work)
        return max(0, math.ceil((first_sent - self.due[student]) / timedelta(days=1)))

    def total(self, student):
        """A number of points, or the state that explains why there is none."""
        work = self.current(student)
        is_graded = work and self.graded.get(student) == work
        for who, judged, had_answers, share in reversed(self.overrides):
            same_answers = had_answers and is_graded and judged.answers == work.answers
            if who == student and (judged == work or same_answers):
                return to_cents(share * self.out_of)
        if not is_graded:
            return "ungraded" if work else "missing"
        days = self.days_late(student, work)
        if days > 5 and any(
            self.days_late(student, other) <= 5 for other in self.collected[student].values()
        ):
            return "held"
        earned = Fraction(2)
        automatic = {CODE: CODES[work.code], ESSAY: None if work.essay else 0}
        for item, answer in work.answers.items():
            share, _ = self.marks.get((student, item, answer), (automatic[item], ""))
            if share is None and self.points[item]:
                return "to_mark"
            earned += (share or 0) * self.points[item]
        return to_cents(earned * Fraction(10 - days, 10) if days <= 5 else 0)


def to_cents(points):
    return math.floor(points * 100 + Fraction(1, 2)) / 100


STUDENTS = st.sampled_from(list(NAMES))
SHARES = st.sampled_from([Fraction(n, 8) for n in (0, 1, 3, 4, 7, 8)])
KILLS = st.sampled_from([None] * 12 + list(range(1, 10)))
PICKS = st.integers(0, 5)
DRAFTS = st.tuples(
    st.sampled_from(list(CODES)), st.sampled_from(["A", "A", "B", None]), st.sampled_from(["", "x"])
)


def pick(things, from_the_end):
    return things[-1 - from_the_end % len(things)]


class RandomTerm(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.term = Term.start(Path(self.folder.name, "course")).with_dates()
        self.model, self.clock = Model(), datetime(2026, 9, 26, 0, 30)
        self.on_moodle, self.downloads, self.pages = {}, [], []
        self.unread, self.typed, self.numbers = {}, [], itertools.count()
        self.deadline, self.extended = self.model.due["bo@example.org"], {}

    def run(self, kill, change_model, *command):
        """Whenever a command is killed, each total is the old one, the new one or withheld."""
        before = {student: self.model.total(student) for student in NAMES}
        change_model()
        if kill and self.term.killed(kill, *command):
            for student, total in self.term.totals().items():
                assert total in (before[student], self.model.total(student), "ungraded")
        return self.term.run(*command)

    # Students and Moodle.

    @initialize(drafts=st.tuples(DRAFTS, DRAFTS))
    def begin(self, drafts):
        for student, draft in zip(NAMES, drafts, strict=False):
            self.upload(student, draft, 1)
        self.collect(0, None)
        self.grade(None)
        self.write_sheet(None)

    @rule(student=STUDENTS, draft=DRAFTS, hours=st.sampled_from([1, 9, 24, 60]))
    def upload(self, student, draft, hours):
        code, essay, remark = draft
        self.clock += timedelta(hours=hours)
        signed = essay and f"{essay} of {student.replace('@', ' at ')}"  # sheets hide an address
        self.on_moodle[student] = self.clock, Work(code, signed, remark)
        self.downloads.append(dict(self.on_moodle))

    @rule(student=STUDENTS, draft=DRAFTS, kill=KILLS)
    def resubmit_and_be_graded(self, student, draft, kill):
        self.upload(student, draft, 9)
        self.collect(0, kill)
        self.grade(None)

    @rule(age=PICKS, kill=KILLS)
    def collect(self, age, kill):
        download, members, rows = pick(self.downloads, age), {}, []
        for number, (student, name) in enumerate(NAMES.items()):
            time, sent = download.get(student, (None, None))
            rows.append((number, name, time and f"{time:%Y-%m-%d %H:%M}", student))
            if sent:
                members |= moodle(
                    name, number, notebook(f"{sent.code}  # {sent.remark}", sent.essay)
                )
        (self.term.root / "in.zip").write_bytes(zipped(members))
        (self.term.root / "in.csv").write_text(worksheet(*rows))

        def take_in():
            for student, (time, sent) in download.items():
                self.model.collected[student][time] = sent

        self.run(kill, take_in, "collect", WEEK, "in.zip", "--roster", "in.csv")

    @rule(kill=KILLS)
    def grade(self, kill):
        graded = {student: self.model.current(student) for student in NAMES}
        self.run(kill, lambda: self.model.graded.update(graded), "grade", WEEK)

    # Markers.

    def new_comment(self):
        self.typed.append(f"comment-{next(self.numbers)}-end")
        return self.typed[-1]

    @property
    def sheet(self):
        return self.term.root / "marking" / WEEK / "kim.csv"

    @rule(kill=KILLS)
    def write_sheet(self, kill):
        command = "mark", WEEK, "--markers", "kim"
        if self.unread:
            assert "not in the gradebook" in self.term.refuses(*command)
        else:
            self.run(kill, lambda: None, *command)

    @precondition(lambda self: self.sheet.exists())
    @rule(which=PICKS, share=SHARES, then_read=st.booleans())
    def fill_in_sheet(self, which, share, then_read):
        rows = self.term.sheet()
        row = pick(rows, which)
        if row["code"] in self.unread:
            self.typed.remove(row["comment"])  # the marker types over their own words
        row.update(score=float(share * Fraction(row["out_of"])), comment=self.new_comment())
        self.term.save_sheet(rows)
        self.unread[row["code"]] = row["answer"], share, row["comment"]
        if then_read:
            self.read_sheet()

    @precondition(lambda self: self.unread)
    @rule()
    def read_sheet(self):
        for code, (essay, share, comment) in list(self.unread.items()):
            key = essay.partition(" of ")[2].replace(" at ", "@"), ESSAY, essay
            given, marker = self.model.marks.get(key, (share, "kim"))
            if marker == "kim" or given == share:
                self.model.marks[key] = share, "kim" if given != share else marker
                self.model.comments[key] = comment
                del self.unread[code]
        try:
            self.term.run("mark", WEEK, "--read", self.sheet)
            assert not self.unread
        except Problem as problem:
            assert set(re.findall(r"Conflict over (\S+):", str(problem))) == set(self.unread)
            self.sheet.rename(self.sheet.with_name(f"{next(self.numbers)}.disputed"))
            self.unread = {}

    @rule(student=STUDENTS, item=st.sampled_from([ESSAY, CODE]), share=st.none() | SHARES)
    def open_page(self, student, item, share):
        if shown := self.model.graded.get(student):
            page = self.term.open_page(student, item)
            assert (shown.answers[item] or "YOUR ANSWER HERE") in page["answer"]
            self.pages.append((page, (student, item, shown.answers[item])))
            if share is not None:
                self.type_on_page(0, share)

    @precondition(lambda self: self.pages)
    @rule(age=PICKS, share=SHARES)
    def type_on_page(self, age, share):
        (page, key), comment = pick(self.pages, age), self.new_comment()
        score = float(share * Fraction(page["out_of"]))
        if not page["out_of"] or not self.term.type_in(page, score, comment):
            self.typed.remove(comment)  # it was refused, and the marker saw that
            return
        self.term.run("log")  # as Formgrader does after each save
        if self.model.marks.get(key, (None,))[0] != share:
            self.model.marks[key] = share, "staff"
        self.model.comments[key] = comment

    @rule(student=STUDENTS, item=st.sampled_from([ESSAY, CODE]), share=SHARES)
    def set_an_item(self, student, item, share):
        work = self.model.current(student)
        if work and self.model.graded.get(student) == work and self.model.points[item]:
            self.term.mark(student, float(share * self.model.points[item]), item)
            key = student, item, work.answers[item]
            if self.model.marks.get(key, (None,))[0] != share:
                self.model.marks[key] = share, "staff"

    @rule(student=STUDENTS, score=st.integers(0, 4))
    def set_a_total(self, student, score):
        work = self.model.current(student)
        had_answers = work and self.model.graded.get(student) == work
        self.model.overrides.append(
            (student, work, had_answers, Fraction(score, self.model.out_of))
        )
        assert f"is now {score}." in self.term.mark(student, score, None)

    # The instructor.

    @rule(tutorial=st.sampled_from([3, 4]), lab=st.sampled_from([0, 5, 7]))
    def reweight(self, tutorial, lab):
        self.term.weigh(tutorial, lab)
        self.model.points = {CODE: tutorial, ESSAY: lab}

    @rule(words=st.sampled_from(["Newcomb's noise?", "The smallest and the largest.", "Says that"]))
    def reword(self, words):
        self.term.edit(QUESTIONS, words, f"{words} Again.")

    @rule(day=st.integers(24, 30), student=st.none() | STUDENTS)
    def move_a_date(self, day, student):
        end = datetime(2026, 9, day) + timedelta(days=1)
        if student:
            self.extended = {student: end}
            self.term.set("extensions", f'{{ "{student}" = 2026-09-{day} }}')
        else:
            self.deadline = end
            self.term.set("due", f"2026-09-{day}")
        self.model.due = {s: max(self.deadline, self.extended.get(s, self.deadline)) for s in NAMES}

    # What must hold. Looking makes the product catch up, so it is not done after every step.

    @rule()
    def look(self):
        totals = self.term.totals()
        assert totals == {student: self.model.total(student) for student in NAMES}
        self.check_the_log(totals)
        self.check_that_nothing_typed_is_lost()

    def check_the_log(self, totals):
        last = dict.fromkeys(NAMES, "none")
        for student, old, new, reason in re.findall(
            r" (\S+) total: (\S+) -> (\S+)  \((.*)\)", self.term.run("log")
        ):
            assert old == last[student] and reason
            last[student] = new
        assert last == {s: "none" if isinstance(t, str) else f"{t:g}" for s, t in totals.items()}

    def check_that_nothing_typed_is_lost(self):
        db = sqlite3.connect(self.term.root / "gradebook.db")
        kept = [data for (data,) in db.execute("select data from losslab_fact")]
        db.close()
        kept += [path.read_text() for path in self.term.root.glob("marking/*/*.*")]
        assert [comment for comment in self.typed if comment not in "".join(kept)] == []
        for student, work in self.model.graded.items():
            if work and work == self.model.current(student):
                expected = {
                    self.model.comments.get((student, *answer)) for answer in work.answers.items()
                }
                shown = re.findall(r"comment-\d+-end", self.term.feedback(student))
                assert set(shown) == expected - {None}

    def teardown(self):
        with self.folder:
            if self.downloads:
                self.look()
                self.grade(None)
                self.look()


TestRandomTerms = RandomTerm.TestCase
TestRandomTerms.settings = settings(
    derandomize=True,
    deadline=None,
    max_examples=int(os.environ.get("LOSSLAB_TERMS", "12")),
    stateful_step_count=30,
    suppress_health_check=list(HealthCheck),
    phases=["generate"],
)
