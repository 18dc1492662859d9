"""Read and write CSV files as spreadsheets save them."""

import csv
import functools
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from ..problem import Problem
from ..rounding import points_text

MAX_BYTES, ROWS_ABOVE_A_HEADER = 50 * 1024**2, 20
SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")
# Outside Unicode a file does not say what its bytes mean. These read alike in Windows' code pages
# for Western and Central Europe, and any other could be one of several letters.
DOUBTFUL_LETTER = re.compile(r"[^\x00-\x7f\xa0€„…‘’“”•–—§°µ«»×ÁÂÄÇÉËÍÎÓÔÖÚÜÝßáâäçéëíîóôöúüý]")


@functools.lru_cache(maxsize=4096)
def label(text: str) -> str:
    """A column's title without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", text.casefold())


def spelled(title: str) -> str:
    """week03 and "Week 3" are one assignment, and week11 and "Week 1.1" are two."""
    numbers_apart = re.sub(r"(?<=\d)\W+(?=\d)", "x", title)
    return re.sub(r"(?<!\d)0+(?=\d)", "", label(numbers_apart))


@dataclass
class Sheet:
    name: str
    header: list[str]
    rows: list[list[str]]
    separator: str = ","

    def column(self, *titles: str) -> int | None:
        """The first of these titles that the sheet has."""
        labels = [label(title) for title in self.header]
        for title in titles:
            if label(title) in labels:
                return labels.index(label(title))
        return None

    def cell(self, row: list[str], *titles: str) -> str:
        column = self.column(*titles)
        if column is None:
            return ""
        return re.sub(r"[^\S\n]+", " ", row[column].replace("\0", "")).strip()

    def to_bytes(self) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator).writerows([self.header, *self.rows])
        return text.getvalue().encode()


def _read_text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise Problem(f"{path} is larger than {MAX_BYTES // 1024**2} MB, which no sheet needs.")
    encodings = ["utf_8", "utf_16", "cp1252"]
    decoded = from_bytes(path.read_bytes(), cp_isolation=encodings, threshold=1).best()
    if decoded is None or path.suffix.lower() in SPREADSHEETS:
        raise Problem(f"{path} is not a CSV file in a known encoding. Save it as CSV in UTF-8.")
    text = str(decoded)
    if decoded.encoding == "cp1252" and (doubtful := DOUBTFUL_LETTER.search(text)):
        line = text.count("\n", 0, doubtful.start()) + 1
        raise Problem(
            f"{path}, line {line}: the file's encoding is not UTF-8, so the letter that may be "
            f"{doubtful[0]!r} cannot be read for certain. Save it as CSV in UTF-8."
        )
    return text


def _readings(path: Path) -> Iterator[Sheet]:
    """The file with each separator, and with each of its first rows as the header."""
    text = _read_text(path)
    csv.field_size_limit(MAX_BYTES)
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
        rows = [row for row in reader if "".join(row).strip()]
        width = max(map(len, rows), default=0)
        rows = [row + [""] * (width - len(row)) for row in rows]
        for top in range(min(ROWS_ABOVE_A_HEADER, len(rows))):
            yield Sheet(str(path), rows[top], rows[top + 1 :], separator)


def read_sheet(path: Path, known_titles: Callable[[Sheet], int], expected: str) -> Sheet:
    """The reading whose header has the most known titles. Of equals, the highest up."""

    def fit(sheet: Sheet) -> tuple[int, bool]:
        is_more_than_a_title = sum(bool(title.strip()) for title in sheet.header) > 1
        return known_titles(sheet), is_more_than_a_title

    best = max(_readings(path), key=fit, default=None)
    if best is None or not known_titles(best):
        raise Problem(f"{path}: no header row was found. {expected}")
    return best


def read_number(text: str) -> float | None:
    """Scores are never grouped in thousands, so a comma is a decimal one."""
    text = text.strip().replace(",", ".")
    return float(text) if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?", text) else None


def own_sheet(header: Sequence[str], rows: Iterable[Sequence[str | float | None]]) -> bytes:
    """A sheet of ours. Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def cell(value: str | float | None) -> str:
        if isinstance(value, str):
            return f"'{value}" if value.lstrip()[:1] in ("=", "+", "-", "@") else value
        return "" if value is None else points_text(value)

    return Sheet("", [*map(cell, header)], [[*map(cell, row)] for row in rows]).to_bytes()
