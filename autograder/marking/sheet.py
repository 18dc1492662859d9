"""A marker's CSV sheet."""

import base64
import codecs
import itertools
import re
import sys
from pathlib import Path

from .. import files
from ..course.outline import marking_guide
from ..ledger.week import WeekLedger
from ..lms.sheet import own_sheet
from .waiting import Waiting, attachments

COLUMNS = ["code", "question", "answer", "score", "out_of", "comment", "prompt", "rubric"]
PICTURE = re.compile(r"\(data:image/(\w+);base64,([^)]*)\)")


def marking_sheet(week: WeekLedger, answers: list[Waiting], folder: Path) -> bytes:
    rows = []
    for answer in answers:
        item, points = answer.score.item, answer.score.points
        text = _answer_text(week, answer, folder)
        guide = sys.intern(marking_guide(item.model, item.rubric, points))  # held once
        rows.append((answer.code, item.label, text, None, points, "", item.prompt, guide))
    return codecs.BOM_UTF8 + own_sheet(COLUMNS, rows)  # the mark tells Excel that it is UTF-8


def _answer_text(week: WeekLedger, answer: Waiting, folder: Path) -> str:
    """A cell cannot hold a picture or a document, so those are written beside the sheet."""
    numbers = itertools.count(1)

    def save(ending: str, data: bytes) -> str:
        name = f"files/{answer.code}-{next(numbers)}{ending}"
        files.write(folder / name, data)
        return name

    def save_picture(found: re.Match[str]) -> str:
        kind, encoded = found.groups()
        try:
            data = base64.b64decode(encoded)
        except ValueError:
            return "(a picture that cannot be read)"
        saved = save(f".{kind}", data)
        return f"(a picture: see {saved})"

    pieces = [PICTURE.sub(save_picture, answer.text)]
    for name, data in attachments(week, answer.standing, answer.score):
        saved = save(f"-{name}", data)
        pieces.append(f"(attached: see {saved})")
    return "\n\n".join(filter(None, pieces))
