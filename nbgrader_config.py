"""nbgrader's settings for this course. The syllabus is in source/course.toml."""

from pathlib import Path

from autograder.nbgrader_setup import configure

c = get_config()  # noqa: F821
configure(c)

here = Path(__file__).resolve().parent
c.CourseDirectory.root = str(here)
c.CourseDirectory.course_id = "losslab"

# This suits one machine. On a JupyterHub, delete it, so that the hub's exchange is used.
c.Exchange.root = str(here / "exchange")
