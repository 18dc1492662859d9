// Keep marks. Each has its own entry in the browser's storage, so that two tabs lose nothing.

const PREFIX = `losslab/${data.course}/${data.week}/${data.marker}/`;

// By the answer's code: { code, score, lines, comment, changed }. `lines` has a pair for each
// line of the rubric, with its text and its tick. `changed` is a time.
const marks = new Map();
let lastSaved = 0; // the `changed` of the newest mark that has gone into a file
let storageWorks = true;

function keep(name, value) {
  try {
    localStorage.setItem(PREFIX + name, JSON.stringify(value));
  } catch {
    storageWorks = false;
  }
}

/** Take in the marks that are kept. Returns the code of the answer that was last shown. */
function readStorage() {
  const kept = {};
  try {
    for (const key of Object.keys(localStorage)) {
      if (!key.startsWith(PREFIX)) continue;
      kept[key.slice(PREFIX.length)] = JSON.parse(localStorage.getItem(key));
    }
  } catch {
    storageWorks = false;
  }
  const { place, saved, ...byCode } = kept;
  Object.values(byCode).forEach(takeIfNewer);
  lastSaved = Math.max(lastSaved, saved ?? 0);
  return place;
}

function takeIfNewer(mark) {
  const known = marks.get(mark.code);
  if (mark.changed > (known?.changed ?? 0)) marks.set(mark.code, mark);
}

/** Until it is marked here, an answer has only the ticks and comment that it came with. */
function markOf(answer) {
  if (marks.has(answer.code)) return marks.get(answer.code);
  const { code, lines, comment } = answer;
  return { code, score: null, lines: lines ?? [], comment: comment ?? "", changed: 0 };
}

function newestChange() {
  return Math.max(0, ...Array.from(marks.values(), (mark) => mark.changed));
}

const hasUnsavedMarks = () => newestChange() > lastSaved;

/** Change these fields of the current answer's mark. */
function change(fields) {
  // Later than every other, even where another machine's clock was ahead.
  const changed = Math.max(Date.now(), newestChange() + 1);
  const mark = { ...markOf(current()), ...fields, changed };
  marks.set(mark.code, mark);
  keep(mark.code, mark);
  showMark();
}
