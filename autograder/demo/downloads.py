"""Write a generated class's work as Moodle would hand it to a teacher."""

import random
import re
from datetime import datetime, timedelta
from pathlib import Path

from .. import dates, files
from ..lms.person import without_accents
from ..lms.sheet import Sheet

HEADER = [
    "Identifier",
    "Full name",
    "Email address",
    "Status",
    "Grade",
    "Maximum grade",
    "Grade can be changed",
    "Last modified (submission)",
    "Last modified (grade)",
    "Feedback comments",
]
FIRST_PARTICIPANT = 1000
LATE_EVERY = 12  # students
HOURS_LATE = 30
HOURS_EARLY = (1, 60)  # the least and the most


def moodle_download(
    folder: Path, week: str, work: dict[str, bytes], due: datetime
) -> tuple[Path, Path]:
    """The submissions zip and the grading worksheet. Some files are renamed, and some late."""
    rng = random.Random(week)
    members, rows = {}, []
    for count, (name, notebook) in enumerate(work.items()):
        number = FIRST_PARTICIPANT + count
        file = rng.choice([f"{week}.ipynb"] * 4 + [f"{week} (1).ipynb"])
        members[f"{name}_{number}_assignsubmission_file/{file}"] = notebook
        if (count + 1) % LATE_EVERY == 0:
            sent = due + timedelta(hours=HOURS_LATE)
        else:
            sent = due - timedelta(hours=rng.uniform(*HOURS_EARLY))
        email = re.sub(r"[^a-z0-9.]", "", without_accents(name).replace(" ", ".")) + "@example.org"
        when = dates.in_full(sent)
        who = [f"Participant {number}", name, email]
        rows.append([*who, "Submitted for grading", "", "100.00", "Yes", when, "-", ""])
    archive, worksheet = folder / f"{week}-submissions.zip", folder / f"{week}-worksheet.csv"
    files.write_zip(archive, members.items())
    files.write(worksheet, Sheet("", HEADER, rows).to_bytes())
    return archive, worksheet
