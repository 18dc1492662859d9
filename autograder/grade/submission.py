"""Grade one submission. Every pool calls `grade_submission`, which needs no gradebook."""

import threading

from ..course.submitted import Submitted
from ..problem import Problem
from ..sandbox.backends import Isolation
from .bundle import Bundle
from .grader import Grader
from .result import Graded

ISOLATED = Isolation()


_thread = threading.local()


def grade_submission(
    bundle: Bundle, submitted: Submitted, student: str = "", isolation: Isolation = ISOLATED
) -> Graded:
    """`student` seeds the hidden inputs. Each thread keeps a warm process for its last bundle."""
    grader = getattr(_thread, "grader", None)
    if grader is None or (grader.bundle, grader.isolation) != (bundle, isolation):
        close_grader()
        grader = Grader(bundle, isolation)
        _thread.grader = grader
    try:
        graded = grader.grade(student, submitted)
    except Problem:
        close_grader()  # its warm process may be what failed
        raise
    graded.passed_over = grader.passed_over
    return graded


def close_grader() -> None:
    """End this thread's warm process, if it has one."""
    if grader := vars(_thread).pop("grader", None):
        grader.close()
