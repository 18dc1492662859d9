"""Find the line at which a small edit makes a function pass. The edit itself is never told."""

import ast
import contextlib
import inspect
import linecache
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ..checking.calling import Outcome, code_use
from ..checking.trial import Case, Trial
from ..checking.verdict import failures
from . import missing_steps
from .bounded import GuardedPowers, Sandpit, quietly
from .edits import Edit, small_edits, variables_of
from .nearness import Parts, nearness, parts_or_score

# The work allowed, in lines of the student's code, so that a search is the same on any machine.
LINES_IN_ALL, LINES_TO_COMPILE = 600_000, 60
LINES_A_CALL = 400  # beyond twice what the unedited function needs
LINES_OF_THE_ORIGINAL = 200_000
FIRST_LEADS = 2  # these are followed before missing steps are tried, which takes long
Function = Callable[..., Any]


@dataclass(frozen=True)
class Place:
    function: str
    line: int  # in its cell
    text: str


@dataclass
class Location:
    places: list[Place] = field(default_factory=list)
    is_whole: bool = True  # or else the edit puts only one part of the result right


@dataclass
class Candidate:
    """One of the student's functions, edited."""

    name: str
    edit: Edit
    function: Function


class OutOfWork(Exception):
    pass


def where_to_look(
    trial: Trial, name: str, function: Function, fixed: set[str], seconds: float
) -> Location:
    """One place, or two if it takes two edits, or none. Functions in `fixed` are not edited."""
    if not inspect.isfunction(function):
        return Location()
    search = Search(trial, name, function, fixed, seconds)
    with quietly(), contextlib.suppress(OutOfWork):
        search.run()
    return search.best


def _definition(function: Function) -> ast.FunctionDef | None:
    """A plain function's code, with the line numbers of its cell."""
    code = function.__code__
    try:
        cell = ast.parse("".join(linecache.getlines(code.co_filename)))
    except (SyntaxError, ValueError):
        return None
    for node in cell.body:
        if isinstance(node, ast.FunctionDef) and node.lineno == code.co_firstlineno:
            if ast.get_docstring(node) and len(node.body) > 1:
                del node.body[0]
            return GuardedPowers().visit(node)
    return None


class Search:
    def __init__(
        self, trial: Trial, name: str, function: Function, fixed: set[str], seconds: float
    ) -> None:
        self.trial, self.name, deadline = trial, name, time.process_time() + seconds
        namespace, used = function.__globals__, code_use(function).names
        self.pit = Sandpit({**namespace, name: function}, [*used, name], namespace, deadline)
        self.own = {name: function}
        for helper in used:
            found = namespace.get(helper)
            if inspect.isfunction(found) and found.__globals__ is namespace and helper not in fixed:
                self.own.setdefault(helper, found)
        self.code = {key: tree for key, own in self.own.items() if (tree := _definition(own))}
        self.best = Location()
        self.cases = [*trial.examples(), *sorted(trial.cases, key=lambda case: case.numbers)]
        self.lines_for: dict[int, int] = {}

    def run(self) -> None:
        if not self.code or self._passes():  # which also puts a failing case first
            return
        self.probes = self._probes()
        failed: list[Candidate] = []
        for candidate in self._small_edits(self.code):
            if self._mends(candidate):
                return
            failed.append(candidate)
        leads = self._leads(failed)
        self._note_a_mended_part(leads[:FIRST_LEADS])
        if any(map(self._mends_with_another, leads[:FIRST_LEADS])) or self._lacks_a_step(self.code):
            return
        for first in leads[:FIRST_LEADS]:
            if self._lacks_a_step({first.name: first.edit.function}, after=first):
                return
        any(map(self._mends_with_another, leads[FIRST_LEADS:]))

    # Calling.

    def _call(self, case: Case) -> Any:
        if self.pit.lines_run > LINES_IN_ALL or self.pit.is_out_of_time():
            raise OutOfWork
        allowed = self.lines_for.get(id(case), LINES_OF_THE_ORIGINAL)
        return self.pit.call(self.name, case.args, allowed)

    def _probes(self) -> list[Case]:
        """The first failing case, and another of its size, by which nearness is measured."""
        first = self.cases[0]
        alike = [case for case in self.cases[1:] if case.numbers == first.numbers]
        for case in (probes := [first, *alike[:1]]):
            before = self.pit.lines_run
            self._call(case)
            self.lines_for[id(case)] = 2 * (self.pit.lines_run - before) + LINES_A_CALL
        return probes

    def _passes(self) -> bool:
        for case in self.cases:
            if not case.needs_previous and not self._passes_on(case):
                self.cases.sort(key=lambda other: other is not case)  # it may fail the next one too
                return False
        if not any(case.needs_previous for case in self.cases):
            return True
        values = [self._call(case) for case in self.trial.cases]
        has_crashed = any(isinstance(value, BaseException) for value in values)
        return not has_crashed and not failures(self.trial, list(map(Outcome, values)))

    def _passes_on(self, case: Case) -> bool:
        value = self._call(case)
        if not isinstance(got := parts_or_score(case, value), dict):
            return False
        if case.rule:
            return case.objection(value) is None
        return not self._wrong_parts(case, got)

    def _wrong_parts(self, case: Case, got: Parts) -> set[str]:
        close = self.trial.tolerance_for(case).close
        return {label for label, want in case.wanted_parts.items() if not close(got[label], want)}

    @contextlib.contextmanager
    def _using(self, candidate: Candidate) -> Iterator[None]:
        original, self.pit.scope[candidate.name] = (
            self.pit.scope[candidate.name],
            candidate.function,
        )
        try:
            yield
        finally:
            self.pit.scope[candidate.name] = original

    # Editing.

    def _compiled(self, name: str, edits: Iterator[Edit]) -> Iterator[Candidate]:
        for edit in edits:
            self.pit.lines_run += LINES_TO_COMPILE
            if function := self.pit.define(edit.function):
                yield Candidate(name, edit, function)

    def _small_edits(self, code: dict[str, ast.FunctionDef]) -> Iterator[Candidate]:
        for name, tree in code.items():
            yield from self._compiled(name, small_edits(tree))

    def _mends(self, candidate: Candidate, after: Candidate | None = None) -> bool:
        with self._using(candidate):
            if not self._passes():
                return False
        self.best = Location(self._places(candidate, after))
        return True

    def _places(self, *candidates: Candidate | None) -> list[Place]:
        found = []
        for name, line in sorted({(c.name, c.edit.line) for c in candidates if c}):
            text = linecache.getline(self.own[name].__code__.co_filename, line).strip()
            found.append(Place(name, line, text))
        return found

    def _mends_with_another(self, first: Candidate) -> bool:
        seconds = self._small_edits({first.name: first.edit.function})
        return any(self._mends(second, after=first) for second in seconds)

    def _lacks_a_step(
        self, code: dict[str, ast.FunctionDef], after: Candidate | None = None
    ) -> bool:
        for name, tree in code.items():
            variables = variables_of(tree)
            places = list(self._compiled(name, missing_steps.hooked(tree, variables)))
            for step in missing_steps.steps(variables):
                self.pit.scope[missing_steps.HOOK] = step
                if any(self._mends(place, after) for place in places):
                    return True
        return False

    def _leads(self, failed: list[Candidate]) -> list[Candidate]:
        """The edits that bring the result nearer, the nearest first."""

        def how_near() -> float:
            return nearness(self.probes, [self._call(case) for case in self.probes])

        start, scored = how_near(), []
        for candidate in failed:
            with self._using(candidate):
                scored.append((how_near(), candidate))
        scored.sort(key=lambda pair: -pair[0])
        return [candidate for score, candidate in scored if score > start]

    def _note_a_mended_part(self, leads: list[Candidate]) -> None:
        """If nothing mends the whole, an edit that mends one part on every case is told."""
        before = self._parts_wrong_anywhere()
        for lead in leads if before else ():
            with self._using(lead):
                after = self._parts_wrong_anywhere()
            if after is not None and before and after < before:
                self.best = Location(self._places(lead), is_whole=False)
                return

    def _parts_wrong_anywhere(self) -> set[str] | None:
        wrong: set[str] = set()
        for case in self.cases:
            got = parts_or_score(case, self._call(case))
            if case.rule or not isinstance(got, dict):
                return None
            wrong |= self._wrong_parts(case, got)
        return wrong
