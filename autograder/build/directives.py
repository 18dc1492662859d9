"""A lesson's directives as IPython magics, so that its author can run it as it is."""

import functools
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from IPython.display import Code, Markdown, display
from nbgrader.preprocessors import ClearHiddenTests
from traitlets.config import Config

from .. import files
from ..course.lesson import DIRECTIVE_KINDS
from ..course.week import load_week
from .compose import compose, expand
from .handout import supplies
from .notebooks import preprocessed
from .pieces import Directive
from .student_copy import student_copy
from .week_answers import model_answers


def register(shell: Any) -> None:
    folder = Path.cwd()
    week = load_week(folder.parent.parent, folder.name)
    lesson = compose(week)
    master = lesson.master
    # The lesson runs among the files that students will have. The shell keeps the folder alive.
    shell.handout = tempfile.TemporaryDirectory(prefix="losslab-")
    files.fill(Path(shell.handout.name), supplies(week, master, student_copy(master, Config())))
    os.chdir(shell.handout.name)
    sys.path.insert(0, shell.handout.name)

    def run(kind: str, line: str) -> None:
        """Show the cells that this directive stands for, and run them."""
        directive = Directive(kind, line.strip())
        master.cells = expand(week, directive, lesson.items, model_answers(week))
        for cell in preprocessed(master, Config(), ClearHiddenTests).cells:
            if cell.cell_type == "code":
                display(Code(cell.source, language="python"))
                shell.ex(cell.source)
            else:
                display(Markdown(cell.source))

    for kind in DIRECTIVE_KINDS:
        magic = functools.update_wrapper(functools.partial(run, kind), run)
        shell.register_magic_function(magic, "line", kind)
