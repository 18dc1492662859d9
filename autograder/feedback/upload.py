"""A page as the file that Moodle or Canvas will hand to its student."""

import json
import re
from pathlib import PurePosixPath
from typing import Any

from ..course.receipt import Receipt


def for_moodle(receipt: Receipt, html: str) -> tuple[str, bytes]:
    sender = re.sub(r"(?:.*/)?([^/]*?)_\d+_assignsubmission_.*", r"\1", receipt.path).replace("_", " ")
    return f"{sender}_{receipt.key}_assignsubmission_file_/feedback.html", html.encode()


def for_canvas(receipt: Receipt, html: str) -> tuple[str, bytes]:
    """Canvas hands the file back under the student's own file name, so it has to open as a notebook."""
    body = html[html.index("<main>") : html.index("</body>")]
    # nbformat's constructors would validate each piece, for every student.
    output = {"output_type": "display_data", "metadata": {}, "data": {"text/html": body}}
    cell: dict[str, Any] = {"cell_type": "code", "metadata": {}, "source": "", "execution_count": None}
    cell["outputs"] = [output]
    notebook = json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
    return PurePosixPath(receipt.path).name, notebook.encode()


UPLOADS = {"moodle": for_moodle, "canvas": for_canvas}
