"""Read a TOML file into a checked model, and word its faults for the person who wrote it."""

import re
import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from ..decoding import read_source
from ..problem import Problem
from .conflicts import conflict_in


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


Model = TypeVar("Model", bound=Table)


def read_toml(root: Path, name: str, model: type[Model]) -> Model:
    text = read_source(root / name)
    try:
        return model.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        if conflict := conflict_in({name.removeprefix("source/"): text.encode()}):
            raise Problem(conflict) from None
        number = re.search(r"line (\d+)", str(error))
        line = f" The line is: {text.split(chr(10))[int(number[1]) - 1].strip()}" if number else ""
        raise Problem(f"{name}: {error}.{line}") from None
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(str(part + 1) if isinstance(part, int) else part for part in fault["loc"])
        cause = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            cause = "there is no such setting; check its spelling"
        elif not isinstance(fault["input"], dict | list):
            where += f" is {fault['input']}"
        raise Problem(
            f"{name}: {where + ': ' if where else ''}{cause[0].lower()}{cause[1:]}."
        ) from None
