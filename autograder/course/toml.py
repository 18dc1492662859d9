"""Read a TOML file into a checked model, and word its faults for the person who wrote it."""

import re
import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from ..decoding import read_source
from ..problem import Problem
from .conflicts import refuse_conflicts


class Table(BaseModel):
    """A TOML table, in which an unknown setting is a fault."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


Model = TypeVar("Model", bound=Table)


def read_toml(root: Path, name: str, model: type[Model]) -> Model:
    text = read_source(root / name)
    try:
        return model.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        refuse_conflicts({name.removeprefix("source/"): text.encode()})
        raise Problem(f"{name}: {_fault_of_syntax(error, text)}") from None
    except ValidationError as error:
        raise Problem(f"{name}: {_fault_of_setting(error)}") from None


def _fault_of_syntax(error: tomllib.TOMLDecodeError, text: str) -> str:
    number = re.search(r"line (\d+)", str(error))
    if not number:
        return f"{error}."
    line = text.split("\n")[int(number[1]) - 1]
    return f"{error}. The line is: {line.strip()}"


def _fault_of_setting(error: ValidationError) -> str:
    """The first one: where it is, with places in a list counted from 1, and its cause."""
    fault = error.errors()[0]
    where = ".".join(str(part + 1) if isinstance(part, int) else part for part in fault["loc"])
    cause = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "extra_forbidden":
        cause = "there is no such setting; check its spelling"
    elif not isinstance(fault["input"], dict | list):
        where += f" is {fault['input']}"
    sentence = f"{cause[0].lower()}{cause[1:]}."
    return f"{where}: {sentence}" if where else sentence
