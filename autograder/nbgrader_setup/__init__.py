"""Send nbgrader's own commands and Formgrader's buttons through losslab. A course's `nbgrader_config.py` calls this."""

import functools

from nbgrader import api, converters
from sqlalchemy import event
from traitlets.config import Config

from .forward import forward
from .gradebook import log_mark, notebook_submissions


def configure(c: Config) -> None:
    c.CourseDirectory.source_directory = "solutions"
    c.CourseDirectory.release_directory = "notebooks"
    c.ExchangeFactory.release_assignment = "autograder.exchange.Release"
    c.ExchangeFactory.collect = "autograder.exchange.Collect"
    c.ExchangeFactory.release_feedback = "autograder.exchange.ReleaseFeedback"
    c.HTMLExporter.preprocessors = ["autograder.nbgrader_setup.formgrader.OfflineAndSafe"]
    _replace_what_has_no_setting()


@functools.cache  # once, although Formgrader loads the configuration for every request
def _replace_what_has_no_setting() -> None:
    forward(converters.Autograde, "grade")
    forward(converters.GenerateFeedback, "feedback", "--no-release")
    forward(converters.GenerateAssignment, "build")
    event.listen(api.Grade, "before_update", log_mark)
    api.Gradebook.notebook_submissions = notebook_submissions
