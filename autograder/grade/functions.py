"""Judge declared functions. Only inputs go to the student's process, and only data returns."""

import functools
from dataclasses import dataclass, replace
from typing import Any

from losslab.checking.calling import CodeUse, Outcome
from losslab.checking.trial import Trial
from losslab.checking.values import encode_inputs
from losslab.checking.verdict import Verdict, judge
from losslab.declare import Exercise

from ..course.trials import visible_trial
from ..sandbox.process import Stopped
from ..sandbox.replies import Reply
from ..sandbox.session import Session
from .endings import bad_ending_verdict, stopped_verdict
from .result import LaterHints, Status

LOADING_SECONDS = 10
SEARCH_SECONDS = 2


@dataclass
class Attempt:
    verdict: Verdict
    reply: Reply | None = None


def _functions_among(inputs: list[Any]) -> list[Any]:
    return [argument for argument in inputs if isinstance(argument, dict) and "def" in argument]


@functools.lru_cache(maxsize=32)
def _visible_cases(exercise: Exercise) -> dict[str, Any]:
    trial = visible_trial(exercise)
    trial.lookalikes, trial.terms = list, dict
    return trial.to_json()


class StandIns:
    """Runs references for a student's code, in a confined process, since the inputs are theirs."""

    def __init__(self, session: Session, code: str) -> None:
        self.session, self.code = session, code
        self.allow([], [], 0)

    def allow(self, names: list[str], inputs: list[Any], seconds: float) -> None:
        """Serve these functions, for a trial with these inputs."""
        self.allowed, self.seconds = names, seconds
        self.sent = [function for arguments in inputs for function in _functions_among(arguments)]
        self.used: set[str] = set()

    def serve(self, asked: Reply) -> Any:
        has_foreign_code = any(sent not in self.sent for sent in _functions_among(asked.inputs))
        if asked.need not in self.allowed or has_foreign_code:
            return Outcome(error="Refused").to_json()
        self.used.add(asked.need)
        if not self.session.history:
            self.session.cell(self.code, LOADING_SECONDS)
        request = {"do": "call", "name": asked.need, "inputs": [asked.inputs], "stand_ins": None}
        try:
            outcomes = self.session.ask(request, self.seconds).outcomes
        except Stopped as stopped:  # its line would be the reference's
            raise Stopped(stopped.status, stopped.cause) from None
        if not outcomes or outcomes[0].error:
            return Outcome(error="Failed").to_json()
        return Outcome(outcomes[0].value).to_json()


class FunctionJudge:
    """Judges one notebook's functions in order, so that one mistake costs once."""

    def __init__(self, session: Session, reference_code: str) -> None:
        self.session = session
        self.stand_ins = StandIns(Session(session.launcher, None), reference_code)
        self.failed: list[str] = []
        self.has_endless = False  # whether one of those ran out of time

    def close(self) -> None:
        self.stand_ins.session.close()

    def judge(self, exercise: Exercise, trial: Trial, trouble: Verdict | None) -> Attempt:
        """`trouble` is what went wrong in the last cell that set out to define the function."""
        attempt = self._best_attempt(exercise, trial)
        if attempt.verdict.mistake == "not_defined" and trouble:
            attempt.verdict = trouble
        if attempt.verdict.share == 1:
            self.session.keep([exercise.name])
        else:
            self.failed.append(exercise.name)
            self.has_endless |= attempt.verdict.status == Status.TIMED_OUT
        return attempt

    def later_hints(
        self, exercise: Exercise, attempt: Attempt, fixed: list[str]
    ) -> LaterHints | None:
        """From the visible cases, as in the notebook. `fixed` has the course's own functions."""
        reply, others = attempt.reply, set(self.failed) - {exercise.name}
        if not reply or not reply.outcomes or others.intersection(reply.names):
            return None
        request = {"do": "hints", "name": exercise.name, "fixed": fixed, "seconds": SEARCH_SECONDS}
        request["trial"] = _visible_cases(exercise)
        try:
            found = self.session.ask(request, exercise.seconds + 2 * SEARCH_SECONDS)
        except Stopped:
            return None
        return LaterHints(found.stages, found.line)

    def _best_attempt(self, exercise: Exercise, trial: Trial) -> Attempt:
        # Try the quick way first, or each caller of an endless function would wait out its time.
        mended = self._mended(exercise, trial) if self.has_endless else None
        if mended and mended.verdict.share == 1:
            return mended
        first = self._attempt(exercise, trial, None)
        if first.verdict.share == 1 or not self._may_be_anothers_fault(first.reply):
            return first
        mended = mended or self._mended(exercise, trial)
        is_no_worse = mended.verdict.share >= first.verdict.share
        return mended if is_no_worse and mended.verdict.status != Status.TIMED_OUT else first

    def _may_be_anothers_fault(self, reply: Reply | None) -> bool:
        if not reply or not reply.outcomes:  # a crash does not say what the function calls
            return bool(self.failed)
        return bool(set(reply.names) & {*self.failed, *reply.reused})

    def _mended(self, exercise: Exercise, trial: Trial) -> Attempt:
        """Try a function with what it calls put right."""
        attempt = self._attempt(exercise, trial, self.failed)
        if self.stand_ins.used:
            calls = ", ".join(f"`{earlier}`" for earlier in sorted(self.stand_ins.used))
            note = (
                f"It calls {calls}, so it was checked with a correct version: "
                "one mistake costs once."
            )
            message = f"{attempt.verdict.message}\n{note}".strip()
            attempt.verdict = replace(attempt.verdict, message=message)
        return attempt

    def _attempt(self, exercise: Exercise, trial: Trial, stand_ins: list[str] | None) -> Attempt:
        name = exercise.name
        inputs = [encode_inputs(case.args) for case in trial.cases]
        self.stand_ins.allow(stand_ins or [], inputs, exercise.seconds)
        request = {"do": "call", "name": name, "inputs": inputs, "stand_ins": stand_ins}
        serve = self.stand_ins.serve if stand_ins else None
        try:
            reply = self.session.ask(request, exercise.seconds, serve)
        except Stopped as stopped:
            return Attempt(stopped_verdict(stopped))
        if len(reply.outcomes) == len(trial.cases):
            code_use = CodeUse(reply.unused, reply.data, reply.names)
            return Attempt(judge(trial, reply.outcomes, code_use), reply)
        if reply.failures:
            return Attempt(bad_ending_verdict(reply), reply)
        message = f"there is no function called `{name}`. Keep the `def` line as it was given."
        return Attempt(Verdict(Status.WRONG, 0, "not_defined", message), reply)
