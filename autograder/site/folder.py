"""Put a new site in the place of the last one, and leave alone what is not ours."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from .. import files
from ..problem import Problem

MARKER = ".losslab-site"  # lists the files that a build wrote
# What a host's repository may hold before there is a site, beside hidden files such as `.git`.
FOR_THE_HOST = ("CNAME", "README.md", "LICENSE")


def require_room_for_a_site(folder: Path) -> None:
    if not folder.exists() or (folder / MARKER).exists():
        return
    if not folder.is_dir() or files.listing(folder).keys() - FOR_THE_HOST:
        raise Problem(f"{folder} is not empty, and is no earlier site. Name a new or empty folder.")


def replace_site(folder: Path, built: Path) -> None:
    """The marker names a file before it is written, so the next build can clear up after a kill."""
    new, old = files.listing(built), _written_before(folder)
    _mark(folder, old | new.keys())
    for name in old - new.keys():
        (folder / name).unlink()
        for emptied in Path(name).parents[:-1]:
            with contextlib.suppress(OSError):  # it still holds something
                (folder / emptied).rmdir()
    for name, path in new.items():
        data = path.read_bytes()
        if name not in old or (folder / name).read_bytes() != data:
            files.write(folder / name, data)
    files.write(folder / ".nojekyll", "")  # or GitHub Pages would leave out `_static`
    _mark(folder, new)


def _written_before(folder: Path) -> set[str]:
    if not (folder / MARKER).exists():
        return set()
    return files.listing(folder).keys() & (folder / MARKER).read_text(encoding="utf-8").split("\n")


def _mark(folder: Path, names: Iterable[str]) -> None:
    files.write(folder / MARKER, "\n".join(sorted(names)))
