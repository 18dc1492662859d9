"""Read and write CSV files as spreadsheets save them."""

import csv
import functools
import io
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..decoding import decode
from ..problem import Problem
from ..rounding import points_text

MAX_BYTES = 50 * 1024**2
ROWS_ABOVE_A_HEADER = 20
LONGEST_HEADER = 2_000  # of its characters, as many as it takes to tell the separator
SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")
SEPARATORS = ",;\t|"
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?")
TOTALS = ("total", "totals", "average")
STARTS_A_FORMULA = ("=", "+", "-", "@")


@functools.lru_cache(maxsize=4096)
def label(text: str) -> str:
    """A column's title without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", text.casefold())


def spelled(title: str) -> str:
    """A title to compare: week03 and "Week 3" are one, and week11 and "Week 1.1" are two."""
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
        """The text under the first of these titles, tidied. Nothing if there is no such column."""
        column = self.column(*titles)
        if column is None:
            return ""
        return re.sub(r"[^\S\n]+", " ", row[column].replace("\0", "")).strip()

    def to_bytes(self) -> bytes:
        data = io.BytesIO()  # a StringIO would take four bytes for each letter
        with io.TextIOWrapper(data, "utf-8", newline="", write_through=True) as text:
            csv.writer(text, delimiter=self.separator).writerows([self.header, *self.rows])
            return data.getvalue()


def _read_text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise Problem(f"{path} is larger than {MAX_BYTES // 1024**2} MB, which no sheet needs.")
    if path.suffix.lower() in SPREADSHEETS:
        raise Problem(f"{path} is not a CSV file. Save it as CSV in UTF-8.")
    text = decode(path.read_bytes())
    if text is None:
        raise Problem(
            f"{path} is not in UTF-8, so its letters cannot be read for certain. "
            "Save it as CSV in UTF-8."
        )
    return text


def _separator_of(line: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = []  # so that the commonest wins, and not a comma within one title
    try:
        return sniffer.sniff(line[:LONGEST_HEADER], SEPARATORS).delimiter
    except csv.Error:  # it has one column
        return ","


def _is_a_total(row: list[str]) -> bool:
    """Such as someone adds at the foot of a spreadsheet."""
    first, *others = [cell for cell in row if cell.strip()]
    if label(first) not in TOTALS:
        return False
    return all(read_number(cell) is not None for cell in others)


def _rows(text: str, separator: str) -> list[list[str]]:
    """All of one length, without blank ones and totals."""
    csv.field_size_limit(MAX_BYTES)
    rows = []
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
    for row in csv.reader(lines, delimiter=separator):
        if "".join(row).strip() and not _is_a_total(row):
            rows.append(list(map(sys.intern, row)))  # a marker's sheet repeats its long prompts
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) for row in rows]


def _readings(path: Path) -> Iterator[Sheet]:
    """A title may stand above the header, so each of the first lines is tried as the header."""
    text = _read_text(path)
    lines = [line for line in text.splitlines() if line.strip()]
    separators = dict.fromkeys(map(_separator_of, lines[:ROWS_ABOVE_A_HEADER]))
    for separator in separators:
        rows = _rows(text, separator)
        for top, header in enumerate(rows[:ROWS_ABOVE_A_HEADER]):
            yield Sheet(str(path), header, rows[top + 1 :], separator)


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
    text = unicodedata.normalize("NFKC", text)  # East Asian keyboards type wide digits
    text = text.strip().replace(",", ".")
    if not NUMBER.fullmatch(text):
        return None
    return float(text)


def own_sheet(header: Sequence[str], rows: Iterable[Sequence[str | float | None]]) -> bytes:
    """A sheet of ours, as the bytes of a CSV file."""
    titles = [_own_cell(title) for title in header]
    cells = [list(map(_own_cell, row)) for row in rows]
    return Sheet("", titles, cells).to_bytes()


def _own_cell(value: str | float | None) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if value is None:
        return ""
    if not isinstance(value, str):
        return points_text(value)
    if value.lstrip().startswith(STARTS_A_FORMULA):
        return f"'{value}"
    return value
