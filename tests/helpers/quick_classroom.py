"""A course whose commands run in the test's own process, which saves seconds for each."""

import contextlib
import io
from concurrent.futures import Future
from unittest import mock

import pytest
from classroom import CANNOT_ISOLATE, Classroom

from autograder import cli
from autograder.grade import pool
from autograder.grade.submission import grade_submission
from autograder.problem import Problem
from autograder.sandbox.backends import Isolation


@contextlib.contextmanager
def _pool_of_this_thread(bundle, isolation, size):
    if CANNOT_ISOLATE:
        pytest.skip(CANNOT_ISOLATE)

    def submit(student, submitted):
        # With no folder named as private, copies of a course can share one warm process.
        future = Future()
        future.set_result(grade_submission(bundle, submitted, student, Isolation(isolation.name)))
        return future

    yield pool.Pool(submit, 1)


class QuickClassroom(Classroom):
    """Commands run in this process. Grading is real, in the sandbox, but starts no workers."""

    local_pool = staticmethod(_pool_of_this_thread)

    def run(self, *arguments):
        with (
            contextlib.chdir(self.root),
            contextlib.redirect_stdout(io.StringIO()) as said,
            mock.patch.object(pool, "local_pool", self.local_pool),
        ):
            cli.run([str(argument) for argument in arguments])
        return said.getvalue()

    def refuses(self, *arguments):
        with pytest.raises(Problem) as refusal:
            self.run(*arguments)
        return str(refusal.value)

    def grade(self, week="week03", *options):
        """No record has a `line`, since the search for it takes longer than grading."""
        with mock.patch("autograder.later_hints.find_later_hints"):
            return self.grade_with_lines(week, *options)

    def grade_with_lines(self, week="week03", *options):
        return super().grade(week, *options)
