"""All that Deno may read: Pyodide, the libraries, and a snapshot of a Python that has loaded them.

It is built once for each version of the kit, and holds nothing of a course or of a student.
"""

import json
import os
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
from ..launch import ENVIRONMENT, last_error

HERE = Path(__file__).parent
# The modules of the untrusted side.
GUEST = """
__init__ child frames outputs programs shell standing_in
wasm/__init__ wasm/guest wasm/arithmetic wasm/integers wasm/patching wasm/plots
"""
SCRATCH = "/scratch"  # in Pyodide's file system
VARIABLES = {
    **ENVIRONMENT,
    "HOME": SCRATCH,
    "TMPDIR": SCRATCH,
    "IPYTHONDIR": "/tmp",
    "USER": "student",
    "LOGNAME": "student",
    "PYTHONHASHSEED": "0",
    "LANG": "C.UTF-8",
}
# Deno grants nothing unasked, except imports from a few well-known hosts.
PERMISSIONS = ["--allow-read=.", "--deny-import", "--no-remote", "--no-npm", "--no-prompt"]
# Most children live for under a second, and V8's defaults suit programs that live for long.
V8_FLAGS = [
    "--wasm-tiering-budget=2000000000",  # optimise a function once it has run for a good while
    "--initial-old-space-size=100",  # in MB: no full garbage collection during the start
    "--single-threaded-gc",
]
IMAGES_KEPT = 3
CHECKSUM = ".checksum"
NEVER_RUN = re.compile(r"/tests/|/f2py/|\.dist-info/|/$|\.(pyi|h|a|pxd|pyx)$")


def pack(contents: Mapping[str, bytes]) -> bytes:
    """Files for `main.mjs`: the length of a list of their names and sizes, that list, the files."""
    sizes = json.dumps([[name, len(data)] for name, data in contents.items()]).encode()
    return b"".join([len(sizes).to_bytes(4), sizes, *contents.values()])


def start_deno(image: Path, mode: str, errors: int) -> subprocess.Popen[bytes]:
    """It gets none of the grader's variables, which may hold secrets or more permissions."""
    # Deno lets any code keep web storage in these folders. Under a file they cannot exist.
    nowhere = str(image / "main.mjs" / "nowhere")
    environment = dict.fromkeys(("DENO_DIR", "TMPDIR", "TMP", "TEMP"), nowhere)
    environment |= {"NO_COLOR": "1", "DENO_NO_UPDATE_CHECK": "1", "DENO_NO_PACKAGE_JSON": "1"}
    environment["SYSTEMROOT"] = os.environ.get("SYSTEMROOT", "")  # Windows starts nothing without
    command = [runtime.deno(), "run", "--quiet", "--no-config", "--no-lock", "--no-code-cache"]
    command += [f"--v8-flags={','.join(V8_FLAGS)}", *PERMISSIONS]
    command += ["main.mjs", mode, json.dumps(VARIABLES)]
    pipe = subprocess.PIPE
    return subprocess.Popen(
        command, bufsize=0, stdin=pipe, stdout=pipe, stderr=errors, cwd=image, env=environment
    )


def provide() -> Path:
    """The image's folder."""
    pyodide, wheels, kit = runtime.pyodide(), runtime.wheels(), _kit()
    scripts = {path.name: path.read_bytes() for path in sorted(HERE.glob("*.mjs"))}
    made_of = (runtime.FILES, wheels[0].parent.name, VARIABLES, pack(scripts), pack(kit))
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
    """Without what never runs, since each child copies every file."""
    contents = {}
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            for name in archive.namelist():
                if not NEVER_RUN.search(name):
                    contents[name] = archive.read(name)
    return contents


def _build(image: Path, contents: dict[str, bytes]) -> None:
    with files.new_folder(image) as draft:
        files.fill(draft, contents)
        deno = start_deno(draft, "build", subprocess.PIPE)
        snapshot, said = deno.communicate()
        if deno.returncode:
            raise Problem(f"Pyodide does not start: {last_error(said.decode(errors='replace'))}")
        (draft / "snapshot").write_bytes(snapshot)
        (draft / CHECKSUM).write_text(_checksum(draft))


def _remove_old_images() -> None:
    """Each takes about 100 MB."""
    images = sorted(runtime.cache().glob("image-*"), key=lambda path: path.stat().st_mtime)
    for image in images[:-IMAGES_KEPT]:
        shutil.rmtree(image, ignore_errors=True)
