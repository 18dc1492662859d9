"""Formgrader's edits become marks, on the answers that their rows stood for."""

from typing import TYPE_CHECKING

from ..adapter import edits, structure, view
from ..adapter.edits import About, Edit
from ..records.facts import Mark, Marked

if TYPE_CHECKING:
    from .week import WeekLedger


def take_in_edits(week: "WeekLedger") -> None:
    cells = structure.read_structure(week.db, week.name)
    if not cells or not week.outline:
        return
    items = view.commented_cells(week.outline.items)
    for edit in edits.read_edits(week.db, cells, week.students):
        if edit.is_comment and not edit.shown and edit.cell not in items:
            continue  # a comment on a slot that earns nothing is nbgrader's own affair
        about = edit.about
        if about is None or _was_filled_anew(week, edit, about):
            item = items.get(edit.cell, edit.cell)
            about = About(item, _work_graded_by_nbgrader(week, edit), "", cells.points.get(item, 0))
        week.add(mark_from(week, edit, about))
        edits.acknowledge(week.db, week.name, edit, about)


def mark_from(week: "WeekLedger", edit: Edit, about: About) -> Mark:
    mark = week.next_mark(edit.student, about.item, about.submission, about.answer)
    mark.marker = week.ledger.who
    if edit.is_comment:
        mark.set_comment(edit.cell.rpartition("/")[2], edit.comment)
        mark.reason = Marked.WITH_A_COMMENT
    elif edit.shown and edit.score == edit.shown.score:
        mark.extra = edit.extra
        mark.reason = Marked.WITH_EXTRA_CREDIT
    else:
        mark.give(edit.score, about.points)
        mark.extra = edit.extra
        mark.reason = Marked.IN_FORMGRADER
    return mark


def _was_filled_anew(week: "WeekLedger", edit: Edit, shown: About) -> bool:
    """In a plain course, nbgrader's own autograder may have put newer work in a row of ours."""
    work = week.submissions.get(edit.student, "")
    if week.course.has_syllabus or work == shown.submission:
        return False
    return _is_dated_as(week, edit, work) and not _is_dated_as(week, edit, shown.submission)


def _work_graded_by_nbgrader(week: "WeekLedger", edit: Edit) -> str:
    """Today's submission, unless the gradebook has another timestamp than that has."""
    work = week.submissions.get(edit.student, "")
    has_stamp = any(seen.stamp for seen in week.facts.sightings(edit.student, work))
    if edit.timestamp and has_stamp and not _is_dated_as(week, edit, work):
        return f"handed in at {edit.timestamp}"
    return work


def _is_dated_as(week: "WeekLedger", edit: Edit, submission: str) -> bool:
    sightings = week.facts.sightings(edit.student, submission)
    return any(edit.has_time(seen.stamp) for seen in sightings)
