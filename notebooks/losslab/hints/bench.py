"""Try edited functions on the visible cases, until the work allowed is spent."""

import ast
import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..checking.calling import Outcome, code_use, functions_of
from ..checking.trial import Case, Trial
from ..checking.values import as_numbers, decode, encode
from ..checking.verdict import failures, passes
from .bounded import Sandpit
from .missing_steps import Scope, Step
from .trees import Edit, changed

# The work allowed, in lines of the student's code, so that a search is the same on any machine.
LINES_IN_ALL, LINES_TO_COMPILE = 200_000, 60
LINES_A_CALL = 400  # beyond twice what the unedited function needs
LINES_OF_THE_ORIGINAL = 200_000
LINES_OF_A_QUICK_CASE = 40
VARIED = 12


@dataclass
class Origin:
    """Where a function is written."""

    name: str  # in the notebook. For a method, that of its class
    file: str
    around: ast.ClassDef | None


@dataclass
class Candidate:
    """One of the student's functions, with the edits made in it."""

    origin: Origin
    tree: ast.FunctionDef
    function: Callable[..., Any] | None = None
    edits: tuple[Edit, ...] = ()
    hooks: dict[str, Step] = field(default_factory=dict)


class OutOfWork(Exception):
    """The search has used up its lines or its time."""


def _variety(case: Case) -> int:
    """How many different numbers it has, as far as that matters."""
    arrays = [array for array in map(as_numbers, case.args) if array is not None]
    different = {number for array in arrays for number in np.ravel(array)[:VARIED].tolist()}
    return min(len(different - {0, 1}), VARIED)


def _outcome(value: Any) -> Outcome:
    return Outcome(decode(encode(value)))


class Bench:
    """Runs the student's function, with or without edits, and counts the work that it takes."""

    probe: Case  # a failing case, on which every edit is tried first

    def __init__(self, trial: Trial, name: str, work: Any, seconds: float) -> None:
        self.trial, self.name, self.seconds = trial, name, seconds
        namespace, used = functions_of(work)[0].__globals__, code_use(work).names
        deadline = time.process_time() + seconds
        self.pit = Sandpit({**namespace, name: work}, [*used, name], namespace, deadline)
        self.cases = [*trial.examples(), *sorted(trial.cases, key=lambda case: case.numbers)]
        self.lines_for: dict[int, int] = {}

    def share_used(self) -> float:
        time_left = self.pit.deadline - time.process_time()
        return max(self.pit.lines_run / LINES_IN_ALL, 1 - time_left / self.seconds)

    def define(self, origin: Origin, tree: ast.FunctionDef) -> Callable[..., Any] | None:
        self.pit.lines_run += LINES_TO_COMPILE
        if not origin.around:
            return self.pit.define(tree)
        body = [tree if node.lineno == tree.lineno else node for node in origin.around.body]
        return self.pit.define(changed(origin.around, body=body))

    @contextlib.contextmanager
    def using(self, candidate: Candidate) -> Iterator[None]:
        name = candidate.origin.name
        original = self.pit.scope[name]
        self.pit.scope.update(candidate.hooks, **{name: candidate.function})
        try:
            yield
        finally:
            self.pit.scope[name] = original

    def call(self, case: Case) -> Any:
        """The result, or the error."""
        if self.share_used() > 1:
            raise OutOfWork
        allowed = self.lines_for.get(id(case), LINES_OF_THE_ORIGINAL)
        return self.pit.call(self.trial.use.of(self.pit.scope[self.name]), case.args, allowed)

    def failing(self) -> list[tuple[Case, int]]:
        """The cases that fail, each with the number of lines that it runs."""
        found = []
        for case in self.cases:
            before = self.pit.lines_run
            if not self.is_right(case, self.call(case)):
                found.append((case, self.pit.lines_run - before))
        return found

    def choose_probe(self) -> bool:
        """False if nothing fails. The probe is the most telling of the quick cases."""
        if not (failing := self.failing()):  # a rule may still object to one result beside another
            self.probe = self.cases[0]
            return not self.passes()
        allowed = max(LINES_OF_A_QUICK_CASE, min(lines for _, lines in failing))
        quick = [(case, lines) for case, lines in failing if lines <= allowed]
        self.probe, lines = max(quick, key=lambda pair: self._how_telling(pair[0]))
        self.lines_for.pop(id(self.probe), None)
        self.call(self.probe)
        self.lines_for[id(self.probe)] = 2 * max(lines, self.pit.library_work) + LINES_A_CALL
        return True

    def _how_telling(self, case: Case) -> tuple[bool, int, int]:
        """Varied numbers leave little to chance, and more wrong parts may show more slips."""
        wrong_parts = self._wrong_parts(case, self.call(case)) or ()
        return _variety(case) > VARIED / 2, len(wrong_parts), _variety(case)

    def is_right(self, case: Case, value: Any) -> bool:
        """As far as this one result tells."""
        if case.rule:
            return case.needs_previous or passes(case, _outcome(value), None, self.trial.tolerance)
        return self._wrong_parts(case, value) == set()

    def _wrong_parts(self, case: Case, value: Any) -> set[str] | None:
        """None if the result has no parts to compare."""
        if case.rule or isinstance(value, BaseException):
            return None
        try:
            got = case.read(value)
        except Exception:  # an edit can give anything at all
            return None
        if got.difference:
            return None
        return set(self.trial.tolerance_for(case).wrong_parts(got, case.wanted_parts))

    def passes(self) -> bool:
        for case in self.cases:
            if not self.is_right(case, self.call(case)):
                self.cases.sort(key=lambda other: other is not case)  # it may fail the next one too
                return False
        if not any(case.needs_previous for case in self.cases):
            return True
        return not failures(self.trial, [_outcome(self.call(case)) for case in self.trial.cases])

    def parts_wrong_anywhere(self) -> set[str] | None:
        wrong: set[str] = set()
        for case in self.cases:
            if (here := self._wrong_parts(case, self.call(case))) is None:
                return None
            wrong |= here
        return wrong

    def seen_at(self, hook: str, place: Candidate) -> list[tuple[Any, Scope]]:
        """The first and the last value that pass through a hook, with the variables then."""
        seen: list[tuple[Any, Scope]] = []

        def note(value: Any, scope: Scope) -> Any:
            seen[1:] = [(value, dict(scope))]
            return value

        self.pit.scope[hook] = note
        with self.using(place):
            self.call(self.probe)
        return seen
