"""Downloads and sheets as Moodle and Canvas write them, and the small term's replies."""

import csv
import io
import zipfile

from small_term import WEEK, WRONG, moodle, work, worksheet

SIX, TWO = work(essay=None), work(WRONG, essay=None)  # by the points that they earn, of 11
FILE = f"{WEEK}.ipynb"
PEOPLE = {"ana": ("Ruiz, Ana", 1), "bo": ("Berg, Bo", 2), "cy": ("Ito, Cy", 3)}
ANA = "ana@example.org"
CANVAS = 'Student,ID,SIS Login ID,Section\n"Ruiz, Ana",1,ana,s\n"Berg, Bo",2,bo,s\n'


def from_ana(term, notebook, time, *options):
    """Collect her notebook from Moodle. Without a time there is no worksheet."""
    sheet = worksheet((7, "Ana Ruiz", time, ANA)) if time else None
    return term.collect(moodle("Ana Ruiz", 7, notebook), sheet, *options)


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def gradebook(*titles, points="11.00", **cells):
    """Canvas's, with Ana, Bo and Cy. `cells` are a student's grades."""
    titles = titles or [f"{WEEK} (50)"]
    rows = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *titles],
        ["", "", "", "", "", *["Manual Posting"] * len(titles)],
        ["    Points Possible", "", "", "", "", *[points] * len(titles)],
    ]
    for login, (name, number) in PEOPLE.items():
        rows.append(
            [name, number, f"00{number}", login, "A", *cells.get(login, [""] * len(titles))]
        )
    return as_csv(rows)


def command_to(term, system, sheet, *arguments):
    (term.root / "theirs.csv").write_text(sheet)
    return ["export", *arguments, "--to", system, "--roster", "theirs.csv", "-o", "up.csv"]


def to_canvas(term, sheet, *arguments):
    """Each student's cells after the five that say who they are, and what was printed."""
    said = term.run(*command_to(term, "canvas", sheet, *arguments))
    rows = term.rows("up.csv")[1:]
    return {row["SIS Login ID"]: list(row.values())[5:] for row in rows}, said


def to_moodle(term, sheet, *arguments, column="Grade"):
    said = term.run(*command_to(term, "moodle", sheet, WEEK, *arguments))
    return [row[column] for row in term.rows("up.csv")], said


def graded(term):
    """The totals, after grading."""
    term.grade()
    return term.totals()


def feedback_zip(term, system):
    term.run("feedback", WEEK)
    with zipfile.ZipFile(term.root / f"feedback/{WEEK}-{system}.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}
