import pytest
from in_chromium import PATIENCE_MS


@pytest.fixture(scope="module")
def page(browser):
    """Requests that would leave this machine are stopped, and listed in `page.outside`."""
    page = browser.new_context(viewport={"width": 1280, "height": 900}).new_page()
    page.set_default_timeout(PATIENCE_MS)
    page.outside = []
    page.context.route(
        lambda url: url.startswith("http") and not url.startswith("http://127.0.0.1"),
        lambda route: (page.outside.append(route.request.url), route.abort()),
    )
    return page
