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
    """What a download says of one of its files."""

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
    """From a path such as "Ana Ruiz_1234_assignsubmission_file/week03.ipynb"."""
    match = MOODLE.fullmatch(path)
    if not match:
        return None
    is_blind = match["name"] == "Participant"
    person = Person() if is_blind else named(match["name"])
    person.participant = match["number"] or "0"
    return Origin(person.participant, person, match["file"], folder=match["name"])


def canvas_origin(path: str, known_ids: Collection[str]) -> Origin | None:
    """From a path such as "ruizana_late_4321_987654_week03.ipynb": a user, then an upload."""
    anonymous = CANVAS_ANONYMOUS.fullmatch(path)
    if anonymous:
        late, code, upload, file = anonymous.groups()
        if code not in known_ids:  # or else it is from someone called Anon
            return Origin(code, Person(), file, bool(late), int(upload))
    readings = _canvas_readings(path)
    if not readings:
        return None
    match = _likeliest(readings, known_ids)
    name = re.sub(r"(?i)_late$", "", readings[0]["name"])
    is_late = bool(match["late_first"]) or f"_late_{match['user']}_" in path.lower()
    person = Person(last=name, canvas=match["user"])
    return Origin(match["user"], person, match["file"], is_late, int(match["upload"]))


def _canvas_readings(path: str) -> list[re.Match[str]]:
    """Both the student's name and the file's can hold numbers, so there may be several."""
    before_a_number = [found.end() for found in re.finditer(r"_(?=\d+_)", path)]
    matches = [CANVAS.fullmatch(path[start:]) for start in (0, *before_a_number)]
    return [match for match in matches if match]


def _likeliest(readings: list[re.Match[str]], known_ids: Collection[str]) -> re.Match[str]:
    for match in readings:
        if match["user"] in known_ids:
            return match
    # Failing that, numbers in a row end with the user's and the upload's.
    for match in readings:
        if not re.match(r"\d{3,}_", match["file"]):
            return match
    return readings[0]
