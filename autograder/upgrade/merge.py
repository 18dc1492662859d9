"""Merge three ways: what the course began with, what it has now, and what is to come in."""

import re

from merge3 import Merge3

from ..files import Files

Version = bytes | None  # None where there is no such file
BEFORE_A_WEEK = re.compile(rb"(?m)^(?=\[weeks\.([\w-]+)\])")
TOP = ""  # the name of the block of `course.toml` that is above its first week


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
    if not text:
        return []
    return [line + b"\n" for line in text.removesuffix(b"\n").split(b"\n")]


def blocks_of(syllabus: bytes) -> dict[str, bytes]:
    """The text of `course.toml`: its `TOP`, and each week's entry under its name."""
    top, *rest = BEFORE_A_WEEK.split(syllabus)  # then a name, its entry, a name, and so on
    blocks = {TOP: top}
    for name, entry in zip(rest[::2], rest[1::2], strict=True):
        blocks[name.decode()] = entry
    return {name: text.rstrip() + b"\n" for name, text in blocks.items()}


def with_block(
    blocks: dict[str, bytes], name: str, text: Version, order: list[str]
) -> dict[str, bytes]:
    """With this block changed, removed or added.

    A new one goes after the last of those that `order` puts before it.
    """
    if name in blocks or text is None:
        changed = dict(blocks)
        put(changed, name, text)
        return changed
    earlier = order[: order.index(name)]
    place = 1  # under the top
    for position, other in enumerate(blocks):
        if other in earlier:
            place = position + 1
    pairs = list(blocks.items())
    pairs.insert(place, (name, text))
    return dict(pairs)


def joined(blocks: dict[str, bytes]) -> bytes:
    return b"\n".join(blocks.values())
