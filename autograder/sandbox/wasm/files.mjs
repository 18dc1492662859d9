// Fills Pyodide's file system, which lies in memory, with what `image.pack` has packed.

const LENGTH_BYTES = 4;
const FILE_MODE = 0o100666;

/** The next bytes of an open file, or of standard input. */
export function readInto(bytes, source) {
  for (let done = 0; done < bytes.length; ) {
    const count = source.readSync(bytes.subarray(done));
    if (!count) {
      Deno.exit(1); // the grader has gone, or the image is damaged
    }
    done += count;
  }
  return bytes;
}

function read(size, source) {
  return readInto(new Uint8Array(size), source);
}

/** The name and the size of each file in a pack. Their contents follow, in the same order. */
function readSizes(source) {
  const length = new DataView(read(LENGTH_BYTES, source).buffer).getUint32(0);
  return JSON.parse(new TextDecoder().decode(read(length, source)));
}

function splitPath(path) {
  const slash = path.lastIndexOf("/");
  return [path.slice(0, slash), path.slice(slash + 1)];
}

/** Copy in the submission's files, which the grader sends first. */
export function receiveFiles(FS, root) {
  for (const [name, size] of readSizes(Deno.stdin)) {
    const path = `${root}/${name}`;
    FS.mkdirTree(splitPath(path)[0]);
    FS.writeFile(path, read(size, Deno.stdin), { canOwn: true });
  }
}

/** Give a file of Pyodide's its contents only when they are first wanted. */
function fillLater(file, size, readContents) {
  let contents;
  file.usedBytes = size;
  Object.defineProperty(file, "contents", {
    get: () => (contents ??= readContents()),
    set: (changed) => (contents = changed),
  });
}

/** List the libraries' files, and return their paths. Few of the thousand are ever read. */
export function addLibraries(FS, root) {
  const pack = Deno.openSync("libraries");
  const sizes = readSizes(pack);
  const folders = new Map(); // looking each one up anew takes longer than all the rest
  const paths = [];
  let end = pack.seekSync(0, Deno.SeekMode.Current);
  for (const [name, size] of sizes) {
    const path = `${root}/${name}`;
    const [folder, baseName] = splitPath(path);
    if (!folders.has(folder)) {
      FS.mkdirTree(folder);
      folders.set(folder, FS.lookupPath(folder).node);
    }
    const file = FS.filesystems.MEMFS.createNode(folders.get(folder), baseName, FILE_MODE, 0);
    const start = end;
    end += size;
    fillLater(file, size, () => {
      pack.seekSync(start, Deno.SeekMode.Start);
      return read(size, pack);
    });
    paths.push(path);
  }
  return paths;
}
