// The answers to be marked, and which one is shown. `marking/page.py` writes the data, and joins
// the files of this folder into one script. So each can use what the others define.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

// Every answer, in the order of marking, with its question.
const answers = [];
for (const question of data.questions) {
  for (const answer of question.answers) {
    answer.question = question;
    answers.push(answer);
  }
}

let position = 0;
const current = () => answers[position];

function focusOnTheAnswer() {
  byId("work").focus({ preventScroll: true });
}

function goTo(wanted) {
  position = Math.max(0, Math.min(wanted, answers.length - 1));
  keep("place", current().code);
  focusOnTheAnswer();
  showAnswer();
  showMark();
}

/** Going on also confirms the ticks of an answer whose rubric has changed. */
function moveOn() {
  if (!byId("score").reportValidity()) return;
  if (needsConfirming(current())) giveLines(ticksOf(current()));
  goTo(position + 1);
}

/** The next one, or else the first. */
function goToUnmarked() {
  let wanted = answers.findIndex((answer, i) => i > position && !isMarked(answer));
  if (wanted < 0) wanted = answers.findIndex((answer) => !isMarked(answer));
  if (wanted >= 0) goTo(wanted);
}

function goToChosenQuestion() {
  const question = data.questions[byId("question").selectedIndex];
  goTo(answers.indexOf(question.answers[0]));
}
