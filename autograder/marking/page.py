"""A marker's page: one HTML file that needs no server. Its script is in `pages/static/mark`."""

import base64
import dataclasses
import hashlib
import itertools
import json
from pathlib import Path
from typing import Any

from markupsafe import Markup

from .. import files
from ..course.outline import Item, Kind, worth_of_lines
from ..ledger.week import WeekLedger
from ..pages.inert import inert
from ..pages.render import markdown, page, static
from ..records.rubric import ticks_now
from .embedded import Embedded
from .waiting import Waiting, attachments

KEY_LENGTH = 10  # of the key under which a browser stores this course's marks
Json = dict[str, Any]
# In this order, since a constant has to stand above the first line that runs with it.
SCRIPTS = ("answers", "storage", "giving", "show_answer", "show_mark", "file", "controls")


def marking_page(week: WeekLedger, marker: str, answers: list[Waiting], folder: Path) -> str:
    course, contents = week.course, Contents(week, Embedded(folder))
    by_item = itertools.groupby(answers, key=lambda answer: answer.score.item.key)
    data = {
        "week": week.name,
        "marker": marker,
        "course": files.digest(course.secret(), "marking page")[:KEY_LENGTH],
        "questions": [contents.question(list(group)) for _, group in by_item],
    }
    script = Markup("\n").join(static(f"mark/{name}.js") for name in SCRIPTS)
    script_hash = hashlib.sha256(script.encode()).digest()  # the page runs no other script
    return page(
        "mark",
        title=course.syllabus.entry(week.name).title if course.has_syllabus else week.name,
        data=data,
        embedded=contents.embedded.contents,
        style=static("mark.css"),
        script=script,
        script_hash=base64.b64encode(script_hash).decode(),
    )


@dataclasses.dataclass
class Contents:
    """Questions and answers, as the page's script takes them."""

    week: WeekLedger
    embedded: Embedded

    def question(self, answers: list[Waiting]) -> Json:
        item, points = answers[0].score.item, answers[0].score.points
        lines = zip(item.rubric, worth_of_lines(item.rubric, points), strict=True)
        rubric = [
            {"text": text, "html": markdown(text), "points": worth} for (_, text), worth in lines
        ]
        outputs = _outputs(self.week.course.path("source", self.week.name), item)
        plots = [base64.b64decode(plot) for plot in _texts(outputs, "image/png")]
        return {
            "title": item.full_title,
            "points": points,
            "prompt": markdown(item.prompt),
            "model": markdown(item.model),
            "modelFiles": self._files([("the model's plot.png", plot) for plot in plots]),
            "rubric": rubric,
            "answers": [self._answer(answer) for answer in answers],
        }

    def _answer(self, answer: Waiting) -> Json:
        score, standing = answer.score, answer.standing
        shown: Json = {"code": answer.code, "html": "", "source": "", "printed": ""}
        own = attachments(self.week, standing, score)
        shown["files"] = self._files(own)
        plots = [file for file in self._files_of_its_plots(answer) if file not in own]
        shown["context"] = self._files(plots)
        if score.item.kind is Kind.MARKED_CODE:
            folder = self.week.course.path("autograded", self.week.name, standing.author)
            shown["source"] = answer.text
            shown["printed"] = "".join(_texts(_outputs(folder, score.item), "text/plain"))
        else:
            shown["html"] = markdown(inert(answer.text))
        if score.mark:  # it has only a comment, or the rubric has gained a line since
            shown["comment"] = score.mark.comments.get(score.item.cell, "")
            ticks = zip(score.item.rubric, ticks_now(score.mark, score.item), strict=True)
            shown["lines"] = [(text, tick) for (_, text), tick in ticks if tick is not None]
        return shown

    def _files_of_its_plots(self, answer: Waiting) -> list[tuple[str, bytes]]:
        """A written answer often speaks of the student's own plot."""
        item, found = answer.score.item, []
        if item.kind is not Kind.WRITTEN or not item.part:
            return []
        for other in answer.standing.scores:
            if other.item.kind is Kind.MARKED_CODE and other.item.part == item.part:
                found += attachments(self.week, answer.standing, other)
        return found

    def _files(self, named: list[tuple[str, bytes]]) -> list[Json]:
        return [dataclasses.asdict(self.embedded.add(name, data)) for name, data in named]


def _outputs(folder: Path, item: Item) -> list[Json]:
    """What an item's cell shows in one of our own notebooks: the solution, or an autograded one."""
    path = folder / f"{item.notebook}.ipynb"
    if not path.exists():
        return []
    for cell in json.loads(path.read_bytes())["cells"]:
        if cell["metadata"].get("nbgrader", {}).get("grade_id") == item.cell:
            return cell.get("outputs", [])
    return []


def _texts(outputs: list[Json], kind: str) -> list[str]:
    """Its pictures, or as "text/plain" all that it printed, with any error."""
    found = []
    for output in outputs:
        printed = output.get("text") or output.get("traceback")
        by_kind = output.get("data", {"text/plain": printed})
        if by_kind.get(kind):
            found.append("".join(by_kind[kind]))
    return found
