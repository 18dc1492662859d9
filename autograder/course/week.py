"""Load one week's declarations from `source`."""

import contextlib
import importlib
import runpy
import sys
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from losslab.declare import Exercise, Function

from ..problem import Problem
from .questions import Questions, read_questions
from .syllabus import Syllabus, read_syllabus


@dataclass
class Week:
    root: Path
    name: str
    syllabus: Syllabus
    exercises: dict[str, Exercise]
    questions: Questions

    @property
    def folder(self) -> Path:
        return self.root / "source" / self.name


@contextlib.contextmanager
def staff_code(root: Path) -> Iterator[None]:
    """Report an error in the course's own code by its file and line."""
    try:
        yield
    except Problem:
        raise
    except Exception as error:
        places = [
            (frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)
        ]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno))
        ours = [
            (Path(name), line)
            for name, line in places
            if Path(name).is_relative_to(root / "source")
        ]
        if not ours:
            raise
        path, line = ours[-1]
        raise Problem(
            f"{path.relative_to(root).as_posix()}, line {line}: {type(error).__name__}: {error}"
        ) from None


def load_week(root: Path, name: str, syllabus: Syllabus | None = None) -> Week:
    syllabus = syllabus or read_syllabus(root)
    syllabus.entry(name)
    folder = root / "source" / name
    if not (folder / "lesson.md").exists():
        raise Problem(
            f"source/{name}/lesson.md is missing. "
            f"Restore it, or take {name} out of source/course.toml."
        )
    questions = read_questions(root, name)
    return Week(root, name, syllabus, _exercises(root, folder / "exercises.py"), questions)


def _exercises(root: Path, path: Path) -> dict[str, Exercise]:
    if not path.exists():
        return {}
    with _importing_from(root):
        declared = runpy.run_path(str(path))
    return {value.name: value for value in declared.values() if isinstance(value, Exercise)}


def reference_function(root: Path, name: str) -> Function:
    """The function that `module.function` names in `source/reference`."""
    module, _, function = name.partition(".")
    if (root / "source" / "reference" / f"{module}.py").exists():
        with _importing_from(root):
            if found := getattr(importlib.import_module(f"reference.{module}"), function, None):
                return found
    raise ValueError(f"source/reference has no {name}. Name it as in `%given losses.mse`")


@contextlib.contextmanager
def _importing_from(root: Path) -> Iterator[None]:
    """Make `reference` this course's, as it is now: not another's, and not cached bytecode."""

    def forget() -> dict[str, ModuleType]:
        return {
            name: sys.modules.pop(name)
            for name in list(sys.modules)
            if name.split(".")[0] == "reference"
        }

    earlier = forget()
    caching, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.path.insert(0, str(root / "source"))
    importlib.invalidate_caches()
    try:
        with staff_code(root):
            yield
    finally:
        sys.path.remove(str(root / "source"))
        sys.dont_write_bytecode = caching
        forget()
        sys.modules.update(earlier)
