"""A week's notebook for the browser.

It is the one-file notebook. That carries its own checks, so a student's copy keeps working whatever
happens to the site.
"""

import base64
import json
from typing import Any

from losslab.figures.canvas import _img
from losslab.stored import CHECKS_FILE

from ... import files
from ...build.checks import checks_file
from ...files import Files
from ...release.one_file import one_file

KERNEL = {"name": "python", "display_name": "Python (Pyodide)", "language": "python"}


def for_the_browser(week: str, handout: Files, has_points: bool) -> bytes:
    released = json.loads(handout[f"{week}.ipynb"])
    texts = {cell["id"]: "".join(cell["source"]) for cell in released["cells"]}
    beside = {name: files.digest(data) for name, data in handout.items() if name != f"{week}.ipynb"}

    checks = json.loads(handout[CHECKS_FILE]) | {"stills": _stills(released)}
    if has_points:
        checks["hand_in"] = (
            "To hand in: restart and run all, press “Download to hand in” at the top of the "
            f"site's page, and upload `{week}.ipynb` where your course asks for it."
        )
    notebook = json.loads(one_file(week, handout | {CHECKS_FILE: checks_file(checks)}))
    notebook["cells"].sort(key=lambda cell: cell["id"] in texts)  # the unpacking cell goes first

    # The page reads this. `began_as` tells it which cells a student has changed.
    notebook["metadata"]["losslab_site"] = {
        "week": week,
        "version": files.digest(texts, beside),
        "has_points": has_points,
        "began_as": texts,
        "kernelspec": notebook["metadata"]["kernelspec"],
    }
    notebook["metadata"]["kernelspec"] = KERNEL
    return json.dumps(notebook).encode()


def _stills(released: dict[str, Any]) -> dict[str, Any]:
    """Each figure's stored picture, by its cell's text, for when matplotlib cannot be fetched."""
    stills = {}
    for cell in released["cells"]:
        pictures = [out for out in cell.get("outputs", []) if "image/png" in out.get("data", {})]
        if len(pictures) == 1:
            png = base64.b64decode("".join(pictures[0]["data"]["image/png"]))
            description = "".join(pictures[0]["data"]["text/plain"])
            # As HTML, since JupyterLite gives a plain picture no description.
            data = {"text/html": _img(png, description), "text/plain": description}
            stills["".join(cell["source"]).strip()] = {"data": data, "metadata": {}}
    return stills
