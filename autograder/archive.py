"""List a folder or a zip without trusting its paths or its sizes."""

import functools
import re
import unicodedata
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import files


class Unsafe(ValueError):
    """A zip that is too large, or reaches outside its folder."""


@dataclass
class Member:
    size: int
    read: Callable[[], bytes]
    dated: str = ""  # a zip's date for the file. It is only sorted, and need not be a real one


def _composed(name: str) -> str:
    """macOS stores an accent apart from its letter, and class lists do not."""
    return unicodedata.normalize("NFC", name)


def members(archive: zipfile.ZipFile, max_bytes: int, max_files: int) -> dict[str, Member]:
    """zipfile reads no more than a member's stated size, so the stated sizes can be believed."""
    entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    if len(entries) > max_files or sum(entry.file_size for entry in entries) > max_bytes:
        raise Unsafe(f"it unpacks to more than {max_bytes // 1024**2:,} MB or {max_files:,} files")
    found: dict[str, Member] = {}
    for entry in entries:
        path = _composed(entry.filename).replace("\\", "/")
        parts = [part for part in path.split("/") if part not in ("", ".")]
        if ".." in parts or re.match(r"/|[A-Za-z]:/", path):
            raise Unsafe(f"{path!r} reaches outside its folder")
        if parts and not any(map(files.is_clutter, parts)):
            name = "/".join(parts)
            while name in found:  # a zip can hold one name twice
                name = re.sub(r"(\.\w+)?$", r"-again\1", name, count=1)
            dated = "{:04}-{:02}-{:02} {:02}:{:02}:{:02}".format(*entry.date_time)
            found[name] = Member(entry.file_size, functools.partial(archive.read, entry), dated)
    return found


def folder_members(folder: Path) -> dict[str, Member]:
    return {
        _composed(name): Member(path.stat().st_size, path.read_bytes)
        for name, path in files.listing(folder).items()
    }
