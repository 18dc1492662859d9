"""A fingerprint of all that goes into a figure, by which the cache knows what has changed."""

import ast
import functools
import importlib.metadata
import re
from pathlib import Path

from losslab.stored import CHECKS_FILE

from .. import files

DRAWING_PROGRAM = Path(__file__).with_name("drawing.py")
KIT_THAT_DRAWS = ("losslab/figures/", "losslab/data/", "losslab/datasets.py")
LIBRARIES = ("matplotlib", "numpy", "pillow")


class Ingredients:
    """A handout's modules and data. A function counts only for the figures that can reach it."""

    def __init__(self, handout: dict[str, bytes]) -> None:
        self.functions: list[tuple[str, str]] = []  # each one's name and code
        self.other_code: list[str] = []
        data = {}
        for name, content in sorted(handout.items()):
            is_the_checker = name.startswith("losslab/") and not name.startswith(KIT_THAT_DRAWS)
            if is_the_checker or name == CHECKS_FILE or name.endswith(".ipynb"):
                continue
            is_taken_apart = name.endswith(".py") and self._take_apart(content)
            if not is_taken_apart:
                data[name] = files.digest(content)
        versions = [importlib.metadata.version(library) for library in LIBRARIES]
        self.shared = files.digest(data, versions, self.other_code, DRAWING_PROGRAM.read_bytes())

    def _take_apart(self, module: bytes) -> bool:
        """Returns whether it could. A week may hand out a broken module, for students to mend."""
        try:
            statements = ast.parse(module).body
        except (SyntaxError, ValueError):
            return False
        for statement in statements:
            if isinstance(statement, ast.FunctionDef):
                self.functions.append((statement.name, ast.unparse(statement)))
            elif not _is_a_docstring(statement):
                self.other_code.append(ast.unparse(statement))
        return True

    def fingerprint(self, cells: list[str]) -> str:
        """Of what these cells draw. Any name in the code that they reach may be a function's."""
        reached: set[str] = set()
        pending = [*cells, *self.other_code]
        while pending:
            names = _names_in(pending.pop())
            for name, code in self.functions:
                if name in names and code not in reached:
                    reached.add(code)
                    pending.append(code)
        return files.digest(self.shared, cells, sorted(reached))


@functools.lru_cache(maxsize=4096)
def _names_in(code: str) -> set[str]:
    """Variables, attributes and imports, and any string that is a name, as `getattr` takes."""
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except SyntaxError:  # a cell with magics
        return set(re.findall(r"\w+", code))
    found = set()
    for node in nodes:
        for _, value in ast.iter_fields(node):
            if isinstance(value, str):
                found.add(value)
    return found


def _is_a_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
