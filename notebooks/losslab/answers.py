"""Read a student's answer to a question. The notebook and the grader read it the same way."""

import contextlib
import math
import re
from fractions import Fraction
from typing import Any

import numpy as np

from .show import report
from .stored import stored
from .watch import WATCH, Absent

# What people write round their letters, as in "option (a) and c".
AROUND_LETTERS = re.compile(r"\b(and|option)\b|[\s,;.&+()\[\]'\"]")


def is_blank(answer: Any) -> bool:
    if isinstance(answer, str | list | tuple):
        return not "".join(map(str, answer)).strip()
    return answer is None or answer is ...


def read_answer(answer: Any, letters: str, several: bool) -> str | float:
    """The chosen letters in order, or a number if the question has no `letters`.

    ValueError says why not.
    """
    if isinstance(answer, np.ndarray):
        answer = answer.tolist()
    if not letters:
        return _read_number(answer)
    example = '["a", "c"]' if several else '"a"'
    pieces = answer if isinstance(answer, list | tuple | set) else [answer]
    text = " ".join(piece if isinstance(piece, str) else "?" for piece in pieces).lower()
    chosen = set(AROUND_LETTERS.sub("", text))
    if not chosen or not chosen <= set(letters):
        raise ValueError(
            "this cannot be read. "
            f"Choose from a to {letters[-1]}, in quotes, as in `answer = {example}`."
        )
    if len(chosen) > 1 and not several:
        raise ValueError(f"this question takes one letter, as in `answer = {example}`.")
    return "".join(sorted(chosen))


def _read_number(answer: Any) -> float:
    if isinstance(answer, list | tuple) and len(answer) == 1:
        answer = answer[0]
    with contextlib.suppress(ValueError, ZeroDivisionError, OverflowError):
        text = str(answer).strip().replace("−", "-")
        number = float(Fraction(text)) if re.fullmatch(r"-?\d+/\d+", text) else float(text)
        if math.isfinite(number):
            return number
    raise ValueError(
        "this cannot be read. Give one number, with a decimal point and no units, "
        "as in `answer = 2.5`."
    )


def _reading(name: str, answer: Any) -> tuple[str, str]:
    """The kind of message, and the message."""
    if isinstance(answer, Absent):
        return "fail" if answer.was_run else "wait", answer.why
    if is_blank(answer):
        return "wait", "no answer yet. Put it in place of `None` above, and run both cells."
    try:
        read = read_answer(answer, **stored()["questions"][name])
    except ValueError as error:
        return "fail", str(error)
    shown = ", ".join(read) if isinstance(read, str) else f"{read:g}"
    return "pass", f"read as {shown}. This says that it can be read, not that it is right."


def check_answer(name: str, answer: Any) -> None:
    """Say how an answer will be read. Whether it is right is not in this folder."""
    kind, message = _reading(name, WATCH.answer_to(name, answer))
    report(kind, name, message)


def has_answer(name: str) -> bool | None:
    """Whether a question's cell, as last run, gave one that can be read. None if it was not run."""
    if name not in WATCH.answers:
        return None
    kind, _ = _reading(name, WATCH.answers[name])
    return kind == "pass"
