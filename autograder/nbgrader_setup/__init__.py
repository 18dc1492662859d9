"""Send nbgrader's own commands and Formgrader's buttons through losslab."""

import sys

from traitlets.config import Config


def configure(c: Config) -> None:
    """A course's `nbgrader_config.py` calls this."""
    c.CourseDirectory.source_directory = "solutions"
    c.CourseDirectory.release_directory = "notebooks"
    c.ExchangeFactory.release_assignment = f"{__name__}.exchange.Release"
    c.ExchangeFactory.collect = f"{__name__}.exchange.Collect"
    c.ExchangeFactory.release_feedback = f"{__name__}.exchange.ReleaseFeedback"
    c.HTMLExporter.preprocessors = [f"{__name__}.formgrader.marking_page.MarkingPage"]
    if "nbgrader" in sys.modules:  # our own commands read the file too, and mostly do without it
        from .formgrader import install

        install()
