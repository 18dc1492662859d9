"""Grade one submission. Every pool calls `grade_submission`, which needs no gradebook."""

import base64
import contextlib
import threading
import weakref
from collections.abc import Iterator
from dataclasses import dataclass, field

from losslab.checking.verdict import Verdict

from .. import files
from ..course.outline import FOR_A_MARKER, Item, Kind
from ..course.staff_code import staff_code
from ..course.submitted import EXCHANGE_FILES, Unreadable, fingerprint
from ..course.week import Week, load_week
from ..problem import Problem
from ..sandbox.backends import NONE, Isolation, open_launcher
from ..sandbox.launch import Launcher
from ..sandbox.outputs import NOT_DRAWN
from ..sandbox.replies import Output, Reply, is_undrawn
from ..sandbox.session import Session, TooManyCrashes
from .answers import Answer
from .autograded import PICTURE_FILES, autograded, notebook_files
from .bundle import Bundle, Master
from .find import Found, Work, find
from .notebook import Cell
from .rebuild import rebuild
from .rehearsal import lines_of
from .result import Held, ItemResult, LaterHints, Result, Status
from .run import Run, Shared
from .stand_ins import StandIns

Submitted = dict[str, bytes] | Unreadable
MAX_NAME_BYTES = 200
ISOLATED = Isolation()


@dataclass
class Graded:
    student: str
    result: Result
    files: dict[str, bytes] = field(default_factory=dict)  # for autograded/
    later_hints: dict[str, LaterHints] = field(default_factory=dict)  # by exercise
    passed_over: dict[str, str] = field(default_factory=dict)  # why, by the back end's name


_thread, _loading = threading.local(), threading.Lock()


def grade_submission(
    bundle: Bundle, submitted: Submitted, student: str = "", isolation: Isolation = ISOLATED
) -> Graded:
    """`student` seeds the hidden inputs. Each thread keeps a warm process for its last bundle."""
    grader = getattr(_thread, "grader", None)
    if grader is None or (grader.bundle, grader.isolation) != (bundle, isolation):
        close_grader()
        _thread.grader = grader = Grader(bundle, isolation)
    try:
        graded = grader.grade(student, submitted)
    except Problem:
        close_grader()  # its warm process may be what failed
        raise
    graded.passed_over = grader.passed_over
    return graded


def close_grader() -> None:
    """End this thread's warm process, if it has one."""
    if grader := vars(_thread).pop("grader", None):
        grader.close()


def _item_result(answer: Answer, verdict: Verdict) -> ItemResult:
    return ItemResult(
        Status(verdict.status),
        verdict.share,
        answer.fingerprint,
        verdict.message,
        verdict.mistake,
        verdict.criteria,
        answer.text,
        answer.attached,
    )


def _drawn(answer: Answer, outputs: list[Output]) -> dict[str, bytes]:
    """A marked cell's pictures, as files for its marker."""
    stem = f"attached/{files.digest(answer.item.key)[:8]}"
    pictures = [output for output in outputs if output.kind.startswith("image/")]
    found = {}
    for number, picture in enumerate(pictures, 1):
        with contextlib.suppress(ValueError):
            name = f"{stem}-plot{number}.{picture.kind.removeprefix('image/')}"
            found[name] = base64.b64decode(picture.text)
    return found


def _close(stand_ins: StandIns, launcher: Launcher) -> None:
    stand_ins.close()
    launcher.close()


class Grader:
    """Grades one bundle's submissions, one after another, under one back end."""

    def __init__(self, bundle: Bundle, isolation: Isolation) -> None:
        self.bundle, self.isolation = bundle, isolation
        figures = {n: data for n, data in bundle.supplies.items() if n.startswith("losslab/")}
        self.launcher, self.passed_over = open_launcher(isolation, bundle.preload, figures)
        stand_ins = StandIns(self.launcher, bundle.reference_code)
        self.close = weakref.finalize(self, _close, stand_ins, self.launcher)
        self.shared = Shared(bundle, self._declarations(), stand_ins)
        self._rehearse()  # by every worker, since each may lack a different library

    def _declarations(self) -> Week | None:
        if not self.bundle.source:
            return None
        # Beside the scratch folder, which is all that graded code can read there.
        root = self.launcher.home / "course"
        files.fill(root / "source", self.bundle.source)
        with _loading:  # loading a week changes sys.modules for a moment
            return load_week(root, self.bundle.week)

    def grade(self, student: str, submitted: Submitted) -> Graded:
        if isinstance(submitted, Unreadable):
            return self._hold(student, str(submitted), files.digest(str(submitted)), None)
        submission, found = fingerprint(submitted), None
        try:
            found = find(self.bundle, submitted)
            graded = self._grade_found(student, submission, found)
        except (Problem, OSError):
            raise
        except (Held, TooManyCrashes) as held:
            graded = self._hold(student, str(held), submission, found)
        except Exception as error:  # one strange file must not stop the class, nor get a score
            cause = f"the grader failed on it ({type(error).__name__}: {error})"
            graded = self._hold(student, cause, submission, found)
        graded.files |= {name: submitted[name] for name in EXCHANGE_FILES if name in submitted}
        return graded

    def _blank_result(self, submission: str) -> Result:
        return Result({}, submission, self.bundle.fingerprint, isolation=self.launcher.name)

    def _grade_found(self, student: str, submission: str, found: Found) -> Graded:
        supplies = _merged(found.beside, self.bundle)
        pictures = {n: data for n, data in supplies.items() if n.lower().endswith(PICTURE_FILES)}
        graded = Graded(student, self._blank_result(submission), pictures | found.attached)
        graded.result.notes = found.notes
        supplies |= notebook_files(found.works)
        for work in found.works:
            run, verdicts = self._run(work, supplies, student)
            for answer in work.answers:
                key = answer.item.key
                graded.result.items[key] = result = _item_result(answer, verdicts[key])
                if answer.item.kind is Kind.MARKED_CODE:
                    outputs = run.outputs.get(answer.cell, [])
                    if is_undrawn(outputs):
                        result.text += f"\n\n# {NOT_DRAWN} Run it before you mark it."
                    drawn = _drawn(answer, outputs)
                    graded.files, result.attached = graded.files | drawn, [*drawn, *result.attached]
            graded.later_hints |= run.later_hints
            graded.files[f"{work.master.name}.ipynb"] = autograded(work, run.outputs, found.notes)
        return graded

    def _run(
        self, work: Work, supplies: dict[str, bytes], student: str
    ) -> tuple[Run, dict[str, Verdict]]:
        # As in nbgrader, a notebook finds the files that an earlier one of the assignment wrote.
        is_first = work.master is self.bundle.masters[0]
        with (
            contextlib.closing(Session(self.launcher, supplies, fresh=is_first)) as session,
            staff_code(self.launcher.home / "course"),
        ):
            self.shared.stand_ins.next_student()
            run = Run(self.shared, work, session, student)
            verdicts = run.verdicts()
            if work.master is not self.bundle.masters[-1]:
                session.keep_files()
            return run, verdicts

    def _hold(self, student: str, cause: str, submission: str, found: Found | None) -> Graded:
        """Nothing could be judged, so a mark on any item belongs to the submission as a whole."""
        graded = Graded(student, self._blank_result(submission))
        works = [Work(master, rebuild(master, [])) for master in self.bundle.masters]
        if found:
            works, graded.files = found.works, dict(found.attached)
        for work in works:
            for item in work.master.items:
                graded.result.items[item.key] = ItemResult(Status.HELD, 0, submission, cause)
            graded.files[f"{work.master.name}.ipynb"] = autograded(work, {}, [f"Held: {cause}."])
        return graded

    def _rehearse(self) -> None:
        """Grade the instructor's own answers, so that a fault of the course is nobody's zero."""
        advice = "Mend it, or supply the library or file that it needs."
        if self.isolation.name != NONE:
            advice += " Graded code sees only its own folder, and can start no program."
        advice += self.launcher.limits
        works = [_solved(master) for master in self.bundle.masters]
        supplies = self.bundle.supplies | notebook_files(works)
        faults: list[tuple[Item, str]] = []
        for work in works:
            try:
                run, verdicts = self._run(work, supplies, "")
            except (Held, TooManyCrashes) as error:
                raise Problem(
                    f"Nothing was graded: {self.bundle.week} does not run, since {error}. {advice}"
                ) from None
            faults += self._learn_from(run, verdicts)
        # One outdated test cell is held. Anything more is a fault of the whole assignment.
        tested = [item for item in self.bundle.items if item.kind not in FOR_A_MARKER]
        for item, fault in faults:
            if item.kind is not Kind.ASSERTS or len(faults) == len(tested):
                raise Problem(
                    f"Nothing was graded: the instructor's own solution fails "
                    f"{item.cell} in {item.notebook}.ipynb: {fault} {advice}"
                )

    def _learn_from(self, run: Run, verdicts: dict[str, Verdict]) -> Iterator[tuple[Item, str]]:
        """Note how each test goes for the instructor's answers, and yield those that fail."""
        for answer in run.work.answers:
            item = answer.item
            self.shared.rehearsal.usual[item.key] = lines_of(run.complaints(answer))
            if fault := _fault(run, answer, verdicts[item.key]):
                self.shared.rehearsal.note_broken(item.key, run.endings.get(answer.cell))
                yield item, fault


def _solved(master: Master) -> Work:
    cells = []
    for cell in master.cells:
        is_filled = cell.is_slot and (cell.always_runs or not cell.is_only_for_a_marker)
        source = cell.source if is_filled else cell.released
        cells.append(Cell(cell.kind, source, cell.name, cell.id))
    return Work(master, rebuild(master, cells))


def _fault(run: Run, answer: Answer, verdict: Verdict) -> str | None:
    """What is wrong with the course, given this verdict on the instructor's own answer."""
    if verdict.status == Status.CORRECT or answer.item.kind in FOR_A_MARKER:
        return None
    ended = run.endings.get(answer.cell)
    if answer.item.kind is not Kind.ASSERTS or not isinstance(ended, Reply):
        return " ".join(verdict.message.split())
    if ended.failures:
        return f"{run.first_error()}."
    # A numpy number at a test's end may be meant as points or only for show. Do not guess.
    if verdict.share == 0 or ended.numpy:
        return f"it ends in {ended.value:g}."
    return None


def _merged(theirs: dict[str, bytes], bundle: Bundle) -> dict[str, bytes]:
    """The student's files and the instructor's. No path may be both a file and a folder."""
    merged = {name: data for name, data in bundle.supplies.items() if name not in bundle.own_files}
    for name, data in theirs.items():
        clashes = any(
            f"{name}/".startswith(f"{other}/") or other.startswith(f"{name}/") for other in merged
        )
        if not clashes and len(name.encode()) < MAX_NAME_BYTES:
            merged[name] = data
    return merged
