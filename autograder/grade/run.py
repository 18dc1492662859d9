"""Run one rebuilt notebook from top to bottom, and give a verdict on each item."""

import contextlib
import re
from dataclasses import dataclass, field

from losslab.checking.verdict import Verdict

from ..course.outline import FOR_A_MARKER, QUESTIONS, Kind
from ..course.trials import hidden_trial, visible_trial
from ..course.week import Week
from ..sandbox.launch import Launcher
from ..sandbox.process import Stopped
from ..sandbox.replies import Output, Reply, is_undrawn
from ..sandbox.session import Session
from .answers import Answer
from .asserts import assert_verdict
from .bundle import Bundle, Role
from .endings import Ending, bad_ending_verdict, stopped_verdict, went_badly
from .find import Work
from .functions import FunctionJudge
from .obstacles import Obstacles
from .rebuilt import RebuiltCell
from .rehearsal import Rehearsal
from .result import UNANSWERED, Held, LaterHints, Status
from .stand_ins import StandIns

READING_SECONDS = 5
HOPELESS_SECONDS = 0.5  # for a cell that no score needs, and that uses an endless function
QUOTED_CHARACTERS = 80


@dataclass
class Shared:
    """What the runs of all a week's submissions have in common."""

    bundle: Bundle
    week: Week | None  # the declarations, if any item is declared
    stand_ins: StandIns
    rehearsal: Rehearsal = field(default_factory=Rehearsal)


def run_notebook(
    shared: Shared, launcher: Launcher, work: Work, supplies: dict[str, bytes], student: str
) -> "Run":
    """In a new child, with `supplies` beside the notebook. The child is closed afterwards."""
    masters = shared.bundle.masters
    shared.stand_ins.next_student()
    # As in nbgrader, a notebook finds the files that an earlier one of the assignment wrote.
    session = Session(launcher, supplies, fresh=work.master is masters[0])
    with contextlib.closing(session):
        run = Run(shared, work, session, student)
        run.from_top_to_bottom()
        if work.master is not masters[-1]:
            session.keep_files()
    return run


class Run:
    """One notebook's run. It leaves `verdicts`, `outputs` and `later_hints`."""

    def __init__(self, shared: Shared, work: Work, session: Session, student: str) -> None:
        """`student` seeds the hidden inputs."""
        bundle, week = shared.bundle, shared.week
        self.bundle, self.week, self.rehearsal = bundle, week, shared.rehearsal
        self.work, self.session, self.student = work, session, student
        absent = [name for name in bundle.own_files if name not in work.beside]
        self.obstacles = Obstacles(work.program, work.beside, absent, session.launcher)
        # The files and the cells that the student had no hand in, as the child names them.
        self.instructors = set(bundle.supplies) - set(bundle.own_files)
        self.functions = FunctionJudge(session, shared.stand_ins, week.exercises if week else {})
        self.endings: dict[RebuiltCell, Ending] = {}
        self.outputs: dict[RebuiltCell, list[Output]] = {}
        self.trouble: dict[str, Verdict] = {}  # from the last cell that set out to bind each name
        self.given: list[str] = []  # the functions that the instructor's cells define
        self.verdicts: dict[str, Verdict] = {}  # by the item's key
        self.later_hints: dict[str, LaterHints] = {}  # by exercise
        tested = [answer for answer in work.answers if answer.item.kind not in FOR_A_MARKER]
        self.needed_for_scores = {step.cell for answer in tested for step in answer.all_steps}

    def from_top_to_bottom(self) -> None:
        answers = {answer.cell: answer for answer in self.work.answers}
        to_run = [answer for answer in answers.values() if not answer.cell.saved_work]
        used = {step.cell for answer in to_run for step in answer.all_steps}
        verdicts = self.verdicts
        for cell in self.work.notebook:
            if _runs_as_it_is(cell) and (cell in used or not cell.is_optional):
                self._run_cell(cell)
            if cell.saved_work:
                self.outputs[cell] = cell.saved_work
            if cell in answers:
                verdicts[answers[cell].item.key] = self._verdict(answers[cell])
        for answer in answers.values():
            key = answer.item.key
            if answer.later_steps and verdicts[key].share < 1:
                verdicts[key] = self._second_look(answer, verdicts[key])

    def _second_look(self, answer: Answer, first: Verdict) -> Verdict:
        """Judge a function as the notebook's last cell finds it. The better verdict stands."""
        name = answer.item.name
        first_outputs, first_hints = self.outputs[answer.cell], dict(self.later_hints)
        self.functions.failed.remove(name)
        self.later_hints.pop(name, None)
        second = self._verdict(answer)
        if second.share > first.share or second.status == Status.HELD:
            answer.slots[0].answer += _later_code(answer)
            return second
        self.outputs[answer.cell], self.later_hints = first_outputs, first_hints
        return first

    def first_error(self) -> str:
        for shown in self.outputs.values():
            for output in shown:
                if output.kind == "error":
                    return " ".join(output.text.split())
        return ""

    def _seconds_for(self, cell: RebuiltCell) -> float:
        only_for_a_marker = cell.is_optional and cell not in self.needed_for_scores
        if only_for_a_marker and cell.names.reads & self.functions.endless:
            return HOPELESS_SECONDS
        return self.bundle.cell_seconds

    def _execute(self, cell: RebuiltCell, go_on: bool = False) -> Ending:
        ended: Ending
        if not cell.is_students:
            self.instructors.add(self.session.next_file)
        try:
            figures = cell.role is not Role.LESSON  # such a cell runs only for its variables
            ended = self.session.cell(cell.source, self._seconds_for(cell), go_on, figures)
            self.outputs[cell] = ended.outputs
            if cell.saved_pictures and is_undrawn(ended.outputs):
                self.outputs[cell] = cell.saved_pictures
        except Stopped as stopped:
            ended = stopped
            said = f"Stopped: {stopped.cause}\n{stopped.line}"
            self.outputs[cell] = [Output(kind="error", text=said)]
        self.endings[cell] = ended
        return ended

    def _run_cell(self, cell: RebuiltCell) -> None:
        go_on = self.bundle.keep_going and cell.is_students
        ended = self._execute(cell, go_on)
        self.obstacles.note(cell, ended, go_on)
        for name in cell.names.binds | cell.targets:
            self.trouble.pop(name, None)
            if went_badly(ended):
                self.trouble[name] = bad_ending_verdict(ended)
        if cell.master and cell.role is Role.SUPPORT:
            if went_badly(ended):
                which = cell.master.name
                raise Held(f"the instructor's cell {which} fails, after {self.first_error()}")
            self.session.keep(sorted(cell.names.binds))
            self.given += cell.names.functions

    def _verdict(self, answer: Answer) -> Verdict:
        kind = answer.item.kind
        if kind in FOR_A_MARKER:
            if answer.is_blank and kind is not Kind.TASK:
                return Verdict(Status.UNANSWERED, message=UNANSWERED)
            return Verdict(Status.TO_MARK)
        if kind is Kind.ASSERTS:
            verdict = self._unless_in_doubt(answer, *self._asserts(answer))
            broken = self.rehearsal.broken.get(answer.item.key)
            if broken and answer.item.points:
                return Verdict(Status.HELD, message=broken)
            return verdict
        judged = self._question(answer) if kind in QUESTIONS else self._function(answer)
        verdict = self._unless_in_doubt(answer, *judged)
        said = f"{verdict.status}: {verdict.message}".rstrip(": ")
        self.outputs[answer.cell] = [Output(kind="stdout", text=said)]
        return verdict

    def _asserts(self, answer: Answer) -> tuple[Verdict, Ending | None]:
        ended = self._execute(answer.cell)
        in_slots = [self.endings.get(slot) for slot in answer.slots if slot.is_students]
        bad = [ending for ending in in_slots if ending and went_badly(ending)]
        verdict = assert_verdict(answer, ended, bad[0] if bad else None)
        verdict = self.rehearsal.heeding_stderr(answer.item.key, self.complaints(answer), verdict)
        return verdict, ended

    def complaints(self, answer: Answer) -> str:
        """What a test itself wrote to stderr. Warnings, and what the answer wrote, are not its."""
        ended = self.endings.get(answer.cell)
        found = ended.complaints if isinstance(ended, Reply) else []
        return "\n".join(said.text for said in found if self.instructors.issuperset(said.files))

    def _function(self, answer: Answer) -> tuple[Verdict, Ending | None]:
        assert self.week
        name = answer.item.name
        if answer.is_blank:
            self.functions.failed.append(name)
            return Verdict(Status.UNANSWERED, message=UNANSWERED), None
        exercise = self.week.exercises[name]
        if self.bundle.visible_only:
            trial = visible_trial(exercise)
        else:
            trial = hidden_trial(exercise, self.bundle.secret, self.student)
        attempt = self.functions.judge(exercise, trial, answer.all_steps, self.trouble.get(name))
        if self.bundle.locates and attempt.verdict.share < 1:
            fixed = [*self.week.exercises, *self.given]
            if hints := self.functions.later_hints(exercise, attempt, fixed):
                self.later_hints[name] = hints
        return attempt.verdict, attempt.reply

    def _question(self, answer: Answer) -> tuple[Verdict, Ending | None]:
        assert self.week
        if answer.is_blank:
            return Verdict(Status.UNANSWERED, message=UNANSWERED), None
        try:
            # It is taken, so that the next question cannot inherit it.
            values = self.session.take("answer", READING_SECONDS).outcomes
        except Stopped as stopped:
            return stopped_verdict(stopped), None
        if values:
            name = answer.item.name
            one_is_enough = name in self.bundle.asked_for_one
            return self.week.credit(name, values[0].value, one_is_enough), None
        return self.trouble.get("answer") or _misplaced(answer, answer.text), None

    def _unless_in_doubt(self, answer: Answer, verdict: Verdict, ended: Ending | None) -> Verdict:
        """Points are lost only on evidence that the answer is absent or wrong.

        A graded question is held whether right or wrong, or the hold would give its key away.
        """
        if verdict.share == 1 and answer.item.kind is not Kind.QUESTION:
            return verdict
        if cause := self.obstacles.behind(answer, ended):
            return Verdict(Status.HELD, message=f"{answer.item.name} {cause}")
        if verdict.status == Status.UNANSWERED or verdict.mistake == "not_defined":
            for slot in answer.slots:
                if slot.unplaced:
                    return _misplaced(answer, slot.unplaced)
                if file := self.work.file_defining(slot.targets):
                    return _misplaced(answer, file)
        return verdict


def _later_code(answer: Answer) -> str:
    written = [step.statement.lines for step in answer.later_steps if step.cell.is_students]
    return "".join(f"\n\n{lines}" for lines in written if lines not in answer.text)


def _misplaced(answer: Answer, found: str) -> Verdict:
    without_label = re.sub(r"\A# \w+:.*\n", "", found)
    quoted = " ".join(without_label.split())[:QUOTED_CHARACTERS]
    message = f"{answer.item.name} may be answered where no test reads it ({quoted}); give a score"
    return Verdict(Status.HELD, message=message)


def _runs_as_it_is(cell: RebuiltCell) -> bool:
    is_skipped = cell.master and "skip-execution" in cell.master.metadata.get("tags", [])
    return cell.kind == "code" and cell.run and cell.role is not Role.TEST and not is_skipped
