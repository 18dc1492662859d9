"""Carry out an upgrade, and take it back."""

import contextlib
from pathlib import Path

from .. import files
from ..course import origin
from ..course.folder import Course
from ..files import Files
from ..problem import Problem
from .changes import changed_names, summary
from .merge import merged, put
from .plan import Plan

UNDO_FOLDER = ".losslab-upgrades"


def _write(root: Path, before: Files, after: Files) -> None:
    """Turn `source` from `before` into `after`. A file with Windows line ends keeps them."""
    for name in changed_names(before, after):
        path = root / "source" / name
        if name not in after:
            path.unlink()
            with contextlib.suppress(OSError):  # it still holds something
                path.parent.rmdir()
        elif name in before and b"\r\n" in path.read_bytes():
            files.write(path, after[name].replace(b"\n", b"\r\n"))
        else:
            files.write(path, after[name])


def carry_out(course: Course, plan: Plan) -> None:
    """What undoes it is written first, so that it is there after a kill."""
    root, before = course.root, plan.versions.ours
    with course.lock():
        if origin.source_of(root) != before:
            raise Problem("source/ was edited meanwhile. Run `losslab upgrade` again.")
        files.write_zip(files.next_numbered(root / UNDO_FOLDER), _for_undoing(root, plan).items())
        _write(root, before, plan.source)
        origin.record(root, origin.kit_release(), plan.base)


def _for_undoing(root: Path, plan: Plan) -> Files:
    """Each changed file before and after, and the course's version and base until now."""
    before, after = plan.versions.ours, plan.source
    kept = {"version": origin.version_of(root).encode()}
    for name in changed_names(before, after):
        put(kept, f"before/{name}", before.get(name))
        put(kept, f"after/{name}", after.get(name))
    for name, data in plan.versions.base.items():
        kept[f"base/{name}"] = data
    return kept


def undo(course: Course) -> list[str]:
    """Merge the last upgrade back out, so that edits made since then stay."""
    root = course.root
    with course.lock():
        upgrades = list((root / UNDO_FOLDER).glob("[0-9]*"))
        if not upgrades:
            raise Problem("There is no upgrade to take back.")
        last = max(upgrades, key=lambda path: int(path.name))
        kept = origin.unzipped(last)
        before, after = _under(kept, "before/"), _under(kept, "after/")
        now = origin.source_of(root)
        restored = dict(now)
        for name in before | after:
            data = merged(after.get(name), now.get(name), before.get(name), "before the upgrade")
            put(restored, name, data)
        _write(root, now, restored)
        origin.record(root, kept["version"].decode(), _under(kept, "base/"))
        last.unlink()
    return list(summary(now, restored))


def _under(kept: Files, prefix: str) -> Files:
    found = {}
    for name, data in kept.items():
        if name.startswith(prefix):
            found[name.removeprefix(prefix)] = data
    return found
