// Runs Pyodide under Deno. "build" starts it afresh and prints a snapshot of its memory.
// "serve" carries on from that snapshot, and answers the grader on standard input and output.
import { loadPyodide } from "./pyodide.mjs";
import createModule from "./pyodide.asm.mjs";

const SITE_PACKAGES = "/lib/python3.14/site-packages";
const SCRATCH = "/scratch";
// The compiled modules that are imported before the snapshot is taken.
const COMPILED = /numpy\/(_core\/_multiarray_umath|linalg\/_umath_linalg|random\/).*\.so$/;
const SIGALRM = 14;
const PULSE_MILLISECONDS = 200;
const LOOKS_PER_CLOCK_READING = 16;

const isBuilding = Deno.args[0] === "build";

function write(bytes) {
  try {
    for (let done = 0; done < bytes.length; ) {
      done += Deno.stdout.writeSync(bytes.subarray(done));
    }
  } catch {
    Deno.exit(1); // the grader has gone
  }
  return bytes.length;
}

function read(into) {
  return Deno.stdin.readSync(into) ?? 0;
}

function readExactly(length) {
  const bytes = new Uint8Array(length);
  for (let done = 0; done < length; ) {
    done += read(bytes.subarray(done)) || Deno.exit(1);
  }
  return bytes;
}

/** Copy the files of `image.pack` into Pyodide's file system, which lies in memory. */
function unpack(FS, folder, take) {
  const length = new DataView(take(4).slice().buffer).getUint32(0);
  const sizes = JSON.parse(new TextDecoder().decode(take(length)));
  for (const [name, size] of sizes) {
    const path = `${folder}/${name}`;
    FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    FS.writeFile(path, take(size), { canOwn: true });
  }
  return sizes.map(([name]) => `${folder}/${name}`);
}

/** A snapshot has only memory. So both modes load compiled code first, at the same addresses. */
function createWithLibraries(settings) {
  settings.onRuntimeInitialized = function () {
    const packed = Deno.readFileSync("libraries");
    let done = 0;
    const paths = unpack(this.FS, SITE_PACKAGES, (size) => packed.subarray(done, (done += size)));
    for (const path of paths.filter((path) => COMPILED.test(path))) {
      this.loadDynamicLibrary(path, { global: false, nodelete: true }, {});
    }
    if (!isBuilding) {
      this.growMemory(settings.INITIAL_MEMORY); // Pyodide asks for this, and is not heard
    }
  };
  return createModule(settings);
}

/** Python looks here for a signal, every 50 jumps or calls. Now and then it is given one. */
class Pulse {
  looks = 0;
  last = performance.now();

  get 0() {
    this.looks += 1;
    if (this.looks % LOOKS_PER_CLOCK_READING || performance.now() - this.last < PULSE_MILLISECONDS) {
      return 0;
    }
    this.last = performance.now();
    return SIGALRM;
  }

  set 0(_cleared) {}
}

const pyodide = await loadPyodide({
  indexURL: import.meta.dirname,
  createPyodideModule: createWithLibraries,
  env: { ...JSON.parse(Deno.args[1]), HOME: SCRATCH, TMPDIR: SCRATCH, IPYTHONDIR: "/tmp" },
  stdout: console.error,
  _sysExecutable: "python",
  _makeSnapshot: isBuilding,
  _loadSnapshot: isBuilding ? undefined : Deno.readFileSync("snapshot"),
});

if (isBuilding) {
  pyodide.runPython("import autograder.sandbox.wasm.guest as guest; guest.prepare()");
  write(pyodide.makeMemorySnapshot());
} else {
  unpack(pyodide.FS, SCRATCH, readExactly);
  const pulse = new Pulse();
  pyodide.setStdin({ read });
  pyodide.setStdout({ write });
  pyodide.setInterruptBuffer(pulse);
  try {
    pyodide.pyimport("autograder.sandbox.wasm.guest").serve(() => pulse.looks);
  } catch (error) {
    if (error instanceof RangeError) {
      write(new TextEncoder().encode('@{"is_too_deep": true}\n'));
    }
    throw error;
  }
}
Deno.exit(0);
