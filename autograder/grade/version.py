"""Tell one version of the grader from another, so that results go stale with it and workers all agree."""

import functools
from pathlib import Path

import losslab

from .. import files

STAFF, STUDENT = Path(__file__).parent.parent, Path(losslab.__file__).parent


@functools.cache
def kit_version() -> str:
    """A fingerprint of the code and data that decide scores."""
    folders = (STAFF / "course", STAFF / "grade", STAFF / "sandbox", STUDENT)
    return files.digest(*(data for folder in folders for data in files.contents(folder).values()))
