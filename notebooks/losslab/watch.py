"""Follow the cells as they are run, so that no check is about a leftover value."""

import contextlib
import inspect
import numbers
import os
import re
import sys
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .show import say
from .stored import stored

DEFINES = re.compile(r"(?m)^(?:def|class) +(\w+)")
SETS_ANSWER = re.compile(r"(?m)^answer *=")
LABEL = re.compile(r"\s*# (\w+):")


class NotRunYet(NameError):
    """Something is used that its cell has not made. It is shown without a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [f"… {self}"]


@dataclass
class Absent:
    """Holds the place of a function or an answer that its cell has not made."""

    name: str
    why: str
    was_run: bool = False

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        raise NotRunYet(self.why)


def cell_that_makes(name: str, above: str = "") -> str | None:
    """How to find the notebook's cell that gives a name its value.

    It is the first such cell, or the last one before the cell whose text is `above`.
    """
    found = None
    for start, part, names in stored().get("cells", []):
        if found and (not above or above.startswith(start)):
            break
        if name in names:
            found = f"the cell that starts `{start}`"
            if part:
                found += f", under “{part}”"
    return found


def not_run(name: str) -> Absent:
    where = cell_that_makes(name) or "the cell that defines it"
    return Absent(name, f"`{name}` has not been run since the kernel started. Run {where}.")


def is_full_credit(last_value: Any, points: float) -> bool:
    """nbgrader's rule: a test cell that ends in a number gives that many points."""
    if isinstance(last_value, bool | np.bool_):
        return bool(last_value)
    return not isinstance(last_value, numbers.Real) or float(last_value) >= points


@dataclass
class Watch:
    """IPython calls `starts` and `ends` round each cell."""

    namespace: dict[str, Any] = field(default_factory=dict)
    answers: dict[str, Any] = field(default_factory=dict)  # by question, as last run
    running: str = ""  # the text of the cell that is running now
    cell_id: str = ""  # not every editor gives one
    before: dict[str, Any] = field(default_factory=dict)  # what that cell may replace
    made_in: dict[str, str] = field(default_factory=dict)  # each function's cell
    question_of: dict[str, str] = field(default_factory=dict)  # for each cell that sets `answer`
    asserts: dict[str, bool] = field(default_factory=dict)  # nbgrader's test cells, as last run
    unclaimed: tuple[str, Any] | None = None  # an answer from a cell that names no question

    def starts(self, cell: Any) -> None:
        self.running, self.cell_id = cell.raw_cell or "", getattr(cell, "cell_id", None) or ""
        for name in (*stored()["exercises"], *stored().get("given", ())):
            if name not in self.namespace:
                self.namespace[name] = not_run(name)
        if self._question() or "answer" not in self.namespace:
            self.namespace["answer"] = None
        may_replace = ["answer"]
        if not self.running.startswith("%%writefile"):
            may_replace += DEFINES.findall(self.running)
        may_replace += [name for name, cell_id in self.made_in.items() if cell_id == self.cell_id]
        self.before = {name: self.namespace.get(name) for name in may_replace}

    def ends(self, result: Any) -> None:
        if not self.before:  # it was the set-up cell, in the middle of which watching began
            return
        error = result.error_before_exec or result.error_in_exec
        self._note_answer(self.before.pop("answer"), error)
        variables = stored().get("variables", ())
        for name, old in self.before.items():
            if name not in variables:
                self._note_definition(name, old, error)
        for name in variables:
            self._note_variable(name, error)
        self._note_asserts(result)
        if isinstance(error, NameError) and not isinstance(error, NotRunYet):
            self._say_what_to_run(getattr(error, "name", None) or "")
        self.running, self.before = "", {}

    def _question(self) -> str | None:
        """The question that the running cell answers."""
        questions = stored()["questions"]
        if self.cell_id in questions:
            return self.cell_id
        label = LABEL.match(self.running)
        if label and label[1] in questions:
            return label[1]
        return None

    def _note_answer(self, old: Any, error: BaseException | None) -> None:
        answer, question = self.namespace.get("answer"), self._question()
        is_set = bool(SETS_ANSWER.search(self.running)) or answer is not old
        if error:
            why = 'its cell stops with an error. A letter goes in quotes, as in `answer = "a"`.'
            answer = Absent("answer", why, was_run=True)
        elif not is_set and question:
            answer = Absent("answer", "its cell has no line that starts `answer =`.", was_run=True)
        if question := question or self.question_of.get(self.cell_id):
            self.answers[question], self.unclaimed = answer, None
        elif is_set:
            self.unclaimed = self.cell_id, answer

    def _note_definition(self, name: str, old: Any, error: BaseException | None) -> None:
        if self.namespace.get(name) is not old:
            if self.cell_id:
                self.made_in[name] = self.cell_id
        elif isinstance(old, Absent) or inspect.isfunction(old) or inspect.isclass(old):
            self._mark_absent(name, error)

    def _note_variable(self, name: str, error: BaseException | None) -> None:
        """Its old value may equal its new one, so the cell's text has to tell."""
        is_set = re.search(rf"(?m)^[\w, ]*\b{name}\b[\w, ]*=(?!=)", self.running)
        was_set_here = self.cell_id and self.made_in.get(name) == self.cell_id
        if is_set and not error:
            self.made_in[name] = self.cell_id
        elif is_set or (was_set_here and not re.search(rf"\b{name}\b", self.running)):
            self._mark_absent(name, error)

    def _mark_absent(self, name: str, error: BaseException | None) -> None:
        fault = f"stops with {type(error).__name__}" if error else "no longer defines it"
        why = f"the cell of `{name}` {fault}. Mend that cell, and run it again."
        self.namespace[name] = Absent(name, why, was_run=True)

    def _note_asserts(self, result: Any) -> None:
        """A test's verdict lasts until a cell that it is about is run again."""
        for name, test in stored().get("asserts", {}).items():
            if "".join(self.running.split()) == test["text"]:
                is_full = result.success and is_full_credit(result.result, test["points"])
                self.asserts[name] = is_full
            elif self.cell_id in test["slots"] or self.before.keys() & set(test["reads"]):
                self.asserts.pop(name, None)

    def _say_what_to_run(self, name: str) -> None:
        if where := cell_that_makes(name, above=self.running):
            advice = "Run that first. If it waits for a function of yours, write that."
            say("wait", "Waiting", f"`{name}` comes from {where}. {advice}")

    def answer_to(self, question: str, in_the_variable: Any) -> Any:
        """The variable `answer` serves every question, so it may hold another's."""
        if "check_answer(" not in self.running or SETS_ANSWER.search(self.running):
            self.answers[question] = in_the_variable
        elif self.unclaimed:
            cell_id, self.answers[question] = self.unclaimed
            self.unclaimed = None
            if cell_id:
                self.question_of[cell_id] = question
        return self.answers.get(question, Absent(question, "run the cell above, and then this."))


WATCH = Watch()


def start_watching() -> None:
    """In a student's IPython. The grader keeps track of cells itself."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None or os.environ.get("NBGRADER_EXECUTION") == "autograde":
        return
    WATCH.namespace = shell.user_ns

    def in_a_course(handle: Any) -> Any:
        def handle_if_in_a_course(event: Any) -> None:
            with contextlib.suppress(FileNotFoundError):
                handle(event)

        return handle_if_in_a_course

    shell.events.register("pre_run_cell", in_a_course(WATCH.starts))
    shell.events.register("post_run_cell", in_a_course(WATCH.ends))
