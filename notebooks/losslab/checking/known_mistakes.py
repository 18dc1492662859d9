"""Recognise a mistake that the author listed, by its giving the same results."""

from .calling import Outcome
from .compare import Finding, Tolerance, WrongForm, all_finite
from .trial import Lookalike, Trial
from .values import agrees, parts


def known_mistake(trial: Trial, outcomes: list[Outcome], first: int) -> Finding | None:
    """Of the declared mistakes that explain the failure, the one that matches the most cases."""
    tolerance = trial.tolerance

    def cases_matched(known: Lookalike) -> int:
        pairs = zip(outcomes, known.outcomes, strict=True)
        return sum(_alike(theirs, mistaken, tolerance) for theirs, mistaken in pairs)

    matches = [m for m in trial.lookalikes() if _resembles(outcomes, m, first, tolerance)]
    if not matches:
        return None
    best = max(matches, key=cases_matched)
    return Finding(best.name, best.hint)


def _resembles(theirs: list[Outcome], known: Lookalike, first: int, tolerance: Tolerance) -> bool:
    """Whether a known mistake explains the first failure, and no other case speaks against it."""
    if not _alike(theirs[first], known.on(first), tolerance):
        return False
    pairs = list(zip(theirs, known.outcomes, strict=True))
    finite_pairs = [(a, b) for a, b in pairs if is_finite(a) and is_finite(b)]
    if not finite_pairs:
        return False
    # Errors and NaN look the same whatever caused them, so they need the support of every case.
    witnesses = finite_pairs if is_finite(theirs[first]) else pairs
    return all(_alike(a, b, tolerance) for a, b in witnesses)


def _alike(theirs: Outcome, known: Outcome, tolerance: Tolerance) -> bool:
    """Whether both calls raised an error, or both gave the same value."""
    if theirs.error or known.error:
        return bool(theirs.error and known.error)
    return agrees(theirs.value, known.value, tolerance)


def is_finite(outcome: Outcome) -> bool:
    """Whether a call gave a result, with no NaN or infinity among its numbers."""
    try:
        return outcome.value is not None and all_finite(parts(outcome.value, outcome.value))
    except WrongForm:
        return False
