"""Work out what an upgrade would change. Nothing is written here."""

import tomllib
from collections.abc import Collection, Iterator
from pathlib import Path

from ..course import origin
from ..course.code_in_use import shared_code
from ..files import Files
from .merge import TOP, blocks_of, joined, merged, put, with_block

SYLLABUS = "course.toml"


def _weeks_in(source: Files) -> list[str]:
    return [name.partition("/")[0] for name in source if name.endswith("/lesson.md")]


def _folder(source: Files, week: str) -> Files:
    return {name: data for name, data in source.items() if name.startswith(f"{week}/")}


def _edition(source: Files) -> int:
    return tomllib.loads(source[SYLLABUS].decode()).get("edition", 1)


def _is_touched(week: str, source: Files, changed: Files, with_docstrings: bool = True) -> bool:
    """Whether taking in these shared files would change a reference that the week uses."""
    before = shared_code(source, week, with_docstrings)
    return before != shared_code(source | changed, week, with_docstrings)


class Versions:
    """A course's `source` three times: as it came, as it is, and as the installed kit has it."""

    def __init__(self, root: Path) -> None:
        self.base = origin.unzipped(root / origin.BASE_FILE)
        self.ours = origin.source_of(root)
        self.kits = origin.source_of(origin.shipped_course())
        self.base_blocks = blocks_of(self.base[SYLLABUS])
        self.our_blocks = blocks_of(self.ours[SYLLABUS])
        self.kits_blocks = blocks_of(self.kits[SYLLABUS])
        self.is_new_edition = _edition(self.kits) != _edition(self.base)

        had, has, in_kit = _weeks_in(self.base), _weeks_in(self.ours), _weeks_in(self.kits)
        self.weeks = {*had, *has, *in_kit}
        in_order = [week for week in self.kits_blocks if week in in_kit]
        self.kept = [week for week in in_order if week in has and week in had]
        self.new = [week for week in in_order if week not in has and week not in had]
        # The instructor's own week may have a name that the kit has since taken.
        self.clashing = [week for week in in_order if week in has and week not in had]

    def is_news(self, name: str) -> bool:
        """Whether the kit has changed this file, in a way that the course has not."""
        return self.kits.get(name) not in (self.base.get(name), self.ours.get(name))

    def shared_news(self) -> list[str]:
        """The news among the files that belong to no one week, such as references."""
        shared = [name for name in self.kits if name.partition("/")[0] not in self.weeks]
        return [name for name in shared if name != SYLLABUS and self.is_news(name)]

    def mended_weeks(self) -> list[str]:
        """Those of the course's weeks for which the kit has something new."""
        shared = {name: self.kits[name] for name in self.shared_news()}
        return [week for week in self.kept if self._is_mended(week, shared)]

    def _is_mended(self, week: str, shared: Files) -> bool:
        if any(map(self.is_news, _folder(self.base | self.kits, week))):
            return True
        known_entries = (self.base_blocks.get(week), self.our_blocks.get(week))
        if self.kits_blocks.get(week) not in known_entries:
            return True
        return bool(shared) and _is_touched(week, self.base, shared)


class Plan:
    """`source` and the base as they would be. Weeks in `given` are with students, and stay."""

    def __init__(self, versions: Versions, given: Collection[str], has_begun: bool) -> None:
        self.versions, self.has_begun = versions, has_begun
        self.name = f"losslab {origin.kit_release()}"
        wanted = [*versions.mended_weeks(), *versions.new]
        self.left = {week: "students have it" for week in wanted if week in given}
        self.moving = [week for week in wanted if week not in self.left]
        self.staying = [week for week in _weeks_in(versions.ours) if week in given]
        self._settle()

    def notes(self) -> Iterator[str]:
        for week in self.versions.clashing:
            yield f"{week} is yours, so the kit's week of that name is left out."
        for week, why in self.left.items():
            yield f"{week} stays as it is, since {why}."
        if self.left:
            yield "To upgrade a week that students have, name it: `losslab upgrade WEEK`."

    def _settle(self) -> None:
        """A staying week's references stay too, and so does a week that needs them mended.

        That week then holds references back in its turn, so this goes on until none is left.
        """
        shared = {}
        for name in self.versions.shared_news():
            shared[name] = self._merged(name) or self.versions.kits[name]
        while True:
            self._put_together(self._free_to_change(shared))
            week = self._first_left_without(shared)
            if not week:
                return
            self.moving.remove(week)
            self.left[week] = "it shares a changed reference with a week that stays"
            if week in self.versions.kept:
                self.staying.append(week)

    def _free_to_change(self, shared: Files) -> Files:
        """Those of these files in which no staying week would notice the change."""
        free = {}
        for name, data in shared.items():
            ours, change = self.versions.ours, {name: data}
            if not any(_is_touched(week, ours, change) for week in self.staying):
                free[name] = data
        return free

    def _first_left_without(self, shared: Files) -> str | None:
        """A moving week that needs code in these files, which the plan so far does not give it."""
        for week in self.moving:
            if _is_touched(week, self.source, shared, with_docstrings=False):
                return week
        return None

    def _merged(self, name: str) -> bytes | None:
        base, ours, kits = self.versions.base, self.versions.ours, self.versions.kits
        return merged(base.get(name), ours.get(name), kits.get(name), self.name)

    def _put_together(self, shared: Files) -> None:
        """Work out `source` and `base`, with these shared files and the weeks that move."""
        versions = self.versions
        self.source = versions.ours | shared
        self.base = versions.base | {name: versions.kits[name] for name in shared}
        for week in self.moving:
            for name in _folder(versions.base | versions.kits, week):
                put(self.source, name, self._merged(name))
                put(self.base, name, versions.kits.get(name))
        self._merge_syllabus()

    def _merge_syllabus(self) -> None:
        """Block by block, so that a week that stays keeps its entry."""
        versions = self.versions
        base, ours, kits = versions.base_blocks, versions.our_blocks, versions.kits_blocks
        # The top has the late policy and the grades, which stay once the term has begun.
        names = self.moving if self.has_begun else [TOP, *self.moving]
        for name in names:
            block = merged(base.get(name), ours.get(name), kits.get(name), self.name)
            ours = with_block(ours, name, block, list(kits))
            base = with_block(base, name, kits.get(name), list(kits))
        self.base[SYLLABUS] = joined(base)
        if ours != versions.our_blocks:
            self.source[SYLLABUS] = joined(ours)
