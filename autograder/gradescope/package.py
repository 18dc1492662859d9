"""Write the zip that Gradescope builds its autograder from."""

import pickle
import sys
from pathlib import Path

from .. import files
from ..bundling.make import make_bundle
from ..course.folder import Course
from ..course.origin import as_text
from ..course.outline import FOR_A_MARKER, items_named
from ..course.syllabus import SYLLABUS_FILE
from ..export.penalty import LMS, who_is_said_to_take_it
from ..grade.version import STAFF, student_package
from ..ledger.ledger import Ledger
from ..problem import Problem
from ..records.terms import Terms
from ..rounding import points_text
from .job import JOB_FILE, Job
from .requirements import requirements
from .results import week_record

SCRIPTS = ("setup.sh", "run_autograder")


def write_autograder(ledger: Ledger, week: str, path: Path) -> list[str]:
    """Returns what the instructor has to know to set the assignment up."""
    _refuse_public_place(ledger.course, week, path)
    job = _job(ledger, week)
    contents = {name: as_text(Path(__file__).with_name(name).read_bytes()) for name in SCRIPTS}
    contents["python-version"] = f"{sys.version_info.major}.{sys.version_info.minor}\n".encode()
    contents["requirements.txt"] = requirements(job.bundle).encode()
    contents[JOB_FILE] = pickle.dumps(job)
    files.write_zip(path, (contents | _kit()).items())
    notes = ["It holds the answers and the hidden tests. Give it to Gradescope alone."]
    notes += [_note_on_points(job), _note_on_penalty(ledger.course)]
    if job.bundle.secret and not any("@" in handle for handle in job.students):
        notes.append(
            "No student's address is known here. If you will enrol a class list, do that and "
            "write this again, so that each gets the same hidden inputs in both places."
        )
    return notes


def _refuse_public_place(course: Course, week: str, path: Path) -> None:
    handed_out = [course.root / "source", course.path("source", week), course.path("release", ".")]
    for folder in handed_out:
        if path.resolve().is_relative_to(folder.resolve()):
            raise Problem(
                f"{path} would hold the answers, and files in {folder} may go out to students. "
                "Write it somewhere else."
            )


def _job(ledger: Ledger, name: str) -> Job:
    course = ledger.course
    bundle = make_bundle(course, name)
    if all(item.kind in FOR_A_MARKER for item in bundle.items):
        raise Problem(
            f"{name} has nothing that is graded automatically, so it needs no autograder."
        )
    with ledger.week(name, students=[]) as week:
        bundle.asked_for_one = week.asked_for_one()
        terms = week.terms
    for void in terms.void:
        if not items_named(bundle.items, void):
            listed = ", ".join(item.name for item in bundle.items)
            raise Problem(
                f"{SYLLABUS_FILE}, {name}, void: {void!r} is no item. Choose from: {listed}."
            )
    is_exam = course.has_syllabus and course.syllabus.entry(name).is_exam
    undated = Terms(parts=terms.parts, void=terms.void)
    return Job(bundle, undated, is_exam, ledger.register.by_lasting_id())


def _kit() -> dict[str, bytes]:
    """The kit as it is installed, without the course that a wheel carries."""
    kit = {f"kit/losslab/{name}": data for name, data in files.contents(student_package()).items()}
    for name, path in files.listing(STAFF).items():
        if name.endswith(".py") and not name.startswith("bundled/"):
            kit[f"kit/autograder/{name}"] = path.read_bytes()
    return kit


def _note_on_points(job: Job) -> str:
    week = week_record(job)
    by_hand = [item for item in week.items if item.kind in FOR_A_MARKER]
    by_hand = [item for item in by_hand if item.key not in week.voided]
    automatic = week.out_of - sum(week.points[item.key] for item in by_hand)
    said = f"Set the autograder's points to {points_text(automatic)}."
    if by_hand:
        questions = [f"{item.name} ({points_text(week.points[item.key])})" for item in by_hand]
        said += f" Enable manual grading, with a question for each of: {', '.join(questions)}."
    return said


def _note_on_penalty(course: Course) -> str:
    said = "Its scores hold no late penalty."
    if who_is_said_to_take_it(course) == LMS:
        return f"{said} Moodle or Canvas takes that, as the course's settings say."
    return f"{said} losslab takes that, once you collect Gradescope's export and grade it."
