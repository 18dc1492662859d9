"""JupyterLite in Chromium. `make test-lite` runs these, and `make test` does not."""

import pytest
from classroom import ENVIRONMENT
from in_chromium import launched
from in_lite import PATIENCE_MS

from autograder.site.lite.ways import SWITCH


@pytest.fixture(scope="module", autouse=True)
def with_lite():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv(SWITCH)
        patch.delitem(ENVIRONMENT, SWITCH)
        yield


@pytest.fixture(scope="module")
def browser():
    with launched(PATIENCE_MS) as opened:
        yield opened
