import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]


@pytest.fixture(scope="module")
def browser():
    path = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not path:
        pytest.skip("these tests need Chromium or Chrome on the PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="module")
def page(browser):
    """Requests that would leave this machine are stopped, and listed in `page.outside`."""
    page = browser.new_context(viewport={"width": 1280, "height": 900}).new_page()
    page.set_default_timeout(30_000)
    page.outside = []
    page.context.route(
        lambda url: url.startswith("http") and not url.startswith("http://127.0.0.1"),
        lambda route: (page.outside.append(route.request.url), route.abort()),
    )
    return page
