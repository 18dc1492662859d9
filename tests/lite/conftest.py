"""JupyterLite in Chromium. `make test-lite` runs these, and `make test` does not."""

import pytest
from classroom import ENVIRONMENT
from in_lite import chromium
from playwright.sync_api import sync_playwright

from autograder.site.lite.ways import SWITCH


@pytest.fixture(scope="module", autouse=True)
def with_lite():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv(SWITCH)
        patch.delitem(ENVIRONMENT, SWITCH)
        yield


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield chromium(playwright)
