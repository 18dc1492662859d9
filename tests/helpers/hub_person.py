"""Someone who has logged in to the hub, in a browser of their own."""

from jupyter_lab import cell, do, wait_for_kernel, write
from playwright.sync_api import expect

IN_A_TERMINAL = """async command => {
  const terminal = await jupyterapp.serviceManager.terminals.startNew();
  let shown = "";
  const status = await new Promise(resolve => {
    terminal.messageReceived.connect((_, message) => {
      if (message.type === "stdout") shown += message.content[0];
      const ended = shown.match(/ended with (\\d+)\\./);
      if (ended) resolve(Number(ended[1]));
    });
    const line = `(${command}) > ~/said.txt 2>&1 < /dev/null; echo "ended with $?."\\n`;
    terminal.send({type: "stdin", content: [line]});
  });
  await terminal.shutdown();
  return status;
}"""


class Person:
    def __init__(self, machine, browser, name):
        self.name = machine.names[name]
        self.home = machine.folder / "home" / self.name
        self.server = f"{machine.address}/user/{self.name}"
        context = browser.new_context(viewport={"width": 1280, "height": 900})
        context.set_default_timeout(60_000)
        context.route(
            lambda url: url.startswith("http") and not url.startswith(machine.address),
            lambda route: route.abort(),
        )
        self.page = context.new_page()
        self.page.goto(f"{machine.address}/hub/login")
        self.page.get_by_label("Username").fill(self.name)
        self.page.get_by_label("Password").fill(machine.password)
        self.page.get_by_role("button", name="Sign in").click(no_wait_after=True)

    def wait_for_lab(self):
        expect(self.page.locator(".jp-Launcher")).to_be_visible(timeout=120_000)

    def run(self, command, ok=True):
        """Type a command in a JupyterLab terminal, and return what it said."""
        status = self.page.evaluate(IN_A_TERMINAL, command)
        said = (self.home / "said.txt").read_text()
        assert (status == 0) == ok and "Traceback" not in said, said
        return said

    def press(self, button, among, week):
        """Press a button of Assignment List."""
        do(self.page, "nbgrader:open-assignment-list")
        with self.page.expect_response("**/assignments?*"):
            self.page.locator("#refresh_assignments_list").click()
        row = self.page.locator(f"#{among}_assignments_list .list_item", has_text=week)
        with self.page.expect_response(lambda reply: reply.request.method == "POST") as pressed:
            row.get_by_role("button", name=button, exact=True).first.click()
        assert pressed.value.json()["success"], pressed.value.json()

    def fetch(self, week):
        self.press("Fetch", "released", week)

    def submit(self, week):
        self.press("Submit", "fetched", week)

    def feedback(self, week):
        """Fetch it, and return the newest page."""
        self.press("Fetch Feedback", "submitted", week)
        expect(self.page.locator("#submitted_assignments_list")).to_contain_text("view feedback")
        return max(self.home.glob(f"{week}/feedback/*/*.html")).read_text()

    def open(self, path):
        do(self.page, "docmanager:open", path=path)
        wait_for_kernel(self.page)

    def answer(self, in_place_of, answer):
        write(self.page, cell(self.page, in_place_of), answer)

    def save_and_close(self):
        self.page.evaluate("async () => { await jupyterapp.shell.currentWidget.context.save() }")
        self.page.evaluate("jupyterapp.shell.currentWidget.dispose()")

    def visit(self, address):
        """Open a page in a new tab, and return it with the reply's status."""
        tab = self.page.context.new_page()
        return tab, tab.goto(address).status
