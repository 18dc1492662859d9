"""Pyodide has no matplotlib here, and a plot beside an answer must cost nothing.

So plotting libraries can be imported, and every call of theirs does nothing. Code that reads a
value back from one fails as if the library were lacking, and so is held for a person.
"""

import importlib.abc
import importlib.machinery
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from ..outputs import NOT_DRAWN

LIBRARIES = ("matplotlib", "mpl_toolkits", "matplotlib_inline", "seaborn")
# Special methods that do nothing, and those that would read a value back.
ABSORBED = "getitem setitem enter neg abs add radd sub rsub mul rmul truediv rtruediv"
READS = "array bool contains eq float format ge gt index instancecheck int iter le len lt ne"
# How many things these return, since code often unpacks them.
RESULTS = {"hist": 3, "hist2d": 4, "get_xlim": 2, "get_ylim": 2, "get_legend_handles_labels": 2}
# These return a list of lines.
LINES = ("plot", "semilogx", "semilogy", "loglog", "step")
# After these, the cell says that its plot was not drawn.
SHOWING = ("figure", "subplots", "show", "scatter", "bar", "imshow", "hist", *LINES)


def _lacking(*args: Any, **kwargs: Any) -> NoReturn:
    raise ModuleNotFoundError("No module named 'matplotlib'")


class Undrawn:
    """Any function, figure or other part of a plotting library."""

    _say: Callable[[str], None]

    def __init__(self, name: str = "") -> None:
        self._name = name

    def __getattr__(self, name: str) -> "Undrawn":
        if name.startswith("_"):
            raise AttributeError(name)
        return Undrawn(name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self._name in SHOWING:
            Undrawn._say(NOT_DRAWN)
        if self._name == "subplots":
            return Undrawn(), _axes(*args, **kwargs)
        if self._name in RESULTS:
            return (Undrawn(),) * RESULTS[self._name]
        if self._name in LINES:
            return Lines()
        if self._name == "show":
            return None
        return Undrawn()

    def __exit__(self, *error: Any) -> None:
        """An error inside `with` is not swallowed."""

    def __repr__(self) -> str:
        return ""

    __str__ = __mro_entries__ = _lacking


class Lines(Undrawn):
    """For `line, = plt.plot(x)`."""

    def __iter__(self) -> Any:
        yield Undrawn()


def _axes(nrows: int = 1, ncols: int = 1, squeeze: bool = True, **options: Any) -> Any:
    """The axes that `subplots` returns, in the same shape."""
    axes = np.empty((nrows, ncols), object)
    axes.fill(Undrawn())
    if not squeeze:
        return axes
    if axes.size == 1:
        return axes.item()
    return axes.squeeze()


class Library(ModuleType):
    """Any module of a plotting library."""

    def __getattr__(self, name: str) -> Any:
        if name in ("__all__", "__version__"):
            _lacking()
        return getattr(Undrawn(), name)


class Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Answers every import from a plotting library with a `Library`."""

    def find_spec(self, name: str, *args: Any) -> importlib.machinery.ModuleSpec | None:
        if name.partition(".")[0] not in LIBRARIES:
            return None
        return importlib.machinery.ModuleSpec(name, self, is_package=True)

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> ModuleType:
        return Library(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """There is nothing to run."""


def install(say: Callable[[str], None]) -> None:
    """`say` shows a line among the running cell's outputs."""
    Undrawn._say = say
    for name in ABSORBED.split():
        setattr(Undrawn, f"__{name}__", lambda *args: Undrawn())
    for name in READS.split():
        setattr(Undrawn, f"__{name}__", _lacking)
    sys.meta_path.insert(0, Finder())
