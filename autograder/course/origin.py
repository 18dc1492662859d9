"""Which kit a course came from, and that kit's `source`, against which an upgrade merges."""

import codecs
import importlib.metadata
import zipfile
from collections.abc import Mapping
from pathlib import Path

from .. import files
from ..decoding import read_source
from ..files import Files
from .lesson import FIGURES_FILE, figure_imports

PACKAGE = Path(__file__).resolve().parent.parent
VERSION_FILE = "source/.kit/version"
BASE_FILE = "source/.kit/base.zip"
# The `source` of each release that did not yet write those two files. Its weeks' figures were then
# in the student package.
RELEASES = Path(__file__).parent / "releases"


def kit_release() -> str:
    return importlib.metadata.version("losslab")


def shipped_course() -> Path:
    """In the package if that was installed from a wheel, or else the checkout."""
    return PACKAGE / "bundled" if (PACKAGE / "bundled").exists() else PACKAGE.parent


def as_text(data: bytes) -> bytes:
    """Without what an editor on Windows adds."""
    return data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")


def source_of(root: Path) -> Files:
    """The files of a course's `source`, the same on every system."""
    return {name: as_text(data) for name, data in files.contents(root / "source").items()}


def unzipped(path: Path) -> Files:
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def record(root: Path, version: str, base: Mapping[str, bytes]) -> None:
    """Note which version of the kit a course has taken in, and that version's `source`."""
    files.write_zip(root / BASE_FILE, sorted(base.items()))
    files.write(root / VERSION_FILE, f"{version}\n")


def version_of(root: Path) -> str:
    return read_source(root / VERSION_FILE).strip()


def is_recorded(root: Path) -> bool:
    """The kit's own course needs no record."""
    has_both = (root / VERSION_FILE).exists() and (root / BASE_FILE).exists()
    return has_both or root == shipped_course()


def migrate(root: Path) -> None:
    """Record the release that a course is most like, and give it that release's figures."""
    ours = source_of(root)
    releases = {path.stem: unzipped(path) for path in sorted(RELEASES.glob("*.zip"))}
    # A copy of this kit's own `source` has no record either.
    releases[kit_release()] = source_of(shipped_course())

    def files_in_common(version: str) -> int:
        return len(releases[version].items() & ours.items())

    version = max(releases, key=files_in_common)
    base = releases[version]
    code = [data for name, data in ours.items() if name.endswith((".md", ".py"))]
    for week in figure_imports(b"\n".join(code).decode(errors="replace")):
        name = f"{week}/{FIGURES_FILE}"
        if name in base and name not in ours:
            files.write(root / "source" / name, base[name])
    record(root, version, base)
