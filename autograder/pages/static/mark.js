// The marking page. `marking/page.py` writes its data, and `marking/entries.py` reads what it saves.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const COMMENT_KEYS = "qwertyuiop";

// Every answer, in the order of marking, with its question.
const answers = data.questions.flatMap((question) =>
  question.answers.map((answer) => Object.assign(answer, { question })));
let position = 0;
const current = () => answers[position];

// ---- Keeping marks. Each has its own entry in the browser's storage, so two tabs lose nothing.

const PREFIX = `losslab/${data.course}/${data.week}/${data.marker}/`;
const marks = new Map(); // by code: { code, score, lines, comment, changed }
let lastSaved = 0; // the `changed` of the newest mark that has gone into a file
let isKept = true; // whether the browser's storage works

function keep(name, value) {
  try {
    localStorage.setItem(PREFIX + name, JSON.stringify(value));
  } catch {
    isKept = false;
  }
}

function readStorage() {
  const kept = {};
  try {
    for (const key of Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) {
      kept[key.slice(PREFIX.length)] = JSON.parse(localStorage.getItem(key));
    }
  } catch {
    isKept = false;
  }
  const { place, saved, ...byCode } = kept;
  Object.values(byCode).forEach(takeIfNewer);
  lastSaved = Math.max(lastSaved, saved ?? 0);
  return place;
}

function takeIfNewer(mark) {
  if (mark.changed > (marks.get(mark.code)?.changed ?? 0)) marks.set(mark.code, mark);
}

function markOf(answer) {
  const blank = { code: answer.code, score: null, lines: answer.lines ?? [], comment: answer.comment ?? "", changed: 0 };
  return marks.get(answer.code) ?? blank;
}

// The lines that the rubric has gained since an answer's other lines were ticked.
function newLines(answer) {
  const judged = new Map(markOf(answer).lines);
  return judged.size ? answer.question.rubric.filter((line) => !judged.has(line.text)) : [];
}

const needsConfirming = (answer) => newLines(answer).length > 0;
const isMarked = (answer) => markOf(answer).score !== null && !needsConfirming(answer);
const newestChange = () => Math.max(0, ...Array.from(marks.values(), (mark) => mark.changed));

function change(fields) {
  // Later than every other, even where another machine's clock was ahead.
  const changed = Math.max(Date.now(), newestChange() + 1);
  const mark = { ...markOf(current()), ...fields, changed };
  marks.set(mark.code, mark);
  keep(mark.code, mark);
  showMark();
}

// ---- Giving marks.

// How much of each rubric line an answer has earned: 0, 0.5 or 1.
function ticksOf(answer) {
  const judged = new Map(markOf(answer).lines);
  return answer.question.rubric.map((line) => judged.get(line.text) ?? 0);
}

const pointsFor = (ticks, question) =>
  Math.min(question.points, ticks.reduce((sum, tick, i) => sum + tick * question.rubric[i].points, 0));

function giveLines(ticks) {
  const { question } = current();
  const lines = question.rubric.map((line, i) => [line.text, ticks[i]]);
  change({ lines, score: pointsFor(ticks, question) });
}

const giveScore = (score) => change({ lines: [], score });

function giveEveryLine(share) {
  const { rubric, points } = current().question;
  if (rubric.length) giveLines(rubric.map(() => share));
  else giveScore(share * points);
}

function toggleLine(line, share) {
  const ticks = ticksOf(current());
  if (line >= ticks.length) return;
  ticks[line] = ticks[line] === share ? 0 : share;
  // Taking the last line back leaves the answer unmarked. A zero is given only on purpose.
  if (ticks.some(Boolean)) giveLines(ticks);
  else giveScore(null);
}

function markAsTheOneBefore() {
  const before = answers[position - 1];
  if (before?.question !== current().question || !isMarked(before)) return;
  const { lines, score, comment } = markOf(before);
  change({ lines, score, comment });
}

function takeTypedScore() {
  const box = byId("score");
  const text = box.value.trim().replace(",", ".");
  const most = current().question.points;
  const isScore = /^(\d+\.?\d*|\.\d+)$/.test(text) && Number(text) <= most;
  box.setCustomValidity(isScore || !text ? "" : `A score is from 0 to ${shown(most)}.`);
  giveScore(isScore ? Number(text) : null);
}

// Each line of a comment can be used again on the same question.
const linesOf = (comment) => comment.split("\n").map((line) => line.trim()).filter(Boolean);
const reusable = () => [...new Set(current().question.answers.flatMap((a) => linesOf(markOf(a).comment)))];
let offered = []; // these keep their keys until the marker moves on

function toggleComment(text) {
  if (!text) return;
  const lines = linesOf(markOf(current()).comment);
  const others = lines.filter((line) => line !== text);
  change({ comment: (lines.includes(text) ? others : [...others, text]).join("\n\n") });
}

// ---- Moving about.

function goTo(wanted) {
  position = Math.max(0, Math.min(wanted, answers.length - 1));
  keep("place", current().code);
  byId("work").focus({ preventScroll: true });
  showAnswer();
  showMark();
}

function moveOn() {
  if (!byId("score").reportValidity()) return;
  if (needsConfirming(current())) giveLines(ticksOf(current()));
  goTo(position + 1);
}

function goToUnmarked() {
  const later = answers.findIndex((answer, i) => i > position && !isMarked(answer));
  const wanted = later >= 0 ? later : answers.findIndex((answer) => !isMarked(answer));
  if (wanted >= 0) goTo(wanted);
}

// ---- Showing. Only `html` fields are HTML, and those were sanitised when the page was written.

const shown = (points) => String(Number(points.toFixed(3)));

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function choice(key, pressed, onclick, ...children) {
  const button = element("button", { className: "choice", onclick }, element(key ? "kbd" : "span", {}, key), ...children);
  button.setAttribute("aria-pressed", pressed);
  return button;
}

const bytesOf = (file) => Uint8Array.from(atob(byId(file.id).textContent), (letter) => letter.charCodeAt(0));

function showFile(file) {
  if (file.link) return element("p", {}, "Too large for this page: ", element("a", { href: file.link, target: "_blank" }, file.name));
  if (file.type === "text/plain") return element("pre", { title: file.name }, new TextDecoder().decode(bytesOf(file)));
  if (file.type.startsWith("image/")) {
    const src = `data:${file.type};base64,${byId(file.id).textContent}`;
    const onclick = (event) => event.target.classList.toggle("enlarged");
    return element("img", { src, alt: file.name, className: "file", decoding: "async", onclick });
  }
  file.address ??= URL.createObjectURL(new Blob([bytesOf(file)], { type: file.type }));
  const link = element("p", {}, "Attached: ", element("a", { href: file.address, download: file.name }, file.name));
  if (file.type !== "application/pdf") return link;
  return element("div", {}, link, element("iframe", { src: `${file.address}#navpanes=0&view=FitH`, title: file.name }));
}

let questionShown = null;

function showAnswer() {
  const answer = current();
  const { question } = answer;
  if (question !== questionShown) {
    questionShown = question;
    byId("prompt").innerHTML = question.prompt;
    byId("model").innerHTML = question.model || "<p>This question has none.</p>";
    byId("model").prepend(...question.modelFiles.map(showFile));
    byId("out-of").textContent = shown(question.points);
  }
  const pieces = [element("div", { innerHTML: answer.html }), ...answer.files.map(showFile)];
  if (answer.printed) pieces.push(element("h2", {}, "It printed"), element("pre", {}, answer.printed));
  if (answer.source) pieces.push(element("h2", {}, "Its code"), element("pre", {}, answer.source));
  if (answer.context.length) pieces.push(element("h2", {}, "Their own plot, which is marked apart"), ...answer.context.map(showFile));
  byId("answer").replaceChildren(...pieces);
  for (const link of byId("answer").querySelectorAll("a")) link.target = "_blank";
  byId("work").scrollTop = 0;
  byId("place").textContent = `${question.answers.indexOf(answer) + 1} of ${question.answers.length} · ${answer.code}`;
  byId("score").setCustomValidity("");
  offered = reusable();
}

function showMark() {
  const answer = current();
  const mark = markOf(answer);
  const ticks = ticksOf(answer);
  byId("rubric").replaceChildren(...answer.question.rubric.map((line, i) => {
    const [pressed, sign] = { 0: ["false", ""], 0.5: ["mixed", "½ of "], 1: ["true", "✓ "] }[ticks[i]];
    const onclick = (event) => toggleLine(i, event.shiftKey ? 0.5 : 1);
    const text = element("span", { innerHTML: line.html });
    const news = newLines(answer).includes(line) ? "New: " : "";
    return choice(i < 9 ? String(i + 1) : "", pressed, onclick, text, element("b", {}, news + sign + shown(line.points)));
  }));
  byId("none").setAttribute("aria-pressed", mark.score === 0);
  const score = mark.lines.length ? pointsFor(ticks, answer.question) : mark.score;
  fillUnlessTyping("score", score === null ? "" : shown(score));
  fillUnlessTyping("comment", mark.comment);
  const used = linesOf(mark.comment);
  byId("reused").replaceChildren(...offered.map((text, i) =>
    choice(COMMENT_KEYS[i]?.toUpperCase() ?? "", used.includes(text), () => toggleComment(text), element("span", { dir: "auto" }, text))));
  showProgress();
}

function fillUnlessTyping(id, text) {
  if (document.activeElement !== byId(id)) byId(id).value = text;
}

function showProgress() {
  byId("question").replaceChildren(...data.questions.map((question) => {
    const done = question.answers.filter(isMarked).length;
    const text = `${question.title}: ${done} of ${question.answers.length} marked`;
    return element("option", { selected: question === current().question }, text);
  }));
  const left = answers.filter((answer) => !isMarked(answer)).length;
  byId("progress").textContent = left ? `${left} to mark` : "All marked";
  if (!isKept) {
    notify("This browser does not keep your marks. Save a file before you close or reload the page.", true);
  } else if (needsConfirming(current())) {
    notify("The rubric has changed since this was marked. Judge the new lines; Enter confirms what is shown.", true);
  } else if (newestChange() > lastSaved) {
    notify("Your marks are kept in this browser. They count once you have saved a file and sent it in.", !left);
  } else if (lastSaved) {
    notify(`All is saved. Send the file in, to be read with: losslab mark ${data.week} --read FILE`);
  } else {
    notify("Press the numbers of the rubric lines that an answer earns, and then Enter.");
  }
}

function notify(text, isWarning = false) {
  Object.assign(byId("notice"), { textContent: text, className: isWarning ? "warning" : "" });
}

// ---- Files. One holds every mark that the browser has, also from an earlier page of this week.

function saveFile() {
  const saved = { losslab_marks: 1, week: data.week, marker: data.marker, marks: [...marks.values()] };
  const href = URL.createObjectURL(new Blob([JSON.stringify(saved, null, 1)], { type: "application/json" }));
  element("a", { href, download: `${data.week}-${data.marker}.json` }).click();
  lastSaved = newestChange();
  keep("saved", lastSaved);
  showProgress();
}

const isSound = (mark) =>
  /^m-\w+$/.test(mark.code) && Number.isInteger(mark.changed) && typeof mark.comment === "string"
  && (mark.score === null || typeof mark.score === "number") && mark.lines.every(([, tick]) => [0, 0.5, 1].includes(tick));

async function loadFile() {
  const [file] = byId("chooser").files;
  try {
    const saved = JSON.parse(await file.text());
    if (saved.week !== data.week || saved.marker !== data.marker || !saved.marks.every(isSound)) throw new Error();
    saved.marks.forEach(takeIfNewer);
    marks.forEach((mark) => keep(mark.code, mark));
    goTo(position);
  } catch {
    notify(`${file.name} is not a file of ${data.marker}'s marks for ${data.week}. Nothing was changed.`, true);
  }
  byId("chooser").value = "";
}

// ---- Keys and buttons.

const BUTTONS = {
  back: () => goTo(position - 1),
  next: moveOn,
  unmarked: goToUnmarked,
  all: () => giveEveryLine(1),
  none: () => giveEveryLine(0),
  ditto: markAsTheOneBefore,
  clear: () => giveScore(null),
  save: saveFile,
  load: () => byId("chooser").click(),
};
const KEYS = {
  enter: BUTTONS.next,
  arrowright: () => goTo(position + 1),
  arrowleft: BUTTONS.back,
  n: BUTTONS.unmarked,
  a: BUTTONS.all,
  d: BUTTONS.ditto,
  delete: BUTTONS.clear,
  backspace: BUTTONS.clear,
  s: () => { byId("score").focus(); byId("score").select(); },
  c: () => byId("comment").focus(),
};

function actionFor(event) {
  const key = event.key.toLowerCase();
  const isCommand = event.ctrlKey || event.metaKey;
  if (isCommand || event.altKey) return isCommand && { s: saveFile, enter: moveOn }[key];
  if (key === "escape") return () => byId("work").focus({ preventScroll: true });
  if (event.target === byId("score")) return key === "enter" && moveOn;
  if (event.target.matches("textarea, select")) return null;
  if (key === "enter" && event.target.matches("button, a")) return null;
  // By the key's place, since Shift, and some layouts, turn a digit into another sign.
  const digit = /^Digit(\d)$/.exec(event.code)?.[1] ?? /^\d$/.exec(key)?.[0];
  if (digit === "0") return BUTTONS.none;
  if (digit) return () => toggleLine(digit - 1, event.shiftKey ? 0.5 : 1);
  if (key.length === 1 && COMMENT_KEYS.includes(key)) return () => toggleComment(offered[COMMENT_KEYS.indexOf(key)]);
  return KEYS[key];
}

document.addEventListener("keydown", (event) => {
  const action = actionFor(event);
  if (action) {
    event.preventDefault();
    action();
  }
});
for (const [id, action] of Object.entries(BUTTONS)) byId(id).onclick = action;
// After a click, Enter should still move on, and not press that button again.
document.addEventListener("click", (event) => {
  if (event.detail && event.target.closest("button")) byId("work").focus({ preventScroll: true });
});
byId("score").oninput = takeTypedScore;
byId("score").onblur = () => {
  byId("score").setCustomValidity("");
  setTimeout(() => fillUnlessTyping("score", isMarked(current()) ? byId("score").value : ""));
};
byId("comment").oninput = () => change({ comment: byId("comment").value });
byId("chooser").onchange = loadFile;
byId("question").onchange = () => goTo(answers.indexOf(data.questions[byId("question").selectedIndex].answers[0]));
addEventListener("storage", () => { readStorage(); showMark(); });
addEventListener("beforeunload", (event) => {
  if (!isKept && newestChange() > lastSaved) event.preventDefault();
});

const place = readStorage();
goTo(answers.findIndex((answer) => answer.code === place));
