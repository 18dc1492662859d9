"""Walk every control of every lecture on a built site, in Chromium.

losslab site site && python benchmarks/moving.py site

A response runs from a control's input event until its frame has been painted and the browser
has begun to show it. Each control goes through all of its values, and then jumps between its ends.
"""

import statistics
import sys
from pathlib import Path

import harness  # noqa: F401 - it puts the tests' helpers on the path
from in_chromium import launched, served
from playwright.sync_api import Browser, Page, ViewportSize

MOST_MILLISECONDS, MOST_BYTES = 50, 1_000_000
PHONE, LAPTOP = ViewportSize(width=390, height=844), ViewportSize(width=1440, height=900)
LOADED = """() => ["navigation", "resource"]
    .flatMap((type) => performance.getEntriesByType(type))
    .reduce((sum, entry) => sum + entry.transferSize, 0)"""
WALK = """async (input) => {
    const figure = input.closest(".live-figure");
    const last = input.options ? input.options.length - 1 : Number(input.max);
    const times = [];
    for (const position of [...Array(last + 1).keys(), 0, last]) {
        if (position === Number(input.value)) continue;
        const painted = new Promise((done) => {
            const observer = new MutationObserver(() => done(observer.disconnect()));
            observer.observe(figure, { attributeFilter: ["data-frame"] });
        });
        const began = performance.now();
        input.value = position;
        input.dispatchEvent(new Event("input", { bubbles: true }));
        await painted;
        await new Promise(requestAnimationFrame);
        times.push(performance.now() - began);
    }
    return times;
}"""


def first_load(browser: Browser, address: str, screen: ViewportSize) -> int:
    """Bytes, with an empty cache and no compression, before the reader does anything."""
    with browser.new_page(viewport=screen) as page:
        page.goto(address, wait_until="networkidle")
        return page.evaluate(LOADED)


def responses(page: Page) -> list[float]:
    times = []
    for figure in page.locator(".live-figure[data-frames]").all():
        figure.hover()
        figure.locator("canvas").wait_for()
        for control in figure.locator("input, select").all():
            times += control.evaluate(WALK)
    return times


def walk(browser: Browser, address: str) -> bool:
    """Print a line about a page. Returns whether it is within both limits."""
    loaded = max(first_load(browser, address, screen) for screen in (PHONE, LAPTOP))
    with browser.new_page(viewport=LAPTOP) as page:
        page.goto(address)
        times = responses(page) or [0]
        controls = page.locator(".live-control").count()
    name = address.rpartition("/")[2]
    print(
        f"{name:12} first load {loaded / 1000:4.0f} kB, {controls:2} controls,"
        f" median {statistics.median(times):3.0f} ms, slowest {max(times):3.0f} ms"
    )
    return loaded < MOST_BYTES and max(times) <= MOST_MILLISECONDS


def main(site: Path) -> None:
    names = []
    for path in sorted(site.glob("*.html")):
        if "data-frames" in path.read_text(encoding="utf-8") and "slides" not in path.name:
            names.append(path.name)
    if not names:
        sys.exit(f"{site} has no page with a moving figure. Build it with `losslab site {site}`.")
    with served(site) as root, launched() as browser:
        over = [name for name in names if not walk(browser, f"{root}/{name}")]
    if over:
        sys.exit(f"Over a limit: {', '.join(over)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
