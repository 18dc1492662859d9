"""Pyodide, which is Python compiled to WebAssembly, and wheels for it.

Each is pinned, fetched once into the user's cache, and checked by its hash at every use.
Deno and pip do the fetching, so their settings for proxies and mirrors apply.
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock

from ..problem import Problem

VERSION = "314.0.8"
PYTHON, PLATFORM = "3.14", "pyemscripten_2026_0_wasm32"
FILES = {
    "package.json": "cf0265c994f7de049944185538891e5d5c362ebef249e08b145ce64c3a562dd6",
    "pyodide-lock.json": "5dc2fc119108bc148c7457dc86e7675b5c87e1cafd420b9c34c1eaef7b36c010",
    "pyodide.asm.mjs": "22514b8be6980e28a02c8b1d6387ce8dfe666fc4edf8d547cff5dce29ff4d972",
    "pyodide.asm.wasm": "e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329",
    "pyodide.js": "d4e1e0f06c29162eadf0c3f323c746884242b257d1faa94760442a4ac929e9a1",
    "pyodide.mjs": "1bb8cc14f9405aaa7cd4e00c12edd0a8539de9cc026618d6ee5a9663f367dc70",
    "python_stdlib.zip": "2bd3394a145bfbbe5bbc9d9d6ab9136abbb986c6fef6c142b3a2962227aa5c28",
}
WHEELS = Path(__file__).with_name("wheels.txt")
PIN = re.compile(r"(?m)^\S+==\S+ --hash=sha256:(\w+)$")
NEEDS_THE_EXTRA = "it needs losslab's `wasm` extra, from `pip install '.[wasm]'`"
ORDINARY_STATUSES = range(128)  # any other is a signal, or an exception on Windows

Fetch = Callable[[Path], list[Path]]  # downloads into a folder, and returns the files wanted


def cache() -> Path:
    """The folder for all that is fetched or built once."""
    return Path(os.environ.get("LOSSLAB_CACHE") or platformdirs.user_cache_path("losslab"))


def deno() -> str:
    """The path of the program, which comes in a package of the same name."""
    try:
        from deno import find_deno_bin

        return find_deno_bin()
    except (ImportError, FileNotFoundError):
        raise Problem(f"Deno is not installed: {NEEDS_THE_EXTRA}.") from None


def pyodide() -> Path:
    """The folder that has `FILES`."""
    folder = cache() / f"pyodide-{VERSION}"
    _provide(folder, set(FILES.values()), _fetch_pyodide)
    return folder


def wheels(pins: Path = WHEELS) -> list[Path]:
    """The wheels that a file pins, in lines such as `numpy==2.4.6 --hash=sha256:...`."""

    def fetch(into: Path) -> list[Path]:
        command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary", ":all:"]
        command += ["--platform", PLATFORM, "--python-version", PYTHON]
        _download("Pyodide's libraries", [*command, "--requirement", str(pins.resolve())], into)
        return list(into.glob("*.whl"))

    hashes = set(PIN.findall(pins.read_text()))
    name = hashlib.sha256(" ".join(sorted(hashes)).encode()).hexdigest()[:12]
    return _provide(cache() / f"wheels-{name}", hashes, fetch)


def _fetch_pyodide(into: Path) -> list[Path]:
    command = [deno(), "cache", "--quiet", "--no-config", "--no-lock", "--node-modules-dir=auto"]
    _download("Pyodide", [*command, f"npm:pyodide@{VERSION}"], into)
    return [into / "node_modules" / "pyodide" / name for name in FILES]


def _download(what: str, command: list[str], folder: Path) -> None:
    """Run a command that fetches something into `folder`."""
    print(f"Fetching {what}, once, into {cache()}.", file=sys.stderr)
    environment = {"DENO_TLS_CA_STORE": "system,mozilla", **os.environ, "NO_COLOR": "1"}
    environment |= {"DENO_DIR": str(folder / "deno"), "DENO_NO_UPDATE_CHECK": "1"}
    ran = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)
    if ran.returncode not in ORDINARY_STATUSES:
        raise Problem(f"{Path(command[0]).stem} crashes on this machine (status {ran.returncode}).")
    if ran.returncode:
        lines = ran.stderr.decode(errors="replace").strip().split("\n")
        said = lines[-1].strip()
        raise Problem(f"{what} could not be fetched ({said}). Connect to the internet, this once.")


def _provide(folder: Path, hashes: set[str], fetch: Fetch) -> list[Path]:
    """The files in `folder`, which is filled anew unless they have exactly these hashes."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        if _hashes_in(folder) != hashes:
            with FileLock(f"{folder}.lock"):
                if _hashes_in(folder) != hashes:  # another worker may have been quicker
                    _fill(folder, hashes, fetch)
    except OSError as error:
        raise Problem(
            f"{cache()} cannot be used ({error.strerror}). Set LOSSLAB_CACHE to another folder."
        ) from None
    return sorted(folder.iterdir())


def _fill(folder: Path, hashes: set[str], fetch: Fetch) -> None:
    """Fetch into a draft, which replaces `folder` only if its hashes are right."""
    with tempfile.TemporaryDirectory(prefix="fetching-", dir=folder.parent) as holder:
        draft = Path(holder, "draft")
        draft.mkdir()
        for path in fetch(Path(holder)):
            shutil.copyfile(path, draft / path.name)
        if _hashes_in(draft) != hashes:
            raise Problem(
                f"What was fetched for {folder} has other hashes than the pinned ones, so it is "
                "not used. Check any proxy or mirror that npm or pip is set to use."
            )
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)


def _hashes_in(folder: Path) -> set[str]:
    files = [path for path in folder.glob("*") if path.is_file()]
    return {hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
