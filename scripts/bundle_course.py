"""Build hook: put the course in the wheel, so that `losslab init` works without the checkout."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BESIDE_THE_HANDOUTS = (
    "source",
    "solutions",
    "notebooks/syllabus.md",
    "nbgrader_config.py",
    ".gitignore",
)


class BundleCourse(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        paths = [notebook.parent for notebook in root.glob("notebooks/*/*.ipynb")]
        paths += [root / name for name in BESIDE_THE_HANDOUTS]
        for path in paths:
            name = path.relative_to(root).as_posix()
            build_data["force_include"][str(path)] = f"autograder/bundled/{name}"
