"""Send nbgrader's own commands and Formgrader's buttons through losslab."""

import sys

from traitlets.config import Config


def configure(c: Config) -> None:
    """A course's `nbgrader_config.py` calls this."""
    c.CourseDirectory.source_directory = "solutions"
    c.CourseDirectory.release_directory = "notebooks"
    c.HTMLExporter.preprocessors = [f"{__name__}.formgrader.marking_page.MarkingPage"]
    if "nbgrader" in sys.modules:  # our own commands read the file too, and mostly do without it
        from ..adapter import commands
        from . import exchange, formgrader

        commands.install(**exchange.STEPS)
        formgrader.install()
