"""Count what a week's report shows. Right and wrong are the grader's word, whatever was marked."""

import statistics

from ..course.outline import FOR_A_MARKER, Item, Kind
from ..grade.result import Status
from ..records.concepts import before_and_after
from ..records.standing import Score, Standing, State
from ..rounding import points_text, rounded
from .rates import CommonMistake, Concept, Exercise, Marked, Rate

LOW_SHARE = 0.5  # of a student's points, or of those who earned a rubric's line
MISTAKES_SHOWN, GUESSES_SHOWN, LOSSES_NAMED = 8, 5, 3


class Counts:
    """A class, taken in one student at a time. A group's answers count once."""

    def __init__(self) -> None:
        self.handed_in = 0
        self.to_mark = 0
        self.totals: list[float] = []
        self.scores_so_far: list[float] = []  # with what stands in for a total that is awaited
        self.late: list[Standing] = []
        self.stuck: list[Standing] = []
        self._struggling: list[tuple[Standing, str]] = []
        self._exercises: dict[str, Exercise] = {}
        self._marked: dict[str, Marked] = {}
        self._mistakes: dict[tuple[str, str], CommonMistake] = {}
        self._concepts: dict[str, Concept] = {}

    def add_student(self, standing: Standing) -> None:
        brief = standing.without_answers()
        if standing.submission is not None:
            self.handed_in += 1
        if standing.total is not None:
            self.totals.append(standing.total)
            self.scores_so_far.append(standing.total)
        elif standing.state in (State.TO_MARK, State.LATE_UNKNOWN):
            self.scores_so_far.append(rounded(standing.earned - standing.penalty + standing.bonus))
        if _is_late(standing):
            self.late.append(brief)
        if standing.is_withheld and standing.state is not State.TO_MARK:
            self.stuck.append(brief)
        if why := _trouble(standing):
            self._struggling.append((brief, why))

    def add_work(self, work: Standing) -> None:
        """For one member of each group."""
        if work.state is State.TO_MARK:
            self.to_mark += 1
        for score in work.current_scores:
            if score.item.kind not in FOR_A_MARKER:
                self._add_tested(score)
            elif score.points and not score.voided:
                self._marked.setdefault(score.item.key, Marked(score.item, score.points)).add(score)
        for name, (before, after) in before_and_after(work.current_scores).items():
            concept = self._concepts.setdefault(name, Concept(name))
            concept.before.add(before)
            concept.after.add(after)

    def _add_tested(self, score: Score) -> None:
        item, result = score.item, score.result
        exercise = self._exercises.setdefault(item.key, Exercise(item, bool(score.voided)))
        was_tried = result.status not in (Status.UNANSWERED, Status.HELD)
        if was_tried and item.kind is not Kind.OPINION:
            exercise.rate.add(result.status is Status.CORRECT)
        if result.mistake and not score.voided:
            key = item.key, result.mistake
            self._mistakes.setdefault(key, CommonMistake(0, score)).add(score)

    @property
    def median(self) -> float:
        return statistics.median(self.totals or [0])

    @property
    def exercises(self) -> list[Exercise]:
        return [exercise for exercise in self._exercises.values() if exercise.rate.tried]

    @property
    def flagged(self) -> list[Exercise]:
        return [exercise for exercise in self.exercises if exercise.may_be_faulty]

    @property
    def _commonest_first(self) -> list[CommonMistake]:
        return sorted(self._mistakes.values(), key=lambda mistake: mistake.count, reverse=True)

    @property
    def mistakes(self) -> list[CommonMistake]:
        return [each for each in self._commonest_first if not each.is_guess][:MISTAKES_SHOWN]

    @property
    def guesses(self) -> list[CommonMistake]:
        return [each for each in self._commonest_first if each.is_guess][:GUESSES_SHOWN]

    @property
    def marked(self) -> list[Marked]:
        return [item for item in self._marked.values() if item.scores or item.waiting]

    @property
    def concepts(self) -> list[Concept]:
        return list(self._concepts.values())

    @property
    def struggling(self) -> list[tuple[Standing, str]]:
        """Before the lecture nobody has done an exercise, and that says nothing."""
        return self._struggling if self.exercises else []

    @property
    def most_missed_line(self) -> tuple[Item, str, Rate] | None:
        found, lowest = None, LOW_SHARE
        for marked in self.marked:
            for text, rate in marked.lines.items():
                if rate.share < lowest:
                    found, lowest = (marked.item, text, rate), rate.share
        return found


def _is_late(standing: Standing) -> bool:
    lateness = standing.lateness
    is_marked_late = lateness.unknown and standing.arrival and standing.arrival.marked_late
    return bool(lateness.days or standing.penalty or is_marked_late)


def _trouble(standing: Standing) -> str:
    """Why this student may need help, or nothing."""
    if standing.state is State.MISSING:
        return "Handed in nothing."
    scored = [score for score in standing.current_scores if score.exact is not None]
    possible = sum(score.points for score in scored)
    if standing.state is State.EXCUSED or standing.earned >= LOW_SHARE * possible:
        return ""
    lost = [score for score in scored if score.status is not Status.CORRECT and not score.voided]
    lost.sort(key=lambda score: (score.exact or 0) - score.points)
    listed = "; ".join(score.item.title for score in lost[:LOSSES_NAMED])
    return (
        f"{points_text(standing.earned)} of {points_text(possible)} points. Lost most on: {listed}."
    )
