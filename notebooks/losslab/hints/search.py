"""Find the line at which a small edit makes a function pass. The edit itself is never told."""

import ast
import contextlib
import inspect
import itertools
import linecache
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..checking.calling import code_use, functions_of
from ..checking.trial import Trial
from . import missing_steps
from .bench import Bench, Candidate, Origin, OutOfWork
from .bounded import quietly
from .edits import small_edits, variables_of
from .limits import GuardedPowers
from .nearness import entries, likely_pairs, nearest_first
from .trees import Edit, with_both

# The share of the work allowed by which single edits have to make room for pairs.
FOR_SINGLE_EDITS = 0.58
MOST_RESULTS, PAIRS_TRIED = 1500, 120
MOST_HALFWAY, LEADS_FOR_A_PART = 8, 4
MOST_ALIKE, MOST_A_STEP = 20, 4  # edits kept for one result, and of those for one step
ALL_CASES = "makes every visible case pass"
ONE_PART = "puts one part of the result right. Another part stays wrong"


@dataclass(frozen=True)
class Place:
    function: str
    line: int  # in its cell
    text: str


@dataclass
class Location:
    places: list[Place] = field(default_factory=list)
    effect: str = ALL_CASES


@dataclass
class Result:
    """One result on the probe, and the single edits that give it."""

    row: np.ndarray
    edited: list[Candidate] = field(default_factory=list)


def where_to_look(trial: Trial, name: str, work: Any, fixed: set[str], seconds: float) -> Location:
    """One place, or two if it takes two edits, or none. Functions in `fixed` are not edited."""
    if not functions_of(work):
        return Location()
    search = Search(trial, name, work, fixed, seconds)
    with quietly(), contextlib.suppress(OutOfWork):
        search.run()
    return search.best


def _unedited(name: str, work: Any) -> Iterator[Candidate]:
    """A plain function, or each method of a class, with the line numbers of its cell."""
    for function in functions_of(work):
        code = function.__code__
        try:
            cell = ast.parse("".join(linecache.getlines(code.co_filename)))
        except (SyntaxError, ValueError):
            continue
        for top in map(GuardedPowers().visit, cell.body):
            around = top if isinstance(top, ast.ClassDef) else None
            for node in around.body if around else [top]:
                if isinstance(node, ast.FunctionDef) and node.lineno == code.co_firstlineno:
                    if ast.get_docstring(node) and len(node.body) > 1:
                        del node.body[0]
                    yield Candidate(Origin(name, code.co_filename, around), node)


def _editable(name: str, work: Any, fixed: set[str]) -> list[Candidate]:
    """The exercise itself, and the student's own helpers that it calls."""
    found = list(_unedited(name, work))
    namespace = functions_of(work)[0].__globals__
    for helper_name in sorted(set(code_use(work).names) - fixed - {name}):
        helper = namespace.get(helper_name)
        if inspect.isfunction(helper) and helper.__globals__ is namespace:
            found += _unedited(helper_name, helper)
    return found


class Search:
    """Every edit is tried first on one failing case, the probe, and only then on the others."""

    def __init__(self, trial: Trial, name: str, work: Any, fixed: set[str], seconds: float) -> None:
        self.bench = Bench(trial, name, work, seconds)
        self.unedited = _editable(name, work, fixed)
        self.best = Location()
        self.results: dict[bytes, Result] = {}
        self.halfway: list[Candidate] = []  # single edits that mend the probe, but not every case

    def run(self) -> None:
        """What it finds is left in `best`, also if it runs out of work half way."""
        if not self.unedited or not self.bench.choose_probe():
            return
        if not self._one_edit_mends(self.unedited, FOR_SINGLE_EDITS) and self.results:
            self._try_two_edits()

    def _try_two_edits(self) -> None:
        probe = self.bench.probe
        results = list(self.results.values())[:MOST_RESULTS]
        rows = np.array([result.row for result in results])
        start = entries(probe, self.bench.call(probe))
        want = entries(probe, probe.want)
        are_steps = [bool(result.edited[0].hooks) for result in results]
        nearest = [results[i].edited[0] for i in nearest_first(rows, want, are_steps)]
        halfway = sorted(self.halfway, key=self._cases_failed)[:1]
        self._note_a_mended_part(halfway, nearest[:LEADS_FOR_A_PART])

        # First, two edits whose effects on the probe combine to the right result.
        for i, j in itertools.islice(likely_pairs(rows, start, want), PAIRS_TRIED):
            if self._a_pair_mends(results[i].edited, results[j].edited):
                return
        # Then a second edit, after one that mends the probe but not every case.
        if any(map(self._mends_the_rest, halfway)):
            return
        # Last, a second edit after each of those that came nearest.
        self.bench.probe = probe
        for lead in nearest:
            if any(map(self._mends, self._small_edits(lead))):
                return

    def _a_pair_mends(self, ones: list[Candidate], others: list[Candidate]) -> bool:
        """Edits that give the same on the probe may differ on other cases, so each gets a turn."""
        first = self._with_both(ones[0], others[0])
        if not first:
            return False
        with self.bench.using(first):
            if not self.bench.is_right(self.bench.probe, self.bench.call(self.bench.probe)):
                return False
        pairs = [(one, others[0]) for one in ones] + [(ones[0], other) for other in others[1:]]
        for one, other in pairs:
            both = self._with_both(one, other)
            if both and self._mends(both):
                return True
        return False

    def _one_edit_mends(self, bases: list[Candidate], share_allowed: float) -> bool:
        for edits_of in (self._small_edits, self._added_steps):
            for candidate in itertools.chain.from_iterable(map(edits_of, bases)):
                if self._mends(candidate):
                    return True
                if self.bench.share_used() > share_allowed:
                    return False
        return False

    def _cases_failed(self, candidate: Candidate) -> int:
        with self.bench.using(candidate):
            return len(self.bench.failing())

    def _mends_the_rest(self, first: Candidate) -> bool:
        """The probe showed only one of the slips, so the search goes on with another."""
        with self.bench.using(first):
            self.bench.choose_probe()
        return self._one_edit_mends([first], share_allowed=1)

    def _mends(self, candidate: Candidate) -> bool:
        probe = self.bench.probe
        with self.bench.using(candidate):
            value = self.bench.call(probe)
            mends_the_probe = self.bench.is_right(probe, value)
            if mends_the_probe and self.bench.passes():
                self.best = Location(self._places(candidate))
                return True
        if len(candidate.edits) == 1:
            self._remember(candidate, value, mends_the_probe)
        return False

    def _remember(self, candidate: Candidate, value: Any, mends_the_probe: bool) -> None:
        """Keep what a single edit gave on the probe, for the search for two."""
        row = entries(self.bench.probe, value)
        if row is None:
            return
        result = self.results.setdefault(row.astype(np.float32).tobytes(), Result(row))
        steps = list(candidate.hooks.values())
        with_these_steps = sum(list(earlier.hooks.values()) == steps for earlier in result.edited)
        if len(result.edited) < MOST_ALIKE and with_these_steps < MOST_A_STEP:
            result.edited.append(candidate)
        if mends_the_probe and len(self.halfway) < MOST_HALFWAY:
            self.halfway.append(candidate)

    def _places(self, candidate: Candidate) -> list[Place]:
        name, file = candidate.origin.name, candidate.origin.file
        lines = sorted({edit.line for edit in candidate.edits})
        return [Place(name, n, linecache.getline(file, n).strip()) for n in lines]

    def _note_a_mended_part(self, halfway: list[Candidate], nearest: list[Candidate]) -> None:
        """What is told if nothing mends the whole."""
        before = self.bench.parts_wrong_anywhere()
        if not before:
            return
        for lead in [*halfway, *nearest]:
            with self.bench.using(lead):
                after = self.bench.parts_wrong_anywhere()
            if after is not None and after < before:
                self.best = Location(self._places(lead), ONE_PART)
                return

    # Editing.

    def _edited(self, base: Candidate, edit: Edit) -> Candidate | None:
        if function := self.bench.define(base.origin, edit.function):
            return Candidate(base.origin, edit.function, function, (*base.edits, edit), base.hooks)
        return None

    def _small_edits(self, base: Candidate) -> Iterator[Candidate]:
        return filter(None, (self._edited(base, edit) for edit in small_edits(base.tree)))

    def _added_steps(self, base: Candidate) -> Iterator[Candidate]:
        variables = variables_of(base.tree)
        steps, places = missing_steps.steps(variables, self.bench.probe.args), []
        for hook, edit in missing_steps.hooked(base.tree, variables):
            if place := self._edited(base, edit):
                seen = self.bench.seen_at(hook, place)
                places.append((hook, place, missing_steps.worth_trying(steps, seen)))
        for step in steps:
            for hook, place, worth_trying in places:
                if step in worth_trying:
                    yield replace(place, hooks={**base.hooks, hook: step})

    def _with_both(self, one: Candidate, other: Candidate) -> Candidate | None:
        tree = with_both(*one.edits, *other.edits) if one.origin is other.origin else None
        if tree and (function := self.bench.define(one.origin, tree)):
            edits, hooks = one.edits + other.edits, one.hooks | other.hooks
            return Candidate(one.origin, tree, function, edits, hooks)
        return None
