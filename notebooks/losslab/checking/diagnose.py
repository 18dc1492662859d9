"""Name the mistake behind a failed trial, from the most specific explanation to the most general."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .calling import Habits, Outcome
from .compare import Finding, Tolerance, WrongForm, agrees, as_numbers, parts
from .errors import explain
from .relations import Evidence, imprecision, relation, term_weights
from .trial import Case, Lookalike, Trial

LOOP_SLIPS = {"first_only", "last_only", "skips_first", "skips_last"}
COUNTS = {"n_minus_1", "miscounted", "factor_n", "factor_1_over_n", "factor_root_n"}


def diagnose(trial: Trial, outcomes: list[Outcome], failed: list[int], habits: Habits) -> Finding:
    return next(finding for finding in _findings(trial, outcomes, failed, habits) if finding)


def _findings(trial: Trial, outcomes: list[Outcome], failed: list[int], habits: Habits) -> Iterator[Finding | None]:
    case, first = trial.cases[failed[0]], outcomes[failed[0]]
    if not first.error and first.value is None:
        if first.printed:
            yield Finding("printed", "it prints its result and returns nothing. Hand the value back with `return`.")
        yield Finding("no_return", "it returns nothing. Does every path through it end in `return`?")
    if habits.unused and habits.data:
        yield Finding(
            "reads_global",
            f"it reads the notebook's variable `{habits.data[0]}` and never its argument `{habits.unused[0]}`, "
            "so it cannot work on other data. Use the argument.",
        )
    known = trial.lookalikes()
    matches = [m for m in known if _resembles(outcomes, m, failed[0], trial.tolerance)]
    if matches:
        best = max(matches, key=lambda m: sum(map(_alike, outcomes, m.outcomes, [trial.tolerance] * len(outcomes))))
        yield Finding(best.name, best.hint)
    if first.error:
        yield explain(first)
    try:
        got = parts(first.value, case.want)
    except WrongForm as wrong:
        yield _wrong_form(Finding(*wrong.args), first.value, case)
        return
    if not all(np.isfinite(array).all() for array in got.values()):
        yield Finding(
            "not_finite",
            f"your result holds NaN or infinity {_on(case)}. Look for a log or root of a value that is not "
            "positive, a division by zero, or a product or exponential that runs out of range.",
        )
    previous = outcomes[failed[0] - 1].value if failed[0] else None
    if case.rule and (objection := case.objection(first.value, previous)):
        yield Finding(*objection)
    want = parts(case.want, case.want)
    label = next(label for label in want if not trial.tolerance.close(got[label], want[label]))
    yield _rearranged(got, want, label, trial.tolerance)
    yield from _by_values(trial, outcomes, failed, known, label)
    if habits.unused:
        yield Finding(
            "ignores_argument", f"it never uses its argument `{habits.unused[0]}`. Should the result depend on it?"
        )
    if habits.data:
        yield Finding(
            "reads_global",
            f"it is wrong, and reads the notebook's variable `{habits.data[0]}`. Should that come from the arguments?",
        )
    yield Finding(
        None,
        f"{label} is not right {_on(case)}. Work a case of two or three numbers by hand, and compare each "
        "step with what your code gives.",
    )


def _on(case: Case) -> str:
    shapes = ", ".join(str(arg.shape) for arg in case.args if isinstance(arg, np.ndarray))
    return f'for "{case.criterion}"' + (f" (input shapes {shapes})" if shapes else "")


def _alike(theirs: Outcome, known: Outcome, tolerance: Tolerance) -> bool:
    if theirs.error or known.error:
        return bool(theirs.error and known.error)
    return agrees(theirs.value, known.value, tolerance)


def is_finite(outcome: Outcome) -> bool:
    try:
        return all(np.isfinite(array).all() for array in parts(outcome.value, outcome.value).values())
    except WrongForm:
        return False


def _resembles(theirs: list[Outcome], known: Lookalike, first: int, tolerance: Tolerance) -> bool:
    """Whether a known mistake explains the first failure, and no other case speaks against it."""
    if not _alike(theirs[first], known.on(first), tolerance):
        return False
    pairs = list(zip(theirs, known.outcomes, strict=True))
    both = [(a, b) for a, b in pairs if is_finite(a) and is_finite(b)]
    # Errors and NaN look the same whatever caused them, so they need the support of every other case.
    return bool(both) and all(_alike(a, b, tolerance) for a, b in (both if is_finite(theirs[first]) else pairs))


def _wrong_form(finding: Finding, value: Any, case: Case) -> Finding:
    got, want = as_numbers(value), None if isinstance(case.want, tuple) else as_numbers(case.want)
    name, hint = finding.mistake, "Read what the docstring says that it returns."
    if got is not None and want is not None and not isinstance(value, tuple):
        if got.size == want.size == 1:
            hint = "One number and an array that holds one number are different things."
        elif got.size == want.size:
            hint = "It has the right number of entries, arranged another way. Print `.shape` after each step."
        elif got.ndim >= 2 and got.shape[0] == got.shape[1] == case.size:
            name, hint = "broadcast", "A column has met a row, so every entry was paired with every other."
        elif got.ndim > want.ndim:
            name, hint = "missing_reduction", "The entries still have to be combined. Which step does that?"
        elif got.ndim < want.ndim:
            name, hint = (
                "extra_reduction",
                "Entries were combined or dropped that should stay apart. Is there a sum, a mean or a "
                "`return` too early?",
            )
    return Finding(name, f"{finding.message} {hint}")


def _rearranged(
    got: dict[str, np.ndarray], want: dict[str, np.ndarray], label: str, tolerance: Tolerance
) -> Finding | None:
    mine = got[label]
    if mine.any() and any(other.shape == mine.shape and tolerance.close(mine, other) for other in want.values()):
        return Finding("swapped_results", f"{label} belongs in another place. Check the order in the docstring.")
    if len(np.unique(mine)) > 2 and tolerance.close(np.sort(mine, None), np.sort(want[label], None)):
        return Finding("wrong_order", f"{label} has the right values in the wrong order.")
    return None


def _by_values(
    trial: Trial, outcomes: list[Outcome], failed: list[int], known: list[Lookalike], label: str
) -> Iterator[Finding | None]:
    def entries(values: list[Any]) -> dict[int, np.ndarray]:
        """A few finite entries from each case that has them."""
        found = {}
        for i, (value, case) in enumerate(zip(values, trial.cases, strict=True)):
            try:
                array = parts(value, case.want).get(label, np.array(np.nan)).ravel()
            except WrongForm:
                continue
            if case.rule is None and np.isfinite(array).all():
                found[i] = array[:: max(1, array.size // 20)]
        return found

    got, want = entries([o.value for o in outcomes]), entries([c.want for c in trial.cases])
    terms = {name: entries(values) for name, values in trial.terms().items()}

    def gather(target: dict[int, np.ndarray], among: Any) -> tuple[Evidence, dict[str, np.ndarray]]:
        rows = [i for i in among if all(i in column for column in (got, target, want, *terms.values()))]
        sizes = {i: np.full(got[i].size, float(trial.cases[i].size)) for i in rows}

        def join(column: dict[int, np.ndarray]) -> np.ndarray:
            return np.concatenate([[], *(column[i] for i in rows)])

        return Evidence(join(got), join(target), join(sizes), label), {k: join(v) for k, v in terms.items()}

    everywhere = range(len(outcomes))
    for among in (everywhere, failed):
        evidence, columns = gather(want, among)
        if evidence.got.size:
            simple = relation(evidence)
            if simple is None or "offset" in str(simple.mistake):  # a term's name says more than an offset
                simple = term_weights(evidence, columns) or simple
            finding = simple or imprecision(evidence)
            if finding and among is failed and len(failed) < len(outcomes):
                finding = Finding(finding.mistake, f"it is right on some inputs. On the others, {finding.message}")
            yield finding
    right = gather(want, everywhere)[0].want
    for mistake in known:  # two slips at once: a known one, and something on top of it
        evidence, columns = gather(entries([o.value for o in mistake.outcomes]), everywhere)
        if evidence.want.shape != right.shape or right.size < 3 or np.ptp(evidence.want) == 0:
            continue
        second = relation(evidence)
        if not second:
            evidence.got = evidence.got - (evidence.want - right)
            second = term_weights(evidence, columns, mixed=False)
        if second and mistake.name in LOOP_SLIPS and second.mistake in COUNTS:
            yield Finding(mistake.name, mistake.hint)  # an average of part of the data is off in both ways
        if second:
            yield Finding(
                mistake.name, f"there seem to be two slips. First: {mistake.hint}\nWith that mended, {second.message}"
            )
