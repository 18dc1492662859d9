"""Pair a student's pre- and post-questions by concept. Marks play no part in it."""

from ..course.outline import Kind
from ..grade.result import Status
from .standing import Score


def before_and_after(scores: list[Score]) -> dict[str, tuple[bool | None, bool | None]]:
    """Whether each concept's questions were all answered rightly, or None where none was."""

    def is_right(concept: str, kind: Kind) -> bool | None:
        asked = [s.result for s in scores if (s.item.concept, s.item.kind) == (concept, kind)]
        answered = [r for r in asked if r.status not in (Status.UNANSWERED, Status.HELD)]
        if not answered:
            return None
        return all(result.status is Status.CORRECT and not result.mistake for result in answered)

    concepts = [s.item.concept for s in scores if s.item.kind is Kind.OPINION and s.item.concept]
    return {c: (is_right(c, Kind.OPINION), is_right(c, Kind.QUESTION)) for c in concepts}
