// Show the current answer's mark, and how far the marking has come.

const LINE_KEYS = "123456789";
const COMMENT_KEYS = "qwertyuiop";
const LOOK_OF_TICK = {
  [NONE]: { pressed: "false", sign: "" },
  [HALF]: { pressed: "mixed", sign: "½ of " },
  [FULL]: { pressed: "true", sign: "✓ " },
};

let offeredComments = []; // these keep their keys until the marker moves on

const pointsText = (points) => String(Number(points.toFixed(3)));

function showMark() {
  const answer = current();
  const mark = markOf(answer);
  const score = mark.lines.length ? pointsFor(ticksOf(answer), answer.question) : mark.score;
  byId("rubric").replaceChildren(...answer.question.rubric.map(lineButton));
  byId("none").setAttribute("aria-pressed", mark.score === 0);
  fillUnlessTyping("score", score === null ? "" : pointsText(score));
  fillUnlessTyping("comment", mark.comment);
  byId("reused").replaceChildren(...offeredComments.map(commentButton));
  showProgress();
}

function fillUnlessTyping(id, text) {
  if (document.activeElement !== byId(id)) byId(id).value = text;
}

function lineButton(line, i) {
  const { pressed, sign } = LOOK_OF_TICK[ticksOf(current())[i]];
  const news = newLines(current()).includes(line) ? "New: " : "";
  const text = element("span", { innerHTML: line.html });
  const worth = element("b", {}, news + sign + pointsText(line.points));
  return choiceButton(LINE_KEYS[i], pressed, (event) => toggleLine(i, event), text, worth);
}

function commentButton(comment, i) {
  const isUsed = linesOf(markOf(current()).comment).includes(comment);
  const text = element("span", { dir: "auto" }, comment);
  return choiceButton(COMMENT_KEYS[i], isUsed, () => toggleComment(comment), text);
}

/** `key` is undefined where there are more choices than keys. */
function choiceButton(key, pressed, onclick, ...children) {
  const label = key ? element("kbd", {}, key.toUpperCase()) : element("span", {});
  const button = element("button", { className: "choice", onclick }, label, ...children);
  button.setAttribute("aria-pressed", pressed);
  return button;
}

function showProgress() {
  byId("question").replaceChildren(...data.questions.map(questionOption));
  const left = answers.filter((answer) => !isMarked(answer)).length;
  byId("progress").textContent = left ? `${left} to mark` : "All marked";
  showAdvice(left);
}

function questionOption(question) {
  const done = question.answers.filter(isMarked).length;
  const text = `${question.title}: ${done} of ${question.answers.length} marked`;
  return element("option", { selected: question === current().question }, text);
}

function showAdvice(left) {
  if (!storageWorks) {
    warn("This browser does not keep your marks. Save a file before you close or reload the page.");
  } else if (needsConfirming(current())) {
    warn(
      "The rubric has changed since this was marked. " +
        "Judge the new lines; Enter confirms what is shown.",
    );
  } else if (hasUnsavedMarks()) {
    const say = left ? inform : warn;
    say(
      "Your marks are kept in this browser. They count once you have saved a file and sent it in.",
    );
  } else if (lastSaved) {
    const command = `losslab mark ${data.week} --read FILE`;
    inform(`All is saved. Send the file in, to be read with: ${command}`);
  } else {
    inform("Press the numbers of the rubric lines that an answer earns, and then Enter.");
  }
}

function inform(text) {
  Object.assign(byId("notice"), { textContent: text, className: "" });
}

function warn(text) {
  Object.assign(byId("notice"), { textContent: text, className: "warning" });
}
