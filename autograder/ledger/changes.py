"""Compare a standing with what the log last said of it, and put each difference down to a cause."""

import json
from typing import TYPE_CHECKING, Any

from ..records import log
from ..records.facts import Mark, Override
from ..records.log import TOTAL, Change
from ..records.standing import Standing
from ..records.totals import WeekRecord

if TYPE_CHECKING:
    from .week import WeekLedger

REGRADED = "graded again"
DIGITS = 6
Snapshot = dict[str, Any]
Cause = tuple[str, str]  # why, and who is behind it, if anyone is
NOTHING: Snapshot = {"total": None, "items": {}, "result": 0, "override": 0, "basis": {}}
# What to say when each thing that a total rests on has changed.
CAUSES = {
    "work": "the work in submitted/ changed",
    "current": "its exercises changed",
    "points": "the points changed",
    "deadline": "the deadline is now {}",
    "handed_in": "the time of handing in is now {}",
    "policy": "the late policy changed",
    "closed": "the week was closed or opened again",
    "bonus": "the bonus changed",
    "partners": "the group changed",
}


def compare_with_the_log(week: "WeekLedger", new: set[int]) -> tuple[set[str], list[Change]]:
    """Store how each student stands now. Returns whose standing is another, and how.

    `new` has the ids of the facts that were added since the last time.
    """
    logged = log.read_snapshots(week.db, week.name, week.students)
    outline_id = week.outline.id if week.outline else 0
    changed: dict[str, str] = {}
    changes = []
    for student, standing in week.standings.items():
        if not (standing.has_work or standing.result or student in logged):
            continue
        before = json.loads(logged[student]) if student in logged else NOTHING
        now = snapshot(week.record, standing, outline_id)
        last_mark = week.facts.last(Mark, student)
        if before != now or (last_mark and last_mark.id in new):
            changed[student] = json.dumps(now)
            changes += Comparison(week.record, standing, before, now, new).changes()
    log.write_snapshots(week.db, week.name, changed)
    return set(changed), changes


def snapshot(week: WeekRecord, standing: Standing, outline: int) -> Snapshot:
    """All that the log and nbgrader's tables show of a standing, in the form that JSON keeps."""
    terms, lateness = week.terms, standing.lateness
    deadline = terms.deadline(standing.student)
    policy = terms.late.for_the_log()
    if terms.plugin or terms.stored_penalties:
        policy.append(standing.penalty)
    basis: Snapshot = {
        "work": standing.submission,
        "current": week.bundle,
        "points": dict(terms.parts),
        "deadline": str(deadline or "none"),
        "handed_in": str(lateness.handed_in or "unknown"),
        "policy": policy,
        "closed": bool(terms.closed_for(standing.student)),
        "state": standing.state.replace("_", " "),
    }
    rare = {"bonus": standing.bonus, "partners": standing.partners, "void": week.voided}
    basis |= {name: value for name, value in rare.items() if value}
    items = {}
    for score in standing.scores:
        items[score.item.key] = [score.exact, score.mark.id if score.mark else 0]
    return {
        "total": standing.total,
        "items": items,
        "result": standing.result.id if standing.result else 0,
        "override": standing.override.id if standing.override else 0,
        "outline": outline,
        "basis": basis,
    }


class Comparison:
    """`new` has the ids of the facts that were added since `before` was taken."""

    def __init__(
        self, week: WeekRecord, standing: Standing, before: Snapshot, now: Snapshot, new: set[int]
    ) -> None:
        self.week, self.standing, self.new = week, standing, new
        self.before, self.now = before, now
        self.was_graded = before["result"] != now["result"]

    def changes(self) -> list[Change]:
        """The total's, and then each item's."""
        of_items = []
        for key in self.now["items"] | self.before["items"]:
            if change := self._of_item(key):
                of_items.append(change)
        of_items += self._of_marks_not_in_force()
        old, new = self.before["total"], self.now["total"]
        if old == new and self.before["override"] == self.now["override"]:
            return of_items
        causes = self._of_override()
        causes += [(change.reason, change.who) for change in of_items]
        causes += self._other_causes()
        reasons = "; ".join(dict.fromkeys(reason for reason, _ in causes))
        who = next((who for _, who in causes if who), "")
        return [Change(self.standing.student, TOTAL, old, new, reasons, who), *of_items]

    def _of_item(self, key: str) -> Change | None:
        old, old_mark = self.before["items"].get(key, (None, 0))
        new, new_mark = self.now["items"].get(key, (None, 0))
        change = Change(self.standing.student, key.rpartition("/")[2], old, new, "")
        if new_mark in self.new:
            mark = self._mark(new_mark)
            change.reason, change.who = mark.reason, mark.marker
        elif not self.before["result"]:
            return None
        elif new_mark != old_mark and new_mark:
            change.reason = "the marked answer is back"
        elif new_mark != old_mark:
            cause = "the answer changed" if key in self.now["items"] else "it was dropped"
            change.reason = f"the mark was set aside: {cause}"
        elif not _differ(old, new):
            return None
        else:
            change.reason = self._why_rescored(key, new_mark)
        return change

    def _why_rescored(self, key: str, mark: int) -> str:
        was = self.before["basis"].get("void", {}).get(key)
        now = self.now["basis"].get("void", {}).get(key)
        if was != now:
            return f"void: {now}" if now else "it is no longer void"
        if self.was_graded:
            return REGRADED
        has_same_points = self.before["basis"]["points"] == self.now["basis"]["points"]
        if mark and self._mark(mark).lines and has_same_points:
            return "its rubric changed"
        return "its points changed"

    def _mark(self, number: int) -> Mark:
        return next(m for m in self.week.groups.marks(self.standing.student) if m.id == number)

    def _of_marks_not_in_force(self) -> list[Change]:
        """Marks that came in for an answer which has since been replaced."""
        found = []
        in_force = {key: mark for key, (_, mark) in self.now["items"].items()}
        for mark in self.week.facts.of(Mark, self.standing.student):
            if mark.id in self.new and in_force.get(mark.item, 0) < mark.id:
                reason = f"{mark.reason}, kept for the answer that was shown"
                cell = mark.item.rpartition("/")[2]
                found.append(Change(mark.student, cell, None, mark.score, reason, mark.marker))
        return found

    def _of_override(self) -> list[Cause]:
        last = self.week.facts.last(Override, self.standing.student)
        if last and last.id in self.new:
            return [(last.reason, last.marker)]
        if self.before["override"] == self.now["override"]:
            return []
        if self.now["override"]:
            return [("the work that was given a total is back", "")]
        return [("the override was set aside: the work changed", "")]

    def _other_causes(self) -> list[Cause]:
        old, new = self.before["basis"], self.now["basis"]
        changed = [name for name in old | new if old and old.get(name) != new.get(name)]
        causes = [CAUSES[name].format(new.get(name)) for name in changed if name in CAUSES]
        if self.was_graded:
            causes.append(REGRADED if self.before["result"] else "graded")
        is_explained = causes or self.before["items"] != self.now["items"] or self._of_override()
        if not is_explained or {"excused", "withdrawn"} & {old.get("state"), new["state"]}:
            causes.append(self._of_state(changed))
        return [(cause, "") for cause in causes]

    def _of_state(self, changed: list[str]) -> str:
        if "state" not in changed:
            return "more became known of when it was handed in"
        return self.standing.why or f"it is no longer {self.before['basis']['state']}"


def _differ(old: float | None, new: float | None) -> bool:
    if old is None or new is None:
        return old is not new
    return round(old - new, DIGITS) != 0
