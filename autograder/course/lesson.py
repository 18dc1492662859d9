"""The marks in a `lesson.md` that the kit reads: its parts, its code cells and its directives."""

import re
from pathlib import Path

from ..decoding import read_source

FIGURES_FILE = "figures.py"
DIRECTIVE_KINDS = ("exercise", "given", "question", "written", "cards")
DIRECTIVE = re.compile(rf"%({'|'.join(DIRECTIVE_KINDS)})\b *(\S*)\s*")
PART = re.compile(r"## +(.+)")
PART_OR_CODE = re.compile(r"(?m)^## +(?P<part>.+)|^```python.*\n(?P<code>(?s:.*?))^```")


def read_lesson(folder: Path) -> str:
    """The text of the lesson in a week's folder in `source`."""
    return _with_plain_headings(read_source(folder / "lesson.md"))


def _with_plain_headings(lesson: str) -> str:
    """Many Mac keyboards type a no-break space after a #. With it, a part would go unnoticed."""
    return re.sub(r"(?m)^(##+)\N{NO-BREAK SPACE}", r"\1 ", lesson)


def code_cells(lesson: str) -> list[tuple[str, str]]:
    """Each code cell with the part that it is in, without the cost of composing the lesson."""
    found = []
    part = ""
    for match in PART_OR_CODE.finditer(_with_plain_headings(lesson)):
        if match["part"]:
            part = match["part"].strip().lower()
        else:
            found.append((part, match["code"]))
    return found


def is_set_up(part: str, code: str) -> bool:
    """Whether this is the cell that imports from losslab, above the first part."""
    return not part and "from losslab import" in code


def set_up_cells(lesson: str) -> list[str]:
    return [code for part, code in code_cells(lesson) if is_set_up(part, code)]


def figure_imports(code: str) -> set[str]:
    """The words that may name a week whose figures this code imports."""
    imports = re.findall(r"losslab\.figures\b(?: import \([^)]*|.*)", code)
    return set(re.findall(r"\w+", " ".join(imports)))
