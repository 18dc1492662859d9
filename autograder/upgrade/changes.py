"""Show how two versions of `source` differ."""

import difflib
from collections.abc import Iterator

from ..course.conflicts import conflict_in
from ..files import Files


def changed_names(before: Files, after: Files) -> list[str]:
    return sorted(name for name in before | after if before.get(name) != after.get(name))


def summary(before: Files, after: Files) -> Iterator[str]:
    """A line for each file that changes."""
    for name in changed_names(before, after):
        if name not in after:
            how = "removed"
        elif conflict_in({name: after[name]}):
            how = "conflict"
        elif name in before:
            how = "changed"
        else:
            how = "new"
        yield f"{how:9}source/{name}"


def differences(before: Files, after: Files) -> Iterator[str]:
    """The lines of a unified diff."""
    for name in changed_names(before, after):
        old = before.get(name, b"").decode(errors="replace").splitlines()
        new = after.get(name, b"").decode(errors="replace").splitlines()
        yield from difflib.unified_diff(
            old, new, f"a/source/{name}", f"b/source/{name}", lineterm=""
        )
