"""Versions of numpy and of `**` that refuse the huge work which an edit can ask for."""

import ast
import functools
import math
import types
from collections.abc import Callable
from typing import Any

import numpy as np

MAX_ENTRIES, MAX_BITS, MAX_EXPONENT, MAX_DEPTH = 1_000_000, 4096, 1000, 6
ALLOCATING = ("zeros", "ones", "empty", "full", "eye", "arange", "linspace", "tile", "repeat")
SHAPE_AT: dict[Any, int] = {np.zeros: 0, np.ones: 0, np.empty: 0, np.full: 0, np.tile: 1}
MAX_UNKNOWNS = 100
POWER = "__power__"


class TooMuch(BaseException):
    """Not an Exception, so that the edited code's own `except` does not swallow it."""


def _is_bottomless(value: Any, depth: int = 0) -> bool:
    """numpy would unfold a list that holds itself until no memory is left."""
    if not isinstance(value, list | tuple) or not value:
        return False
    ends = (value[0], value[-1])
    return depth > MAX_DEPTH or any(_is_bottomless(end, depth + 1) for end in ends)


def size_of(value: Any) -> float:
    if isinstance(value, list) and _is_bottomless(value):
        return math.inf
    if isinstance(value, np.ndarray):
        return value.size
    if isinstance(value, list | tuple | str | dict | set):
        return len(value)
    return value.bit_length() * MAX_ENTRIES // MAX_BITS if isinstance(value, int) else 0


def limited(allocate: Callable[..., Any]) -> Callable[..., Any]:
    def allocate_little(*args: Any, **kwargs: Any) -> Any:
        sizes = [*args, *kwargs.values()]
        if allocate in SHAPE_AT:
            sizes = sizes[SHAPE_AT[allocate] :][:1]
        for asked in sizes:
            is_shape = allocate in SHAPE_AT or isinstance(asked, tuple)
            is_size = is_shape or isinstance(asked, int | float | np.number)
            if is_size and np.prod(np.maximum(np.abs(asked), 1.0)) > MAX_ENTRIES:
                raise TooMuch
        return allocate(*args, **kwargs)

    return allocate_little


def _on_finite(solve: Callable[..., Any]) -> Callable[..., Any]:
    """Given NaN, LAPACK writes a complaint that Python cannot hold back."""

    def solve_if_finite(first: Any, second: Any, *args: Any, **kwargs: Any) -> Any:
        if np.ndim(first) == 2 and min(np.shape(first)) > MAX_UNKNOWNS:
            raise TooMuch
        if "w" in kwargs and not np.any(np.asarray_chkfinite(kwargs["w"]) * first):
            raise TooMuch  # polyfit would divide by the length of a column of zeros
        return solve(*map(np.asarray_chkfinite, (first, second)), *args, **kwargs)

    return solve_if_finite


def power(base: Any, exponent: Any) -> Any:
    if isinstance(base, int) and isinstance(exponent, int) and abs(exponent) > MAX_EXPONENT:
        raise TooMuch
    return base**exponent


def refused(*args: Any, **kwargs: Any) -> Any:
    raise TooMuch


class _CarefulGenerator(np.random.Generator):
    """An edit can hand it a seed in place of a count."""

    permutation = limited(np.random.Generator.permutation)
    choice = limited(np.random.Generator.choice)


@functools.cache
def careful_numpy() -> types.ModuleType:
    careful = types.ModuleType("numpy")
    vars(careful).update(vars(np))
    vars(careful).update({name: limited(getattr(np, name)) for name in ALLOCATING})
    linalg = vars(np.linalg) | {"lstsq": _on_finite(np.linalg.lstsq)}
    vars(careful).update(linalg=types.SimpleNamespace(**linalg), polyfit=_on_finite(np.polyfit))
    chance = {name: limited(getattr(np.random, name)) for name in ("permutation", "choice")}
    chance["default_rng"] = lambda seed=None: _CarefulGenerator(
        np.random.default_rng(seed).bit_generator
    )
    vars(careful).update(random=types.SimpleNamespace(**vars(np.random) | chance))
    return careful


class GuardedPowers(ast.NodeTransformer):
    """A whole number to a huge power is one step, which nothing could interrupt."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if not isinstance(node.op, ast.Pow) or isinstance(node.right, ast.Constant):
            return node
        call = ast.Call(ast.Name(POWER, ast.Load()), [node.left, node.right], [])
        return ast.fix_missing_locations(ast.copy_location(call, node))
