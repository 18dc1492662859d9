"""The answers that await a mark, each under a code that hides its student."""

import re
from dataclasses import dataclass

from .. import files
from ..course.outline import FOR_A_MARKER
from ..grade.result import Status
from ..ledger.week import WeekLedger
from ..lms.person import words_of
from ..problem import Problem
from ..records.facts import Mark, SheetRow
from ..records.standing import Score, Standing, State
from .alike import alike_together
from .entries import CODE_PREFIX

CODE_LENGTH = 10
SHORTEST_NAME_WITHIN_A_WORD = 3
Taken = set[tuple[str, str, str]]  # a student, an item and an answer


@dataclass
class Waiting:
    code: str
    standing: Standing
    score: Score
    text: str  # without its student's name


def waiting_answers(week: WeekLedger, taken: Taken) -> list[Waiting]:
    """Question by question, with like answers next to each other. A group's is there once."""
    by_author = {}
    for standing in week.standings.values():
        if standing.state not in (State.EXCUSED, State.WITHDRAWN):
            by_author[standing.author] = standing
    by_item: dict[str, list[Waiting]] = {item.key: [] for item in week.items}
    secret = week.course.secret()
    for author, standing in by_author.items():
        for score in filter(_awaits_a_mark, standing.current_scores):
            if (author, score.item.key, score.result.answer) not in taken:
                code = _code(week, secret, standing, score)
                text = _unsigned(week, author, score.result.text)
                by_item[score.item.key].append(Waiting(code, standing, score, text))
    found = []
    for answers in by_item.values():
        answers.sort(key=lambda answer: answer.code)  # so that the order tells nothing of names
        order = alike_together([answer.text for answer in answers])
        found += [answers[position] for position in order]
    return found


def _awaits_a_mark(score: Score) -> bool:
    is_open = score.exact is None and score.result.status is Status.TO_MARK
    return is_open and score.item.kind in FOR_A_MARKER


def _unsigned(week: WeekLedger, author: str, text: str) -> str:
    """Only a whole name or address is taken out, since a first name may be an ordinary word."""
    for member in week.groups.members(author):
        person = week.ledger.register.students[member]
        for signature in (person.email, person.name):
            if "@" in signature or " " in signature:
                text = re.sub(rf"(?i)\b{re.escape(signature)}\b", "[name]", text)
    return text


def _code(week: WeekLedger, secret: str, standing: Standing, score: Score) -> str:
    """What it stands for is recorded, so it can always be read back."""
    assert standing.submission
    author, about = standing.author, (score.item.key, score.result.answer, score.points)
    # If a row's mark has been cleared, the same score on that row again would look like no news.
    used = sorted({mark.code for mark in week.facts.of(Mark, author) if mark.code})
    for row in week.facts.of(SheetRow, author):
        if (row.item, row.answer, row.out_of) == about and row.code not in used:
            return row.code
    row = SheetRow(
        student=author,
        item=score.item.key,
        submission=standing.submission,
        answer=score.result.answer,
        code=CODE_PREFIX + files.digest(secret, week.name, author, about, used)[:CODE_LENGTH],
        out_of=score.points,
    )
    return week.add(row).code


def attachments(week: WeekLedger, standing: Standing, score: Score) -> list[tuple[str, bytes]]:
    """An answer's plots, photos and documents, under names that do not give its student away."""
    folder = week.course.path("autograded", week.name, standing.author)
    found = []
    for path in score.result.attached:
        if not (folder / path).exists():
            raise Problem(f"{folder / path} is gone. Run `losslab grade {week.name} --force`.")
        name = path.partition("-")[2]
        if any(_tells_of(week, member, name) for member in week.groups.members(standing.author)):
            name = f"file.{name.rpartition('.')[2]}"
        found.append((name, (folder / path).read_bytes()))
    return found


def _tells_of(week: WeekLedger, student: str, file: str) -> bool:
    """Whether a file's name holds this student's id, or a part of their name."""
    stem = file.rpartition(".")[0]
    if student.casefold() in stem.casefold():
        return True
    mailbox, words = student.partition("@")[0], words_of(stem)
    for name in words_of(f"{week.ledger.register.name(student)} {mailbox}"):
        if name in words:
            return True
        if len(name) >= SHORTEST_NAME_WITHIN_A_WORD and any(name in word for word in words):
            return True
    return False
