"""Work out what an upgrade would change. Nothing is written here."""

import tomllib
from collections.abc import Collection, Iterator
from pathlib import Path

from ..course import origin
from ..course.sources import shared_code
from ..files import Files
from .merge import blocks_of, joined, merged, put, with_block

SYLLABUS = "course.toml"


def _weeks_in(source: Files) -> list[str]:
    return [name.partition("/")[0] for name in source if name.endswith("/lesson.md")]


def _folder(source: Files, week: str) -> Files:
    return {name: data for name, data in source.items() if name.startswith(f"{week}/")}


def _edition(source: Files) -> int:
    return tomllib.loads(source[SYLLABUS].decode()).get("edition", 1)


class Versions:
    """A course's `source` as it came, as it is, and as the installed kit has it."""

    def __init__(self, root: Path) -> None:
        self.base, self.ours = origin.unzipped(root / origin.BASE_FILE), origin.source_of(root)
        self.kits = origin.source_of(origin.shipped_course())
        self.entries = [blocks_of(source[SYLLABUS]) for source in (self.base, self.ours, self.kits)]
        in_kit, had, has = (_weeks_in(source) for source in (self.kits, self.base, self.ours))
        in_order = [week for week in self.entries[2] if week in in_kit]
        # The instructor's own week may have a name that the kit has since taken.
        self.clashing = [week for week in in_order if week in has and week not in had]
        self.new = [week for week in in_order if week not in has and week not in had]
        self.kept = [week for week in in_order if week in has and week in had]
        self.weeks = {*in_kit, *had, *has}
        self.is_new_edition = _edition(self.kits) != _edition(self.base)

    def is_news(self, name: str) -> bool:
        return self.kits.get(name) not in (self.base.get(name), self.ours.get(name))

    def shared_news(self) -> list[str]:
        shared = [name for name in self.kits if name.partition("/")[0] not in self.weeks]
        return [name for name in shared if name != SYLLABUS and self.is_news(name)]

    def mended_weeks(self) -> list[str]:
        """Those of the course's weeks for which the kit has something new."""
        shared = {name: self.kits[name] for name in self.shared_news()}
        found = []
        for week in self.kept:
            base_entry, our_entry, kits_entry = (entries.get(week) for entries in self.entries)
            if (
                any(map(self.is_news, _folder(self.base | self.kits, week)))
                or kits_entry not in (base_entry, our_entry)
                or (
                    shared and shared_code(self.base, week) != shared_code(self.base | shared, week)
                )
            ):
                found.append(week)
        return found


class Plan:
    """`source` and the base as they would be. Weeks in `given` are with students, and stay."""

    def __init__(self, versions: Versions, given: Collection[str], has_begun: bool) -> None:
        self.has_begun = has_begun
        self.versions, self.name = versions, f"losslab {origin.kit_release()}"
        wanted = [*versions.mended_weeks(), *versions.new]
        self.left = {week: "students have it" for week in wanted if week in given}
        self.moving = [week for week in wanted if week not in self.left]
        self.staying = [week for week in _weeks_in(versions.ours) if week in given]
        while self._one_more_must_wait():
            pass

    def notes(self) -> Iterator[str]:
        for week in self.versions.clashing:
            yield f"{week} is yours, so the kit's week of that name is left out."
        for week, why in self.left.items():
            yield f"{week} stays as it is, since {why}."
        if self.left:
            yield "To upgrade a week that students have, name it: `losslab upgrade WEEK`."

    def _one_more_must_wait(self) -> bool:
        """A staying week's references stay too, and so does a week that needs them mended."""
        ours, news = self.versions.ours, self.versions.shared_news()
        changed = {name: self._merged(name) or self.versions.kits[name] for name in news}
        free = {}
        for name, data in changed.items():
            if all(
                shared_code(ours, w) == shared_code(ours | {name: data}, w) for w in self.staying
            ):
                free[name] = data
        self._put_together(free)
        for week in self.moving:
            needed = shared_code(self.source | changed, week, worded=False)
            if needed != shared_code(self.source, week, worded=False):
                self.moving.remove(week)
                self.left[week] = "it shares a changed reference with a week that stays"
                self.staying += [week] * (week in self.versions.kept)
                return True
        return False

    def _merged(self, name: str) -> bytes | None:
        base, ours, kits = self.versions.base, self.versions.ours, self.versions.kits
        return merged(base.get(name), ours.get(name), kits.get(name), self.name)

    def _put_together(self, shared: Files) -> None:
        versions = self.versions
        self.source = versions.ours | shared
        self.base = versions.base | {name: versions.kits[name] for name in shared}
        for week in self.moving:
            for name in _folder(versions.base | versions.kits, week):
                put(self.source, name, self._merged(name))
                put(self.base, name, versions.kits.get(name))
        bases, ours, kits = versions.entries
        # The top has the late policy and the grades, which stay once the term has begun.
        for part in self.moving if self.has_begun else ["", *self.moving]:
            entry = merged(bases.get(part), ours.get(part), kits.get(part), self.name)
            ours = with_block(ours, part, entry, list(kits))
            bases = with_block(bases, part, kits.get(part), list(kits))
        self.base[SYLLABUS] = joined(bases)
        if ours != versions.entries[1]:
            self.source[SYLLABUS] = joined(ours)
