"""One function for each command: call the work, and say what came of it.

Each imports what it needs when it runs, because nbgrader and matplotlib are slow to load.
"""

from .canvas import send
from .course import build, close, demo, init, lab, new, release, site, upgrade
from .grade import grade
from .mark import mark
from .policies import extend, group
from .term import collect, enrol, export, feedback, log, report, restore, status

__all__ = [
    "build",
    "close",
    "collect",
    "demo",
    "enrol",
    "export",
    "extend",
    "feedback",
    "grade",
    "group",
    "init",
    "lab",
    "log",
    "mark",
    "new",
    "release",
    "report",
    "restore",
    "send",
    "site",
    "status",
    "upgrade",
]
