"""Judge declared exercises. Only inputs go to the student's process, and only data returns."""

import functools
import inspect
from dataclasses import asdict, dataclass, replace
from typing import Any

from losslab.checking.calling import CodeUse
from losslab.checking.sending import encode_inputs
from losslab.checking.trial import Trial
from losslab.checking.values import encode
from losslab.checking.verdict import Verdict, diagnosed, score
from losslab.declare import Exercise

from ..course.trials import hidden_trial, visible_trial
from ..sandbox.process import Stopped
from ..sandbox.replies import Reply
from ..sandbox.session import Session
from ..sandbox.standing_in import OwnFunction
from .dependence import Step
from .endings import bad_ending_verdict, failures_of, stopped_verdict
from .result import LaterHints, Status
from .stand_ins import StandIns, to_redo

REDO_SECONDS = 10
SEARCH_SECONDS = 2


@dataclass
class Attempt:
    """One run of an answer on a trial."""

    verdict: Verdict
    reply: Reply | None = None  # None if the student's process was stopped
    note: str = ""  # says which earlier answers were put right for it


@dataclass
class Mending:
    """What the student's process puts right for one attempt. See `Child._mended`."""

    functions: list[str]  # and classes, which get stand-ins
    classes: list[str]
    values: dict[str, Any]  # the right values of variables
    redo: list[str]  # statements that had worked something out with a wrong answer


@functools.lru_cache(maxsize=32)
def _visible_cases(exercise: Exercise) -> dict[str, Any]:
    trial = visible_trial(exercise)
    trial.lookalikes, trial.terms = list, dict
    return trial.to_json()


class FunctionJudge:
    """Judges one notebook's exercises in order, so that one mistake costs once."""

    def __init__(
        self, session: Session, stand_ins: StandIns, exercises: dict[str, Exercise]
    ) -> None:
        self.session, self.exercises = session, exercises
        self.stand_ins = stand_ins
        self.failed: list[str] = []
        self.endless: set[str] = set()  # those that ran out of time, and those that call them

    def judge(
        self, exercise: Exercise, trial: Trial, steps: list[Step], trouble: Verdict | None
    ) -> Attempt:
        """`trouble` is what went wrong in the last cell that set out to define the function."""
        attempt = self._best_attempt(exercise, trial, steps)
        attempt.verdict = _explained(attempt, trial)
        if attempt.verdict.mistake == "not_defined" and trouble:
            attempt.verdict = trouble
        if attempt.verdict.share == 1:
            self.session.keep([exercise.name])
        else:
            self.failed.append(exercise.name)
        calls_an_endless_one = attempt.note and self.stand_ins.used & self.endless
        if attempt.verdict.status == Status.TIMED_OUT or calls_an_endless_one:
            self.endless.add(exercise.name)
        return attempt

    def later_hints(
        self, exercise: Exercise, attempt: Attempt, fixed: list[str]
    ) -> LaterHints | None:
        """From the visible cases, as in the notebook. `fixed` has the course's own functions."""
        reply = attempt.reply
        if not reply or not reply.outcomes or exercise.is_variable:
            return None
        calls_a_failed_one = (set(self.failed) - {exercise.name}).intersection(reply.names)
        if calls_a_failed_one:
            return None
        request = {
            "do": "hints",
            "name": exercise.name,
            "trial": _visible_cases(exercise),
            "fixed": fixed,
            "seconds": SEARCH_SECONDS,
        }
        try:
            found = self.session.ask(request, exercise.grading_seconds + 2 * SEARCH_SECONDS)
        except Stopped:
            return None
        return LaterHints(found.stages, found.line)

    def _best_attempt(self, exercise: Exercise, trial: Trial, steps: list[Step]) -> Attempt:
        """The answer as it stands, or with earlier answers put right if that does no worse."""
        mended = None
        if self.endless:  # or each caller of an endless function would wait out its time
            mended = self._mended_attempt(exercise, trial, steps)
            if mended and mended.verdict.share == 1:
                return mended
        as_it_stands = self._attempt(exercise, trial)
        if as_it_stands.verdict.share == 1:
            return as_it_stands
        if not self._may_be_anothers_fault(as_it_stands.reply, steps):
            return as_it_stands
        mended = mended or self._mended_attempt(exercise, trial, steps)
        if not mended or mended.verdict.status == Status.TIMED_OUT:
            return as_it_stands
        is_held = mended.verdict.status == Status.HELD
        if is_held or mended.verdict.share >= as_it_stands.verdict.share:
            return mended
        return as_it_stands

    def _may_be_anothers_fault(self, reply: Reply | None, steps: list[Step]) -> bool:
        if not reply or not reply.outcomes:  # a crash does not say what the function calls
            return bool(self.failed)
        is_read = set(reply.names) & {*self.failed, *reply.reused}
        return bool(is_read or to_redo(steps, self.failed))

    def _mending(self, steps: list[Step]) -> Mending:
        reads = {name for step in steps for name in step.statement.names.reads}
        mending = Mending([], [], {}, to_redo(steps, self.failed))
        for name in self.failed:
            earlier = self.exercises[name]
            if not earlier.is_variable:
                mending.functions.append(name)
            elif name in reads:
                mending.values[name] = encode(hidden_trial(earlier, "", "").cases[0].want)
            if inspect.isclass(earlier.reference):
                mending.classes.append(name)
        return mending

    def _mended_attempt(
        self, exercise: Exercise, trial: Trial, steps: list[Step]
    ) -> Attempt | None:
        """Try an answer with what it uses put right. None if the result must not be shown."""
        mending = self._mending(steps)
        attempt = self._attempt(exercise, trial, mending)
        if mending.values or mending.redo:
            self.session.close()  # so that nothing of a right value is left for later cells
        if any(failure.error == OwnFunction.__name__ for failure in failures_of(attempt.reply)):
            said = (
                f"{exercise.name} hands a function to an earlier answer that does not pass, "
                "so it cannot be checked apart from that one; give a score"
            )
            return Attempt(Verdict(Status.HELD, message=said), attempt.reply)
        if mending.values and attempt.verdict.share < 1:  # its error could spell that value out
            return None
        if used := sorted({*self.stand_ins.used, *mending.values}):
            verb = "uses" if mending.values or exercise.is_variable else "calls"
            listed = ", ".join(f"`{earlier}`" for earlier in used)
            attempt.note = (
                f"It {verb} {listed}, so it was checked with a correct version: "
                "one mistake costs once."
            )
        return attempt

    def _attempt(self, exercise: Exercise, trial: Trial, mending: Mending | None = None) -> Attempt:
        """Call the answer on every case, and score what it gives."""
        inputs = [encode_inputs(case.args) for case in trial.cases]
        request = {
            "do": "call",
            "name": exercise.name,
            "inputs": inputs,
            "use": trial.use.to_json(),
            "mending": {},
        }
        seconds, serve = exercise.grading_seconds, None
        if mending:
            self.stand_ins.allow(mending.functions, inputs, exercise.grading_seconds)
            request["mending"], serve = asdict(mending), self.stand_ins.serve
            if mending.redo:
                seconds += REDO_SECONDS
        try:
            reply = self.session.ask(request, seconds, serve)
        except Stopped as stopped:
            return Attempt(stopped_verdict(stopped))
        if len(reply.outcomes) == len(trial.cases):
            return Attempt(score(trial, reply.outcomes), reply)
        if reply.failures:
            return Attempt(bad_ending_verdict(reply), reply)
        return Attempt(Verdict(Status.WRONG, 0, "not_defined", _not_defined(exercise)), reply)


def _explained(attempt: Attempt, trial: Trial) -> Verdict:
    """An attempt's verdict, with its mistake named and its note."""
    verdict, reply = attempt.verdict, attempt.reply
    if reply:
        code_use = CodeUse(reply.unused, reply.data, reply.names)
        verdict = diagnosed(verdict, trial, reply.outcomes, code_use)
    if attempt.note:
        verdict = replace(verdict, message=f"{verdict.message}\n{attempt.note}".strip())
    return verdict


def _not_defined(exercise: Exercise) -> str:
    if exercise.is_variable:
        return f"there is no variable called `{exercise.name}`. Keep the name that was given."
    what, word = ("class", "class") if inspect.isclass(exercise.reference) else ("function", "def")
    return f"there is no {what} called `{exercise.name}`. Keep the `{word}` line as it was given."
