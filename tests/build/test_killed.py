"""A build may be killed at any moment."""

import pytest
from small_term import (
    LESSON,
)


@pytest.mark.parametrize("writes", [2, 3, 4])
def test_a_build_that_is_killed_is_mended_by_the_next(term, writes):
    term.edit(LESSON, "Write the range", "Now write the range")
    assert term.killed(2 * writes, "build")
    term.edit(LESSON, "Now write the range", "Please write the range")
    assert "built" in term.run("build") and "match" in term.run("build", "--check")
