"""One student's page: the total, what to do next, and then each item."""

from collections import defaultdict
from dataclasses import dataclass

from ..course.outline import Kind
from ..grade.result import LaterHints, Status
from ..pages.render import page
from ..records import gate
from ..records.concepts import before_and_after
from ..records.standing import Standing
from ..records.totals import WeekRecord
from .section import Pool, Section, section_of

STEPS_SHOWN = 3
CHANGES = {
    (False, True): "You had this wrong before the lecture, and have it right now.",
    (True, True): "Right before, and right again in a new situation.",
    (True, False): "Right before, but not in the new situation. Compare the two questions below.",
    (False, False): "Not right yet, before or after. Read that part of the lecture again, or ask.",
    (None, True): "Right after the week. You left the pre-question open.",
    (None, False): "Not right after the week. You left the pre-question open.",
    (True, None): "Right before the week. You left the post-question open.",
    (False, None): "Not right before the week, and you left the post-question open.",
}


@dataclass
class Pages:
    week: WeekRecord
    title: str
    is_open: bool
    is_exam: bool

    def html(self, standing: Standing, name: str, found: dict[str, LaterHints]) -> str:
        sections = self._sections(standing, found)
        taught = [section for section in sections if section.item.kind is not Kind.OPINION]
        kept_back = [section for section in sections if section.is_kept_back]
        pairs = {} if self.is_open else before_and_after(standing.current_scores)
        week, handed_in = self.week, standing.lateness.handed_in
        may_show_total = gate.may_show_total(week.terms, standing.student, week.now, self.is_exam)
        return page(
            "feedback",
            title=self.title,
            name=name or standing.student,
            standing=standing,
            points=self.week.out_of,
            shows_total=not kept_back or may_show_total,
            is_exam=self.is_exam,
            came_after_closing=week.terms.is_after_closing(standing.student, handed_in),
            sections=sections,
            one_cause=_one_cause(sections),
            to_mend=_to_mend(taught),
            is_waiting=any(section.score is None for section in sections),
            taught=taught,
            guesses=[section for section in sections if section.item.kind is Kind.OPINION],
            kept_back=_together(standing, kept_back),
            concepts={name: CHANGES[pair] for name, pair in pairs.items() if pair in CHANGES},
        )

    def _sections(self, standing: Standing, found: dict[str, LaterHints]) -> list[Section]:
        sections = []
        for number, score in enumerate(standing.current_scores, start=1):
            shown = standing.shown.get(score.item.key)
            section = section_of(score, shown, number, self.is_open, self.is_exam)
            if section.hint and score.item.name in found:
                section.later_hints = found[score.item.name].stages
            sections.append(section)
        _pool_uneven_equals(sections)
        return sections


def _together(standing: Standing, kept_back: list[Section]) -> Pool | None:
    """The questions whose keys are still secret, as one figure."""
    if not kept_back:
        return None
    score = sum(standing.shown.get(section.item.key, 0) for section in kept_back)
    return Pool([], score, sum(section.points for section in kept_back))


def _one_cause(sections: list[Section]) -> str:
    """Why nothing could be graded, where one thing such as an unreadable file is to blame."""
    hints = {section.hint for section in sections}
    if len(hints) == 1 and all(section.style == Status.HELD for section in sections):
        return hints.pop()
    return ""


def _to_mend(sections: list[Section]) -> list[Section]:
    """Where most was lost, in the notebook's order, since one mistake often causes the next."""
    costly = [section for section in sections if section.lost > 0]
    costly.sort(key=lambda section: round(section.lost, 1), reverse=True)
    return sorted(costly[:STEPS_SHOWN], key=lambda section: section.number)


def _pool_uneven_equals(sections: list[Section]) -> None:
    """One point among three is 0.33, 0.34 and 0.33. Such items show their points together."""
    equals = defaultdict(list)
    for section in sections:
        item = section.item
        if item.part and section.points and not section.is_kept_back:
            equals[item.part, item.weight, item.kind is Kind.OPINION].append(section)
    for members in equals.values():
        if len({section.points for section in members}) == 1:
            continue
        scores = [section.score for section in members if section.score is not None]
        members[-1].ends_pool = Pool(
            titles=[section.item.title for section in members],
            score=sum(scores) if scores else None,
            points=sum(section.points for section in members),
        )
        for section in members:
            section.is_pooled = True
