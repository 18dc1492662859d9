"""A page as the file that Moodle or Canvas will hand to its student, and to nobody else."""

import json
from pathlib import PurePosixPath
from typing import Any

from ..ledger.week import WeekLedger
from ..lms.downloads import moodle_origin
from ..records.facts import Arrival, Source


def upload_name(week: WeekLedger, arrival: Arrival) -> str | None:
    """None unless the register agrees that the sender is this student."""
    register, student = week.ledger.register, arrival.student
    if arrival.source is Source.CANVAS and register.students[student].canvas == arrival.sender:
        return PurePosixPath(arrival.path).name
    origin = moodle_origin(arrival.path)
    if origin and register.participant(week.name, arrival.sender) == student:
        is_a_groups = origin.sender != arrival.sender
        name = register.name(student) if is_a_groups else origin.person.name
        safe = (name or "Participant").replace("_", " ").replace("/", " ")
        return f"{safe}_{arrival.sender}_assignsubmission_file_/feedback.html"
    return None


def upload_file(source: Source, html: str) -> bytes:
    """Canvas hands a file back under the student's own file name, so it must open as a notebook."""
    if source is not Source.CANVAS:
        return html.encode()
    body = html[html.index("<main>") : html.index("</body>")]
    # nbformat's constructors would validate each piece, for every student.
    output = {"output_type": "display_data", "metadata": {}, "data": {"text/html": body}}
    cell: dict[str, Any] = {"cell_type": "code", "metadata": {}, "source": ""}
    cell |= {"execution_count": None, "outputs": [output]}
    return json.dumps(
        {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    ).encode()
