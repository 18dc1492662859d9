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
SUBMISSION_FOLDER = r"submission_\d+/"
WORK = re.compile(rf"{SUBMISSION_FOLDER}|\d+\.pdf$")
YAML_NULLS = ("", "~", "null")
AS_EXPORTED = "Export the submissions from Gradescope again, and collect that zip as it is."


def metadata_path(paths: Collection[str]) -> str | None:
    """The export's own. A file of that name inside a submission is a student's."""
    found = [path for path in paths if PurePosixPath(path).name == METADATA_FILE]
    topmost = min(found, key=len, default=None)
    if topmost is None or re.search(SUBMISSION_FOLDER, topmost):
        return None
    for path in paths:
        if WORK.match(_beside(topmost, path)):
            return topmost
    return None


def _beside(metadata: str, path: str) -> str:
    """A path from the folder that holds the metadata."""
    return path.removeprefix(metadata.removesuffix(METADATA_FILE))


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
        if path != metadata:
            name, _, file = _beside(metadata, path).partition("/")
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
    if not isinstance(entry, dict):
        return None
    submitters = entry.get(":submitters") or []
    people = [_person(each) for each in submitters if isinstance(each, dict)]
    if not people:
        return None
    number = name.removeprefix("submission_")
    return Origin(number, people[0], file, partners=people[1:], handed_in=_time(entry))


def _person(submitter: dict[str, Any]) -> Person:
    person = named(str(submitter.get(":name", "")))
    person.email = str(submitter.get(":email", "")).strip().lower()
    number = str(submitter.get(":sid", "")).strip()
    if number not in YAML_NULLS:
        person.other_ids = [number]
    return person


def _time(entry: dict[str, Any]) -> str:
    """Nothing if it cannot be read, so that a person is asked for it."""
    created = entry.get(":created_at", "")
    if isinstance(created, dict):  # Rails may write a time with its zone as an object
        created = created.get("utc", "")
    try:
        return dates.to_record(dates.read_timestamp(str(created)))
    except dates.UnclearDate:
        return ""
