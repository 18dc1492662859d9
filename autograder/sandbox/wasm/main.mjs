// Runs Pyodide under Deno. "build" starts it afresh, and prints a snapshot of its memory.
// "serve" carries on from that snapshot, and answers the grader on standard input and output.
import { receiveFiles } from "./files.mjs";
import { startAfresh, startFromSnapshot } from "./start.mjs";

const GUEST = "autograder.sandbox.wasm.guest";
const ENTER_ONLY = 0o111;
const SIGALRM = 14;
const PULSE_MILLISECONDS = 200;
const LOOKS_PER_CLOCK_READING = 16;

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

/** Python looks here for a signal, every 50 jumps or calls. Now and then it is given one. */
class Pulse {
  looks = 0;
  last = performance.now();

  get 0() {
    this.looks += 1;
    const readsClock = this.looks % LOOKS_PER_CLOCK_READING === 0;
    if (!readsClock || performance.now() - this.last < PULSE_MILLISECONDS) {
      return 0;
    }
    this.last = performance.now();
    return SIGALRM;
  }

  set 0(_cleared) {}
}

async function build(env) {
  const pyodide = await startAfresh(env);
  pyodide.runPython(`import ${GUEST} as guest; guest.prepare()`);
  write(pyodide.makeMemorySnapshot());
}

async function serve(env) {
  const pyodide = await startFromSnapshot(env);
  receiveFiles(pyodide.FS, env.HOME);
  pyodide.FS.chmod("/", ENTER_ONLY); // as under the other back ends
  const pulse = new Pulse();
  pyodide.setStdin({ read });
  pyodide.setStdout({ write });
  pyodide.setInterruptBuffer(pulse);
  try {
    pyodide.pyimport(GUEST).serve(() => pulse.looks);
  } catch (error) {
    if (error instanceof RangeError) {
      write(new TextEncoder().encode('@{"is_too_deep": true}\n'));
    }
    throw error;
  }
}

const [mode, variables] = Deno.args;
if (mode === "build") {
  await build(JSON.parse(variables));
} else {
  await serve(JSON.parse(variables));
}
Deno.exit(0);
