"""Explain a result that has the right form and wrong numbers."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .calling import CodeUse, Outcome
from .compare import Finding, Parts, Tolerance, WrongForm
from .relations import Evidence, imprecision, relation, term_weights
from .trial import Case, Trial
from .values import parts
from .values.collections import Keywords

ENTRIES_PER_CASE = 20  # a longer result is thinned to about this many

Entries = dict[int, np.ndarray]  # a few of a result's numbers, by the position of the case


def wrong_values(
    trial: Trial, outcomes: list[Outcome], failed: list[int], code_use: CodeUse
) -> Finding:
    """Explain a finite result of the right form, from the first of its parts that is wrong."""
    case, outcome = trial.cases[failed[0]], outcomes[failed[0]]
    got, want = case.read(outcome.value), case.wanted_parts
    label = next(trial.tolerance.wrong_parts(got, want))
    if finding := _rearranged(got.numbers, want, label, trial.tolerance):
        return finding
    table = _Table(trial, outcomes, label)
    return (
        _one_slip(table, table.every_case)
        or _ignored_keyword(code_use, case)
        or _one_slip_on_some_inputs(table, failed)
        or _suspect_habit(code_use)
        or _unrecognised(label, case)
    )


def _rearranged(got: Parts, want: Parts, label: str, tolerance: Tolerance) -> Finding | None:
    """The numbers are right, but they are in another part of the result, or in another order."""
    theirs = got[label]
    if tolerance.close(theirs, want[label]):  # a large whole number that is slightly off
        return None
    if theirs.any():  # zeros would match by chance
        for other in want.values():
            if other.shape == theirs.shape and tolerance.close(theirs, other):
                return Finding(
                    "swapped_results",
                    f"{label} belongs in another place. Check the order in the docstring.",
                )
    is_varied = len(np.unique(theirs)) > 2
    if is_varied and tolerance.close(np.sort(theirs, axis=None), np.sort(want[label], axis=None)):
        return Finding("wrong_order", f"{label} has the right values in the wrong order.")
    return None


class _Table:
    """One part of the result on every case: the student's, the right one, and each named term."""

    def __init__(self, trial: Trial, outcomes: list[Outcome], label: str) -> None:
        self.cases, self.label = trial.cases, label
        self.every_case = range(len(outcomes))
        self.got = self.entries([outcome.value for outcome in outcomes])
        self.want = self.entries([case.want for case in trial.cases])
        self.terms = {name: self.entries(values) for name, values in trial.terms().items()}

    def entries(self, values: list[Any]) -> Entries:
        """A few entries from each case's value, where it has the right form and is finite."""
        found = {}
        for i, (value, case) in enumerate(zip(values, self.cases, strict=True)):
            try:
                array = parts(value, case.want).get(self.label)
            except WrongForm:
                continue
            if case.rule is None and array is not None and np.isfinite(array).all():
                stride = max(1, array.size // ENTRIES_PER_CASE)
                found[i] = array.ravel()[::stride]
        return found

    def against(self, target: Entries, among: Iterable[int]) -> tuple[Evidence, Parts]:
        """The student's entries beside `target`'s, and the terms, on the cases that have all."""
        columns = (self.got, target, self.want, *self.terms.values())
        rows = [i for i in among if all(i in column for column in columns)]
        sizes = {i: np.full(self.got[i].size, float(self.cases[i].size)) for i in rows}

        def join(column: Entries) -> np.ndarray:
            return np.concatenate([[], *(column[i] for i in rows)])

        evidence = Evidence(join(self.got), join(target), join(sizes), self.label)
        return evidence, {name: join(column) for name, column in self.terms.items()}


def _one_slip(table: _Table, among: Iterable[int]) -> Finding | None:
    """One relation to the right result, such as a sign or a factor, holds on all these cases."""
    evidence, terms = table.against(table.want, among)
    if evidence.got.size == 0:
        return None
    finding = relation(evidence)
    # A term's name says more than an offset.
    if finding is None or "offset" in str(finding.mistake):
        finding = term_weights(evidence, terms) or finding
    return finding or imprecision(evidence)


def _one_slip_on_some_inputs(table: _Table, failed: list[int]) -> Finding | None:
    finding = _one_slip(table, failed)
    if finding is None or len(failed) == len(table.every_case):
        return finding
    return Finding(finding.mistake, f"it is right on some inputs. On the others, {finding.message}")


def _ignored_keyword(code_use: CodeUse, case: Case) -> Finding | None:
    """That explains being right on some inputs better than any factor does."""
    keywords = case.args[-1] if case.args and isinstance(case.args[-1], Keywords) else {}
    unused = [name for name in code_use.unused if name in keywords]
    return _suspect_habit(CodeUse(unused))


def _suspect_habit(code_use: CodeUse) -> Finding | None:
    """The numbers show no pattern, but the code does something that is seldom right."""
    if code_use.unused:
        return Finding(
            "ignores_argument",
            f"it never uses its argument `{code_use.unused[0]}`. Should the result depend on it?",
        )
    if code_use.data:
        return Finding(
            "reads_global",
            f"it is wrong, and reads the notebook's variable `{code_use.data[0]}`. "
            "Should that come from the arguments?",
        )
    return None


def _unrecognised(label: str, case: Case) -> Finding:
    if not case.args:
        return Finding(None, f"{label} is not right. Print each step, and round none.")
    return Finding(
        None,
        f"{label} is not right {case.in_words}. Work a case of two or three numbers by hand, "
        "and compare each step with what your code gives.",
    )
