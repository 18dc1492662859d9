"""Turn the bytes of a file into text."""

import math
from pathlib import Path

from .problem import Problem

# Outside Unicode, a file does not say what its bytes mean. Text is certain only if it reads alike
# in the code pages of Western Europe, of Central Europe and of older systems, as "Zoë Müller" does.
UNICODE = ["utf_8", "utf_16"]
CODE_PAGES = ["cp1252", "cp1250", "latin_1"]


def decode(data: bytes) -> str | None:
    """A file that a user brings, as any program saved it. None if its letters are in doubt."""
    from charset_normalizer import from_bytes  # slow to load

    matches = from_bytes(
        data, cp_isolation=UNICODE + CODE_PAGES, threshold=math.inf, preemptive_behaviour=False
    )
    in_unicode = [match for match in matches if match.encoding in UNICODE]
    readings = in_unicode or list(matches)
    return str(readings[0]) if len(readings) == 1 else None


def read_source(path: Path) -> str:
    """A file of the course's own. Python, TOML and an upgrade's merge all need these in UTF-8."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Problem(
            f"{_in_the_course(path)}: this is not UTF-8 text. Save it as UTF-8."
        ) from None


def source_text(data: bytes) -> str:
    """The same for a file that is only searched or fingerprinted, where a bad byte does no harm."""
    return data.decode("utf-8-sig", errors="replace")


def _in_the_course(path: Path) -> str:
    """Its name from `source` on, as other messages give it."""
    _, source, rest = path.as_posix().rpartition("/source/")
    return f"source/{rest}" if source else rest
