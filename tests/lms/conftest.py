import pytest
from small_term import Term

from autograder.sandbox.launch import ConfinedLauncher


@pytest.fixture
def term(tmp_path):
    if ConfinedLauncher.why_not():
        pytest.skip("this system cannot isolate")
    return Term.start(tmp_path / "course")
