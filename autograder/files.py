"""Write files so that a crash leaves the old version or the new one, never half of either."""

import contextlib
import hashlib
import io
import itertools
import json
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

CLUTTER = {"__pycache__", "__MACOSX", "Thumbs.db"}


def digest(*things: Any) -> str:
    """A fingerprint of bytes and of anything that JSON can hold."""
    total = hashlib.sha256()
    for thing in things:
        if not isinstance(thing, bytes):
            thing = json.dumps(thing, sort_keys=True, default=str).encode()
        total.update(hashlib.sha256(thing).digest())
    return total.hexdigest()[:32]


def walk(folder: Path | str, prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Ordinary files by relative name. A link could point at the answers, so none is followed."""
    with os.scandir(folder) as scan:
        entries = [entry for entry in scan if not is_clutter(entry.name)]
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield from walk(entry.path, f"{prefix}{entry.name}/")
        elif entry.is_file(follow_symlinks=False):
            yield prefix + entry.name, entry


def listing(folder: Path) -> dict[str, Path]:
    """The files under a folder, in order. There are none under a link or a missing folder."""
    if folder.is_symlink() or not folder.is_dir():
        return {}
    return dict(sorted((name, Path(entry.path)) for name, entry in walk(folder)))


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name in CLUTTER


def contents(folder: Path) -> dict[str, bytes]:
    return {name: path.read_bytes() for name, path in listing(folder).items()}


def write(path: Path, data: bytes | str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    try:
        draft.write_bytes(data.encode() if isinstance(data, str) else data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def fill(folder: Path, files: Mapping[str, bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def next_numbered(folder: Path) -> Path:
    """The first of `folder`/1, `folder`/2 and so on that is free."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = (folder / str(number) for number in itertools.count(1))
    return next(path for path in paths if not path.exists())


@contextlib.contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A draft that becomes `path`, which must be absent or empty, only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".losslab-", dir=path.parent) as holder:
        draft = Path(holder, "draft")
        draft.mkdir()
        yield draft
        if path.exists():
            for child in draft.iterdir():
                shutil.move(child, path)
        else:
            draft.rename(path)


def zipped(members: Iterable[tuple[str, bytes]]) -> bytes:
    """The same members give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def write_zip(path: Path, members: Iterable[tuple[str, bytes]]) -> None:
    write(path, zipped(members))
