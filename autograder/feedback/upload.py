"""A page as the file that Moodle or Canvas will hand to its student, and to nobody else."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from .. import files
from ..course.folder import Course
from ..ledger.week import WeekLedger
from ..lms.downloads import CANVAS_ANONYMOUS, moodle_origin
from ..pages.mathml import back_to_tex
from ..records.facts import Arrival, Source
from ..records.standing import Standing

# Canvas hands feedback back under the name of the student's own file, so it must open as that.
CANVAS_KINDS = (".ipynb", ".zip", ".html")
UPLOADED_TO = (Source.MOODLE, Source.CANVAS)


class Uploads:
    """The pages that go back in a zip, and the students whose page no zip can carry."""

    def __init__(self) -> None:
        self.pages: dict[Source, dict[str, Path]] = defaultdict(dict)  # by their names in the zip
        self.without_a_file: list[str] = []
        self.partners_in_canvas: list[str] = []

    def add(self, week: WeekLedger, standing: Standing, page: Path) -> None:
        arrival = standing.arrival
        if arrival is None or arrival.source not in UPLOADED_TO:
            return
        if name := upload_name(week, standing.student, arrival):
            self.pages[arrival.source][name] = page
        elif standing.partners and arrival.source is Source.CANVAS:
            self.partners_in_canvas.append(standing.student)
        else:
            self.without_a_file.append(standing.student)

    def write_zips(self, course: Course, week: str) -> list[Path]:
        paths = []
        for source, pages in self.pages.items():
            paths.append(_zip_path(course, week, source))
            files.write_zip(paths[-1], _members(pages))
        return paths

    def notes(self) -> list[str]:
        notes = [
            f"{student} sent no file of their own that can carry a page back. "
            f"Theirs is in feedback/{student}."
            for student in self.without_a_file
        ]
        if self.partners_in_canvas:
            notes.append(
                "These have no page of their own in the zip, and get their partner's if the group "
                f"is one in Canvas too: {', '.join(self.partners_in_canvas)}."
            )
        return notes


def _zip_path(course: Course, week: str, source: Source) -> Path:
    return course.path("feedback", f"{week}-{source}.zip")


def remove_zips(course: Course, week: str) -> list[Path]:
    """Returns those that were there."""
    paths = [_zip_path(course, week, source) for source in UPLOADED_TO]
    there = [path for path in paths if path.exists()]
    for path in there:
        path.unlink()
    return there


def _members(pages: dict[str, Path]) -> Iterator[tuple[str, bytes]]:
    for name, page in pages.items():
        yield name, upload_file(name, page.read_bytes().decode())


def upload_name(week: WeekLedger, student: str, arrival: Arrival) -> str | None:
    """None unless the register agrees that it reaches this student. The work may be a partner's."""
    if arrival.source is Source.CANVAS:
        return _canvas_name(week, student, arrival)
    register = week.ledger.register
    numbers = register.participant_numbers(week.name, student)
    if arrival.sender in numbers:
        numbers = [arrival.sender]
    if len(numbers) != 1:
        return None
    (number,) = numbers
    name, origin = register.name(student), moodle_origin(arrival.path)
    if origin and origin.sender == number and not arrival.group:
        name = origin.person.name
    safe = (name or "Participant").replace("_", " ").replace("/", " ")
    return f"{safe}_{number}_assignsubmission_file_/feedback.html"


def _canvas_name(week: WeekLedger, student: str, arrival: Arrival) -> str | None:
    path = PurePosixPath(arrival.path)
    is_theirs = week.ledger.register.students[student].canvas == arrival.sender
    if CANVAS_ANONYMOUS.fullmatch(arrival.path):
        is_theirs = arrival.student == student
    return path.name if is_theirs and path.suffix.lower() in CANVAS_KINDS else None


def upload_file(name: str, html: str) -> bytes:
    """The page, as the kind of file that this name promises."""
    kind = PurePosixPath(name).suffix.lower()
    if kind == ".ipynb":
        return _as_notebook(html)
    if kind == ".zip":
        return files.zipped([("feedback.html", html.encode())])
    return html.encode()


def _as_notebook(html: str) -> bytes:
    body = back_to_tex(html[html.index("<main>") : html.index("</body>")])
    # nbformat's constructors would validate each piece, for every student.
    output = {"output_type": "display_data", "metadata": {}, "data": {"text/html": body}}
    cell: dict[str, Any] = {"cell_type": "code", "metadata": {}, "source": ""}
    cell |= {"execution_count": None, "outputs": [output]}
    return json.dumps(
        {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    ).encode()
