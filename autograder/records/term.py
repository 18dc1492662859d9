"""A student's total for the term, from their standing in each week."""

from dataclasses import dataclass, field

from ..course.syllabus import Syllabus
from ..rounding import rounded
from .standing import Standing, State

NOT_COUNTED = (State.EXCUSED, State.NOT_DUE, State.WITHDRAWN)


@dataclass
class TermStanding:
    out_of: float
    total: float | None = None
    percent: float | None = None
    grade: str = ""
    dropped: list[str] = field(default_factory=list)  # the weeks that `drop_lowest` leaves out


def term_standing(
    weeks: dict[str, Standing], out_of: dict[str, float], syllabus: Syllabus | None
) -> TermStanding:
    """Excused work, work that is not yet due, and dropped weeks count on neither side."""
    counted = {name: week for name, week in weeks.items() if week.state not in NOT_COUNTED}
    if any(week.is_withheld or week.state is State.WITHDRAWN for week in weeks.values()):
        return TermStanding(rounded(sum(out_of[name] for name in counted)))
    totals = {name: week.total_in_term or 0 for name, week in counted.items()}
    dropped = _lowest(totals, out_of, syllabus) if syllabus else []
    kept = [name for name in totals if name not in dropped]
    term = TermStanding(rounded(sum(out_of[name] for name in kept)), dropped=dropped)
    term.total = rounded(sum(totals[name] for name in kept))
    if term.out_of:
        term.percent = rounded(100 * term.total / term.out_of)
        term.grade = _letter(term.percent, syllabus.grades if syllabus else {})
    return term


def _lowest(totals: dict[str, float], out_of: dict[str, float], syllabus: Syllabus) -> list[str]:
    """By the share of its points that each earned. Early in a term, the best one stays."""
    droppable = [name for name in totals if syllabus.entry(name).can_be_dropped and out_of[name]]
    droppable.sort(key=lambda name: totals[name] / out_of[name])
    all_but_the_best = droppable[:-1]
    return all_but_the_best[: syllabus.drop_lowest]


def _letter(percent: float, grades: dict[str, float]) -> str:
    reached = [grade for grade, lowest in grades.items() if percent >= lowest]
    return max(reached, key=grades.__getitem__, default="")
