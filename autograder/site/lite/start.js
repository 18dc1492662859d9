// JupyterLite starts Python through this module, in the kernel's worker.
import { loadPyodide as loadPlainPyodide } from "./pyodide.mjs";

const PATIENCE_MS = 8000;
const START_UP = "/tmp/start.py";

const beside = (name) => new URL(name, import.meta.url).href;
const isElsewhere = (entry) => entry.file_name.includes("://");

async function answers(address) {
  try {
    const asked = { method: "HEAD", signal: AbortSignal.timeout(PATIENCE_MS) };
    return (await fetch(address, asked)).ok;
  } catch {
    return false;
  }
}

// Pyodide would wait for minutes on a host that a firewall silences.
async function lockOfWhatCanBeReached() {
  const lock = await (await fetch(beside("pyodide-lock.json"), { cache: "no-cache" })).json();
  if (!(await answers(lock.packages.matplotlib.file_name))) {
    const inTheSite = Object.entries(lock.packages).filter(([, entry]) => !isElsewhere(entry));
    lock.packages = Object.fromEntries(inTheSite);
  }
  return lock;
}

export async function loadPyodide(options) {
  const lock = await lockOfWhatCanBeReached();
  const pyodide = await loadPlainPyodide({
    ...options,
    lockFileContents: lock,
    packageBaseUrl: beside("./"),
    packages: options.packages.filter((name) => name in lock.packages),
    env: { PYTHONSTARTUP: START_UP },
  });
  pyodide.FS.writeFile(START_UP, await (await fetch(beside("start.py"))).text());
  return pyodide;
}
