"""How a cell or a call ended in the student's process, put as a verdict."""

from losslab.checking.calling import Outcome
from losslab.checking.errors import explain
from losslab.checking.verdict import Verdict

from ..sandbox.process import Stopped
from ..sandbox.replies import Reply
from .result import Status

Ending = Reply | Stopped


def went_badly(ending: Ending) -> bool:
    return isinstance(ending, Stopped) or bool(ending.failures)


def failures_of(ending: Ending | None) -> list[Outcome]:
    if not isinstance(ending, Reply):
        return []
    return [*ending.failures, *(outcome for outcome in ending.outcomes if outcome.error)]


def stopped_verdict(stopped: Stopped) -> Verdict:
    message = stopped.cause if stopped.cause.endswith("?") else f"{stopped.cause}."
    if stopped.line:
        message += f"\nIt was at {stopped.line}"
    return Verdict(stopped.status, message=message)


def bad_ending_verdict(ending: Ending) -> Verdict:
    if isinstance(ending, Stopped):
        return stopped_verdict(ending)
    mistake, message = explain(ending.failures[0])
    return Verdict(Status.CRASHED, 0, mistake, message)
