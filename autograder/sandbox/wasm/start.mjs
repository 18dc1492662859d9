// Starts Pyodide, afresh or from a snapshot. Each student needs a start, so it has to be quick.
// This relies on the insides of the pinned version of Pyodide.
import { addLibraries, readInto } from "./files.mjs";

const SITE_PACKAGES = "/lib/python3.14/site-packages";
// The compiled modules that are imported before the snapshot is taken.
const COMPILED = /numpy\/(_core\/_multiarray_umath|linalg\/_umath_linalg|random\/).*\.so$/;
// A snapshot starts with a header, which says at this place how long it is. The memory follows.
const HEADER_LENGTH_AT = 4;

/** Pyodide takes Deno for Node, whose modules are slow to load. Here it needs only to read files. */
function poseAsPlainJavaScript() {
  delete globalThis.process;
  globalThis.window = globalThis; // so that it asks `crypto` for random bytes
  globalThis.read = globalThis.load = Deno.readTextFileSync;
  globalThis.readbuffer = (path) => Deno.readFileSync(path).buffer;
}

/** As `import` of Pyodide's large module, but Deno would parse that twice. */
function importRuntime() {
  const source = Deno.readTextFileSync("pyodide.asm.mjs")
    .replaceAll("import.meta.url", '"file:///"')
    .replace("export default", "return");
  return new Function(`"use strict"; ${source}`)();
}

/** A snapshot has only memory. So compiled code is always loaded first, at the same addresses. */
function loadLibraries(module) {
  const compiled = addLibraries(module.FS, SITE_PACKAGES).filter((path) => COMPILED.test(path));
  for (const path of compiled) {
    // The search for undefined symbols goes through all that are loaded, so once is enough.
    const allowUndefined = path !== compiled.at(-1);
    module.loadDynamicLibrary(path, { global: false, nodelete: true, allowUndefined }, {});
  }
}

async function load(options, afterLibraries) {
  poseAsPlainJavaScript();
  const { loadPyodide } = await import("./pyodide.mjs");
  const createModule = importRuntime();
  return loadPyodide({
    ...options,
    indexURL: "./",
    lockFileContents: Deno.readTextFileSync("pyodide-lock.json"),
    packageBaseUrl: "./",
    stdout: console.error,
    _sysExecutable: "python",
    createPyodideModule(settings) {
      settings.onRuntimeInitialized = function () {
        loadLibraries(this);
        afterLibraries(this);
      };
      return createModule(settings);
    },
  });
}

export function startAfresh(env) {
  return load({ env, _makeSnapshot: true }, () => {});
}

/** Pyodide is given only the header. The memory is read straight to its place, to save a copy. */
export function startFromSnapshot(env) {
  const snapshot = Deno.openSync("snapshot");
  snapshot.seekSync(HEADER_LENGTH_AT, Deno.SeekMode.Start);
  const [headerLength] = new Uint32Array(readInto(new Uint8Array(4), snapshot).buffer);
  snapshot.seekSync(0, Deno.SeekMode.Start);
  const header = readInto(new Uint8Array(headerLength), snapshot);
  const memoryLength = snapshot.statSync().size - headerLength;
  return load({ env, _loadSnapshot: header }, (module) => {
    module.growMemory(memoryLength);
    readInto(module.HEAPU8.subarray(0, memoryLength), snapshot);
  });
}
