"""What a course author writes in `exercises.py` and `reference/`.

Students never need this module.
"""

import functools
import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .checking.calling import functions_of
from .checking.trial import Rule
from .checking.using import Use
from .checking.values.collections import Keywords as Keywords
from .checking.verdict import NOT_MENDED, STILL_AS_GIVEN

Array = NDArray[Any]
Function = Callable[..., Any]
Inputs = Iterable["tuple[Any, ...] | WithTruth"]
Draw = Callable[[np.random.Generator], Any]  # it yields inputs, or returns those of one call
Result = TypeVar("Result")
TIME_FOR_OTHER_ROWS = 4


@dataclass(frozen=True)
class WithTruth:
    """Inputs, and something more that only the criterion's rule gets to see."""

    args: tuple[Any, ...]
    truth: Any


@dataclass(frozen=True)
class Criterion:
    """A named share of an exercise's points, won by passing every input that `draw` yields.

    Results are compared with the reference's. Where many results are right,
    `rule(result, args, truth)` decides: it returns None, or a mistake's name and a hint.
    Students receive the rule's text.
    A rule with a parameter `previous` also gets the result of the call before.
    `visible` replaces `draw` in the notebook's check, for data that students must not have.
    With `any_length`, the rule also gets arrays that are longer or shorter than the reference's.
    """

    name: str
    weight: float
    draw: Draw
    rule: Rule | None = None
    visible: Draw | None = None
    any_length: bool = False


class Mistake:
    """A hint, and one or more wrong functions that earn it."""

    def __init__(self, name: str, hint: str, *functions: Function) -> None:
        self.name, self.hint, self.functions = name, hint, functions


@dataclass(frozen=True)
class Plot:
    """What a function's plot is checked for. Each label must have these words, or any for ""."""

    data: bool = True  # the reference's lines, points and bars
    title: str | None = None
    xlabel: str | None = None
    ylabel: str | None = None
    legend: Sequence[str] = ()
    xscale: str | None = None
    yscale: str | None = None


@dataclass(frozen=True, eq=False)
class Exercise:
    """The one declaration from which the stub, the visible check and the hidden check are made.

    `criteria` may be just a way to draw inputs.
    `terms` names pieces that add up to the reference's result, so that a hint can say which is off.
    `seconds` is processor time for all of the exercise's calls together.
    `use(work, *inputs)` puts a class or a function to work, and returns what is to be judged.
    `bug` is a wrong function, whose body students get in place of a blank, and have to mend.
    Unless `shrinks` is false, the inputs are cut down and rounded for a hint's small example.
    """

    reference: Function
    criteria: Any
    mistakes: Sequence[Mistake] = ()
    terms: dict[str, Function] = field(default_factory=dict)
    weight: float = 1.0
    rtol: float | None = None
    atol: float = 0.0
    seconds: float = 5.0
    use: Function | None = None
    plot: Plot | None = None
    bug: Function | None = None
    shrinks: bool = True
    is_variable: bool = False

    def __post_init__(self) -> None:
        if callable(self.criteria):
            object.__setattr__(self, "criteria", [Criterion("test inputs", 1, self.criteria)])
        elif isinstance(self.criteria, Criterion):
            object.__setattr__(self, "criteria", [self.criteria])
        if not functions_of(self.reference) or self.name == "<lambda>":
            raise TypeError("a reference is a `def` or a class with methods, of your own")
        if inspect.isclass(self.reference) and not self.use:
            raise TypeError("a class needs `use=`, a function that makes one and calls its methods")
        if self.bug and (self.is_variable or inspect.isclass(self.reference)):
            raise TypeError("`bug=` is for a function")
        if self.bug and _parameters(self.bug) != _parameters(self.reference):
            raise TypeError("`bug=` must have the reference's parameters")

    @property
    def known_mistakes(self) -> list[Mistake]:
        as_given = [Mistake(NOT_MENDED, STILL_AS_GIVEN, self.bug)] if self.bug else []
        return [*as_given, *self.mistakes]

    @property
    def name(self) -> str:
        return self.reference.__name__

    @property
    def grading_seconds(self) -> float:
        """Rows that students do not have may be more work than those that their check timed."""
        has_other_rows = any(criterion.visible for criterion in self.criteria)
        return self.seconds * (TIME_FOR_OTHER_ROWS if has_other_rows else 1)

    @property
    def how_used(self) -> Use:
        return Use(self.use, self.plot is not None, self.is_variable)


def _parameters(function: Function) -> list[str]:
    return list(inspect.signature(function).parameters)


def Variable(reference: Function, *inputs: Any, **settings: Any) -> Exercise:
    """A variable with the reference's name, whose right value is `reference(*inputs)`.

    The reference's parameters are variables of the notebook, and `inputs` are their values.
    """
    criterion = Criterion("the notebook's data", 1, lambda rng: [WithTruth(inputs, None)])
    return Exercise(reference, [criterion], is_variable=True, **settings)


def _require_one_length(
    given: dict[str, Any], vectors: Sequence[str], or_scalar: Sequence[str]
) -> None:
    first = vectors[0]
    shape = given[first].shape
    if len(shape) != 1 or shape == (0,):
        raise ValueError(f"{first} must be one-dimensional and not empty, but has shape {shape}")
    for name in (*vectors, *or_scalar):
        is_allowed_scalar = name in or_scalar and given[name].ndim == 0
        if given[name].shape != shape and not is_allowed_scalar:
            raise ValueError(f"{name} has shape {given[name].shape}, but {first} has shape {shape}")


def observations(
    *vectors: str, or_scalar: Sequence[str] = (), positive: Sequence[str] = ()
) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """Guard a reference: the named arguments become float arrays, one entry per observation.

    The guard is left out of the model answer, which then reads like its formula.
    """

    def guard(function: Callable[..., Result]) -> Callable[..., Result]:
        signature = inspect.signature(function)
        parameters = list(signature.parameters)

        @functools.wraps(function)
        def guarded(*args: Any, **kwargs: Any) -> Result:
            if len(args) == len(parameters) and not kwargs:  # the usual call, and `bind` is slow
                given = dict(zip(parameters, args, strict=True))
            else:
                given = signature.bind(*args, **kwargs).arguments
            for name in (*vectors, *or_scalar):
                given[name] = np.asarray(given[name], dtype=float)
            if vectors:
                _require_one_length(given, vectors, or_scalar)
            for name in positive:
                if not (np.asarray(given[name]) > 0).all():
                    raise ValueError(f"{name} must be positive")
            return function(**given)

        return guarded

    return guard
