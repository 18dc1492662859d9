"""A way to write the known mistakes of a function that has several steps."""

import inspect
from collections.abc import Callable
from typing import Any

from losslab.declare import Function


def steps(arguments: str, **right_steps: Function) -> Callable[..., Function]:
    """Write a function as named steps, so that a mistake has to state only the step that it spoils.

    A step's parameters name what it needs: the function's arguments, the entries of an argument
    that is a dict, or earlier steps. The step called `result` is what the function returns.

        mse_with = steps(
            "y y_hat",
            costs=lambda y, y_hat: (y - y_hat) ** 2,
            result=lambda costs: costs.mean(),
        )
        total_for_mean = mse_with(result=lambda costs: costs.sum())
    """

    def replacing(**wrong_steps: Function) -> Function:
        def wrong(*args: Any) -> Any:
            known = dict(zip(arguments.split(), args, strict=True))
            for argument in args:
                if isinstance(argument, dict):
                    known |= argument
            for name, step in (right_steps | wrong_steps).items():
                needs = inspect.getargs(step.__code__).args
                known[name] = step(*[known[need] for need in needs])
            return known["result"]

        return wrong

    return replacing
