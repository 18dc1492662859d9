"""Which format a download has, and so whose each of its files is."""

import re
from dataclasses import dataclass

from ..archive import Member
from ..ledger.ledger import Ledger
from ..lms.downloads import Origin, canvas_origin, moodle_origin
from ..lms.folders import PlainFolder
from ..lms.gradescope import gradescope_origins, metadata_path
from ..lms.person import Person
from ..lms.roster import Roster
from ..records import store
from ..records.facts import Arrival, Source

Origins = dict[str, Origin | None]  # by path; None where a path does not say


@dataclass
class Listing:
    """The paths in one download."""

    ledger: Ledger
    week: str
    found: dict[str, Member]
    roster: Roster | None

    def known_source(self) -> Source:
        """From its own sheet, the roster, or the roster that this week's work came with before."""
        if metadata_path(self.found):
            return Source.GRADESCOPE
        if self.roster and self.roster.source is not Source.FOLDER:
            return self.roster.source if self.fitting(self.roster.source) else Source.FOLDER
        arrivals = store.read_facts(self.ledger.db, self.week, None).of_everyone(Arrival)
        for source in (Source.MOODLE, Source.CANVAS):
            senders = {seen.sender for seen in arrivals if seen.source is source and seen.student}
            if any(origin.sender in senders for origin in self.fitting(source)):
                return source
        return Source.FOLDER

    def fitting(self, source: Source) -> list[Origin]:
        """Of the paths that can be read as this system's."""
        return [origin for origin in self.origins(source).values() if origin]

    def origins(self, source: Source) -> Origins:
        register, people = self.ledger.register, self.roster.people if self.roster else []
        if source is Source.GRADESCOPE:
            return gradescope_origins(self.found)
        if source is Source.MOODLE:
            return self._moodle_origins()
        if source is Source.CANVAS:
            ids = register.canvas_ids() | {person.canvas for person in people}
            return {path: canvas_origin(path, ids) for path in self.found}
        weeks = {*self.ledger.course.weeks, self.week}
        return PlainFolder(self.week, weeks, register.has_id).origins(self.found)

    def _moodle_origins(self) -> Origins:
        """One word in place of every name is "Participant", in the teacher's language."""
        origins = {path: moodle_origin(path) for path in self.found}
        fitting = [origin for origin in origins.values() if origin]
        names = {origin.folder for origin in fitting}
        senders = {origin.sender for origin in fitting}
        if len(senders) > 1 and len(names) == 1 and " " not in names.pop():
            for origin in fitting:
                origin.person = Person(participant=origin.sender)
        return origins

    def unsaid_format(self, path: str, origin: Origin | None) -> str:
        """Why a path is not read as a plain folder's, where that could make up a student."""
        if origin and self.ledger.register.has_id(origin.sender):
            return ""
        is_in_a_students_folder = origin and f"{origin.sender}/" in path
        if re.match(r"(assignment_\d+_export/)?submission_\d+/", path):
            return "its name could be Gradescope's; collect the whole export, or say --from folder"
        if moodle_origin(path):
            system = "Moodle"
        elif canvas_origin(path, ()) and not is_in_a_students_folder:
            system = "Canvas"
        else:
            return ""
        advice = f"give its sheet as --roster, or say --from {system.lower()} or --from folder"
        return f"its name could be {system}'s; {advice}"
