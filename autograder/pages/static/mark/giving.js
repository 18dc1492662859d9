// Give the current answer its ticks, its score and its comment.

// A tick says how much of a rubric line an answer has earned.
const NONE = 0;
const HALF = 0.5;
const FULL = 1;
const TYPED_NUMBER = /^(\d+\.?\d*|\.\d+)$/;

function ticksOf(answer) {
  const judged = new Map(markOf(answer).lines);
  return answer.question.rubric.map((line) => judged.get(line.text) ?? NONE);
}

/** The lines that the rubric has gained since an answer's other lines were ticked. */
function newLines(answer) {
  const judged = new Map(markOf(answer).lines);
  if (!judged.size) return [];
  return answer.question.rubric.filter((line) => !judged.has(line.text));
}

const needsConfirming = (answer) => newLines(answer).length > 0;
const isMarked = (answer) => markOf(answer).score !== null && !needsConfirming(answer);

function pointsFor(ticks, question) {
  let points = 0;
  for (const [i, tick] of ticks.entries()) points += tick * question.rubric[i].points;
  return Math.min(points, question.points);
}

function giveLines(ticks) {
  const { question } = current();
  const lines = question.rubric.map((line, i) => [line.text, ticks[i]]);
  change({ lines, score: pointsFor(ticks, question) });
}

/** A score of null leaves the answer unmarked. */
function giveScore(score) {
  change({ lines: [], score });
}

function giveEveryLine(tick) {
  const { rubric, points } = current().question;
  if (rubric.length) giveLines(rubric.map(() => tick));
  else giveScore(tick * points);
}

/** For a click or a key press, which gives half of the line if Shift is held. */
function toggleLine(line, event) {
  const ticks = ticksOf(current());
  if (line >= ticks.length) return;
  const tick = event.shiftKey ? HALF : FULL;
  ticks[line] = ticks[line] === tick ? NONE : tick;
  // Taking the last line back leaves the answer unmarked. A zero is given only on purpose.
  if (ticks.every((each) => each === NONE)) giveScore(null);
  else giveLines(ticks);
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
  const isScore = TYPED_NUMBER.test(text) && Number(text) <= most;
  box.setCustomValidity(isScore || !text ? "" : `A score is from 0 to ${pointsText(most)}.`);
  giveScore(isScore ? Number(text) : null);
}

function linesOf(comment) {
  return comment.split("\n").map((line) => line.trim()).filter(Boolean);
}

/** Each line of a comment can be used again on the same question. */
function reusableComments() {
  const lines = current().question.answers.flatMap((answer) => linesOf(markOf(answer).comment));
  return [...new Set(lines)];
}

function toggleComment(text) {
  if (!text) return;
  const lines = linesOf(markOf(current()).comment);
  const others = lines.filter((line) => line !== text);
  const wanted = lines.includes(text) ? others : [...others, text];
  change({ comment: wanted.join("\n\n") });
}
