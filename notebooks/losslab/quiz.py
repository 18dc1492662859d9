"""The practice quiz: ungraded, ten points a question, two attempts."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import Any

from .show import MARKS, box, inline, publish, publish_live, say, widgets
from .stored import stored

POINTS, ATTEMPTS = 10, 2

Question = dict[str, Any]


@dataclass
class Quiz:
    """A step that does not apply does nothing, so a key pressed twice costs nothing."""

    questions: list[Question]
    tried: list[int] = field(default_factory=list)
    past: list[list[int]] = field(default_factory=list)  # what was tried at each earlier question

    @property
    def finished(self) -> bool:
        return len(self.past) == len(self.questions)

    @property
    def question(self) -> Question:
        return self.questions[len(self.past)]

    @property
    def solved(self) -> bool:
        return not self.finished and _key(self.question) in self.tried

    @property
    def settled(self) -> bool:
        return self.solved or len(self.tried) == ATTEMPTS

    @property
    def open_options(self) -> list[int]:
        if self.finished or self.settled:
            return []
        return [i for i in range(len(self.question["options"])) if i not in self.tried]

    @property
    def score(self) -> int:
        answered = zip(self.questions, [*self.past, self.tried], strict=False)
        return POINTS * sum(_key(question) in tried for question, tried in answered)

    def choose(self, option: int) -> None:
        if option in self.open_options:
            self.tried.append(option)

    def advance(self) -> None:
        if self.settled:
            self.past.append(self.tried)
            self.tried = []

    def restart(self) -> None:
        self.past, self.tried = [], []


def _key(question: Question) -> int:
    return next(i for i, option in enumerate(question["options"]) if option["correct"])


def _kind(question: Question, option: int) -> str:
    return "pass" if option == _key(question) else "fail"


def _asked(question: Question, tried: Iterable[int] = ()) -> str:
    lines = [
        f"<b>{ascii_lowercase[i]})</b> {inline(option['text'])}"
        for i, option in enumerate(question["options"])
    ]
    for i in tried:
        lines[i] += f" <b>← your choice {MARKS[_kind(question, i)][0]}</b>"
    return (
        '<div style="line-height:1.7;max-width:760px">'
        f"{inline(question['prompt'])}<br>{'<br>'.join(lines)}</div>"
    )


def _explained(question: Question, which: Iterable[int]) -> str:
    boxes = []
    for i in which:
        kind, why = _kind(question, i), inline(question["options"][i]["why"])
        boxes.append(box(kind, f"<b>{MARKS[kind][0]} {ascii_lowercase[i]})</b> {why}"))
    return "".join(boxes)


def _fold_out(questions: list[Question]) -> str:
    return "".join(
        f"<p><b>Question {number}</b></p>{_asked(question)}"
        "<details><summary>Choose, then open</summary>"
        f"{_explained(question, range(len(question['options'])))}</details>"
        for number, question in enumerate(questions, 1)
    )


def _status(quiz: Quiz) -> str:
    count = len(quiz.questions)
    score = f"Score {quiz.score} of {POINTS * count}"
    if quiz.finished:
        return f"<b>Finished</b> · {score}"
    attempt = "Done" if quiz.settled else f"Attempt {len(quiz.tried) + 1} of {ATTEMPTS}"
    return f"<b>Question {len(quiz.past) + 1} of {count}</b> · {attempt} · {score}"


def _response(quiz: Quiz) -> str:
    """Whether the last choice was right, and why. A settled question explains every option."""
    if not quiz.tried:
        return ""
    verdict = "✗ Not right. Try once more."
    if quiz.solved:
        verdict = "✓ Right."
    elif quiz.settled:
        verdict = f"✗ Not right. The answer is {ascii_lowercase[_key(quiz.question)]}."
    others = range(len(quiz.question["options"])) if quiz.settled else ()
    chosen_first = dict.fromkeys([*reversed(quiz.tried), *others])
    return f"<p><b>{verdict}</b></p>{_explained(quiz.question, chosen_first)}"


def _summary(quiz: Quiz) -> str:
    at_once, later, missed, to_review = 0, 0, 0, ""
    for number, (question, tried) in enumerate(zip(quiz.questions, quiz.past, strict=True), 1):
        key = _key(question)
        if tried == [key]:
            at_once += 1
            continue
        if key in tried:
            later += 1
        else:
            missed += 1
        to_review += (
            f"<details><summary>Look again at question {number}</summary>"
            f"{_asked(question, tried)}{_explained(question, [key])}</details>"
        )
    counts = f"{at_once} right at once, {later} at the second attempt, {missed} missed."
    return f"<p>{counts}</p>{to_review}"


class Panel:
    """The quiz's widgets. Keys go to a text box, since elsewhere they are the notebook's own."""

    def __init__(self, w: Any, quiz: Quiz) -> None:
        self.quiz = quiz
        self.status, self.question, self.response = w.HTML(), w.HTMLMath(), w.HTMLMath()
        letters = ascii_lowercase[: max(len(question["options"]) for question in quiz.questions)]
        self.letters = [w.Button(description=each, layout={"width": "56px"}) for each in letters]
        self.onward = w.Button(button_style="primary")
        # Not `onward` under another name, which a double click would press.
        self.again = w.Button(description="Start again")
        self.keys = w.Text(description="Keys", layout={"width": "340px"})
        for button in (*self.letters, self.onward, self.again):
            button.on_click(self._clicked)
        self.keys.observe(self._typed, "value")
        self.keys.on_msg(self._entered)  # ipywidgets 8 warns of `on_submit`
        buttons = [*self.letters, self.onward]
        controls = w.HBox([*buttons, self.keys], layout={"flex_flow": "row wrap"})
        self.whole = w.VBox([self.status, self.question, controls, self.response, self.again])
        self._draw()

    def _clicked(self, button: Any) -> None:
        if hasattr(self.keys, "focus"):  # ipywidgets 7 cannot move the focus
            self.keys.focus()
        if button is self.onward:
            self.quiz.advance()
        elif button is self.again:
            self.quiz.restart()
        else:
            self.quiz.choose(self.letters.index(button))
        self._draw()

    def _typed(self, change: Any) -> None:
        # A quick typist's earlier letters are still in the box, and have had their turn.
        if letter := change["new"][-1:].lower():
            self.keys.value = ""
            self.quiz.choose(ascii_lowercase.find(letter))
            self._draw()

    def _entered(self, widget: Any, message: dict[str, Any], buffers: Any) -> None:
        if message.get("event") == "submit":
            self.quiz.advance()
            self._draw()

    def _draw(self) -> None:
        quiz = self.quiz
        self.status.value = _status(quiz)
        self.question.value = "" if quiz.finished else _asked(quiz.question, quiz.tried)
        said = _summary(quiz) if quiz.finished else _response(quiz)
        self.response.value = f'<div role="status" style="line-height:1.7">{said}</div>'
        offered = 0 if quiz.finished else len(quiz.question["options"])
        for i, button in enumerate(self.letters):
            _set_visible(button, i < offered)
            button.disabled = i not in quiz.open_options
        is_last = len(quiz.past) + 1 == len(quiz.questions)
        self.onward.description = "See your summary" if is_last else "Next question"
        self.onward.disabled = not quiz.settled
        _set_visible(self.onward, not quiz.finished)
        _set_visible(self.again, quiz.finished)
        # The box stays to the end, or a late key would reach the notebook.
        prompt = "Enter goes on" if quiz.settled else "Click here and type a letter"
        self.keys.placeholder = "The quiz is over" if quiz.finished else prompt


def _set_visible(widget: Any, visible: bool) -> None:
    widget.layout.display = None if visible else "none"


def practice() -> None:
    """Show this week's practice quiz."""
    questions = stored()["practice"]
    if not questions:
        return say("wait", "Practice quiz", "this notebook has no practice questions.")
    page = _fold_out(questions)
    bundle = {"text/html": page, "text/plain": f"A practice quiz of {len(questions)} questions."}
    if w := widgets():
        return publish_live(Panel(w, Quiz(questions)).whole, page, bundle)
    return publish(bundle)
