"""A mark belongs to the answer that it judged, in whichever submission that answer turns up."""

from .facts import AboutAnswer, Mark

# The answers that submissions have been found to hold, as (student, submission, item, answer).
AnswerHistory = set[tuple[str, str, str, str]]


def is_about(fact: AboutAnswer, submission: str, answer: str, history: AnswerHistory) -> bool:
    """Whether a mark or a sheet's row is about this answer, in whichever submission."""
    if fact.submission == submission or (answer and fact.answer == answer):
        return True
    return (fact.student, fact.submission, fact.item, answer) in history


def marks_about(
    marks: list[Mark], item: str, submission: str, answer: str, history: AnswerHistory
) -> list[Mark]:
    """Oldest first. The last one counts."""
    on_the_item = [mark for mark in marks if mark.item == item]
    return [mark for mark in on_the_item if is_about(mark, submission, answer, history)]
