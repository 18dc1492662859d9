"""Take a submission from its files to its result: find the work, run it, and write it up."""

import base64
import contextlib
import threading
import weakref

from losslab.checking.verdict import Verdict

from .. import files
from ..course.outline import Kind
from ..course.staff_code import staff_code
from ..course.submitted import EXCHANGE_FILES, Submitted, Unreadable, fingerprint
from ..course.week import Week, load_week
from ..problem import Problem
from ..sandbox.backends import Isolation, open_launcher
from ..sandbox.launch import Launcher
from ..sandbox.outputs import NOT_DRAWN
from ..sandbox.replies import Output, is_undrawn
from ..sandbox.session import TooManyCrashes
from .answers import Answer
from .autograded import PICTURE_FILES, autograded, notebook_files
from .bundle import Bundle
from .find import Found, Work, find
from .own_solution import rehearse
from .rebuild import rebuild
from .result import Graded, Held, ItemResult, Result, Status
from .run import Shared, run_notebook
from .stand_ins import StandIns

MAX_NAME_BYTES = 200

_loading = threading.Lock()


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


def _attach_pictures(result: ItemResult, answer: Answer, outputs: list[Output]) -> dict[str, bytes]:
    """Name a marked cell's pictures in its result, and return them as files for its marker."""
    if is_undrawn(outputs):
        result.text += f"\n\n# {NOT_DRAWN} Run it before you mark it."
    stem = f"attached/{files.digest(answer.item.key)[:8]}"
    pictures = [output for output in outputs if output.kind.startswith("image/")]
    found = {}
    for number, picture in enumerate(pictures, 1):
        with contextlib.suppress(ValueError):
            name = f"{stem}-plot{number}.{picture.kind.removeprefix('image/')}"
            found[name] = base64.b64decode(picture.text)
    result.attached = [*found, *result.attached]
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
        with staff_code(self.launcher.home / "course"):
            rehearse(self.shared, self.launcher)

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
        submission = fingerprint(submitted)
        found = None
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
            with staff_code(self.launcher.home / "course"):
                run = run_notebook(self.shared, self.launcher, work, supplies, student)
            for answer in work.answers:
                result = _item_result(answer, run.verdicts[answer.item.key])
                if answer.item.kind is Kind.MARKED_CODE:
                    graded.files |= _attach_pictures(
                        result, answer, run.outputs.get(answer.cell, [])
                    )
                graded.result.items[answer.item.key] = result
            graded.later_hints |= run.later_hints
            graded.files[f"{work.master.name}.ipynb"] = autograded(work, run.outputs, found.notes)
        return graded

    def _hold(self, student: str, cause: str, submission: str, found: Found | None) -> Graded:
        """Nothing could be judged, so a mark on any item belongs to the submission as a whole."""
        graded = Graded(student, self._blank_result(submission))
        if found:
            works, graded.files = found.works, dict(found.attached)
        else:
            works = [Work(master, rebuild(master, [])) for master in self.bundle.masters]
        for work in works:
            for item in work.master.items:
                graded.result.items[item.key] = ItemResult(Status.HELD, 0, submission, cause)
            graded.files[f"{work.master.name}.ipynb"] = autograded(work, {}, [f"Held: {cause}."])
        return graded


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
