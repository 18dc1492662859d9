"""Replace methods of numpy's compiled classes, which Python normally refuses to do."""

import ctypes
import sys
from collections.abc import Callable
from typing import Any

# From Python's headers: `tp_flags` is this many words into a class, and this flag closes it.
FLAGS_WORD = 21
IMMUTABLE = 1 << 8


def set_method(owner: type, name: str, method: Callable[..., Any]) -> None:
    """As `setattr`, so an operator follows its method."""
    flags = ctypes.c_ulong.from_address(id(owner) + FLAGS_WORD * ctypes.sizeof(ctypes.c_void_p))
    assert flags.value == owner.__flags__, "this Python lays out its classes differently"
    flags.value &= ~IMMUTABLE
    setattr(owner, name, method)
    flags.value |= IMMUTABLE


def is_called_by_numpy() -> bool:
    """For a replaced method to ask. numpy's own code relies on the original's results."""
    caller = sys._getframe(2)
    return caller.f_globals.get("__name__", "").startswith("numpy.")
