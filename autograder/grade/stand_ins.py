"""Put an exercise's earlier ones right for it, so that one mistake costs once."""

from typing import Any

from losslab.checking.calling import Outcome
from losslab.checking.sending import is_function

from ..sandbox.launch import Launcher
from ..sandbox.process import Stopped
from ..sandbox.replies import Reply
from ..sandbox.session import Session
from .dependence import Step

LOADING_SECONDS = 30


class StandIns:
    """Runs references for a student's code, in a confined process, since the inputs are theirs.

    No student's code runs in that process, so one serves many students in turn.
    """

    def __init__(self, launcher: Launcher, code: str) -> None:
        """`code` defines the references."""
        self.session = Session(launcher, None)
        self.code = code
        self.has_served_this_student = False
        self.allow([], [], 0)

    def close(self) -> None:
        self.session.close()

    def next_student(self) -> None:
        self.has_served_this_student = False
        self.session.starts = 0
        self.allow([], [], 0)

    def allow(self, names: list[str], inputs: list[Any], seconds: float) -> None:
        """Serve these functions and classes, for a trial with these inputs."""
        self.allowed, self.seconds = names, seconds
        self.sent = [arg for arguments in inputs for arg in arguments if is_function(arg)]
        self.used: set[str] = set()

    def serve(self, asked: Reply) -> Any:
        """Answer one call of a stand-in. An error is passed on without its text."""
        has_foreign_code = any(arg not in self.sent for arg in filter(is_function, asked.inputs))
        if asked.need not in self.allowed or has_foreign_code:
            return Outcome(error="Refused").to_json()
        self.used.add(asked.need)
        self._get_ready()
        request: dict[str, Any] = {"do": "stand_in", "name": asked.need, "inputs": asked.inputs}
        request |= {"instance": asked.instance, "member": asked.member}
        try:
            outcomes = self.session.ask(request, self.seconds).outcomes
        except Stopped as stopped:  # its line would be the reference's
            raise Stopped(stopped.status, stopped.cause) from None
        if not outcomes or outcomes[0].error:
            return Outcome(error="Failed").to_json()
        return Outcome(outcomes[0].value).to_json()

    def _get_ready(self) -> None:
        if not self.session.history:
            self.session.cell(self.code, LOADING_SECONDS, go_on=True)
        if not self.has_served_this_student:
            self.session.ask({"do": "start_afresh"}, LOADING_SECONDS)
            self.has_served_this_student = True


def to_redo(steps: list[Step], failed: list[str]) -> list[str]:
    """The statements among an answer's that worked something out with what has failed."""
    spoilt = set(failed)
    found = []
    for step in steps:
        statement, names = step.statement, step.statement.names
        if not names.reads & spoilt or names.binds & set(failed):
            continue
        spoilt |= names.binds | statement.changes
        only_defines_functions = names.binds <= names.functions and not statement.changes
        if not only_defines_functions:
            found.append(statement.text)
    return found
