"""How a student's work is put to use: a function is called, a class driven, a variable read."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .calling import file_of
from .sending import decode_function, encode_function


@dataclass(frozen=True)
class Use:
    driver: Callable[..., Any] | None = None  # gets the student's function or class, then inputs
    is_plot: bool = False  # what it draws is its result
    is_variable: bool = False

    def of(self, work: Any) -> Callable[..., Any]:
        """A function from a case's inputs to the result that is judged."""
        if self.is_variable:
            return functools.partial(_value_of, work)
        return self.calling(work)

    def calling(self, work: Any) -> Callable[..., Any]:
        """The same for the staff's work, in which a function stands for a variable."""
        if not self.driver and not self.is_plot:
            return work
        used: Any = functools.partial(self.driver, work) if self.driver else work
        if self.is_plot:
            from .drawing import drawn_by

            signature = inspect.signature(used)
            used = functools.partial(drawn_by, used)
            used.__signature__ = signature
        used.written_in = file_of(work)
        return used

    def to_json(self) -> dict[str, Any]:
        driver = encode_function(self.driver) if self.driver else None
        return {key: value for key, value in (vars(self) | {"driver": driver}).items() if value}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Use":
        driver = decode_function(data["driver"]) if "driver" in data else None
        return cls(driver, "is_plot" in data, "is_variable" in data)


def _value_of(variable: Any) -> Any:
    if variable is None or variable is ...:
        raise NotImplementedError
    return variable
