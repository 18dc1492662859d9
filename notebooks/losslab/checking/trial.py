"""One exercise's inputs and expected results, with no code of the reference or the mistakes."""

import functools
import inspect
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from .calling import Outcome, call
from .compare import Parts, Reading, Tolerance, WrongForm
from .sending import decode_function, decode_inputs, encode_function, encode_inputs
from .using import Use
from .values import as_numbers, count, decode, encode, read

EXAMPLE_SLACK = 1e-9
BY_HAND = 40  # the most numbers in a case that a student can be asked to work through
Rule = Callable[..., tuple[str, str] | None]


def has_rows(value: Any) -> bool:
    """Whether it is an array, a table or a tensor."""
    return getattr(value, "ndim", 0) > 0


def _is_numeric(want: Any) -> bool:
    """A number or an array of them, or a tuple of those."""
    if isinstance(want, tuple):
        return all(map(_is_numeric, want))
    return isinstance(want, float | list | np.ndarray) and as_numbers(want) is not None


@dataclass
class Case:
    """One call's inputs, and the result or the rule that it is judged by."""

    criterion: str
    args: tuple[Any, ...]
    want: Any
    rule: Rule | None = None
    truth: Any = None
    any_length: bool = False  # the rule, and not the form, judges how long each array is
    is_example: bool = False

    def read(self, value: Any) -> Reading:
        return read(value, self.want, self.any_length)

    def parts(self, value: Any) -> Parts:
        return self.read(value).numbers

    @functools.cached_property
    def wanted_parts(self) -> Parts:
        return self.parts(self.want)

    @functools.cached_property
    def numbers(self) -> int:
        """How many there are to read, in its inputs and its result."""
        return count((self.args, self.want))

    @functools.cached_property
    def needs_previous(self) -> bool:
        return self.rule is not None and "previous" in inspect.signature(self.rule).parameters

    @property
    def size(self) -> int:
        """The number of observations: the length of the longest array among the inputs."""
        return max(map(len, filter(has_rows, self.args)), default=1)

    @property
    def in_words(self) -> str:
        """Its criterion and shapes, which give none of its numbers away."""
        shapes = ", ".join(str(tuple(arg.shape)) for arg in self.args if has_rows(arg))
        if shapes:
            return f'for "{self.criterion}" (input shapes {shapes})'
        return f'for "{self.criterion}"'

    def objection(self, value: Any, previous: Any = None) -> tuple[str, str] | None:
        """What the case's rule has against a result of the right form.

        `previous` is the result of the case before.
        """
        assert self.rule
        extra = {}
        if self.needs_previous:
            extra["previous"] = self._for_the_rule(previous)
        with np.errstate(all="ignore"):
            return self.rule(self._for_the_rule(value), self.args, self.truth, **extra)

    def _for_the_rule(self, value: Any) -> Any:
        """Numbers as an array or a tuple of them, other values as they are, or else None."""
        try:
            arrays = tuple(self.parts(value).values())
        except WrongForm:
            return None
        if not _is_numeric(self.want):
            return value
        return arrays if len(arrays) > 1 else arrays[0]

    def to_json(self) -> list[Any]:
        rule = encode_function(self.rule) if self.rule else None
        args = encode_inputs(self.args)
        return [self.criterion, args, encode(self.want), rule, encode(self.truth), self.any_length]

    @classmethod
    def from_json(cls, data: list[Any]) -> "Case":
        criterion, args, want, rule_text, truth, *settings = data
        rule = decode_function(rule_text) if rule_text else None
        return cls(criterion, decode_inputs(args), decode(want), rule, decode(truth), *settings)


@dataclass
class Lookalike:
    """What a known mistake gives on each case.

    Most mistakes are ruled out by one case, so each outcome is found on demand.
    """

    name: str
    hint: str
    inputs: list[Any]
    outcome_of: Callable[[Any], Outcome]
    _found: dict[int, Outcome] = field(default_factory=dict)

    def on(self, case: int) -> Outcome:
        if case not in self._found:
            self._found[case] = self.outcome_of(self.inputs[case])
        return self._found[case]

    @property
    def outcomes(self) -> list[Outcome]:
        return [self.on(case) for case in range(len(self.inputs))]

    def to_json(self) -> list[Any]:
        # An error's line would be the staff's code, and students get this.
        outcomes = [replace(outcome, line="", printed="").to_json() for outcome in self.outcomes]
        return [self.name, self.hint, outcomes]

    @classmethod
    def from_json(cls, data: list[Any]) -> "Lookalike":
        name, hint, outcomes = data
        return cls(name, hint, outcomes, Outcome.from_json)


@dataclass
class Trial:
    """All that is needed to score one exercise and to name a mistake in it."""

    weights: dict[str, float]
    cases: list[Case]
    tolerance: Tolerance
    # These two are needed only for a wrong answer, so they are worked out on demand.
    lookalikes: Callable[[], list[Lookalike]] = field(default=list)
    terms: Callable[[], dict[str, list[Any]]] = field(default=dict)
    examples: Callable[[], list[Case]] = field(default=list)  # small ones, the smallest first
    seconds: float = math.inf
    use: Use = Use()

    def __post_init__(self) -> None:
        self.lookalikes, self.terms = functools.cache(self.lookalikes), functools.cache(self.terms)
        self.examples = functools.cache(self.examples)

    def outcomes_of(self, work: Any) -> list[Outcome]:
        """What a student's function, class or variable gives on each case."""
        used = self.use.of(work)
        return [call(used, case.args) for case in self.cases]

    def tolerance_for(self, case: Case) -> Tolerance:
        """Round numbers often cancel to 0, beside which any rounding error would be large."""
        if case.is_example:
            return replace(self.tolerance, absolute=self.tolerance.absolute + EXAMPLE_SLACK)
        return self.tolerance

    def to_json(self) -> dict[str, Any]:
        return {
            "weights": self.weights,
            "tolerance": asdict(self.tolerance),
            "cases": [case.to_json() for case in self.cases],
            "lookalikes": [known.to_json() for known in self.lookalikes()],
            "terms": {name: encode(values) for name, values in self.terms().items()},
            "examples": [example.to_json() for example in self.examples()],
            "seconds": self.seconds,
            "use": self.use.to_json(),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Trial":
        def lookalikes() -> list[Lookalike]:
            return [Lookalike.from_json(known) for known in data["lookalikes"]]

        def terms() -> dict[str, list[Any]]:
            return {name: decode(values) for name, values in data["terms"].items()}

        def examples() -> list[Case]:
            found = map(Case.from_json, data.get("examples", ()))
            return [replace(example, is_example=True) for example in found]

        cases, seconds = list(map(Case.from_json, data["cases"])), data.get("seconds", math.inf)
        return cls(
            data["weights"],
            cases,
            Tolerance(**data["tolerance"]),
            lookalikes,
            terms,
            examples,
            seconds,
            Use.from_json(data.get("use", {})),
        )
