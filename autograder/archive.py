"""List a folder or a zip without trusting its paths or its sizes."""

import functools
import re
import unicodedata
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import dates, files


class Unsafe(ValueError):
    """A zip that is too large, or reaches outside its folder."""


@dataclass
class Member:
    """A file of a zip or a folder, which has not been read yet."""

    size: int
    read: Callable[[], bytes]
    dated: str = ""  # a zip's date for the file, which sorts as text


def _composed(name: str) -> str:
    """macOS stores an accent apart from its letter, and class lists do not."""
    return unicodedata.normalize("NFC", name)


def members(archive: zipfile.ZipFile, max_bytes: int, max_files: int) -> dict[str, Member]:
    """zipfile reads no more than a member's stated size, so the stated sizes can be believed."""
    entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    size = sum(entry.file_size for entry in entries)
    if len(entries) > max_files or size > max_bytes:
        raise Unsafe(f"it unpacks to more than {max_bytes // 1024**2:,} MB or {max_files:,} files")
    found: dict[str, Member] = {}
    for entry in entries:
        parts = _parts_of(entry)
        if not parts or any(map(files.is_clutter, parts)):
            continue
        name = "/".join(parts)
        while name in found:  # a zip can hold one name twice
            name = re.sub(r"(\.\w+)?$", r"-again\1", name, count=1)
        read = functools.partial(archive.read, entry)
        found[name] = Member(entry.file_size, read, dates.of_a_zip_member(entry.date_time))
    return found


def _parts_of(entry: zipfile.ZipInfo) -> list[str]:
    path = _composed(entry.filename).replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    is_absolute = re.match(r"/|[A-Za-z]:/", path)
    if is_absolute or ".." in parts:
        raise Unsafe(f"{path!r} reaches outside its folder")
    return parts


def folder_members(folder: Path) -> dict[str, Member]:
    return {
        _composed(name): Member(path.stat().st_size, path.read_bytes)
        for name, path in files.listing(folder).items()
    }
