"""A week's two generated folders, and the stamp that says what a build put in them.

The stamp has a fingerprint of what they were built from, and one of each file. So a change in
`source` and an edit by hand are both noticed, although pictures differ between machines.
"""

import json
from typing import Any

from .. import files
from ..course.folder import Course
from ..files import Files
from ..problem import Problem

STAMP_FILE = ".built.json"
SOLVED, RELEASED = "source", "release"  # nbgrader's names for `solutions` and `notebooks`
BUILT_FROM = "from"
UNFINISHED = "unfinished"  # what builds that never finished set out to write


class Generated:
    """A method's `contents` has the files of `SOLVED` and of `RELEASED`."""

    def __init__(self, course: Course, week: str) -> None:
        self.root, self.week = course.root, week
        self.folders = {step: course.path(step, week) for step in (SOLVED, RELEASED)}
        self.stamp_path = self.folders[SOLVED] / STAMP_FILE
        self.stamp = self._read_stamp()

    def is_built_from(self, fingerprint: str) -> bool:
        """Whether the last build was of this, and nothing has been edited since."""
        if self.stamp.get(BUILT_FROM) != fingerprint:
            return False
        return all(self._on_disk(step) == self.stamp[step] for step in self.folders)

    def refuse_to_lose_edits(self, contents: dict[str, Files]) -> None:
        """Each file must be one that a build has written, or that this one would."""
        stamps = [self.stamp, _stamp_of(contents), *self.stamp.get(UNFINISHED, [])]
        for step, folder in self.folders.items():
            for name, fingerprint in self._on_disk(step).items():
                if all(fingerprint != stamp.get(step, {}).get(name) for stamp in stamps):
                    path = (folder / name).relative_to(self.root).as_posix()
                    raise Problem(
                        f"{path} was edited or added by hand, and a build would lose that. Make "
                        f"the change in source/{self.week}, move the file away, "
                        "and build again."
                    )

    def write(self, contents: dict[str, Files], built_from: str) -> None:
        """Say first what will be written, so that after a kill it is not taken for an edit."""
        stamp = _stamp_of(contents)
        unfinished = [*self.stamp.get(UNFINISHED, []), stamp]
        self._write_stamp({**self.stamp, BUILT_FROM: "", UNFINISHED: unfinished})
        for step, folder in self.folders.items():
            for old in files.listing(folder).keys() - contents[step].keys():
                (folder / old).unlink()
            for name, data in contents[step].items():
                files.write(folder / name, data)
        self._write_stamp({**stamp, BUILT_FROM: built_from})

    def _on_disk(self, step: str) -> dict[str, str]:
        return _fingerprints(files.contents(self.folders[step]))

    def _read_stamp(self) -> dict[str, Any]:
        """One in which a merge has left a conflict vouches for nothing, as a missing one."""
        try:
            return json.loads(self.stamp_path.read_bytes())
        except (FileNotFoundError, ValueError):
            return {}

    def _write_stamp(self, stamp: dict[str, Any]) -> None:
        files.write(self.stamp_path, json.dumps(stamp, indent=1, sort_keys=True) + "\n")


def with_unix_lines(data: bytes) -> bytes:
    """Git on Windows changes the line ends of text files."""
    is_text = b"\0" not in data
    return data.replace(b"\r\n", b"\n") if is_text else data


def _stamp_of(contents: dict[str, Files]) -> dict[str, Any]:
    return {step: _fingerprints(folder) for step, folder in contents.items()}


def _fingerprints(folder: Files) -> dict[str, str]:
    return {name: _fingerprint(name, data) for name, data in folder.items()}


def _fingerprint(name: str, data: bytes) -> str:
    """Of a generated file. Running a notebook and saving it is no edit."""
    if not name.endswith(".ipynb"):
        return files.digest(with_unix_lines(data))
    try:
        texts, roles = [], []
        for cell in json.loads(data)["cells"]:
            role = cell["metadata"].get("nbgrader", {})
            texts.append((cell["cell_type"], "".join(cell["source"])))
            roles.append((role.get("grade_id"), float(role.get("points") or 0)))
        return files.digest(texts, roles)
    except (ValueError, KeyError, TypeError):
        return files.digest(data)
