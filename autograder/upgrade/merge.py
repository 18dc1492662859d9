"""Merge three ways: what the course began with, what it has now, and what is to come in."""

import re

from merge3 import Merge3

from ..files import Files

Version = bytes | None  # None where there is no such file
WEEK_HEADER = re.compile(rb"(?m)^(?=\[weeks\.[\w-]+\])")


def merged(base: Version, ours: Version, theirs: Version, their_name: str) -> Version:
    """No edit is lost: a deleted file stays deleted, and an edited one is never deleted."""
    if theirs in (base, ours):
        return ours
    if ours == base:
        return theirs
    if ours is None or theirs is None:
        return ours
    merge = Merge3(_lines(base or b""), _lines(ours), _lines(theirs))
    return b"".join(merge.merge_lines(name_a=b"yours", name_b=their_name.encode()))


def put(source: Files, name: str, version: Version) -> None:
    """Set a file, or remove it."""
    if version is None:
        source.pop(name, None)
    else:
        source[name] = version


def _lines(text: bytes) -> list[bytes]:
    """Each with its line break, or a conflict's mark would run on from the last."""
    return [line + b"\n" for line in text.removesuffix(b"\n").split(b"\n")] if text else []


def blocks_of(syllabus: bytes) -> dict[str, bytes]:
    """The text of `course.toml`: its top under "", and each week's entry under its name."""
    top, *entries = WEEK_HEADER.split(syllabus)
    names = ["", *(entry[len("[weeks.") : entry.index(b"]")].decode() for entry in entries)]
    return {name: text.rstrip() + b"\n" for name, text in zip(names, [top, *entries], strict=True)}


def with_block(
    blocks: dict[str, bytes], name: str, text: Version, order: list[str]
) -> dict[str, bytes]:
    """A new entry goes after the last of those that `order` puts before it."""
    if name in blocks or text is None:
        return {key: value for key, value in (blocks | {name: text}).items() if value is not None}
    pairs = list(blocks.items())
    earlier = order[: order.index(name)]
    place = max((i + 1 for i, (other, _) in enumerate(pairs) if other in earlier), default=1)
    return dict([*pairs[:place], (name, text), *pairs[place:]])


def joined(blocks: dict[str, bytes]) -> bytes:
    return b"\n".join(blocks.values())
