"""Build JupyterLite round the notebooks, with our bar at the top of its page."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from jupyter_core.paths import jupyter_path

from ... import files
from ...problem import Problem
from .python import HERE, BrowserPython

PYODIDE = "static/pyodide"
PAGE_FILES = ("page.js", "carry_over.js", "page.css")
ADDED_TO_THE_PAGE = """<link rel="stylesheet" href="page.css">
<link rel="icon" href="data:,">
<script type="module" src="page.js"></script>
</head>"""
LEFT_OUT = [
    # A one-file notebook needs no drive. Without one, Python also starts after a hard reload,
    # in a private window and on a host without HTTPS.
    "@jupyterlite/application-extension:service-worker-manager",
    "@jupyter-notebook/notebook-extension:checkpoints",  # the bar says when work was saved
    "@jupyter-notebook/notebook-extension:trusted",  # there is no server to do the trusting
    "@jupyter-notebook/notebook-extension:tab-icon",  # JupyterLite lacks its icons
]
SETTINGS = {
    "@jupyterlab/notebook-extension:tracker": {
        "windowingMode": "none",  # so that the browser's search and a screen reader find every cell
        "codeCellConfig": {"lineWrap": True},  # for a phone
    },
}


def build_app(folder: Path, python: BrowserPython, notebooks: dict[str, bytes]) -> None:
    """JupyterLite names its storage after its address, so two courses on one host share none."""
    build = {
        "apps": ["notebooks", "tree"],
        "contents": ["notebooks-to-serve"],
        "output_dir": str(folder.resolve()),
        "no_sourcemaps": True,
        "ignore_sys_prefix": True,
        "federated_extensions": [str(python.extension), _widgets_extension()],
    }
    page = {
        "appUrl": "./tree",
        "exposeAppInBrowser": True,
        "disabledExtensions": LEFT_OUT,
        "settingsOverrides": SETTINGS,
        "litePluginSettings": python.kernel_settings(PYODIDE),
    }
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        files.fill(work / "notebooks-to-serve", notebooks)
        files.write(work / "jupyter_lite_config.json", json.dumps({"LiteBuildConfig": build}))
        files.write(work / "jupyter-lite.json", json.dumps({"jupyter-config-data": page}))
        command = [sys.executable, "-P", "-m", "jupyterlite_core", "build"]
        with_kernel = {**os.environ, "PYTHONPATH": str(python.kernel)}  # it adds steps to the build
        ran = subprocess.run(
            command, cwd=work, env=with_kernel, capture_output=True, errors="replace", check=False
        )
    if ran.returncode:
        raise Problem(f"JupyterLite could not be built:\n{ran.stderr.strip()}")
    python.write(folder / PYODIDE)
    _add_the_bar(folder / "notebooks")


def _widgets_extension() -> str:
    """ipywidgets installs it."""
    folders = jupyter_path("labextensions", "@jupyter-widgets", "jupyterlab-manager")
    return next(folder for folder in folders if Path(folder).is_dir())


def _add_the_bar(folder: Path) -> None:
    files.fill(folder, {name: (HERE / name).read_bytes() for name in PAGE_FILES})
    page = (folder / "index.html").read_text(encoding="utf-8")
    page = page.replace("</head>", ADDED_TO_THE_PAGE, 1)
    page = page.replace("<html>", '<html lang="en">', 1)
    bar = (HERE / "bar.html").read_text(encoding="utf-8")
    files.write(folder / "index.html", page.replace("<noscript>", f"{bar}<noscript>", 1))
