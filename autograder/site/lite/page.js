// The bar above a notebook: it saves as the student types, downloads the work, and says when the
// week has changed.
import { carryOver, UNPACKING_CELL } from "./carry_over.js";

const SAVE_AFTER_MS = 300;
const LOOK_EVERY_MS = 50;

const part = (name) => document.getElementById(`losslab-${name}`);
const pause = (ms) => new Promise((done) => setTimeout(done, ms));

function say(text, hasFailed = false) {
  part("state").textContent = text;
  part("state").classList.toggle("losslab-failed", hasFailed);
}

async function openedNotebook() {
  while (!window.jupyterapp?.shell.currentWidget?.context) await pause(LOOK_EVERY_MS);
  const panel = window.jupyterapp.shell.currentWidget;
  await panel.context.ready;
  return panel;
}

function saveAsTheyType({ context }) {
  let timer;
  let saving = Promise.resolve();
  let isWaiting = false;

  async function saveOnce() {
    try {
      await context.save();
      if (!isWaiting) say("Saved");
    } catch {
      say("Not saved. Download your work.", true);
    }
  }

  // One at a time, or the second would take the first for another tab's.
  function save() {
    clearTimeout(timer);
    if (isWaiting) saving = saving.then(saveOnce);
    isWaiting = false;
    return saving;
  }

  context.model.contentChanged.connect(() => {
    if (isWaiting) return;
    isWaiting = true;
    say("Saving…");
    timer = setTimeout(save, SAVE_AFTER_MS);
  });
  document.addEventListener("visibilitychange", save);
  addEventListener("beforeunload", (leaving) => {
    if (isWaiting) leaving.preventDefault();
    save();
  });
  say("Ready");
  return save;
}

// From the page and not from storage, so that it has the last key press even if saving fails.
function download({ context }) {
  const notebook = context.model.toJSON();
  const site = notebook.metadata.losslab_site;
  if (site) notebook.metadata.kernelspec = site.kernelspec; // so that it opens in any Jupyter
  const file = new Blob([JSON.stringify(notebook, null, 1)], { type: "application/x-ipynb+json" });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = context.path.split("/").pop();
  link.click();
}

// A student need not know of the cell that unpacks the checks. It runs whenever Python starts.
function unpackAtEachStart({ content, sessionContext }) {
  const cell = content.widgets.find(({ model }) => model.id === UNPACKING_CELL);
  cell?.hide();
  if (cell === content.activeCell) content.activeCellIndex++;
  const code = cell?.model.sharedModel.getSource() ?? "";
  let isUnpacked = false;

  function unpack() {
    const kernel = sessionContext.session?.kernel;
    if (!kernel) return;
    if (kernel.status.includes("restarting")) {
      isUnpacked = false;
    } else if (!isUnpacked) {
      isUnpacked = true;
      part("starting").hidden = false;
      kernel.requestExecute({ code, silent: true }).onReply = () => {
        part("starting").hidden = true;
      };
    }
  }

  sessionContext.statusChanged.connect(unpack);
  sessionContext.kernelChanged.connect(() => {
    isUnpacked = false;
    unpack();
  });
  unpack();
}

// Python in a browser cannot be interrupted, so the stop button offers a restart.
function stopByRestarting({ commands }, { sessionContext }) {
  commands.commandExecuted.connect((_, { id }) => {
    if (id === "notebook:interrupt-kernel" && sessionContext.session?.kernel?.status === "busy") {
      commands.execute("notebook:restart-kernel");
    }
  });
}

async function moveToTheNewVersion(app, { context }, current, save) {
  const { contents } = app.serviceManager;
  const store = (path, content) => contents.save(path, { type: "notebook", format: "json", content });
  await save();
  const earlier = context.model.toJSON();
  const now = new Date().toISOString().slice(0, 19).replaceAll(":", "-");
  await store(`${earlier.metadata.losslab_site.week}-until-${now}.ipynb`, earlier);
  await store(context.path, carryOver(earlier, current));
  location.reload();
}

async function sayIfTheWeekHasChanged(app, panel, site, save) {
  const name = `${site.week}.ipynb`;
  const published = await fetch(`../files/${name}`, { cache: "no-cache" });
  if (!published.ok) return;
  const current = await published.json();
  if (current.metadata.losslab_site.version === site.version) return;
  if (panel.context.path.startsWith(`${site.week}-until-`)) {
    part("current").href = `?path=${name}`;
    part("earlier").hidden = false;
    return;
  }
  part("changed").hidden = false;
  part("carry-over").onclick = () => {
    part("carry-over").disabled = true;
    moveToTheNewVersion(app, panel, current, save).catch(() => {
      say("Nothing was moved. Download your work.", true);
    });
  };
}

// JupyterLite lays itself out again only when the window changes.
new ResizeObserver(() => dispatchEvent(new Event("resize"))).observe(part("bar"));

const panel = await openedNotebook();
const app = window.jupyterapp;
const save = saveAsTheyType(panel);
const site = panel.context.model.getMetadata("losslab_site");
part("download").onclick = () => download(panel);
part("download").disabled = false;
unpackAtEachStart(panel);
stopByRestarting(app, panel);
if (site) {
  part("back").href = `../../${site.week}.html`;
  if (!site.has_points) part("download").textContent = "Download a copy";
  await sayIfTheWeekHasChanged(app, panel, site, save);
}
