"""The browser's Python: Pyodide, its wheels, and a lock file that says where each is.

What the checks need lies in the site. The rest of Pyodide's distribution, with matplotlib, stays
where JupyterLite looks for it by default.
"""

import hashlib
import importlib.util
import json
import runpy
import shutil
import tempfile
from pathlib import Path
from typing import Any

from ... import files
from ...problem import Problem
from ...sandbox import runtime

HERE = Path(__file__).parent
LOCK = "pyodide-lock.json"
KERNEL_EXTENSION = "@jupyterlite/pyodide-kernel-extension"
KERNEL_WHEELS = ("piplite", "ipykernel", "pyodide_kernel")


class BrowserPython:
    def __init__(self) -> None:
        """Fetches what is not in the cache yet."""
        if not importlib.util.find_spec("jupyterlite_core"):
            raise Problem("JupyterLite is not installed. Install losslab with its `site` extra.")
        self.pyodide = runtime.pyodide()
        self._unpacked = tempfile.TemporaryDirectory()
        self.kernel = Path(self._unpacked.name)  # the kernel's package, as its wheel has it
        shutil.unpack_archive(runtime.wheels(HERE / "kernel.txt")[0], self.kernel, "zip")
        self.extension = next(
            self.kernel.glob(f"*.data/data/share/jupyter/labextensions/{KERNEL_EXTENSION}")
        )
        constants = runpy.run_path(str(self.kernel / "jupyterlite_pyodide_kernel/constants.py"))
        self.distribution_url = constants["PYODIDE_CDN_URL"]
        wheels = [*runtime.wheels(), *runtime.wheels(HERE / "wheels.txt")]
        for name in KERNEL_WHEELS:
            wheels += self.extension.glob(f"static/pypi/{name}-*.whl")
        self.wheels = {_package(wheel): wheel for wheel in wheels}
        self.lock = self._lock()

    def _lock(self) -> dict[str, Any]:
        """Pyodide's own list of packages, in which ours take the place of any of the same name."""
        lock = json.loads((self.pyodide / LOCK).read_bytes())
        for entry in lock["packages"].values():
            entry["file_name"] = f"{self.distribution_url}/{entry['file_name']}"
        for name, wheel in self.wheels.items():
            lock["packages"][name] = {
                "name": name,
                "version": wheel.name.split("-")[1],
                "file_name": wheel.name,
                "sha256": hashlib.sha256(wheel.read_bytes()).hexdigest(),
                "package_type": "package",
                "install_dir": "site",
                "imports": [name.replace("-", "_")],
                "depends": [],  # they are all loaded at the start
            }
        return lock

    def can_import(self, module: str) -> bool:
        return any(module in entry["imports"] for entry in self.lock["packages"].values())

    def write(self, folder: Path) -> None:
        copied = [*self.pyodide.iterdir(), *self.wheels.values()]
        copied += [HERE / "start.js", HERE / "start.py"]
        files.fill(folder, {path.name: path.read_bytes() for path in copied})
        files.write(folder / LOCK, json.dumps(self.lock))

    def kernel_settings(self, folder: str) -> dict[str, Any]:
        """A lesson never imports matplotlib itself, so it has to be loaded beforehand."""
        packages = {"packages": [*self.wheels, "matplotlib"]}
        return {
            f"{KERNEL_EXTENSION}:kernel": {
                "pyodideUrl": f"./{folder}/start.js",
                "loadPyodideOptions": packages,
            }
        }


def _package(wheel: Path) -> str:
    return wheel.name.partition("-")[0].replace("_", "-").lower()
