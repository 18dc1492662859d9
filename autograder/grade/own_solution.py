"""Grade the instructor's own answers first, so that a fault of the course is nobody's zero.

Every worker does so, since each may lack a different library.
"""

from losslab.checking.verdict import Verdict

from ..course.outline import FOR_A_MARKER, Item, Kind
from ..problem import Problem
from ..sandbox.backends import NONE
from ..sandbox.launch import Launcher
from ..sandbox.replies import Reply
from ..sandbox.session import TooManyCrashes
from .answers import Answer
from .autograded import notebook_files
from .bundle import Master
from .find import Work
from .notebook import Cell
from .rebuild import rebuild
from .rehearsal import lines_of
from .result import Held, Status
from .run import Run, Shared, run_notebook


def rehearse(shared: Shared, launcher: Launcher) -> None:
    """Fill in `shared.rehearsal`, or raise a `Problem` if nothing can be graded."""
    bundle = shared.bundle
    works = [solved(master) for master in bundle.masters]
    supplies = bundle.supplies | notebook_files(works)
    faults: list[tuple[Item, str]] = []
    for work in works:
        try:
            run = run_notebook(shared, launcher, work, supplies, student="")
        except (Held, TooManyCrashes) as error:
            raise Problem(
                f"Nothing was graded: {bundle.week} does not run, since {error}. "
                + _advice(launcher)
            ) from None
        faults += _learn_from(run)
    # One outdated test cell is held. Anything more is a fault of the whole assignment.
    tested = [item for item in bundle.items if item.kind not in FOR_A_MARKER]
    for item, fault in faults:
        if item.kind is not Kind.ASSERTS or len(faults) == len(tested):
            raise Problem(
                f"Nothing was graded: the instructor's own solution fails "
                f"{item.cell} in {item.notebook}.ipynb: {fault} {_advice(launcher)}"
            )


def solved(master: Master) -> Work:
    """The handout, with the instructor's answers in it."""
    cells = []
    for cell in master.cells:
        is_filled = cell.is_slot and (cell.always_runs or not cell.is_only_for_a_marker)
        source = cell.source if is_filled else cell.released
        cells.append(Cell(cell.kind, source, cell.name, cell.id))
    return Work(master, rebuild(master, cells))


def _advice(launcher: Launcher) -> str:
    advice = "Mend it, or supply the library or file that it needs."
    if launcher.name != NONE:
        advice += " Graded code sees only its own folder, and can start no program."
    return advice + launcher.limits


def _learn_from(run: Run) -> list[tuple[Item, str]]:
    """Note how each test goes for the instructor's answers, and return those that fail."""
    faults = []
    for answer in run.work.answers:
        item = answer.item
        run.rehearsal.usual[item.key] = lines_of(run.complaints(answer))
        if fault := _fault(run, answer, run.verdicts[item.key]):
            run.rehearsal.note_broken(item.key, run.endings.get(answer.cell))
            faults.append((item, fault))
    return faults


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
