"""Give graded code numpy's usual 64-bit integers, where WebAssembly's numpy makes 32-bit ones.

Otherwise `np.prod(np.arange(1, 14))` would overflow in silence. `import numpy` gets a module whose
functions widen the integers that they return. numpy's own code keeps the real one.
"""

import functools
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
import numpy.linalg
import numpy.ma
import numpy.polynomial
import numpy.random

from .patching import is_called_by_numpy, set_method

DEFAULT = np.dtype(int).type
# These calculate with what they are given, so it is widened first.
CALCULATING = """
sum prod cumsum cumprod nansum nanprod nancumsum nancumprod cumulative_sum cumulative_prod dot vdot
inner outer kron cross trace tensordot convolve correlate polyval vander diff matrix_power
"""
# So do these, which are objects and not functions.
UFUNCS = "add subtract multiply power pow square matmul left_shift lcm"
# The methods of an array, and of `RandomState`, that may return the default integer type.
METHODS = "astype sum prod cumsum cumprod argsort argmax argmin nonzero searchsorted repeat choose"
DRAWS = "randint choice permutation poisson binomial multinomial"
CANNOT_NARROW = "from dtype('int64') to dtype('int32')"


def is_narrow(value: Any) -> bool:
    """Whether it is a number or an array of WebAssembly's default integer type."""
    kind = type(value)
    return kind is DEFAULT or (kind is np.ndarray and value.dtype.type is DEFAULT)


def _widened(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_widened, value))
    if is_narrow(value):
        return value.astype(np.int64)
    return value


def _as_operand(value: Any) -> Any:
    """Whole numbers as a 64-bit array. Anything else stays as it is."""
    if isinstance(value, list | tuple | range):
        array = np.asarray(value)
        if array.dtype.kind == "i":
            return array.astype(np.int64)
    return _widened(value)


def _narrowed(value: Any) -> Any:
    """Counts and positions, for the few functions that take only 32-bit ones."""
    if isinstance(value, np.ndarray) and value.dtype == np.int64:
        narrow = value.astype(DEFAULT)
        if np.array_equal(narrow, value):
            return narrow
    return value


def _wide_type(dtype: Any) -> Any:
    """The type that `int` or "int" stands for elsewhere. Any other stays as it is."""
    if dtype is int or (type(dtype) is str and dtype == "int"):
        return np.int64
    return dtype


def _call_widely(function: Callable[..., Any], args: Any, options: dict[str, Any]) -> Any:
    """Call a function of numpy's and widen its result. If it refuses 64 bits, give it 32."""
    if "dtype" in options:
        options["dtype"] = _wide_type(options["dtype"])
    args = [np.int64 if arg is int else arg for arg in args]
    try:
        result = function(*args, **options)
    except TypeError as error:
        if CANNOT_NARROW not in str(error):
            raise
        narrow = {name: _narrowed(value) for name, value in options.items()}
        result = function(*args[:1], *map(_narrowed, args[1:]), **narrow)
    if _was_asked_to_be_narrow((*args, *options.values())):
        return result
    return _widened(result)


def _was_asked_to_be_narrow(given: tuple[Any, ...]) -> bool:
    for value in given:
        if value is np.int32 or (type(value) is str and value in ("int32", "i4")):
            return True
    return False


def _wide(function: Callable[..., Any]) -> Callable[..., Any]:
    """The same function, as it behaves where integers have 64 bits."""
    name = getattr(function, "__name__", "")
    calculates = name in CALCULATING.split()

    @functools.wraps(function)
    def wide(*args: Any, **options: Any) -> Any:
        if calculates and args:
            args = (_as_operand(args[0]), *args[1:])
        elif name == "bincount" and args:
            args = (_narrowed(args[0]), *args[1:])
        elif name == "astype" and len(args) > 1:
            args = (args[0], _wide_type(args[1]), *args[2:])
        return _call_widely(function, args, options)

    return wide


class WideUfunc:
    """Such as `np.power`, which overflows inside when it is given Python's own integers."""

    def __init__(self, ufunc: np.ufunc) -> None:
        self._ufunc = ufunc

    def __call__(self, *args: Any, **options: Any) -> Any:
        operands = [_as_operand(arg) for arg in args[: self._ufunc.nin]]
        if all(type(operand) is int and abs(operand) < 2**63 for operand in operands):
            operands = [np.int64(operand) for operand in operands]
        return self._ufunc(*operands, *args[self._ufunc.nin :], **options)

    def __getattr__(self, name: str) -> Any:
        member = getattr(vars(self).get("_ufunc"), name)
        if name in ("reduce", "accumulate", "outer"):
            return lambda first, *args, **options: member(_as_operand(first), *args, **options)
        return member


def _widen_method(name: str) -> None:
    """Replace a method of every array."""
    method = getattr(np.ndarray, name)
    wide = _wide(method)

    @functools.wraps(method)
    def either(array: np.ndarray, *args: Any, **options: Any) -> Any:
        if is_called_by_numpy():
            return method(array, *args, **options)
        return wide(array, *args, **options)

    set_method(np.ndarray, name, either)


def _wide_copy(module: ModuleType) -> ModuleType:
    """A module with wide versions of this one's functions, which later imports get instead."""
    copy = ModuleType(module.__name__)
    vars(copy).update(vars(module))
    for name, value in vars(module).items():
        is_function = callable(value) and not isinstance(value, type | np.ufunc)
        if is_function and not name.startswith("_") and name != "test":
            setattr(copy, name, _wide(value))
    sys.modules[module.__name__] = copy
    return copy


class WideIndexer:
    """Such as `np.r_`, which makes an array when it is indexed."""

    def __init__(self, indexer: Any) -> None:
        self._indexer = indexer

    def __getitem__(self, key: Any) -> Any:
        return _widened(self._indexer[key])


def _wide_subclass(generator: type, methods: str) -> type:
    wide = {name: _wide(getattr(generator, name)) for name in methods.split()}
    return type(generator.__name__, (generator,), wide)


WideGenerator = _wide_subclass(numpy.random.Generator, "permutation")


def _default_rng(seed: Any = None) -> Any:
    made = numpy.random.default_rng(seed)
    if made is seed:  # it was given a generator
        return made
    return WideGenerator(made.bit_generator)


def install() -> None:
    for name in METHODS.split():
        _widen_method(name)
    wide: Any = _wide_copy(np)
    wide.linalg, wide.random = _wide_copy(numpy.linalg), _wide_copy(numpy.random)
    wide.random.RandomState = _wide_subclass(numpy.random.RandomState, DRAWS)
    wide.random.default_rng = _default_rng
    wide.r_, wide.c_, wide.mgrid = map(WideIndexer, (np.r_, np.c_, np.mgrid))
    wide.int_ = wide.intp = wide.long = np.int64
    for name in UFUNCS.split():
        setattr(wide, name, WideUfunc(getattr(np, name)))
