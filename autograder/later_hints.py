"""Find the later hints of a class's wrong functions, when feedback or `--json` asks for them.

The search takes longer than grading, and changes no score. So it is a run of its own, and what it
finds is kept beside each autograded notebook, and not in the gradebook.

Each wrong function is searched in an excerpt of its student's work, which leaves out the answers
that it does not use. Students whose excerpts are the same share one search. All the code that ran
in it is then each one's own, so nobody's hint can be another's doing.
"""

import contextlib
import dataclasses
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from tqdm import tqdm

from . import files
from .bundling.make import make_bundle
from .course.folder import Course
from .course.outline import Kind
from .course.submitted import Unreadable, take_in
from .engine.running import Options, running, start_workers
from .grade.bundle import Bundle
from .grade.result import LaterHints, Status
from .grade.version import kit_version
from .records.standing import Standing
from .sandbox.backends import NoIsolation

SEARCHED = (Status.WRONG, Status.CRASHED)
Found = dict[str, LaterHints]  # by exercise


@dataclasses.dataclass
class Wanted:
    """The hints that one submission lacks."""

    author: str
    path: Path  # where they are to be kept
    exercises: list[str]
    searches: dict[str, str] = dataclasses.field(default_factory=dict)  # by exercise


def find_later_hints(
    course: Course, week: str, standings: Iterable[Standing], options: Options
) -> None:
    """Search for those that are not kept yet. No code runs unisolated unless the options say so."""
    if not _has_hints(course, week):
        return
    wanted = {}
    for standing in standings:
        if wrong := _wrong_functions(standing):
            path = _kept_at(course, week, standing)
            if not path.exists():
                wanted[standing.author] = Wanted(standing.author, path, wrong)
    if not wanted:
        return
    start_workers(options)
    bundle = dataclasses.replace(make_bundle(course, week), locates=True, visible_only=True)
    with contextlib.suppress(NoIsolation):
        Searches(course, bundle).run(list(wanted.values()), options)


def kept_hints(course: Course, week: str, standing: Standing) -> Found:
    if not (_has_hints(course, week) and _wrong_functions(standing)):
        return {}
    path = _kept_at(course, week, standing)
    if not path.exists():
        return {}
    return {name: LaterHints(**hints) for name, hints in json.loads(path.read_bytes()).items()}


class Searches:
    """One for each different excerpt. A search is named by its excerpt's fingerprint."""

    def __init__(self, course: Course, bundle: Bundle) -> None:
        self.course, self.bundle = course, bundle
        self.begun: set[str] = set()
        self.finished: dict[str, Found] = {}
        self.waiting: list[Wanted] = []  # for searches that have begun

    def run(self, wanted: list[Wanted], options: Options) -> None:
        title = f"Finding hints for {self.bundle.week}"
        to_run = self._new_excerpts(tqdm(wanted, title, unit="notebook", leave=False, delay=0.5))
        with running(self.course, self.bundle, options, to_run, len(wanted)) as results:
            for graded in results:
                self.finished[graded.student] = graded.later_hints
                self._keep_what_is_ready()
        self._keep_what_is_ready()

    def _new_excerpts(self, wanted: Iterable[Wanted]) -> Iterator[tuple[str, dict[str, bytes]]]:
        from .grade.excerpts import excerpts  # slow to load

        for each in wanted:
            work, _ = take_in(self.course.path("submitted", self.bundle.week, each.author))
            if isinstance(work, Unreadable):
                continue
            for exercise, excerpt in excerpts(self.bundle, work, each.exercises).items():
                search = files.digest(list(excerpt), *excerpt.values())
                each.searches[exercise] = search
                if search not in self.begun:
                    self.begun.add(search)
                    yield search, excerpt
            self.waiting.append(each)

    def _keep_what_is_ready(self) -> None:
        still_waiting = []
        for each in self.waiting:
            if all(search in self.finished for search in each.searches.values()):
                self._keep(each)
            else:
                still_waiting.append(each)
        self.waiting = still_waiting

    def _keep(self, wanted: Wanted) -> None:
        found = {}
        for exercise, search in wanted.searches.items():
            if exercise in self.finished[search]:
                found[exercise] = dataclasses.asdict(self.finished[search][exercise])
        for old in wanted.path.parent.glob("hints-*.json"):
            old.unlink(missing_ok=True)
        files.write(wanted.path, json.dumps(found))


def _has_hints(course: Course, week: str) -> bool:
    """An exam has none, and nor has a plain course."""
    return course.has_syllabus and course.syllabus.entry(week).diagnoses


def _wrong_functions(standing: Standing) -> list[str]:
    wrong = []
    for score in standing.current_scores:
        if score.item.kind is Kind.FUNCTION and score.result.status in SEARCHED:
            wrong.append(score.item.name)
    return wrong


def _kept_at(course: Course, week: str, standing: Standing) -> Path:
    result = standing.result
    assert result
    about = files.digest(result.submission, result.bundle, kit_version())[:16]
    return course.path("autograded", week, standing.author) / f"hints-{about}.json"
