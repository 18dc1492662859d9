"""Fill in the teacher's own sheet from Moodle or Canvas."""

from dataclasses import dataclass, field

from ..ledger.ledger import Ledger
from ..ledger.week import WeekLedger
from ..lms.anonymous import is_anonymous, refuse_anonymous
from ..lms.person import Person
from ..lms.roster import Roster
from ..lms.sheet import Sheet, read_number
from ..problem import Problem
from ..records.standing import Standing, State
from ..records.term import NOT_COUNTED
from ..words import counted
from . import their_columns
from .assignments import assignment_for, called, remember_assignment
from .penalty import US, penalty_warning, score_to_upload, who_takes_the_penalty
from .term import TERM_POINTS, TERM_TITLE, term_standings
from .their_columns import Column
from .too_early import TELLS_ANSWERS, would_tell_answers

EXCUSED = "EX"  # in Canvas's sheet
MOODLE_ORDER = (
    "Upload this before the feedback zip, since Moodle skips a grade whose score or feedback has "
    "changed since the worksheet was downloaded. For a later upload, export with a new worksheet, "
    'and tick "Allow updating records that have been modified more recently in Moodle".'
)
CANVAS_UNDOES = (
    "Where there is no total, a cell is as it was in the sheet. Canvas would undo a "
    "grade that has been entered there since, so use a sheet downloaded just now."
)


def students_in(ledger: Ledger, roster: Roster, week: str) -> dict[Person, str]:
    """The student on each of a sheet's rows, where that is beyond doubt."""
    register = ledger.register
    if roster.worksheet and register.is_another_assignments(week, roster.people):
        raise Problem(
            f"{roster.sheet.name} is the worksheet of another assignment: "
            f"none of its participants sent {week}."
        )
    return register.identify(roster.people, week).known


@dataclass
class Upload:
    """One sheet, as it is filled in."""

    roster: Roster
    weeks: list[WeekLedger]
    is_term: bool
    notes: list[str] = field(default_factory=list)  # what the teacher has to know before uploading
    filled: dict[Person, set[int]] = field(default_factory=dict)  # the columns that we wrote
    scored: set[tuple[str, str]] = field(default_factory=set)  # by week and student
    excused_there: set[str] = field(default_factory=set)  # in the sheet, and not in the syllabus
    too_early: set[str] = field(default_factory=set)  # those with a week whose total has to wait

    def for_moodle(self, scale: list[float] | None) -> Sheet:
        """Moodle skips a blank grade, so every other cell stays as it is."""
        (week,) = self.weeks
        column = their_columns.moodle_column(self.roster, week.course, scale)
        # Moodle takes no penalty off a step of a scale.
        self._fill_week(week, column, US if column.scale else self._taken_by())
        self.notes.append(MOODLE_ORDER)
        return self.roster.sheet

    def for_canvas(self, chosen: str | None) -> Sheet:
        """`chosen` is the title or the id of a single week's assignment."""
        columns = self._canvas_columns(chosen)
        taken_by = self._taken_by()
        for week, column in zip(self.weeks, columns, strict=True):
            self._fill_week(week, column, taken_by)
        if self.is_term and (of_the_term := self._term_column()):
            self._fill_term(of_the_term)
            columns.append(of_the_term)
        if any(len(positions) < len(columns) for positions in self.filled.values()):
            self.notes.append(CANVAS_UNDOES)
        return their_columns.only_ours(self.roster.sheet, columns, set(self.filled))

    def _canvas_columns(self, chosen: str | None) -> list[Column]:
        """One for each week."""
        sheet = self.roster.sheet
        titles = their_columns.canvas_titles(sheet)
        week_of: dict[str, str] = {}  # by the assignment's id
        for week in self.weeks:
            refuse_anonymous(week.name, week.submissions)
            number = assignment_for(week, titles, chosen)
            if number in week_of:
                raise Problem(
                    f"{week_of[number]} and {week.name} would both go to {titles[number]}. "
                    "Export the one that is wrong by itself, with --assignment."
                )
            week_of[number] = week.name
            if chosen:
                remember_assignment(week, number)
        return [their_columns.canvas_column(sheet, number) for number in week_of]

    def _taken_by(self) -> str:
        """Who takes the late penalty."""
        uploaded = []
        for week in self.weeks:
            students = students_in(week.ledger, self.roster, week.name).values()
            uploaded += [(week.standing_of(student), week.record.terms) for student in students]
        return who_takes_the_penalty(self.weeks[0].course, uploaded)

    def _check_maximum(self, column: Column, name: str, out_of: float) -> None:
        has_a_maximum = column.scale or read_number(column.maximum)
        if not has_a_maximum or not out_of:
            raise Problem(
                f"{self.roster.sheet.name}: the maximum for {name} is {column.maximum!r}, "
                f"so grades out of {out_of:g} cannot be scaled to it."
            )

    def _fill_week(self, week: WeekLedger, column: Column, taken_by: str) -> None:
        self._check_maximum(column, week.name, week.record.out_of)
        students = students_in(week.ledger, self.roster, week.name)
        too_early = 0
        for person, student in students.items():
            standing = week.standing_of(student)
            if column.of(person).upper() == EXCUSED and standing.state not in NOT_COUNTED:
                self.excused_there.add(student)
            score = score_to_upload(standing, week.record.terms, taken_by)
            # A grade beside missing work was typed in by someone who knew more than we do.
            if score is None and self.is_term and not column.of(person):
                score = standing.total_in_term
            if score is None:
                self._leave(person, column, standing, week.name)
            elif would_tell_answers(week, standing):
                too_early += 1
                self.too_early.add(student)
            elif score == standing.total and _may_have_an_extension(week, standing):
                self.notes.append(
                    f"{student} is late, and may be someone who has an extension, so their grade "
                    "waits for a worksheet with names."
                )
            else:
                self._fill(person, column, score / week.record.out_of, student, week.name)
                self._note_penalty(week, standing, taken_by)
        if too_early:
            self.notes.append(
                f"{week.name}: {counted(too_early, 'grade')} left out: {TELLS_ANSWERS}."
            )
        self._note_those_without_a_row(week, set(students.values()))

    def _note_penalty(self, week: WeekLedger, standing: Standing, taken_by: str) -> None:
        if warning := penalty_warning(standing, week.record.terms, taken_by):
            self.notes.append(f"{standing.student}: {week.name}: {warning}.")

    def _note_those_without_a_row(self, week: WeekLedger, present: set[str]) -> None:
        for student, standing in week.standings.items():
            if standing.total is not None and student not in present:
                self.notes.append(f"{student} has a grade for {week.name} and no row in the sheet.")

    def _fill(self, person: Person, column: Column, share: float, student: str, name: str) -> None:
        if column.of(person).upper() == EXCUSED and not column.scale:
            self.notes.append(f"{student}: {name} keeps the EX that the sheet had.")
            return
        worksheet = self.roster.worksheet
        if worksheet and share > 1 and not column.scale:
            share = 1
            self.notes.append(
                f"{student}: cut to the maximum, as Moodle would skip a higher grade."
            )
        if worksheet and worksheet.is_locked(person):
            self.notes.append(f"{student}: Moodle will skip this grade, which cannot be changed.")
        self._write(person, column, column.spelt(share))
        self.scored.add((name, student))

    def _leave(self, person: Person, column: Column, standing: Standing, week: str) -> None:
        """For a student with no total."""
        there = column.of(person)
        if standing.state is State.EXCUSED and not self.roster.worksheet:
            self._write(person, column, EXCUSED)
        elif there and (standing.is_withheld or standing.state is State.MISSING):
            self.notes.append(f"{standing.student}: {week} keeps the {there} that the sheet had.")

    def _write(self, person: Person, column: Column, text: str) -> None:
        person.row[column.position] = text
        self.filled.setdefault(person, set()).add(column.position)

    def _term_column(self) -> Column | None:
        sheet, course = self.roster.sheet, self.weeks[0].course
        found = called(TERM_TITLE, their_columns.canvas_titles(sheet))
        if len(found) > 1:
            raise Problem(f"{sheet.name} has more than one {TERM_TITLE}. Rename all but one.")
        drops_weeks = course.has_syllabus and course.syllabus.drop_lowest
        if drops_weeks:
            self.notes.append(
                f"The weeks have their real scores, so Canvas's own total drops nothing. "
                f'"{TERM_TITLE}" has the total without the lowest. Have Canvas count that '
                "assignment or the weeks, and not both."
            )
        if found:
            return their_columns.canvas_column(sheet, found[0])
        if drops_weeks:
            return their_columns.new_canvas_column(sheet, TERM_TITLE, TERM_POINTS)
        return None

    def _fill_term(self, column: Column) -> None:
        self._check_maximum(column, TERM_TITLE, TERM_POINTS)
        standings = term_standings(self.weeks)
        for person, student in students_in(self.weeks[0].ledger, self.roster, "").items():
            if student in self.excused_there:
                self.notes.append(
                    f"{student} gets no {TERM_TITLE} until the syllabus excuses them where the "
                    "sheet does."
                )
            elif student in standings and student not in self.too_early:
                percent = standings[student].percent
                if percent is not None:
                    self._fill(person, column, percent / 100, student, TERM_TITLE)


def _may_have_an_extension(week: WeekLedger, standing: Standing) -> bool:
    """One that was given to a student by name cannot reach work that has no name yet."""
    if not (standing.penalty and is_anonymous(standing.student)):
        return False
    terms = week.record.terms
    return not all(map(is_anonymous, [*terms.extensions, *terms.with_stated_time]))
