"""Courses and submissions for tests, driven through the `losslab` command.

`Classroom` is for tests about processes or the terminal. Others use `quick_classroom`.
"""

import copy
import csv
import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from lessons import ROOT

from autograder.sandbox.launch import ConfinedLauncher
from autograder.scaffold.make import init, new_week

CANNOT_ISOLATE = ConfinedLauncher.why_not() or ""
needs_isolation = pytest.mark.skipif(bool(CANNOT_ISOLATE), reason=CANNOT_ISOLATE)
ENVIRONMENT = {
    **os.environ,
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
}


def command(folder, module, *arguments, ok=True):
    """Run a module in a process of its own, which must succeed, or else must fail."""
    ran = subprocess.run(
        [sys.executable, "-P", "-m", module, *map(str, arguments)],
        cwd=folder, env=ENVIRONMENT, capture_output=True, text=True, timeout=600,
    )  # fmt: skip
    assert (ran.returncode == 0) == ok, ran.stdout + ran.stderr
    return ran


class Classroom:
    """A course folder. Each command runs in a process of its own, as when it is typed."""

    def __init__(self, root):
        self.root = root

    @classmethod
    def new(cls, root):
        """With all the shipped weeks."""
        init(root)
        return cls(root)

    @classmethod
    def small(cls, root):
        """A course whose only week is the scaffold, which builds and grades quickly."""
        (root / "source/reference").mkdir(parents=True)
        (root / "source/reference/__init__.py").touch()
        (root / "source/course.toml").write_text('title = "Small"\n[weeks]\n')
        shutil.copy(ROOT / "nbgrader_config.py", root)
        new_week(root, "week09")
        return cls(root)

    def copy_to(self, folder):
        return type(self)(shutil.copytree(self.root, folder))

    def run(self, *arguments):
        """What a `losslab` command printed."""
        return command(self.root, "autograder", *arguments).stdout

    def refuses(self, *arguments):
        """The message with which a `losslab` command stopped."""
        said = command(self.root, "autograder", *arguments, ok=False).stderr
        assert "Traceback" not in said
        return said

    def nbgrader(self, *arguments):
        return command(self.root, "nbgrader", *arguments)

    def edit(self, path, old, new):
        text = (self.root / path).read_text()
        assert old in text
        (self.root / path).write_text(text.replace(old, new, 1))

    def declare(self, exercise, change, week="week03"):
        """Change fields of an exercise's declaration."""
        with (self.root / "source" / week / "exercises.py").open("a") as file:
            file.write(
                "import dataclasses\n"
                "NAMED = {getattr(e, 'name', ''): e for e in list(globals().values())}\n"
                f"CHANGED = dataclasses.replace(NAMED[{exercise!r}], {change})\n"
            )

    def handout(self, week, solved=True):
        """A built week's notebook, with the model answers or untouched."""
        notebook = Notebook(self.root / "notebooks" / week / f"{week}.ipynb")
        if solved:
            notebook.answered_from(self.root / "solutions" / week / f"{week}.ipynb")
        return notebook

    def hand_in(self, student, work, week="week03"):
        """`work` is one notebook, or several files by their names."""
        if not isinstance(work, dict):
            work = {f"{week}.ipynb": work}
        folder = self.root / "submitted" / student / week
        for name, data in work.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(bytes(data))
        return folder

    def grade(self, week="week03", *options):
        """Records by student and exercise."""
        graded = {}
        for record in json.loads(self.run("grade", week, "--json", *options)):
            graded.setdefault(record["student"], {})[record["exercise"]] = record
        return graded

    def export(self, *week):
        self.run("export", *week, "-o", "out.csv")
        return {row["student"]: row for row in self.rows("out.csv")}

    def rows(self, path, **options):
        text = (self.root / path).read_text(encoding="utf-8-sig")
        return list(csv.DictReader(io.StringIO(text), **options))


def code(source):
    return {
        "cell_type": "code",
        "metadata": {},
        "source": source,
        "outputs": [],
        "execution_count": None,
    }


def text(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, bytes(data))
    return buffer.getvalue()


def scores(records):
    return {name: record["score"] for name, record in records.items()}


class Notebook:
    """A student's notebook. Cells are named by grade_id, and each change returns the notebook."""

    def __init__(self, path):
        self.data = json.loads(path.read_bytes())
        for cell in self.cells:
            cell["source"] = "".join(cell["source"])
            if cell["cell_type"] == "code":
                cell["outputs"] = []

    @classmethod
    def blank(cls, week="week03"):
        return cls(ROOT / "notebooks" / week / f"{week}.ipynb")

    @classmethod
    def solved(cls, week="week03"):
        return cls.blank(week).answered_from(ROOT / "solutions" / week / f"{week}.ipynb")

    def answered_from(self, master):
        """With the code of that notebook's answers, and two words for each written one."""
        for cell in Notebook(master).cells:
            role = cell["metadata"].get("nbgrader", {})
            if role.get("solution"):
                is_code = cell["cell_type"] == "code"
                self.write(role["grade_id"], cell["source"] if is_code else "My explanation.")
        return self

    @property
    def cells(self):
        return self.data["cells"]

    def __bytes__(self):
        return json.dumps(self.data, indent=1).encode()

    def at(self, name):
        """The position of a cell."""
        names = [cell["metadata"].get("nbgrader", {}).get("grade_id") for cell in self.cells]
        return names.index(name)

    def cell(self, name):
        return self.cells[self.at(name)]

    def write(self, name, source):
        self.cell(name)["source"] = source
        return self

    def retype(self, name, kind):
        self.cell(name)["cell_type"] = kind
        return self

    def add(self, name, *cells, offset=1):
        """Below that cell, or with an offset of 0 above it. A string is a code cell."""
        place = self.at(name) + offset
        self.cells[place:place] = [code(cell) if isinstance(cell, str) else cell for cell in cells]
        return self

    def copy(self, name, source, offset=1):
        return self.add(name, {**copy.deepcopy(self.cell(name)), "source": source}, offset=offset)

    def delete(self, name):
        del self.cells[self.at(name)]
        return self

    def move(self, name, place):
        self.cells.insert(place, self.cells.pop(self.at(name)))
        return self

    def each(self, change):
        for cell in self.cells:
            change(cell)
        return self

    def stripped(self):
        """As an editor leaves it that keeps no ids and no metadata."""
        for cell in self.cells:
            cell.pop("id", None)
            cell["metadata"] = {}
        return self
