"""Import the course's own code, and report its errors by file and line."""

import contextlib
import importlib
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from losslab.checking.calling import functions_of

from ..problem import Problem

Place = tuple[str, int | None]  # a file and a line


class Unsupported(Exception):
    """One sentence on what the kit cannot make an exercise of.

    It is `about` a function, a class or a place, and is reported at that line.
    """

    def __init__(self, about: Any, sentence: str) -> None:
        super().__init__(sentence)
        self.place = _place_of(about)


def _place_of(about: Any) -> Place:
    if isinstance(about, tuple):
        return about
    functions = functions_of(getattr(about, "func", about))  # a partial has its function in `func`
    if not functions:
        return "", None
    return functions[0].__code__.co_filename, functions[0].__code__.co_firstlineno


@contextlib.contextmanager
def staff_code(root: Path) -> Iterator[None]:
    """Turn an error in the course's code into a `Problem`. An error of the kit's own stays one."""
    try:
        yield
    except Problem:
        raise
    except Unsupported as error:
        where = _last_in_source(root, [error.place]) or "source"
        raise Problem(f"{where}: {error}") from None
    except Exception as error:
        if "null bytes" in str(error):  # Python does not say which file has them
            _refuse_null_bytes(root)
        frames = traceback.extract_tb(error.__traceback__)
        places: list[Place] = [(frame.filename, frame.lineno) for frame in frames]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno))
        where = _last_in_source(root, places)
        if not where:
            raise
        raise Problem(f"{where}: {type(error).__name__}: {error}") from None


def _refuse_null_bytes(root: Path) -> None:
    """A file that was saved in UTF-16 is full of them."""
    for path in sorted((root / "source").rglob("*.py")):
        if b"\0" in path.read_bytes():
            name = path.relative_to(root).as_posix()
            raise Problem(f"{name}: this is not plain UTF-8 text. Save it as UTF-8.") from None


def _last_in_source(root: Path, places: list[Place]) -> str:
    """As in "source/week03/exercises.py, line 12", or nothing."""
    for file, line in reversed(places):
        if Path(file).is_relative_to(root / "source"):
            return f"{Path(file).relative_to(root).as_posix()}, line {line}"
    return ""


def import_path(root: Path, week: str) -> list[Path]:
    """Where a week's code finds the course's modules."""
    return [root / "source" / week, root / "source" / week / "files", root / "source"]


@contextlib.contextmanager
def importing_from(root: Path, week: str) -> Iterator[None]:
    """Make the course's modules this week's, as they are now: not another's, and not bytecode."""
    folder = root / "source" / week
    own = {path.stem for path in (*folder.glob("*.py"), *folder.glob("files/*.py"))}
    own = (own | {"reference"}) - sys.stdlib_module_names

    earlier_modules = _forget(own)
    earlier_path, earlier_setting = list(sys.path), sys.dont_write_bytecode
    sys.path[:0] = map(str, import_path(root, week))
    sys.dont_write_bytecode = True
    importlib.invalidate_caches()
    try:
        with staff_code(root):
            yield
    finally:
        sys.path[:] = earlier_path
        sys.dont_write_bytecode = earlier_setting
        _forget(own)
        sys.modules.update(earlier_modules)


def _forget(packages: set[str]) -> dict[str, ModuleType]:
    """Take these out of Python's table of loaded modules, and return them."""
    names = [name for name in sys.modules if name.partition(".")[0] in packages]
    return {name: sys.modules.pop(name) for name in names}
