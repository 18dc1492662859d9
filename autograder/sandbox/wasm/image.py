"""All that Deno may read: Pyodide, the libraries, and a snapshot of a Python that has loaded them.

It is built once for each version of the kit, and holds nothing of a course or of a student.
"""

import json
import re
import shutil
import subprocess
import zipfile
from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock

import losslab

from ... import files
from ...problem import Problem
from .. import runtime
from ..launch import last_error
from . import deno

HERE = Path(__file__).parent
# The modules of the untrusted side.
GUEST = """
__init__ child frames outputs programs shell standing_in
wasm/__init__ wasm/guest wasm/arithmetic wasm/integers wasm/patching wasm/plots
"""
LENGTH_BYTES = 4
IMAGES_KEPT = 3
CHECKSUM = ".checksum"
NEVER_RUN = re.compile(r"/tests/|/f2py/|\.dist-info/|/$|\.(pyi|h|a|pxd|pyx)$")


def pack(contents: Mapping[str, bytes]) -> bytes:
    """For `files.mjs`: the length of a list of names and sizes, that list, and then the files."""
    sizes = json.dumps([[name, len(data)] for name, data in contents.items()]).encode()
    return b"".join([len(sizes).to_bytes(LENGTH_BYTES), sizes, *contents.values()])


def provide() -> Path:
    """The image's folder. It is built if it is missing or damaged."""
    pyodide, wheels, kit = runtime.pyodide(), runtime.wheels(), _kit()
    scripts = {path.name: path.read_bytes() for path in sorted(HERE.glob("*.mjs"))}
    made_of = (runtime.FILES, wheels[0].parent.name, deno.VARIABLES, pack(scripts), pack(kit))
    image = runtime.cache() / f"image-{files.digest(*made_of)[:12]}"
    if not _is_whole(image):
        with FileLock(runtime.cache() / "image.lock"):
            if not _is_whole(image):  # another worker may have been quicker
                shutil.rmtree(image, ignore_errors=True)
                ours = scripts | {"libraries": pack(_unzipped(wheels) | kit)}
                _build(image, files.contents(pyodide) | ours)
                _remove_old_images()
    return image


def _checksum(image: Path) -> str:
    return files.digest(*files.contents(image).values())


def _is_whole(image: Path) -> bool:
    return (image / CHECKSUM).exists() and (image / CHECKSUM).read_text() == _checksum(image)


def _kit() -> dict[str, bytes]:
    """The student package, as the other back ends can read it, and the child's own code."""
    package = files.contents(Path(losslab.__file__).parent)
    kit = {f"losslab/{name}": data for name, data in package.items()}
    kit["autograder/__init__.py"] = b""
    for name in GUEST.split():
        kit[f"autograder/sandbox/{name}.py"] = (HERE.parent / f"{name}.py").read_bytes()
    return kit


def _unzipped(wheels: list[Path]) -> dict[str, bytes]:
    """The wheels' files, less those that never run, since each child lists them all."""
    contents = {}
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            for name in archive.namelist():
                if not NEVER_RUN.search(name):
                    contents[name] = archive.read(name)
    return contents


def _build(image: Path, contents: dict[str, bytes]) -> None:
    """Write these files, and add the snapshot that Deno makes from them."""
    with files.new_folder(image) as draft:
        files.fill(draft, contents)
        builder = deno.start(draft, "build", subprocess.PIPE)
        snapshot, said = builder.communicate()
        if builder.returncode:
            raise Problem(f"Pyodide does not start: {last_error(said.decode(errors='replace'))}")
        (draft / "snapshot").write_bytes(snapshot)
        (draft / CHECKSUM).write_text(_checksum(draft))


def _remove_old_images() -> None:
    """Each takes about 100 MB."""
    images = sorted(runtime.cache().glob("image-*"), key=lambda path: path.stat().st_mtime)
    for image in images[:-IMAGES_KEPT]:
        shutil.rmtree(image, ignore_errors=True)
