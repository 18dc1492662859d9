"""Tell whether a file that graded code did not find lies outside its folder.

`kernel` refuses such a file, and under `user` and `wasm` it is not there at all. Neither says
anything about the answer, and nor does whether the grader's machine happens to have it.
"""

import posixpath
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

# As Python names a missing file, and as numpy does.
QUOTED = re.compile(r"""['"]([^'"]+)['"]?""")
NOT_FOUND = re.compile(r"(.+) not found\.")
DRIVE = re.compile(r"^(?=[A-Za-z]:/)")


def _absolute(path: str, folder: str) -> PurePosixPath:
    """In one form for every system: `C:\\data` becomes `/C:/data`."""
    with_slashes = DRIVE.sub("/", re.sub(r"\\+", "/", path))
    return PurePosixPath(posixpath.normpath(posixpath.join(folder, with_slashes)))


def names_a_path_outside(error_text: str, own_folder: Sequence[str]) -> bool:
    """`own_folder` has each path by which graded code knows its folder, the usual one first."""
    folders = [_absolute(name, "/") for name in own_folder]
    for named in NOT_FOUND.findall(error_text) or QUOTED.findall(error_text):
        path = _absolute(named, str(folders[0]))
        if not any(path.is_relative_to(folder) for folder in folders):
            return True
    return False
