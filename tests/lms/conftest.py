import pytest
from small_term import Term

from autograder.sandbox.launch import why_no_isolation


@pytest.fixture
def term(tmp_path):
    if why_no_isolation():
        pytest.skip("this system cannot isolate")
    return Term.start(tmp_path / "course")
