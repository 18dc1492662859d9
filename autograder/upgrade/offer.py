"""Whether a course can be upgraded now, and whether the installed kit has anything for it."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from packaging.version import InvalidVersion, Version

from ..course import origin
from ..course.conflicts import conflict_in, refuse_conflicts
from ..course.folder import Course
from ..ledger.ledger import Ledger
from ..problem import Problem
from ..records import store
from .plan import Versions


def news(course: Course) -> Iterator[str]:
    """For `status`: what the installed kit has that this course has not taken."""
    if not course.has_syllabus or course.root == origin.shipped_course():
        return
    conflict = conflict_in(origin.source_of(course.root))
    if conflict:
        yield conflict
        return
    if _is_from_a_newer_kit(course.root):
        return
    versions = Versions(course.root)
    if versions.is_new_edition:
        yield f"{_new_edition()}. Before a term, `losslab upgrade` takes it."
        return
    offers = []
    for verb, weeks in (("has mended", versions.mended_weeks()), ("adds", versions.new)):
        if weeks:
            offers.append(f"{verb} {', '.join(weeks)}")
    if offers:
        yield f"losslab {origin.kit_release()} {' and '.join(offers)}. See `losslab upgrade`."


def require_upgradable(course: Course) -> None:
    if not course.has_syllabus:
        raise Problem("This needs a losslab course. A plain nbgrader course has none of its weeks.")
    if course.root == origin.shipped_course():
        raise Problem("This folder is the kit itself. Use `git pull`, or `losslab init DIR`.")
    if _is_from_a_newer_kit(course.root):
        versions = f"losslab {origin.version_of(course.root)}, and this is {origin.kit_release()}"
        raise Problem(f"This course has the weeks of {versions}. Install the newer kit.")
    refuse_conflicts(origin.source_of(course.root))


def require_whole_term(versions: Versions, has_begun: bool) -> None:
    """Half of one edition and half of another would be neither course."""
    if versions.is_new_edition and has_begun:
        raise Problem(
            f"{_new_edition()}, and this term has begun, so it keeps its own. For the next, run "
            "`losslab init NEW --from THIS`, and `losslab upgrade` there."
        )


def weeks_given(ledger: Ledger) -> list[str]:
    """The syllabus's weeks, up to the last that was released, has opened or has work."""
    course = ledger.course
    with ledger.transaction():
        begun = store.weeks_with_facts(ledger.db)
    begun.update(ledger.weeks_with_work())
    exchange = Path(course.config.Exchange.get("root", course.root / "exchange"))
    for released in (exchange / course.settings["course_id"]).glob("outbound/*"):
        begun.add(released.name)
    for week in course.syllabus.weeks:
        opens = course.syllabus.release(week)
        if opens and opens <= date.today():
            begun.add(week)
    given = list(course.syllabus.weeks)
    while given and given[-1] not in begun:
        given.pop()
    return given


def _is_from_a_newer_kit(root: Path) -> bool:
    try:
        return Version(origin.version_of(root)) > Version(origin.kit_release())
    except InvalidVersion:
        raise Problem(
            f"{origin.VERSION_FILE} should hold only the version of losslab that this course "
            f"came from, as in {origin.kit_release()}."
        ) from None


def _new_edition() -> str:
    return f"losslab {origin.kit_release()} has a new edition, with other weeks and points"
