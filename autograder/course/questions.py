"""A week's `questions.toml`, and the marking of an answer against it."""

from pathlib import Path
from string import ascii_lowercase
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from .toml import Table, read_toml

# The student package loads numpy. It is imported only to mark, so that reading the file is quick.
if TYPE_CHECKING:
    from losslab.checking.verdict import Verdict

Id = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")]
ROUNDING_ERROR = 1e-9  # relative, so that an answer at the very edge of the tolerance counts


class Option(Table):
    """A choice, or a numeric question's `value`. A wrong one stands for a misconception."""

    text: str = ""
    value: float | None = None
    why: str
    correct: bool = False
    misconception: Id | None = None

    @model_validator(mode="after")
    def _is_right_or_named(self) -> "Option":
        if self.correct == bool(self.misconception):
            raise ValueError("an option has either correct = true or a misconception")
        if bool(self.text) == (self.value is not None):
            raise ValueError("an option has either a text or a value")
        return self


class Choice(Table):
    prompt: str
    options: list[Option]

    @property
    def right(self) -> list[Option]:
        return [option for option in self.options if option.correct]


class Practice(Choice):
    @model_validator(mode="after")
    def _has_one_key(self) -> "Practice":
        if len(self.right) != 1:
            raise ValueError("exactly one option must be correct")
        return self


class Question(Choice):
    """Any right option is accepted. With `several`, the answer is all of them."""

    id: Id
    concept: str
    several: bool = False
    tolerance: NonNegativeFloat = 0
    weight: PositiveFloat = 1

    @model_validator(mode="after")
    def _has_a_key(self) -> "Question":
        if not self.right:
            raise ValueError("exactly one option should be correct, or more to accept any of them")
        return self

    @property
    def letters(self) -> str:
        """One for each option, or none where the answer is a number."""
        return ascii_lowercase[: len(self.options)] if self.options[0].text else ""

    @property
    def key(self) -> Any:
        """The answer as the solution writes it: a number, a letter or a list of letters."""
        if not self.letters:
            return self.right[0].value
        lettered = zip(self.letters, self.options, strict=True)
        right = [letter for letter, option in lettered if option.correct]
        return right if self.several else right[0]

    def mark(self, answer: Any, one_is_enough: bool = False) -> "Verdict":
        """With `one_is_enough`, any right option will do where `several` asks for all."""
        from losslab.answers import is_blank, read_answer
        from losslab.checking.verdict import Verdict

        if is_blank(answer):
            return Verdict("unanswered", message="no answer was given.")
        try:
            read = read_answer(answer, self.letters, self.several)
        except ValueError as error:
            return Verdict("wrong", mistake="unreadable", message=str(error))
        chosen = self._chosen(read)
        for option in chosen:
            if not option.correct:
                return Verdict("wrong", mistake=option.misconception, message=option.why)
        if not chosen:
            advice = "Go through the steps again, one at a time."
            return Verdict("wrong", message=f"{read:g} is not right. {advice}")
        needs_all = self.several and self.letters and not one_is_enough
        if needs_all and len(chosen) < len(self.right):
            message = "what you chose is true, and there is more."
            return Verdict("wrong", mistake="incomplete", message=message)
        return Verdict("correct", 1.0, message=" ".join(option.why for option in chosen))

    def is_same(self, answer: Any, other: Any) -> bool:
        """Whether two answers that can be read are one, within the tolerance."""
        from losslab.answers import read_answer

        first = read_answer(answer, self.letters, self.several)
        second = read_answer(other, self.letters, self.several)
        if isinstance(first, str) or isinstance(second, str):
            return first == second
        return self._is_near(first, second)

    def _is_near(self, given: float, value: float) -> bool:
        return abs(value - given) <= self.tolerance + ROUNDING_ERROR * abs(given)

    def _chosen(self, read: str | float) -> list[Option]:
        """The options that an answer stands for. A number near the key is not also a wrong one."""
        if isinstance(read, str):
            return [self.options[self.letters.index(letter)] for letter in read]
        near = [option for option in self.options if self._is_near(read, option.value or 0)]
        return [option for option in near if option.correct] or near


class RubricLine(Table):
    share: PositiveFloat
    text: str


class Written(Table):
    id: Id
    prompt: str
    rubric: Annotated[list[RubricLine], Field(min_length=1)]
    model: str
    code: str = ""  # the model's code, where the answer is a code cell, such as a plot
    weight: PositiveFloat = 1

    @model_validator(mode="after")
    def _lines_differ(self) -> "Written":
        if len({line.text for line in self.rubric}) < len(self.rubric):
            raise ValueError("two rubric lines have the same text")
        return self

    @property
    def rubric_lines(self) -> list[tuple[float, str]]:
        return [(line.share, line.text) for line in self.rubric]


class Card(Table):
    front: str
    back: str


class Questions(Table):
    pre: list[Question] = []
    predict: list[Question] = []
    post: list[Question] = []
    written: list[Written] = []
    practice: list[Practice] = []
    card: list[Card] = []

    @model_validator(mode="after")
    def _ids_differ(self) -> "Questions":
        ids = [question.id for question in (*self.pre, *self.predict, *self.post)]
        ids += [task.id for task in self.written]
        for name in ids:
            if ids.count(name) > 1:
                raise ValueError(f"the id {name} is used twice")
        return self

    @model_validator(mode="after")
    def _concepts_are_paired(self) -> "Questions":
        before = {question.concept for question in self.pre}
        after = {question.concept for question in self.post}
        if before and after and before != after:
            unpaired = min(before ^ after)
            raise ValueError(f"the concept {unpaired!r} needs both a pre- and a post-question")
        return self

    @property
    def asked(self) -> dict[str, Question]:
        """Those that are answered in a cell and marked against a key, by id."""
        return {question.id: question for question in (*self.pre, *self.predict, *self.post)}

    def task(self, name: str) -> Written:
        return next(task for task in self.written if task.id == name)

    def credit(self, name: str, answer: Any, one_is_enough: bool = False) -> "Verdict":
        """Pre-questions and predictions earn their points for any answer that can be read."""
        from losslab.checking.verdict import Verdict

        question = self.asked[name]
        verdict = question.mark(answer, one_is_enough)
        if question in self.post or verdict.status != "wrong" or verdict.mistake == "unreadable":
            return verdict
        return Verdict("correct", 1.0, verdict.mistake or "other", verdict.message)


def read_questions(root: Path, week: str) -> Questions:
    name = f"source/{week}/questions.toml"
    return read_toml(root, name, Questions) if (root / name).exists() else Questions()
