"""Steps that a value may be lacking, such as a root or a division by the count.

There are too many to compile one by one. So each place in a function is compiled once, with a hook
around its value, and every step is tried through that hook.
"""

import ast
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .edits import Edit, variants

HOOK = "__step__"
Step = Callable[[Any, dict[str, Any]], Any]  # from a value and the function's variables
PLACES = ast.Name | ast.BinOp | ast.Call | ast.Subscript | ast.Compare | ast.UnaryOp

ALONE: list[Callable[[Any], Any]] = [
    lambda value: -value,
    lambda value: value + 1,
    lambda value: value - 1,
    lambda value: value**2,
    np.sqrt,
    lambda value: 2 * value,
    lambda value: value / 2,
    np.abs,
    np.exp,
    np.log,
    np.sum,
    np.mean,
    lambda value: value.T,
    lambda value: value.copy(),
    lambda value: 1 - value,
    lambda value: 1 / value,
    lambda value: np.array(value, dtype=float),
    np.array,
    lambda value: value[:, None],
    np.ravel,
    lambda value: value[::-1],
    np.sort,
    lambda value: value[0],
    lambda value: np.sum(value, axis=0),
    lambda value: np.mean(value, axis=0),
    lambda value: value > 0,
    lambda value: np.maximum(value, 0),
    lambda value: np.exp(value / 2),
    np.ceil,
    int,
    len,
]
WITH_A_VARIABLE: list[Callable[[Any, Any], Any]] = [
    lambda value, other: value / len(other),
    lambda value, other: value * other,
    lambda value, other: value - other,
    lambda value, other: value + other,
    lambda value, other: value / other,
    lambda value, other: value[other],
    lambda value, other: value * len(other),
    lambda value, other: len(other),
    lambda value, other: value * (other > 0),
    lambda value, other: value / np.sqrt(len(other)),
]


def steps(variables: list[str]) -> Iterator[Step]:
    """The likeliest first."""
    for alone in ALONE:
        yield lambda value, scope, step=alone: step(value)  # type: ignore[misc]
    for combined in WITH_A_VARIABLE:
        for name in variables:
            yield lambda value, scope, step=combined, name=name: step(value, scope[name])  # type: ignore[misc]


def hooked(function: ast.FunctionDef, variables: list[str]) -> Iterator[Edit]:
    """The function once for each place, with the hook around the value there."""

    def with_hook(node: Any) -> Iterator[Any]:
        is_read = not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
        is_outsider = isinstance(node, ast.Name) and node.id not in variables
        if isinstance(node, PLACES) and is_read and not is_outsider:
            scope = ast.Call(ast.Name("locals", ast.Load()), [], [])
            yield ast.Call(ast.Name(HOOK, ast.Load()), [node, scope], [])

    for line, edited in variants(function, with_hook):
        yield Edit(line, edited)
