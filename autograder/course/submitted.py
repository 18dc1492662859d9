"""The files of one submission, and the fingerprint by which all records know it."""

import os
from collections.abc import Mapping
from pathlib import Path

from .. import files

MAX_BYTES, MAX_FILES = 100 * 1024**2, 2_000
TOO_LARGE = f"the submission is larger than {MAX_BYTES // 1024**2} MB or {MAX_FILES:,} files"
TIMESTAMP_FILE, SECRET_FILE = "timestamp.txt", "submission_secret.txt"
EXCHANGE_FILES = (TIMESTAMP_FILE, SECRET_FILE)
# The handout's copy of the student package, and pages that nbgrader has fetched.
NOT_WORK = ("losslab/", "feedback/")


class Unreadable(Exception):
    """A folder that cannot be taken in, for this reason."""


def as_upload(name: str) -> str:
    """The name for a file that a student uploaded, which must not be able to date itself."""
    return f"uploaded-{name}" if name in EXCHANGE_FILES else name


Submitted = dict[str, bytes] | Unreadable


def read_folder(folder: Path) -> dict[str, bytes]:
    """A student's own files. A letter in a name that is not valid text becomes a question mark."""
    try:
        paths = files.listing(folder)
        paths = {name: path for name, path in paths.items() if not name.startswith(NOT_WORK)}
        size = sum(path.stat().st_size for path in paths.values())
        if len(paths) > MAX_FILES or size > MAX_BYTES:
            raise Unreadable(TOO_LARGE)
        return {
            name.encode(errors="replace").decode(): path.read_bytes()
            for name, path in paths.items()
        }
    except OSError as error:
        name = os.fsencode(Path(error.filename or folder).name).decode(errors="replace")
        raise Unreadable(f"{name} cannot be opened: {error.strerror}") from None


def fingerprint(work: Mapping[str, bytes]) -> str:
    """The same for the same work, whenever it was sent and whatever its notebook is called."""
    parts = []
    for name, data in work.items():
        if name not in EXCHANGE_FILES and not name.startswith(NOT_WORK):
            is_renamed_freely = name.lower().endswith((".ipynb", ".zip"))
            parts.append(files.digest("" if is_renamed_freely else name, data))
    return files.digest(sorted(parts))


def take_in(folder: Path) -> tuple[Submitted, str]:
    """A folder's files, or why they cannot be had, and a fingerprint of either."""
    try:
        work = read_folder(folder)
    except Unreadable as unreadable:
        return unreadable, files.digest(str(unreadable))
    return work, fingerprint(work)
