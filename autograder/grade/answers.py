"""Each item's answer: what a person reads, and the fingerprint that ties a mark to it."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ..course.outline import FOR_A_MARKER, Item, Kind
from ..files import digest
from .bundle import Role, squeezed
from .dependence import Program, Step
from .names import skeleton
from .rebuilt import Notebook, RebuiltCell

WRITES_A_FILE = re.compile(r"\s*%%(?:write)?file +(?:-\w+ +)?(\S+)")


@dataclass
class Answer:
    item: Item
    cell: RebuiltCell  # the one that carries the points
    slots: Notebook
    steps: list[Step] = field(default_factory=list)  # the code that it depends on
    later_steps: list[Step] = field(default_factory=list)  # and further, at the notebook's end
    attached: list[str] = field(default_factory=list)  # files that a marker has to see with it
    fingerprint: str = ""

    @property
    def all_steps(self) -> list[Step]:
        return self.steps + self.later_steps

    @property
    def text(self) -> str:
        return "\n\n".join(slot.answer for slot in self.slots if slot.answer)

    @property
    def is_blank(self) -> bool:
        return bool(self.slots) and not self.text and not self.attached


def prose_fingerprint(text: str, *attached: bytes) -> str:
    return digest(squeezed(text), *attached)


def read_answers(
    notebook: Notebook, program: Program, beside: dict[str, bytes], attached: dict[str, bytes]
) -> list[Answer]:
    """`beside` has the student's files that code could use, and `attached` those for a marker."""
    slots = {cell.master.name: cell for cell in notebook if cell.master and cell.role is Role.SLOT}
    own_files = dict(beside)
    for cell in notebook:
        if cell.is_students and (written := WRITES_A_FILE.match(cell.source)):
            own_files[written[1]] = cell.source.encode()
    answers = []
    for cell in notebook:
        if not cell.item:
            continue
        if cell.item.kind in FOR_A_MARKER:
            answer = Answer(cell.item, cell, [cell], attached=list(attached))
        else:
            answer = Answer(cell.item, cell, [slots[name] for name in cell.item.slots])
        if cell.item.kind in (Kind.WRITTEN, Kind.TASK):
            answer.fingerprint = prose_fingerprint(answer.text, *attached.values())
        else:
            _find_steps(answer, program, last=notebook[-1])
            answer.fingerprint = _code_fingerprint(answer, own_files, _shown(answer, attached))
        answers.append(answer)
    return answers


def _find_steps(answer: Answer, program: Program, last: RebuiltCell) -> None:
    if answer.is_blank:
        return
    answer.steps = program.needed(_wanted(answer), answer.cell)
    if answer.item.kind is Kind.FUNCTION:
        answer.later_steps = _later_steps(answer, program, last)


def _shown(answer: Answer, attached: dict[str, bytes]) -> list[bytes]:
    """The files and saved pictures that a marker sees with an answer in code."""
    pictures = [output for output in answer.cell.saved_work if output.kind != "stdout"]
    files = [attached[name] for name in answer.attached]
    return files + [picture.text.encode() for picture in pictures]


def _wanted(answer: Answer) -> set[str]:
    """The names whose values are judged."""
    if answer.item.kind in (Kind.ASSERTS, Kind.MARKED_CODE):
        return set(answer.cell.names.reads)
    return set(answer.slots[0].targets)


def _later_steps(answer: Answer, program: Program, last: RebuiltCell) -> list[Step]:
    """None, unless the function that the last cell checks may be better than that at its test."""
    known = {step.statement.text for step in answer.steps}
    bound = {name for step in answer.steps for name in step.statement.names.binds}
    read = {name for step in answer.steps for name in step.statement.names.reads}
    at_the_end = program.needed(_wanted(answer), last)
    later = [step for step in at_the_end if step.statement.text not in known]
    is_changed = any(
        step.cell.is_students or step.statement.names.binds & (read - bound) for step in later
    )
    return later if is_changed else []


def _code_fingerprint(answer: Answer, own_files: dict[str, bytes], seen: list[bytes]) -> str:
    code = [step.statement.text for step in answer.all_steps if step.cell.is_students]
    for slot in answer.slots:
        if answer.item.kind is Kind.MARKED_CODE:  # a marker reads its comments too
            code += [skeleton(slot.answer), squeezed(slot.answer)]
        elif not slot.blank:
            code.append(skeleton(slot.source))
    unplaced = [slot.unplaced for slot in answer.slots if answer.is_blank]
    return digest(code, unplaced, *_files_named("\n".join(code), own_files), *seen)


def _files_named(code: str, own_files: dict[str, bytes]) -> list[bytes]:
    """The student's files that the code names. One module may import any other."""
    words = set(re.findall(r"\w+", code)) if own_files else set()
    named = set()
    for name in own_files:
        path = PurePosixPath(name)
        is_imported = path.suffix == ".py" and path.parts[0].removesuffix(".py") in words
        if is_imported:
            named |= {other for other in own_files if other.endswith(".py")}
        elif path.name in code:
            named.add(name)
    return [own_files[name] for name in sorted(named)]
