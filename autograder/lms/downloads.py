"""Whose file is this? Read it off the paths in a download of a known format."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from .person import Person, named

# Students who are in no group share a "Default group", whose folder has no number.
MOODLE = re.compile(
    r"(?:[^/]*/)*?(?P<name>[^/]*?)(?:_(?P<number>\d+))?"
    r"_assignsubmission_(?:file|onlinetext)_?/?(?P<file>.+)"
)
CANVAS = re.compile(
    r"(?:.*/)?(?:(?P<late_first>late)_)?(?P<name>[^/]*?)(?:_late)?"
    r"_(?P<user>\d+)_(?P<upload>\d{3,})_(?P<file>[^/]+)",
    re.IGNORECASE,
)
CANVAS_ANONYMOUS = re.compile(r"(?:.*/)?(late_)?anon_([a-z\d]+)_(\d+)_([^/]+)", re.IGNORECASE)


@dataclass
class Origin:
    sender: str  # the same for all of one person's files
    person: Person
    file: str  # its path within the submission
    late: bool = False
    upload: int = 0
    folder: str = ""  # the name that Moodle gave it: a person's or a group's
    partners: list[Person] = field(default_factory=list)
    handed_in: str = ""  # in ISO 8601, where the download itself says

    @property
    def people(self) -> list[Person]:
        return [self.person, *self.partners]


def moodle_origin(path: str) -> Origin | None:
    if not (match := MOODLE.fullmatch(path)):
        return None
    person = named("" if match["name"] == "Participant" else match["name"])
    person.participant = match["number"] or "0"
    return Origin(person.participant, person, match["file"], folder=match["name"])


def canvas_origin(path: str, known_ids: Collection[str]) -> Origin | None:
    """Both the name and the file name can hold numbers, so a path may have several readings."""
    anonymous = CANVAS_ANONYMOUS.fullmatch(path)
    if anonymous and anonymous[2] not in known_ids:  # or else it is from someone called Anon
        late, code, upload, file = anonymous.groups()
        return Origin(code, Person(), file, bool(late), int(upload))
    starts = [0, *(found.end() for found in re.finditer(r"_(?=\d+_)", path))]
    readings = [match for start in starts if (match := CANVAS.fullmatch(path[start:]))]
    if not readings:
        return None
    with_a_known_id = [match for match in readings if match["user"] in known_ids]
    # Failing that, numbers in a row end with the id and the upload's.
    last_in_a_row = [match for match in readings if not re.match(r"\d{3,}_", match["file"])]
    match = [*with_a_known_id, *last_in_a_row, *readings][0]
    name = re.sub(r"(?i)_late$", "", readings[0]["name"])
    late = match["late_first"] or re.search(rf"(?i)_late_{match['user']}_", path)
    person = Person(last=name, canvas=match["user"])
    return Origin(match["user"], person, match["file"], bool(late), int(match["upload"]))
