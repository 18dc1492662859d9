"""Tell one version of the grader from another, so that `grade` redoes an older one's work."""

import functools
import importlib.util
from pathlib import Path

from .. import files

STAFF = Path(__file__).parent.parent


def student_package() -> Path:
    """Found without importing it, which would load numpy."""
    spec = importlib.util.find_spec("losslab")
    assert spec and spec.origin
    return Path(spec.origin).parent


@functools.cache
def kit_version() -> str:
    """A fingerprint of the kit's code and data."""
    folders = (STAFF / "course", STAFF / "grade", STAFF / "sandbox", STAFF / "bundling")
    everything = [files.contents(folder) for folder in (*folders, student_package())]
    return files.digest(*(data for contents in everything for data in contents.values()))
