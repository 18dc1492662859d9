"""Build hook: put the course in the wheel, so that `losslab init` works without the checkout."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleCourse(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        handouts = [path.parent for path in root.glob("notebooks/*/*.ipynb")]
        others = (
            "source",
            "solutions",
            "notebooks/syllabus.md",
            "nbgrader_config.py",
            ".gitignore",
        )
        for path in [*handouts, *(root / name for name in others)]:
            build_data["force_include"][str(path)] = (
                f"autograder/bundled/{path.relative_to(root).as_posix()}"
            )
