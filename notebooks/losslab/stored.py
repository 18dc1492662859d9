"""The week's `checks.json`: the visible checks' inputs and outputs, and questions without keys."""

import functools
import json
from pathlib import Path
from typing import Any

CHECKS_FILE = "checks.json"


@functools.cache
def _read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes())


def stored() -> dict[str, Any]:
    # A one-file notebook unpacks its checks into the package. The working folder may then hold
    # another week's.
    package = Path(__file__).parent
    for folder in (package, Path.cwd(), package.parent):
        if (folder / CHECKS_FILE).exists():
            return _read(folder / CHECKS_FILE)
    raise FileNotFoundError(
        f"{CHECKS_FILE} is missing. Keep the notebook in the folder that it came in."
    )
