"""Carry a plan out, and read back what Canvas holds."""

import tempfile
from pathlib import Path
from typing import Any

from tqdm import tqdm

from .. import files
from ..problem import Problem
from ..records.facts import EXCUSED, SentToCanvas
from .api import Api
from .connection import Refused
from .plan import Plan, grade_text
from .record import holds, last_feedback
from .replies import Submission, by_student

FIRST_COMMENT = "Your feedback is attached. Download it, and open it in a browser."
LATER_COMMENT = "This feedback replaces the earlier one. Download it, and open it in a browser."


def carry_out(api: Api, plan: Plan) -> dict[str, str]:
    """Returns each student whose change Canvas does not hold afterwards, and why."""
    record, failed = plan.record, {}
    if plan.assignment.id:
        _refuse_if_overtaken(api, plan)
    else:
        points = plan.assignment.points_possible or 0
        plan.assignment = record.assignment = api.create_assignment(plan.assignment.name, points)
    with record.ledger.transaction():
        for change in plan.changes:
            record.add(change)
    for change in tqdm(plan.changes, "Sending", unit="student", leave=False, delay=1):
        try:
            _send(api, plan, change)
        except Refused as refusal:
            failed[change.student] = str(refusal)
    now = _as_it_is_now(api, plan)
    record.confirm(now)
    for change in plan.changes:
        if why := _why_not_held(change, now.get(change.student)):
            failed.setdefault(change.student, why)
    return failed


def _as_it_is_now(api: Api, plan: Plan) -> dict[str, Submission]:
    users = {student: was.user_id for student, was in plan.submissions.items()}
    return by_student(api.submissions(plan.assignment), users)


def _why_not_held(change: SentToCanvas, there: Submission | None) -> str:
    if not there:
        return "Canvas no longer lists them"
    if holds(there, change):
        return ""
    deducted = f" less {there.points_deducted:g}" if there.points_deducted else ""
    return f"Canvas did not keep it as sent, and has {grade_text(there.grade)}{deducted}"


def _refuse_if_overtaken(api: Api, plan: Plan) -> None:
    """Sending the weeks before this one may have taken many minutes."""
    now = _as_it_is_now(api, plan)
    for student in plan.grades:
        was = plan.submissions[student]
        there = now.get(student, was)
        if (there.grade, there.attempt) != (was.grade, was.attempt):
            raise Problem(f"{student}'s {plan.name} has just changed in Canvas. Send again.")


def _send(api: Api, plan: Plan, change: SentToCanvas) -> None:
    """The grade and the comment go in one request."""
    there = plan.submissions[change.student]
    fields: dict[str, Any] = {"submission": _grade_fields(change)}
    fields["prefer_points_over_scheme"] = True  # or a grading scheme could take "4" for a letter
    if change.feedback:
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder, f"{change.feedback}.html")
            files.write(page, plan.pages[change.student].read_bytes())
            uploaded = api.upload(plan.assignment, there.user_id, page)
        text = LATER_COMMENT if last_feedback(there) else FIRST_COMMENT
        fields["comment"] = {"text_comment": text, "file_ids": [uploaded], "attempt": there.attempt}
    api.update(plan.assignment, there.user_id, **fields)


def _grade_fields(change: SentToCanvas) -> dict[str, Any]:
    if change.grade == EXCUSED:
        return {"excuse": True}
    fields: dict[str, Any] = {"posted_grade": "" if change.grade is None else change.grade}
    if change.seconds_late is not None:
        fields |= {"late_policy_status": "late", "seconds_late_override": change.seconds_late}
    return fields
