"""Gradescope's side, as its documents describe it: the folder, the metadata and `results.json`."""

import json
import shutil
import zipfile
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from autograder import files

Format = Literal["text", "html", "simple_format", "md", "ansi"]
Visibility = Literal["hidden", "after_due_date", "after_published", "visible"]


class Documented(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    score: float | None = None
    output: str = ""
    output_format: Format = "text"
    visibility: Visibility = "visible"
    extra_data: dict[str, Any] = {}


class Entry(Documented):
    max_score: float | None = None
    status: Literal["passed", "failed"] | None = None
    name: str
    number: str = ""


class Results(Documented):
    test_output_format: Format = "text"
    test_name_format: Format = "text"
    stdout_visibility: Visibility
    tests: list[Entry]

    @property
    def scores(self):
        """By item, as staff see them."""
        return {t.extra_data["item"]: t.score for t in self.tests if t.score is not None}

    @property
    def seen(self):
        """All that a student sees before grades are published."""
        shown = [test for test in self.tests if test.visibility == "visible"]
        text = [f"{t.number} {t.name} {t.score}/{t.max_score} {t.status} {t.output}" for t in shown]
        assert self.stdout_visibility == "hidden" and self.score is None
        return "\n".join([self.output, *text])


def unpack(archive, folder):
    shutil.rmtree(folder, ignore_errors=True)
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(folder / "source")
    shutil.copy(folder / "source/run_autograder", folder)
    (folder / "run_autograder").chmod(0o755)


def upload(folder, work, *emails):
    for old in ("submission", "results"):
        shutil.rmtree(folder / old, ignore_errors=True)
    files.fill(folder / "submission", {name: bytes(data) for name, data in work.items()})
    metadata = {
        "id": 1,
        "created_at": "2030-07-01T14:22:32.365935-07:00",
        "assignment": {"due_date": "2026-07-31T23:00:00.000000-07:00", "late_due_date": None},
        "users": [{"email": email, "id": 7, "name": "A Student"} for email in emails],
        "previous_submissions": [],
    }
    (folder / "submission_metadata.json").write_text(json.dumps(metadata))


def results_in(folder):
    return Results.model_validate_json((folder / "results/results.json").read_bytes())
