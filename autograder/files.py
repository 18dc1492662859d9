"""Write files so that a crash leaves the old version or the new one, never half of either.

What is made in a folder that a group shares is shared with that group, whatever the umask.
"""

import contextlib
import hashlib
import io
import itertools
import json
import os
import shutil
import stat
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

CLUTTER = {"__pycache__", "__MACOSX", "Thumbs.db"}
DIGEST_LENGTH = 32
PROGRAM_MODE, FILE_MODE = 0o755, 0o644
UNIX = 3  # a zip's number for the system that made it
SHARED_FOLDER = stat.S_ISGID | stat.S_IWGRP
Files = dict[str, bytes]  # by their names in a folder


def digest(*things: Any) -> str:
    """A fingerprint of bytes and of anything that JSON can hold."""
    total = hashlib.sha256()
    for thing in things:
        if not isinstance(thing, bytes):
            thing = json.dumps(thing, sort_keys=True, default=str).encode()
        total.update(hashlib.sha256(thing).digest())
    return total.hexdigest()[:DIGEST_LENGTH]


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
    """Whether this is a hidden file, or one that a system leaves lying about."""
    return name.startswith(".") or name in CLUTTER


def contents(folder: Path) -> dict[str, bytes]:
    return {name: path.read_bytes() for name, path in listing(folder).items()}


def share(path: Path | str, group: int) -> None:
    """Let a group do what the owner can. Links and other people's files are left as they are."""
    found = os.lstat(path)
    if found.st_uid != os.geteuid() or stat.S_ISLNK(found.st_mode):
        return
    if found.st_gid != group:
        os.chown(path, -1, group)
    owners_rights = found.st_mode & stat.S_IRWXU
    same_for_the_group = owners_rights >> 3
    mode = found.st_mode | same_for_the_group
    if stat.S_ISDIR(mode):
        mode |= stat.S_ISGID
    if mode != found.st_mode:
        os.chmod(path, stat.S_IMODE(mode))  # noqa: PTH101


def share_all(root: Path) -> None:
    """Share all that one owns in a folder with the folder's group, but for git's and Python's."""
    group = root.stat().st_gid
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith((".git", ".venv"))]
        for path in [folder, *(f"{folder}/{name}" for name in names)]:
            # A colleague's command may remove it meanwhile, and some disks have no modes.
            with contextlib.suppress(OSError):
                share(path, group)


def share_like_its_folder(path: Path) -> None:
    around = path.parent.stat()
    if around.st_mode & SHARED_FOLDER == SHARED_FOLDER:
        with contextlib.suppress(PermissionError):  # some disks have no modes
            share(path, around.st_gid)


def make_folder(path: Path) -> None:
    """Make a folder, and those above it, where they are missing."""
    if not path.is_dir() and path != path.parent:
        make_folder(path.parent)
        path.mkdir(exist_ok=True)
        share_like_its_folder(path)


@contextlib.contextmanager
def _new_file(path: Path) -> Iterator[Path]:
    """A draft that takes the place of `path` only if the block finishes."""
    make_folder(path.parent)
    draft = path.with_name(f".{path.name}.draft")
    try:
        yield draft
        share_like_its_folder(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write(path: Path, data: bytes | str, mode: int | None = None) -> None:
    with _new_file(path) as draft:
        draft.write_bytes(data.encode() if isinstance(data, str) else data)
        if mode is not None:
            draft.chmod(mode)


def fill(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write these straight in. It is for a draft or a scratch folder."""
    make_folder(folder)
    for name, data in files.items():
        path = folder / name
        make_folder(path.parent)
        path.write_bytes(data)
        share_like_its_folder(path)


def next_numbered(folder: Path) -> Path:
    """The first of `folder`/1, `folder`/2 and so on that is free."""
    make_folder(folder)
    paths = (folder / str(number) for number in itertools.count(1))
    return next(path for path in paths if not path.exists())


@contextlib.contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A draft that becomes `path`, which must be absent or empty, only if the block finishes."""
    make_folder(path.parent)
    # An empty folder may be shared with a group, or be all that its user can write in.
    place = path if path.is_dir() else path.parent
    with tempfile.TemporaryDirectory(prefix=".losslab-", dir=place) as holder:
        share_like_its_folder(Path(holder))
        draft = Path(holder, "draft")
        make_folder(draft)
        yield draft
        if path.exists():
            for child in draft.iterdir():
                shutil.move(child, path)
        else:
            draft.rename(path)


def _zip_into(target: Path | io.BytesIO, members: Iterable[tuple[str, bytes]]) -> None:
    """The same members give the same bytes."""
    with zipfile.ZipFile(target, "w") as archive:
        for name, data in members:
            entry = zipfile.ZipInfo(name)
            entry.create_system = UNIX  # or else, from Windows, the modes would not count
            mode = PROGRAM_MODE if data.startswith(b"#!") else FILE_MODE
            entry.external_attr = mode << 16  # where a zip keeps it
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)


def zipped(members: Iterable[tuple[str, bytes]]) -> bytes:
    buffer = io.BytesIO()
    _zip_into(buffer, members)
    return buffer.getvalue()


def write_zip(path: Path, members: Iterable[tuple[str, bytes]]) -> None:
    with _new_file(path) as draft:
        _zip_into(draft, members)
