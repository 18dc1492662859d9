"""Pair a student's pre- and post-questions by concept. Marks play no part in it."""

from ..course.outline import Kind
from ..grade.result import Status
from .standing import Score


def before_and_after(scores: list[Score]) -> dict[str, tuple[bool | None, bool | None]]:
    """Whether each concept's questions were all answered rightly, or None where none was."""
    found = {}
    for score in scores:
        concept = score.item.concept
        if concept and score.item.kind is Kind.OPINION:
            before = _is_right(scores, concept, Kind.OPINION)
            found[concept] = before, _is_right(scores, concept, Kind.QUESTION)
    return found


def _is_right(scores: list[Score], concept: str, kind: Kind) -> bool | None:
    rights = []
    for score in scores:
        is_asked = score.item.concept == concept and score.item.kind is kind
        if is_asked and score.result.status not in (Status.UNANSWERED, Status.HELD):
            # A wrong pre-question is credited all the same, but its mistake is named.
            rights.append(score.result.status is Status.CORRECT and not score.result.mistake)
    return all(rights) if rights else None
