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
MAX_BYTES = 200  # most disks allow 255, and a draft's name is longer
ENDING_LETTERS = 10  # these stay when a name is cut short


def name(text: str) -> str:
    """`text`, unless some system would refuse or change it."""
    encoded = text.encode(errors="replace")
    if len(encoded) > MAX_BYTES:
        start = encoded[: MAX_BYTES // 2].decode(errors="ignore")
        text = start + text[-ENDING_LETTERS:]
    return DEVICE.sub(r"\1_", FORBIDDEN.sub("_", text))


def paths(originals: Iterable[str]) -> dict[str, str]:
    """A path for each of these. No two differ only in case, since one would replace the other."""
    new: dict[str, str] = {}  # by the original, for files and folders. A folder's ends in a slash
    taken: set[str] = set()
    found = {}
    for path in sorted(originals, reverse=True):  # so that the lower-case one keeps its name
        original, new_folder = "", ""
        for step in re.findall(r"[^/]+/?", path):  # each folder with its slash, and then the file
            original += step
            if original not in new:
                wanted = new_folder + name(step.removesuffix("/"))
                new[original] = _free(wanted, taken)
                taken.add(new[original].casefold())
            new_folder = f"{new[original]}/"
        found[path] = new[original]
    return found


def renamed(contents: dict[str, bytes]) -> dict[str, bytes]:
    """The same files, under portable paths."""
    return {new: contents[old] for old, new in paths(contents).items()}


def _free(path: str, taken: set[str]) -> str:
    """This path, or the same with -2, -3 and so on."""
    wanted, count = PurePosixPath(path), 1
    while path.casefold() in taken:
        count += 1
        path = str(wanted.with_stem(f"{wanted.stem}-{count}"))
    return path
