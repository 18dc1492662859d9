"""Whose code is running: a cell's or a file's beside the notebook, or a library's."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from types import FrameType

STANDARD = (str(Path(contextlib.__file__).parent), "<frozen ")
FOLDER = ""  # the notebook's, once a child has entered it


def _is_standard(file: str) -> bool:
    return file.startswith(STANDARD) and "-packages" not in file


def own_frames(frame: FrameType | None) -> Iterator[str]:
    """The cells and files on the stack, innermost first. None if a library or a warning is at work.

    Python's own modules are passed over, since they act for whoever calls them.
    """
    has_found = False
    while frame:
        file = frame.f_code.co_filename
        if file.startswith("<cell ") or (FOLDER and file.startswith(FOLDER + os.sep)):
            has_found = True
            yield file.removeprefix(FOLDER + os.sep).replace(os.sep, "/")
        elif not has_found and (not _is_standard(file) or file.endswith("warnings.py")):
            return
        frame = frame.f_back
