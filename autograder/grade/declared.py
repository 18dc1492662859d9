"""Judge a declared week's exercises and questions. Only inputs go to the student's process, and only data returns."""

import re
from dataclasses import replace
from typing import Any

from losslab.checking.calling import Habits, Outcome
from losslab.checking.errors import explain
from losslab.checking.trial import Trial
from losslab.checking.values import encode_inputs
from losslab.checking.verdict import Verdict, judge

from ..course.trials import hidden_trial
from ..course.week import Week
from ..sandbox.process import Stopped
from ..sandbox.replies import Reply
from ..sandbox.session import Session
from .items import UNANSWERED
from .model import Master
from .rebuild import Placed

# An import of these is meant to fail, or fails harmlessly. Any other missing module may be this machine's fault.
NOT_LIBRARIES = {"google", "source", "solutions", "reference", "autograder", "exercises", "losses"}


def stopped_verdict(stopped: Stopped) -> Verdict:
    cause = stopped.cause if stopped.cause.endswith("?") else f"{stopped.cause}."
    return Verdict(stopped.status, message=cause + (f"\nIt was at {stopped.line}" if stopped.line else ""))


def failed_verdict(failure: Outcome) -> Verdict:
    mistake, message = explain(failure)
    return Verdict("crashed", 0, mistake, message)


class Judge:
    def __init__(self, week: Week, master: Master, session: Session, secret: str, student: str) -> None:
        self.week, self.master, self.session, self.secret, self.student = week, master, session, secret, student
        self.references = Session(session.launcher, None)
        self.failed: list[str] = []  # earlier exercises that did not get full marks
        self.has_endless = False  # whether one of them ran out of time
        self.stood_in: set[str] = set()  # those of them that the current exercise has called
        self.missing: dict[str, str] = {}  # a name that a failed import would have bound, and its module
        self.trouble: dict[str, Verdict] = {}  # what went wrong in the last cell that set out to bind a name

    def close(self) -> None:
        self.references.close()

    def note(self, cell: Placed, ended: Reply | Stopped) -> None:
        failures = [] if isinstance(ended, Stopped) else ended.failures
        for name in cell.names.binds | cell.targets:
            self.trouble.pop(name, None)
            if isinstance(ended, Stopped) or failures:
                self.trouble[name] = (
                    stopped_verdict(ended) if isinstance(ended, Stopped) else failed_verdict(failures[0])
                )
        for failure in failures:
            if module := _missing_library(failure):
                self.missing |= dict.fromkeys(re.findall(r"\w+", failure.line), module)

    def verdict(self, name: str, slot: Placed) -> Verdict:
        if name in self.week.exercises:
            verdict = self._exercise(name) if slot.answer else Verdict("unanswered", message=UNANSWERED)
            if verdict.share < 1:
                self.failed.append(name)
                self.has_endless |= verdict.status == "timed_out"
            else:
                self.session.keep([name])
            return verdict
        try:
            values = self.session.ask({"do": "value", "name": "answer"}, 5).outcomes if slot.answer else []
            if values:  # the next question must not inherit it
                self.session.cell("del answer", 5)
        except Stopped as stopped:
            return stopped_verdict(stopped)
        if not values and slot.answer and "answer" in self.trouble:
            return self.trouble["answer"]
        return self.week.questions.credit(name, values[0].value if values else None)

    def _exercise(self, name: str) -> Verdict:
        trial = hidden_trial(self.week.exercises[name], self.secret, self.student)
        # Try the quick way first, or each function that calls an endless one would wait out its time too.
        mended = self._mended_attempt(name, trial) if self.has_endless else None
        if mended and mended[0].share == 1:
            return mended[0]
        verdict, reply = self._attempt(name, trial, None)
        if verdict.share == 1:
            return verdict
        # A crash does not say what the function calls.
        uses = set(reply.names) if reply and reply.outcomes else {*self.failed}
        if uses & {*self.failed, *(reply.reused if reply else ())}:
            second, second_reply = mended or self._mended_attempt(name, trial)
            if second.share >= verdict.share and second.status != "timed_out":
                verdict, reply = second, second_reply
        for outcome in reply.outcomes if reply and verdict.share < 1 else ():
            unbound = re.match(r"name '(\w+)'", outcome.detail) if outcome.error == "NameError" else None
            if module := _missing_library(outcome) or self.missing.get(unbound[1] if unbound else ""):
                advice = "install it and grade again, or give a score"
                return Verdict("held", message=f"{name} imports {module}, which this machine lacks; {advice}")
        return verdict

    def _mended_attempt(self, name: str, trial: Trial) -> tuple[Verdict, Reply | None]:
        """One mistake costs once: try a function with what it calls put right."""
        self.stood_in.clear()
        verdict, reply = self._attempt(name, trial, self.failed)
        if self.stood_in:
            calls = ", ".join(f"`{earlier}`" for earlier in sorted(self.stood_in))
            note = f"It calls {calls}, so it was checked with a correct version: one mistake costs once."
            verdict = replace(verdict, message=f"{verdict.message}\n{note}".strip())
        return verdict, reply

    def _attempt(self, name: str, trial: Trial, stand_ins: list[str] | None) -> tuple[Verdict, Reply | None]:
        self.seconds = self.week.exercises[name].seconds
        inputs = [encode_inputs(case.args) for case in trial.cases]
        self.sent_functions = [arg for args in inputs for arg in args if isinstance(arg, dict) and "def" in arg]
        request = {"do": "call", "name": name, "inputs": inputs, "stand_ins": stand_ins}
        try:
            reply = self.session.ask(request, self.seconds, self._stand_in if stand_ins else None)
        except Stopped as stopped:
            return stopped_verdict(stopped), None
        if len(reply.outcomes) == len(trial.cases):
            return judge(trial, reply.outcomes, Habits(reply.unused, reply.data, reply.names)), reply
        if reply.failures:
            return failed_verdict(reply.failures[0]), reply
        absent = Verdict(
            "wrong", 0, "not_defined", f"there is no function called `{name}`. Keep the `def` line as it was given."
        )
        return self.trouble.get(name, absent), reply

    def _stand_in(self, asked: Reply) -> Any:
        """Run a reference for the student's code, in a confined process of its own, since the inputs are theirs."""
        functions = [arg for arg in asked.inputs if isinstance(arg, dict) and "def" in arg]
        if asked.need not in self.failed or any(function not in self.sent_functions for function in functions):
            return Outcome(error="Refused").to_json()
        self.stood_in.add(asked.need)
        if not self.references.history:
            cells = (c for c in self.master.cells if c.name in self.week.exercises or c.name.startswith("given_"))
            self.references.cell("\n".join(["import numpy as np", *(cell.source for cell in cells)]), 10)
        request = {"do": "call", "name": asked.need, "inputs": [asked.inputs], "stand_ins": None}
        try:
            outcomes = self.references.ask(request, self.seconds).outcomes
        except Stopped as stopped:
            raise Stopped(stopped.status, stopped.cause) from None
        return (Outcome(outcomes[0].value) if outcomes and not outcomes[0].error else Outcome(error="Failed")).to_json()


def _missing_library(failure: Outcome) -> str | None:
    found = re.match(r"No module named '(\w+)'", failure.detail) if failure.error == "ModuleNotFoundError" else None
    return found[1] if found and found[1] not in NOT_LIBRARIES else None
