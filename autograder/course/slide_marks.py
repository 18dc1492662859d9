"""The comments in a `lesson.md` that mark its slides. Nothing but the slides ever sees them."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..problem import Problem
from .lesson import PART, read_lesson

EXAMPLE = "<!-- slide: The point, in a sentence. -->"
OPENING = re.compile(r"<!--+\s*slides?\b", re.IGNORECASE)
CLOSING = "-->"
SLIDE = re.compile(r"(?is)<!--\s*slide *:(?P<point>[^\n]*?)(?P<cues>\n.*)?-->")
NOTES = re.compile(r"(?i)<!--\s*slide notes\s*-->")
CUE = re.compile(r"[-*] +(.+)")
FENCE = re.compile(r" {0,3}(`{3,}|~{3,})[^`]*")
CODE_SPAN = re.compile(r"`[^`]*`")
LONGEST_POINT = 160  # characters


@dataclass
class Mark:
    """It starts a slide. With no point, it sends the passage under it to the last slide's notes."""

    point: str
    cues: list[str]  # short lines to show under the point
    position: int  # how many of the lesson's other lines are above it


@dataclass
class _Comment:
    text: str
    line: int  # in the file
    position: int


def without_marks(lesson: str) -> str:
    """The lesson as it was before it was marked. A faulty mark goes too, and stops no grading."""
    lines, _ = _take_apart(lesson)
    return "\n".join(lines)


def read_marks(folder: Path) -> tuple[list[str], list[Mark]]:
    """The lines of a week's lesson without its marks, and the marks."""
    lines, comments = _take_apart(read_lesson(folder))
    marks = []
    for comment in comments:
        try:
            marks.append(_mark(comment))
            _check_place(lines, comment.position)
        except ValueError as error:
            where = f"source/{folder.name}/lesson.md, line {comment.line}"
            raise Problem(f"{where}: this slide mark {error}.") from None
    return lines, marks


def _take_apart(lesson: str) -> tuple[list[str], list[_Comment]]:
    """The lesson's other lines, and the comments that look like marks. Code has none."""
    lines = lesson.split("\n")
    kept: list[str] = []
    comments = []
    fence = ""
    at = 0
    while at < len(lines):
        line = lines[at]
        if fence or not OPENING.search(CODE_SPAN.sub("", line)):
            fence = _fence_after(line, fence)
            kept.append(line)
            at += 1
            continue
        end = _end_of_comment(lines, at)
        comments.append(_Comment("\n".join(lines[at:end]).strip(), at + 1, len(kept)))
        # Two blank lines would start a new cell, so a mark takes one of its own with it.
        is_after_a_blank = not kept or not kept[-1].strip()
        if is_after_a_blank and end < len(lines) and not lines[end].strip():
            end += 1
        at = end
    return kept, comments


def _fence_after(line: str, fence: str) -> str:
    """The fence that is open after this line, given the one that was open before it."""
    if fence:
        is_closed = line.strip().startswith(fence) and not line.strip().strip(fence[0])
        return "" if is_closed else fence
    opened = FENCE.fullmatch(line)
    return opened[1] if opened else ""


def _end_of_comment(lines: list[str], start: int) -> int:
    """One that is never closed is taken to be a single line, so that it swallows no lesson."""
    for at in range(start, len(lines)):
        if at > start and ("<!--" in lines[at] or FENCE.fullmatch(lines[at])):
            break
        if CLOSING in lines[at]:
            return at + 1
    return start + 1


def _mark(comment: _Comment) -> Mark:
    """A fault is worded to follow "this slide mark"."""
    if CLOSING not in comment.text:
        raise ValueError(f"is not closed. End it with {CLOSING}")
    if not OPENING.match(comment.text) or comment.text.partition(CLOSING)[2]:
        raise ValueError("shares a line with other text. Give it a line of its own")
    if NOTES.fullmatch(comment.text):
        return Mark("", [], comment.position)
    found = SLIDE.fullmatch(comment.text)
    if not found or not found["point"].strip():
        raise ValueError(f"states no point. Write it as {EXAMPLE}")
    point = found["point"].strip()
    if len(point) > LONGEST_POINT:
        raise ValueError(f"has too long a point. Keep it to {LONGEST_POINT} characters")
    cues = []
    for line in filter(str.strip, (found["cues"] or "").split("\n")):
        cue = CUE.fullmatch(line.strip())
        if not cue:
            raise ValueError("has a further line that is no bullet. Start each with a dash")
        cues.append(cue[1])
    return Mark(point, cues, comment.position)


def _check_place(lines: list[str], position: int) -> None:
    """Refuse a mark where no slide could start."""
    part, prose = _part_so_far(lines[:position])
    if part != "lecture":
        raise ValueError("is outside the lecture. Move it under `## Lecture`")
    if prose.count("<details") > prose.count("</details"):
        raise ValueError("is inside a fold, which no slide shows. Move it out")
    paragraph = prose.rpartition("\n\n")[2]
    if paragraph.count("$$") % 2:
        raise ValueError("is inside a formula. Move it above")
    above_and_below = lines[position - 1 : position + 1]
    if [line[:1] for line in above_and_below] == ["|", "|"]:
        raise ValueError("is inside a table. Move it above")


def _part_so_far(lines: list[str]) -> tuple[str, str]:
    """The name of the part in which these lines end, and its text without its code."""
    part = prose = fence = ""
    for line in lines:
        if not fence:
            heading = PART.match(line)
            if heading:
                part, prose = heading[1].strip().lower(), ""
            prose += CODE_SPAN.sub("", line) + "\n"
        fence = _fence_after(line, fence)
    return part, prose
