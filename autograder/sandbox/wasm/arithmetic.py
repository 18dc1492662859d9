"""Widen the 32-bit integers that arise with no call of numpy's, as in `mask * 50_000`.

A Boolean times one of Python's integers takes numpy's default type. So when one of numpy's
operators gives that type, it works the result out again with 64 bits, wherever the code lies.
"""

import functools
from typing import Any

import numpy as np

from .integers import DEFAULT, is_narrow
from .patching import is_called_by_numpy, set_method

OPERANDS = (np.ndarray, np.bool_, DEFAULT)
MAY_MAKE_AN_INTEGER = "add sub mul matmul floordiv mod pow lshift rshift and or xor"


def _widen_operator(owner: type, name: str) -> None:
    operator = getattr(owner, name)

    @functools.wraps(operator)
    def wide(own: Any, *others: Any) -> Any:
        result = operator(own, *others)
        if is_narrow(result) and not is_called_by_numpy():
            return getattr(own.astype(np.int64), name)(*others)
        return result

    set_method(owner, name, wide)


def install() -> None:
    for owner in OPERANDS:
        for operation in MAY_MAKE_AN_INTEGER.split():
            for name in (f"__{operation}__", f"__r{operation}__"):
                if hasattr(owner, name):  # a scalar has no `@`
                    _widen_operator(owner, name)
