"""A page as the file that Moodle or Canvas will hand to its student."""

import json
import re
from pathlib import PurePosixPath

from nbformat import v4

from ..course.receipt import Receipt


def for_moodle(receipt: Receipt, html: str) -> tuple[str, bytes]:
    sender = re.sub(r"(?:.*/)?([^/]*?)_\d+_assignsubmission_.*", r"\1", receipt.path).replace("_", " ")
    return f"{sender}_{receipt.key}_assignsubmission_file_/feedback.html", html.encode()


def for_canvas(receipt: Receipt, html: str) -> tuple[str, bytes]:
    """Canvas hands the file back under the student's own file name, so it has to open as a notebook."""
    body = html[html.index("<main>") : html.index("</body>")]
    cell = v4.new_code_cell(id="feedback", outputs=[v4.new_output("display_data", {"text/html": body})])
    notebook = json.dumps(v4.new_notebook(cells=[cell]))
    return PurePosixPath(receipt.path).name, notebook.encode()


UPLOADS = {"moodle": for_moodle, "canvas": for_canvas}
