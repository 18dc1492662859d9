"""Stages 2 and 3 of a hint, as the notebook and feedback both give them."""

import html
from dataclasses import dataclass, field
from typing import Any

from ..checking.trial import BY_HAND, Trial
from .example import smallest_failure, worked_example
from .search import Location, where_to_look


@dataclass
class Stages:
    example: str = ""
    location: Location = field(default_factory=Location)

    @property
    def where(self) -> str:
        """It has the student's own lines, and nothing of the edit."""
        places = self.location.places
        if not places:
            return ""
        here = "here" if len(places) == 1 else "in each of these lines"
        quoted = [f"line {place.line}, in {place.function}:  {place.text}" for place in places]
        return "\n".join([f"A small change {here} {self.location.effect}.", *quoted])

    @property
    def titled(self) -> dict[str, str]:
        stages = {"Hint 2: the smallest input on which it fails": self.example}
        stages["Hint 3: the line to look at"] = self.where
        return {title: text for title, text in stages.items() if text}

    def as_text(self) -> str:
        return "\n\n".join(f"{title}\n{text}" for title, text in self.titled.items())

    def as_html(self) -> str:
        return "".join(
            f'<details style="margin:4px 0 4px 16px"><summary style="cursor:pointer">{title}'
            f'</summary><pre style="white-space:pre-wrap">{html.escape(text)}</pre></details>'
            for title, text in self.titled.items()
        )


def later_stages(trial: Trial, name: str, work: Any, fixed: set[str], seconds: float) -> Stages:
    """`fixed` names the course's other functions, in which the fault is not looked for.

    With no `seconds` there is no search for a line.
    """
    if trial.use.is_variable:
        return Stages()  # its one example would be its answer
    failure = smallest_failure(trial, work)
    if not failure:
        return Stages()
    case, outcome = failure
    is_no_help = case.rule and case.numbers > BY_HAND  # neither it nor a right result can be shown
    example = "" if is_no_help else worked_example(trial.use, work, case, outcome)
    if not seconds or trial.use.is_plot:  # drawing is too slow to try many edits
        return Stages(example)
    return Stages(example, where_to_look(trial, name, work, fixed, seconds))
