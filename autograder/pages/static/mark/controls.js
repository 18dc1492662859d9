// What each key and button does. This comes last, and starts the page.

const BUTTONS = {
  back: () => goTo(position - 1),
  next: moveOn,
  unmarked: goToUnmarked,
  all: () => giveEveryLine(FULL),
  none: () => giveEveryLine(NONE),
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
  s: typeAScore,
  c: () => byId("comment").focus(),
};
const KEYS_WITH_CONTROL = { s: BUTTONS.save, enter: BUTTONS.next };

function typeAScore() {
  byId("score").focus();
  byId("score").select();
}

/** A function to call, or nothing if the key is left to the browser. */
function actionFor(event) {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey) return KEYS_WITH_CONTROL[key];
  if (event.altKey) return null;
  if (key === "escape") return focusOnTheAnswer;
  if (event.target === byId("score")) return key === "enter" ? moveOn : null;
  if (event.target.matches("textarea, select")) return null;
  if (key === "enter" && event.target.matches("button, a")) return null;

  // By the key's place, since Shift, and some layouts, turn a digit into another sign.
  const digit = /^Digit(\d)$/.exec(event.code)?.[1] ?? /^\d$/.exec(key)?.[0];
  if (digit === "0") return BUTTONS.none;
  if (digit) return () => toggleLine(LINE_KEYS.indexOf(digit), event);

  const comment = [...COMMENT_KEYS].indexOf(key);
  if (comment >= 0) return () => toggleComment(offeredComments[comment]);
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
  const isByMouse = event.detail > 0;
  if (isByMouse && event.target.closest("button")) focusOnTheAnswer();
});

byId("score").oninput = takeTypedScore;
// What was typed and is no score goes, once the box has been left.
byId("score").onblur = () => {
  byId("score").setCustomValidity("");
  setTimeout(() => {
    if (!isMarked(current())) fillUnlessTyping("score", "");
  });
};
byId("comment").oninput = () => change({ comment: byId("comment").value });
byId("chooser").onchange = loadFile;
byId("question").onchange = goToChosenQuestion;

// Another tab has changed a mark.
addEventListener("storage", () => {
  readStorage();
  showMark();
});
addEventListener("beforeunload", (event) => {
  if (!storageWorks && hasUnsavedMarks()) event.preventDefault();
});

const lastShown = readStorage();
goTo(answers.findIndex((answer) => answer.code === lastShown));
