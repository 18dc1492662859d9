"""Gradescope's export: a folder for each submission, and one file that says whose and when."""

import re
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath
from typing import Any

import yaml

from .. import dates
from ..archive import Member
from ..decoding import decode
from ..problem import Problem
from .downloads import Origin
from .person import Person, named

METADATA_FILE = "submission_metadata.yml"
AS_EXPORTED = "Export the submissions from Gradescope again, and collect that zip as it is."


def metadata_path(paths: Collection[str]) -> str | None:
    """The export's own. A file of that name inside a submission is a student's."""
    found = [path for path in paths if PurePosixPath(path).name == METADATA_FILE]
    top = min(found, key=len, default="")
    inside = [path.removeprefix(top.removesuffix(METADATA_FILE)) for path in paths]
    is_beside_work = any(re.match(r"submission_\d+/|\d+\.pdf$", path) for path in inside)
    return top if top and is_beside_work and not re.search(r"submission_\d+/", top) else None


def gradescope_origins(found: Mapping[str, Member]) -> dict[str, Origin | None]:
    """By path. None for a file that the metadata does not list."""
    metadata = metadata_path(found)
    if not metadata:
        raise Problem(
            f"This download has no {METADATA_FILE} to say whose work it is. {AS_EXPORTED}"
        )
    entries = _read(found[metadata].read())
    origins: dict[str, Origin | None] = {}
    for path in found:
        name, _, file = path.removeprefix(metadata.removesuffix(METADATA_FILE)).partition("/")
        if path != metadata:
            origins[path] = _origin(name, file or name, entries.get(name))
    return origins


def _read(data: bytes) -> dict[str, Any]:
    """Every value stays text, so an id keeps its leading zeros and Ruby's tags mean nothing."""
    try:
        # Some exports end a YAML document between one submission and the next.
        text = re.sub(r"(?m)^(\.\.\.|---)\s*$", "", decode(data) or "")
        entries = yaml.load(text, yaml.CBaseLoader)
    except yaml.YAMLError:
        entries = None
    if not isinstance(entries, dict):
        raise Problem(f"{METADATA_FILE} is damaged, or is not Gradescope's. {AS_EXPORTED}")
    return entries


def _origin(name: str, file: str, entry: Any) -> Origin | None:
    submitters = entry.get(":submitters") if isinstance(entry, dict) else None
    people = [_person(each) for each in submitters or [] if isinstance(each, dict)]
    if not people:
        return None
    number = name.removeprefix("submission_")
    return Origin(number, people[0], file, partners=people[1:], handed_in=_time(entry))


def _person(submitter: dict[str, Any]) -> Person:
    name, number, email = (str(submitter.get(key, "")) for key in (":name", ":sid", ":email"))
    person = named(name)
    person.email = email.strip().lower()
    if number.strip() not in ("", "~", "null"):
        person.other_ids = [number.strip()]
    return person


def _time(entry: dict[str, Any]) -> str:
    created = entry.get(":created_at", "")
    if isinstance(created, dict):  # Rails may write a time with its zone as an object
        created = created.get("utc", "")
    try:
        return dates.to_record(dates.read_timestamp(str(created)))
    except dates.UnclearDate:
        return ""
