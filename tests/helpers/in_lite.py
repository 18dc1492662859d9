"""Work in a site's JupyterLite as a student does."""

from playwright.sync_api import expect

PATIENCE_MS = 300_000
RUN = """async ([code, cellId]) => {
    const ran = { said: "", trouble: "", pictures: 0 };
    const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
    const asked = kernel.requestExecute({ code }, true, { cellId });
    asked.onIOPub = ({ content }) => {
        if (content.traceback || content.name === "stderr") {
            ran.trouble += content.traceback ?? content.text;
        } else {
            ran.said += content.text ?? content.data?.["text/plain"] ?? "";
            ran.pictures += Boolean(content.data?.["text/html"]?.startsWith("<img"));
        }
    };
    await asked.done;
    return ran;
}"""


def new_page(browser, device):
    """In a browser profile of its own. Errors that no script catches go to `page.errors`."""
    page = browser.new_context(**device).new_page()
    page.context.set_default_timeout(PATIENCE_MS)
    page.errors = []
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    return page


def opened(page):
    expect(page.locator("#losslab-download")).to_be_enabled()


def open_week(page, site, week):
    page.goto(f"{site}/{week}.html")
    page.get_by_role("link", name="Work in your browser").first.click()
    opened(page)


def press_run(page, place):
    """With the toolbar's button, since a phone has no Shift+Enter."""
    place.locator(".cm-content").click()
    page.locator("[data-jp-item-name=run]").click()


def type_into(page, place, source):
    place.locator(".cm-content").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(source)


def saved(page):
    expect(page.locator("#losslab-state")).to_have_text("Saved")


def download(page):
    with page.expect_download() as started:
        page.locator("#losslab-download").click()
    return started.value


def run_everything(page):
    page.evaluate("async () => { await jupyterapp.commands.execute('notebook:run-all-cells') }")


def run_in_the_kernel(page, code, cell_id=""):
    """What the code `said`, its errors and warnings as `trouble`, and its number of `pictures`."""
    page.wait_for_function("jupyterapp.shell.currentWidget.sessionContext.session?.kernel")
    return page.evaluate(RUN, [code, cell_id])
