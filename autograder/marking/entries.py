"""What markers hand back: a filled-in sheet, or the file that a marking page saved."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, PositiveInt, ValidationError

from ..decoding import decode
from ..lms.sheet import MAX_BYTES, Sheet, read_number, read_sheet
from ..problem import Problem

CODE_PREFIX = "m-"  # so that no spreadsheet takes a code for a number


@dataclass
class Entry:
    """What one marker says of one answer."""

    path: Path
    marker: str
    code: str
    text: str  # of its score
    comment: str
    lines: list[tuple[str, float]] = field(default_factory=list)
    changed: int = 0  # when it was, by a page's clock. A sheet has none

    @property
    def is_from_a_page(self) -> bool:
        return bool(self.changed)

    @property
    def score(self) -> float | None:
        return read_number(self.text)


class SavedMark(BaseModel):
    code: str
    score: float | None
    comment: Annotated[str, Field(max_length=100_000)]
    lines: list[tuple[str, Annotated[float, Field(ge=0, le=1)]]]
    changed: PositiveInt


class SavedMarks(BaseModel):
    losslab_marks: Literal[1]  # the file's format
    week: str
    marker: str
    marks: list[SavedMark]


def read_marking_sheet(path: Path) -> Sheet:
    def has_both(sheet: Sheet) -> int:
        return sheet.column("code") is not None and sheet.column("score") is not None

    return read_sheet(path, has_both, "A marking sheet keeps its code and score columns.")


def entries_in(path: Path, week: str) -> list[Entry]:
    if path.suffix.lower() == ".html":
        raise Problem(
            f"{path} holds no marks. Open it, press Save, and read the file that it saves."
        )
    if path.suffix.lower() == ".json":
        return _from_a_page(path, week)
    return _from_a_sheet(path)


def _from_a_sheet(path: Path) -> list[Entry]:
    sheet, found = read_marking_sheet(path), []
    for row in sheet.rows:
        code, text, comment = (sheet.cell(row, title) for title in ("code", "score", "comment"))
        is_an_answer = code.lower().startswith(CODE_PREFIX) or sheet.cell(row, "answer")
        if is_an_answer and (text or comment):
            found.append(Entry(path, path.stem, code.lower(), text, comment))
    return found


def _from_a_page(path: Path, week: str) -> list[Entry]:
    if path.stat().st_size > MAX_BYTES:
        raise Problem(f"{path} is larger than {MAX_BYTES // 1024**2} MB, which no marks need.")
    try:
        saved = SavedMarks.model_validate_json(decode(path.read_bytes()) or "")
    except ValidationError:
        raise Problem(f"{path} is not a whole file from a marking page. Save it again.") from None
    if saved.week != week:
        raise Problem(f"{path} holds marks for {saved.week}, and not for {week}.")
    found = []
    for mark in saved.marks:
        text = "" if mark.score is None else repr(mark.score)
        comment = mark.comment.strip()
        found.append(Entry(path, saved.marker, mark.code, text, comment, mark.lines, mark.changed))
    return found


def newest(entries: list[Entry]) -> list[Entry]:
    """A marker may have saved several times. Of each answer, their last word counts."""
    from_pages = {}
    for entry in sorted(entries, key=lambda entry: entry.changed):
        if entry.is_from_a_page:
            from_pages[entry.marker, entry.code] = entry
    from_sheets = [entry for entry in entries if not entry.is_from_a_page]
    return [*from_sheets, *from_pages.values()]
