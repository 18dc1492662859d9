"""One exercise's inputs and expected results, with no code of the reference or the mistakes."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from .calling import Outcome
from .compare import Tolerance, WrongForm, parts
from .values import decode, decode_function, decode_inputs, encode, encode_function, encode_inputs

Rule = Callable[..., tuple[str, str] | None]


@dataclass
class Case:
    """One call's inputs, and the result or the rule that it is judged by."""

    criterion: str
    args: tuple[Any, ...]
    want: Any
    rule: Rule | None = None
    truth: Any = None

    @property
    def size(self) -> int:
        """The number of observations: the length of the longest array among the inputs."""
        arrays = [arg for arg in self.args if isinstance(arg, np.ndarray) and arg.ndim > 0]
        return max(map(len, arrays), default=1)

    def objection(self, value: Any, previous: Any = None) -> tuple[str, str] | None:
        """What the case's rule has against a result of the right form.

        `previous` is the result of the case before.
        """
        assert self.rule
        extra = {}
        if "previous" in inspect.signature(self.rule).parameters:
            extra["previous"] = self._arrays(previous)
        with np.errstate(all="ignore"):
            return self.rule(self._arrays(value), self.args, self.truth, **extra)

    def _arrays(self, value: Any) -> Any:
        """A result as a rule takes it: an array, a tuple of them, or None for the wrong form."""
        try:
            arrays = tuple(parts(value, self.want).values())
        except WrongForm:
            return None
        return arrays if len(arrays) > 1 else arrays[0]

    def to_json(self) -> list[Any]:
        rule = encode_function(self.rule) if self.rule else None
        args = encode_inputs(self.args)
        return [self.criterion, args, encode(self.want), rule, encode(self.truth)]

    @classmethod
    def from_json(cls, data: list[Any]) -> "Case":
        criterion, args, want, rule_text, truth = data
        rule = decode_function(rule_text) if rule_text else None
        return cls(criterion, decode_inputs(args), decode(want), rule, decode(truth))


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
        outcomes = [replace(outcome, line="").to_json() for outcome in self.outcomes]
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

    def __post_init__(self) -> None:
        self.lookalikes, self.terms = functools.cache(self.lookalikes), functools.cache(self.terms)

    def to_json(self) -> dict[str, Any]:
        return {
            "weights": self.weights,
            "tolerance": asdict(self.tolerance),
            "cases": [case.to_json() for case in self.cases],
            "lookalikes": [known.to_json() for known in self.lookalikes()],
            "terms": {name: encode(values) for name, values in self.terms().items()},
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Trial":
        def lookalikes() -> list[Lookalike]:
            return [Lookalike.from_json(known) for known in data["lookalikes"]]

        def terms() -> dict[str, list[Any]]:
            return {name: decode(values) for name, values in data["terms"].items()}

        cases = [Case.from_json(case) for case in data["cases"]]
        return cls(data["weights"], cases, Tolerance(**data["tolerance"]), lookalikes, terms)
