"""File names that Linux, macOS and Windows all keep as they are.

Every system gets the same ones, so that a course folder can move between them.
"""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

# Windows refuses these signs, and drops a last dot or space.
FORBIDDEN = re.compile(r'[\x00-\x1f/\\<>:"|?*]|[. ]$')
# It takes these for devices, whatever their ending.
DEVICE = re.compile(r"^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³])(?= *(\.|$))", re.I)
MAX_BYTES, ENDING_LETTERS = 200, 10  # most disks allow 255, and a draft's name is longer


def name(text: str) -> str:
    """`text`, unless some system would refuse or change it."""
    if len(text.encode(errors="replace")) > MAX_BYTES:
        start = text.encode(errors="replace")[: MAX_BYTES // 2].decode(errors="ignore")
        text = start + text[-ENDING_LETTERS:]
    return DEVICE.sub(r"\1_", FORBIDDEN.sub("_", text))


def paths(originals: Iterable[str]) -> dict[str, str]:
    """A path for each of these. No two differ only in case, since one would replace the other."""
    new: dict[str, str] = {}  # by the original. A folder's ends in a slash
    taken: set[str] = set()
    found = {}
    for path in sorted(originals, reverse=True):  # so that the lower-case one keeps its name
        so_far, folder = "", ""
        for step in re.findall(r"[^/]+/?", path):
            so_far += step
            if so_far not in new:
                new[so_far] = _free(folder + name(step.removesuffix("/")), taken)
                taken.add(new[so_far].casefold())
            folder = f"{new[so_far]}/"
        found[path] = new[so_far]
    return found


def renamed(contents: dict[str, bytes]) -> dict[str, bytes]:
    """The same files, under portable paths."""
    return {new: contents[old] for old, new in paths(contents).items()}


def _free(path: str, taken: set[str]) -> str:
    wanted, count = PurePosixPath(path), 1
    while path.casefold() in taken:
        count += 1
        path = str(wanted.with_stem(f"{wanted.stem}-{count}"))
    return path
