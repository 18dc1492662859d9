"""A trial: one exercise's inputs and expected results, with no code of the reference or the mistakes."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from .calling import Outcome
from .compare import Tolerance, WrongForm, parts
from .values import decode, decode_function, decode_inputs, encode, encode_function, encode_inputs

Rule = Callable[..., tuple[str, str] | None]


@dataclass
class Case:
    criterion: str
    args: tuple[Any, ...]
    want: Any
    rule: Rule | None = None
    truth: Any = None

    @property
    def size(self) -> int:
        """The number of observations: the length of the longest array among the inputs."""
        return max((len(arg) for arg in self.args if isinstance(arg, np.ndarray) and arg.ndim), default=1)

    def objection(self, value: Any, previous: Any = None) -> tuple[str, str] | None:
        """What the case's rule has against a result of the right form. `previous` is that of the case before."""
        assert self.rule
        asked = {"previous": self._arrays(previous)} if "previous" in inspect.signature(self.rule).parameters else {}
        with np.errstate(all="ignore"):
            return self.rule(self._arrays(value), self.args, self.truth, **asked)

    def _arrays(self, value: Any) -> Any:
        try:
            arrays = tuple(parts(value, self.want).values())
        except WrongForm:
            return None
        return arrays if len(arrays) > 1 else arrays[0]


@dataclass
class Lookalike:
    """What a known mistake gives on each case. Most are ruled out by one case, so each is found on demand."""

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


@dataclass
class Trial:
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
            "cases": [
                [
                    c.criterion,
                    encode_inputs(c.args),
                    encode(c.want),
                    c.rule and encode_function(c.rule),
                    encode(c.truth),
                ]
                for c in self.cases
            ],
            "lookalikes": [[m.name, m.hint, [o.to_json() for o in m.outcomes]] for m in self.lookalikes()],
            "terms": {name: encode(values) for name, values in self.terms().items()},
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Trial":
        return cls(
            data["weights"],
            [
                Case(criterion, decode_inputs(args), decode(want), rule and decode_function(rule), decode(truth))
                for criterion, args, want, rule, truth in data["cases"]
            ],
            Tolerance(**data["tolerance"]),
            lambda: [Lookalike(name, hint, outcomes, Outcome.from_json) for name, hint, outcomes in data["lookalikes"]],
            lambda: {name: decode(values) for name, values in data["terms"].items()},
        )
