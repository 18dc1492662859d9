"""Find the marks that a merge leaves in `source` where it could not choose."""

import re
from collections.abc import Mapping

from ..problem import Problem

CONFLICT_MARK = re.compile(rb"(?m)^<{7} ")


def conflict_in(source: Mapping[str, bytes]) -> str | None:
    """Where the first mark of a merge's conflict is, and what to do. Names are within `source`."""
    for name, data in source.items():
        mark = CONFLICT_MARK.search(data)
        if mark:
            line = data.count(b"\n", 0, mark.start()) + 1
            return (
                f"source/{name}, line {line}: a conflict. Keep what you want of each side and "
                "delete the three marks, or run `losslab upgrade --undo`."
            )
    return None


def refuse_conflicts(source: Mapping[str, bytes]) -> None:
    conflict = conflict_in(source)
    if conflict:
        raise Problem(conflict)
