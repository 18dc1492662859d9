"""Decide which grade each student should have in Canvas, for each week and for the term."""

from dataclasses import dataclass, field

from ..export.assignments import NoAssignment
from ..export.grades import weeks_to_export
from ..export.penalty import score_to_upload, who_takes_the_penalty
from ..export.term import TERM_POINTS, TERM_TITLE, term_standings
from ..export.too_early import would_tell_answers
from ..feedback.write import write_feedback
from ..ledger.week import WeekLedger
from ..lms.anonymous import refuse_anonymous
from ..problem import Problem
from ..records.facts import EXCUSED
from ..records.standing import Standing, State
from ..rounding import rounded
from .course import CanvasCourse
from .obstacles import NOT_ASSIGNED, not_collected, obstacle
from .penalty import seconds_late
from .plan import Plan
from .record import Record
from .replies import Assignment, Submission, by_student

HOLDS_NO_POINTS = ("pass_fail", "not_graded")


@dataclass
class Proposal:
    plans: list[Plan] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Planner:
    def __init__(self, canvas: CanvasCourse, with_feedback: bool, overwrite: bool) -> None:
        self.canvas, self.api, self.ledger = canvas, canvas.api, canvas.ledger
        self.with_feedback, self.overwrite = with_feedback, overwrite
        self.canvas_deducts = self.api.deducts_for_lateness()
        self.taken_by = who_takes_the_penalty(self.ledger.course, uploaded=[])  # so it never asks
        known = self.ledger.register.identify(canvas.people).known
        self.users = {student: int(person.canvas) for person, student in known.items()}

    def propose(self, name: str | None) -> Proposal:
        """For one week, or for every week and the term."""
        if not name and self.canvas.chosen:
            raise Problem("That is one assignment. Name its week, or give the course's address.")
        proposal, weeks = Proposal(), weeks_to_export(self.ledger, name)
        for week in weeks:
            refuse_anonymous(week.name, week.submissions)
            try:
                proposal.plans.append(self._plan_week(week, is_term=not name))
            except NoAssignment as problem:
                if name:
                    raise
                proposal.notes.append(f"{week.name} is left out: {problem}")
        if not name:
            proposal.notes += self.ledger.notes_on_dropped_weeks()
            if assignment := self._term_assignment():
                proposal.plans.append(self._plan_term(assignment, weeks, proposal.plans))
        if strangers := self._strangers():
            proposal.notes.append(f"In Canvas, and not enrolled here: {', '.join(strangers)}.")
        return proposal

    def _strangers(self) -> list[str]:
        enrolled = set(self.users.values())
        return [person.name for person in self.canvas.people if int(person.canvas) not in enrolled]

    def _start(self, name: str, assignment: Assignment) -> Plan:
        """A plan with what Canvas holds now, and no grades yet."""
        if not assignment.points_possible or assignment.grading_type in HOLDS_NO_POINTS:
            raise NoAssignment(f"{assignment.title} takes no points. Give it some in Canvas.")
        if assignment.id:
            by_user = self.api.submissions(assignment)
        else:
            by_user = {user: Submission(user_id=user) for user in self.users.values()}
        submissions = by_student(by_user, self.users)
        plan = Plan(name, assignment, Record(self.ledger, name, assignment), submissions)
        plan.record.confirm(submissions)
        if assignment.post_manually:
            plan.notes.append("Students see nothing until you post its grades in Canvas.")
        return plan

    def _plan_week(self, week: WeekLedger, is_term: bool) -> Plan:
        assignment = self.canvas.assignment_of(week.name)
        plan = self._start(week.name, assignment)
        outdated = not_collected(week, plan)
        for student, standing in week.standings.items():
            if standing.state is State.WITHDRAWN:
                plan.submissions.pop(student, None)
            elif why := obstacle(week, standing, plan.submissions.get(student), outdated):
                plan.leave_out(student, why)
            elif student in plan.submissions:
                self._choose_grade(plan, week, standing, is_term)
        self._protect(plan)
        if self.with_feedback:
            self._add_feedback(plan, week)
        plan.find_changes(seconds_late(plan, week, self.taken_by, self.canvas_deducts))
        return plan

    def _add_feedback(self, plan: Plan, week: WeekLedger) -> None:
        for student in plan.grades:
            standing = week.standings[student]
            if standing.is_current and standing.state is State.GRADED:
                folder = week.course.path("feedback", week.name, student)
                plan.pages[student] = folder / f"{week.name}.html"
        if plan.pages:
            write_feedback(self.ledger, week.name)  # afresh, so that no page is stale

    def _choose_grade(
        self, plan: Plan, week: WeekLedger, standing: Standing, is_term: bool
    ) -> None:
        """As in an export, missing work is blank for one week, and 0 for the term."""
        student, there = standing.student, plan.submissions[standing.student].grade
        score = score_to_upload(standing, week.record.terms, self.taken_by)
        has_our_grade = there is not None and plan.record.is_ours(student, there)
        if standing.state is State.EXCUSED:
            plan.grades[student] = EXCUSED
        elif score is not None and not week.record.out_of:
            plan.leave_out(student, "the week has no points left to scale")
        elif score is not None:
            plan.grades[student] = _scaled(score / week.record.out_of, plan.assignment)
        elif standing.state is State.MISSING and (is_term or has_our_grade):
            plan.grades[student] = 0.0
        elif has_our_grade:  # such as a 0, before an extension was given
            plan.grades[student] = None

    def _protect(self, plan: Plan) -> None:
        """Take out of a plan whatever would overwrite a person's grade, or a partner's."""
        assignment = plan.assignment
        if not self.overwrite:
            plan.keep_peoples_grades()
        if not assignment.grade_group_students_individually:
            plan.keep_groups_whole(list(self.api.groups(assignment).values()))

    def _term_assignment(self) -> Assignment | None:
        found, course = self.canvas.called(TERM_TITLE), self.ledger.course
        if len(found) > 1 or (found and not found[0].published):
            raise Problem(f'Canvas needs exactly one "{TERM_TITLE}", and it must be published.')
        if found:
            return found[0]
        if course.has_syllabus and course.syllabus.drop_lowest:
            return Assignment(id=0, name=TERM_TITLE, points_possible=TERM_POINTS)
        return None

    def _plan_term(
        self, assignment: Assignment, weeks: list[WeekLedger], plans: list[Plan]
    ) -> Plan:
        """A term's total goes only where each of its weeks does."""
        plan = self._start(TERM_TITLE, assignment)
        if not assignment.id:
            plan.notes.append("It will be created, and left out of Canvas's own final grade.")
        for student, term in term_standings(weeks).items():
            standings = [week.standing_of(student) for week in weeks]
            if any(standing.state is State.WITHDRAWN for standing in standings):
                continue
            if lacking := [each.name for each in plans if student in each.left_out]:
                plan.leave_out(student, f"it waits for {', '.join(lacking)}")
            elif term.percent is None or any(map(would_tell_answers, weeks, standings)):
                plan.leave_out(student, "the term has no total yet")
            elif student not in plan.submissions:
                plan.leave_out(student, NOT_ASSIGNED)
            else:
                plan.grades[student] = _scaled(term.percent / 100, assignment)
        self._protect(plan)
        plan.find_changes(seconds_late={})
        return plan


def _scaled(share: float, assignment: Assignment) -> float:
    return rounded(share * (assignment.points_possible or 0))
