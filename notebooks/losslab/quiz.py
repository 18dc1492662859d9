"""The practice quiz: ungraded, ten points a question, two attempts."""

from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import Any

from .show import MARKS, box, inline, publish, widgets
from .stored import stored

POINTS, ATTEMPTS = 10, 2


@dataclass
class Quiz:
    questions: list[dict[str, Any]]
    at: int = 0
    score: int = 0
    tried: list[int] = field(default_factory=list)

    @property
    def options(self) -> list[dict[str, Any]]:
        return self.questions[self.at]["options"]

    @property
    def settled(self) -> bool:
        return len(self.tried) == ATTEMPTS or any(self.options[i]["correct"] for i in self.tried)

    def choose(self, option: int) -> None:
        if not self.settled and option not in self.tried:
            self.tried.append(option)
            self.score += POINTS * self.options[option]["correct"]

    def advance(self) -> None:
        """Go to the next question, or after the last one start again."""
        self.at, self.tried = (self.at + 1) % len(self.questions), []
        if self.at == 0:
            self.score = 0


def _question(question: dict[str, Any]) -> str:
    options = (
        f"<b>{ascii_lowercase[i]})</b> {inline(o['text'])}"
        for i, o in enumerate(question["options"])
    )
    return (
        '<div style="line-height:1.7;max-width:760px">'
        f"{inline(question['prompt'])}<br>{'<br>'.join(options)}</div>"
    )


def _explained(options: list[dict[str, Any]], which: Any) -> str:
    kinds = {i: "pass" if options[i]["correct"] else "fail" for i in which}
    return "".join(
        box(kind, f"<b>{MARKS[kind][0]} {ascii_lowercase[i]})</b> {inline(options[i]['why'])}")
        for i, kind in kinds.items()
    )


def practice() -> None:
    """Show this week's practice quiz."""
    questions = stored()["practice"]
    page = "".join(
        f"<p><b>Question {number}</b></p>{_question(q)}"
        "<details><summary>Choose, then open</summary>"
        f"{_explained(q['options'], range(len(q['options'])))}</details>"
        for number, q in enumerate(questions, 1)
    )
    live = _widget(Quiz(questions))._repr_mimebundle_() if widgets() else {}
    publish(
        {**live, "text/html": page, "text/plain": f"A practice quiz of {len(questions)} questions."}
    )


def _widget(quiz: Quiz) -> Any:
    w = widgets()
    status, question, explanation = w.HTML(), w.HTMLMath(), w.HTMLMath()
    letters = ascii_lowercase[: max(len(q["options"]) for q in quiz.questions)]
    buttons = [w.Button(description=letter, layout={"width": "56px"}) for letter in letters]
    onward = w.Button(button_style="primary")

    def draw() -> None:
        count = len(quiz.questions)
        attempt = "Done" if quiz.settled else f"Attempt {len(quiz.tried) + 1} of {ATTEMPTS}"
        status.value = (
            f"<b>Question {quiz.at + 1} of {count}</b> · {attempt} · "
            f"Score {quiz.score} of {POINTS * count}"
        )
        question.value = _question(quiz.questions[quiz.at])
        shown = range(len(quiz.options)) if quiz.settled else quiz.tried
        explanation.value = f'<div role="status">{_explained(quiz.options, shown)}</div>'
        for i, button in enumerate(buttons):
            button.layout.display = None if i < len(quiz.options) else "none"
            button.disabled = quiz.settled or i in quiz.tried
        onward.description = "Next question" if quiz.at + 1 < count else "Start again"
        onward.disabled = not quiz.settled

    def clicked(button: Any) -> None:
        if button is onward:
            quiz.advance()
        else:
            quiz.choose(buttons.index(button))
        draw()
        # The button that had the keyboard's focus has just been disabled.
        next(each for each in (onward, *buttons) if not each.disabled).focus()

    for button in (*buttons, onward):
        button.on_click(clicked)
    draw()
    return w.VBox([status, question, w.HBox([*buttons, onward]), explanation])
