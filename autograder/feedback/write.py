"""Write a week's feedback."""

from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from .. import files
from ..course.folder import Course
from ..grade.find import RECEIPTS
from ..pages.render import page
from ..problem import Problem
from ..records import tables
from ..records.concepts import before_and_after, week_texts
from ..records.standing import Standing, standings
from .upload import UPLOADS

CHANGES = {
    (False, True): "You had this wrong before the lecture, and have it right now.",
    (True, True): "Right before, and right again in a new situation.",
    (True, False): "Right before, but not in the new situation. Compare the two questions below.",
    (False, False): "Not right yet, before or after. Read that part of the lecture again, or ask.",
    (None, True): "Right after the week. You left the pre-question open.",
    (None, False): "Not right after the week. You left the pre-question open.",
    (True, None): "Right before the week. You left the post-question open.",
    (False, None): "Not right before the week, and you left the post-question open.",
}


@dataclass
class Written:
    pages: list[Path] = field(default_factory=list)
    zips: list[Path] = field(default_factory=list)
    waiting: list[Standing] = field(default_factory=list)


def write_feedback(course: Course, week: str, student: str | None = None) -> Written:
    with tables.connect(course) as db:
        everyone = standings(course, db, week)
    title, questions = week_texts(course, week)
    chosen = [s for s in everyone.students.values() if student in (None, s.student)]
    if not any(standing.result for standing in chosen):
        who = f"{student} has no" if student else "Nobody has a"
        raise Problem(f"{who} current result for {week}. Run `losslab grade {week}`.")
    written, asked = Written(waiting=[s for s in chosen if s.needs_a_person]), {f"test_{q}" for q in questions.asked}
    uploads: dict[str, dict[str, bytes]] = {system: {} for system in UPLOADS}
    for standing in tqdm(chosen, "Writing feedback", unit="page", leave=False, delay=1):
        folder = course.path("feedback", week, standing.student)
        if not standing.result:
            for stale in folder.glob("*.html"):  # it would show the score of other work
                stale.unlink()
            continue
        pairs = before_and_after(questions, standing.result)
        concepts = {name: CHANGES[pair] for name, pair in pairs.items() if pair in CHANGES}
        html = page(
            "feedback", title=title, points=everyone.points, standing=standing, concepts=concepts, questions=asked
        )
        # nbgrader's exchange hands a page back under its notebook's name.
        for name in {week, *(item.notebook for item in standing.result.items)}:
            files.write(folder / f"{name}.html", html)
        written.pages.append(folder / f"{week}.html")
        for name in RECEIPTS:
            if (receipt := course.path("autograded", week, standing.student) / name).exists():
                files.write(folder / name, receipt.read_bytes())
        if standing.receipt and standing.receipt.system in uploads:
            name, data = UPLOADS[standing.receipt.system](standing.receipt, html)
            uploads[standing.receipt.system][name] = data
    for system, members in uploads.items():
        if members and student is None:
            written.zips.append(course.path("feedback", f"{week}-{system}.zip"))
            files.write_zip(written.zips[-1], members.items())
    return written
