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
LATE_EVERY, HOURS_LATE, FIRST_PARTICIPANT = 12, 30, 1000


def moodle_download(
    folder: Path, week: str, work: dict[str, bytes], due: datetime
) -> tuple[Path, Path]:
    """The submissions zip and the grading worksheet. Some files are renamed, and some late."""
    rng, members, rows = random.Random(week), {}, []
    for count, (name, notebook) in enumerate(work.items()):
        number = FIRST_PARTICIPANT + count
        file = rng.choice([f"{week}.ipynb"] * 4 + [f"{week} (1).ipynb"])
        members[f"{name}_{number}_assignsubmission_file/{file}"] = notebook
        is_late = (count + 1) % LATE_EVERY == 0
        sent = due + timedelta(hours=HOURS_LATE if is_late else -rng.uniform(1, 60))
        email = re.sub(r"[^a-z0-9.]", "", without_accents(name).replace(" ", ".")) + "@example.org"
        when = dates.in_full(sent)
        who = [f"Participant {number}", name, email]
        rows.append([*who, "Submitted for grading", "", "100.00", "Yes", when, "-", ""])
    archive, worksheet = folder / f"{week}-submissions.zip", folder / f"{week}-worksheet.csv"
    files.write_zip(archive, members.items())
    files.write(worksheet, Sheet("", HEADER, rows).to_bytes())
    return archive, worksheet
