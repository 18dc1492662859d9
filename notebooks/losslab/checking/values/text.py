"""Text, alone and as labels."""

import os
from collections import Counter
from typing import Any

from ..compare import Reading
from .entry import Inner, ValueType, mismatch, within_limit

MAX_TEXT = 1_000_000
MOST_SHOWN = 200


def _slight_difference(got: list[str], want: list[str]) -> tuple[str, str] | None:
    def each(change: Any) -> bool:
        return list(map(change, got)) == list(map(change, want))

    if each(str.casefold):
        return "letter_case", "is right but for upper and lower case."
    if each(lambda text: "".join(text.split())):
        return "spacing", "is right but for spaces or line breaks. Print its `repr` to see them."
    return None


def read_labels(got: list[str], want: list[str], label: str, into: Reading) -> None:
    """Two lists of one length."""
    into.words[label] = repr(list(map(str, got)))
    if got == want:
        return
    if slight := _slight_difference(got, want):
        into.differs(slight[0], f"{label} {slight[1]}")
    elif Counter(got) == Counter(want):
        into.differs("wrong_order", f"{label} has the right labels in the wrong order.")
    else:
        wrong = [i for i, pair in enumerate(zip(got, want, strict=False)) if pair[0] != pair[1]]
        first = f", the first at position {wrong[0]}" if wrong else ""
        into.differs(
            "wrong_labels", f"{len(wrong)} of the {len(got)} labels in {label} are wrong{first}."
        )


class Text(ValueType):
    def holds(self, kind: type) -> bool:
        return issubclass(kind, str)

    def encode(self, value: Any, inner: Inner) -> Any:
        within_limit(len(value), MAX_TEXT)
        return str(value)

    def describe(self, value: Any) -> str:
        return "text"

    def read(self, got: Any, want: Any, label: str, into: Reading) -> None:
        if not isinstance(got, str):
            raise mismatch("wrong_type", got, want, label)
        into.words[label] = got
        if got == want:
            return
        if slight := _slight_difference([got], [want]):
            into.differs(slight[0], f"{label} {slight[1]}")
        elif want.startswith(got):
            into.differs("text_cut_short", f"{label} stops too soon.")
        else:
            right = len(os.path.commonprefix([got, want]))
            where = f" after its first {right} characters" if right else ""
            into.differs("wrong_text", f"{label} is not the right text{where}.")

    def blank(self, value: Any) -> Any:
        return ""

    def count(self, value: Any) -> int:
        return 1 + len(value) // 10

    def show(self, value: Any) -> str:
        text = repr(str(value[:MOST_SHOWN]))
        if len(value) > MOST_SHOWN:
            text += f" and {len(value) - MOST_SHOWN} more characters"
        return text
