"""A plain nbgrader course keeps its deadlines in the gradebook, and its late policy in a plugin."""

from datetime import UTC
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, select
from traitlets.config import Config

from ..records.terms import PenaltyRule, Terms
from . import schema


def plain_terms(db: Connection, config: Config, week: str) -> Terms:
    terms = Terms(zone=ZoneInfo("UTC"), follows_nbgrader=True)
    assignment = db.execute(select(schema.assignment).filter_by(name=week)).first()
    if config.LateSubmissionPlugin or config.AssignLatePenalties:
        terms.plugin = _plugin_rule(config)
    else:
        terms.stored_penalties = _stored_penalties(db, assignment.id) if assignment else {}
    if assignment and assignment.duedate:
        terms.due = due = assignment.duedate.replace(tzinfo=UTC)
        granted = select(*schema.submission.c["student_id", "extension"])
        for student, extension in db.execute(granted.filter_by(assignment_id=assignment.id)):
            if extension:
                terms.extensions[student] = due + extension
    return terms


def _plugin_rule(config: Config) -> PenaltyRule:
    from nbgrader.preprocessors import AssignLatePenalties

    step = AssignLatePenalties(config=config)
    step.init_plugin()

    def penalty(student: str, notebook: str, score: float, seconds_late: float) -> float:
        step.student_id, step.notebook_id = student, notebook  # a plugin may ask its parent
        asked = step.plugin_inst.late_submission_penalty(student, score, seconds_late)
        return min(max(asked or 0, 0), score)

    return penalty


def _stored_penalties(db: Connection, assignment: str) -> dict[tuple[str, str], float]:
    submission, submitted, notebook = schema.submission, schema.submitted_notebook, schema.notebook
    query = (
        select(submission.c.student_id, notebook.c.name, submitted.c.late_submission_penalty)
        .join_from(submission, submitted, submitted.c.assignment_id == submission.c.id)
        .join(notebook, notebook.c.id == submitted.c.notebook_id)
        .where(submission.c.assignment_id == assignment)
    )
    return {(student, name): penalty for student, name, penalty in db.execute(query) if penalty}
