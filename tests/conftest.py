"""What every test may ask for. The modules in `helpers` are imported by their bare names.

A fixture imports its helper only when it is used, since nbgrader and Playwright are slow to load.
"""

import os
import sys

import pytest
from classroom import ENVIRONMENT

# As in the `losslab` command: jsonschema would spend a second on this optional grammar.
sys.modules.setdefault("rfc3987_syntax", None)
os.environ["PATH"] = ENVIRONMENT["PATH"]  # nbgrader starts `alembic` by name
# JupyterLite needs a download, and is slow to build. tests/lite switches it on again.
os.environ["LOSSLAB_NO_LITE"] = ENVIRONMENT["LOSSLAB_NO_LITE"] = "1"


@pytest.fixture
def term(tmp_path):
    """A built course of one small week, with no students yet."""
    from small_term import Term

    return Term.start(tmp_path / "course")


@pytest.fixture(scope="module")
def browser():
    from in_chromium import launched

    with launched() as opened:
        yield opened
