"""The kit as a wheel, in a fresh environment, away from the checkout. `make test-wheel` runs these.

The environment has the Python that runs the tests, and none of the extras.
"""

import os
import subprocess
import sys
import venv
import zipfile

import pytest
from classroom import Classroom
from lessons import ROOT

from autograder import files

PACKAGES = {"autograder": ROOT / "autograder", "losslab": ROOT / "notebooks/losslab"}
WITHOUT_THE_CHECKOUT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, folder=ROOT):
    ran = subprocess.run(
        command, cwd=folder, env=WITHOUT_THE_CHECKOUT, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built by pip, as it is for whoever installs from a clone or from a git URL."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ".")
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def losslab(wheel, tmp_path_factory):
    """The path of the installed command."""
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, symlinks=True)
    run(sys.executable, "scripts/install.py", "--python", folder, "-c", "constraints.txt", wheel)
    return folder / "bin/losslab"


def test_it_holds_every_file_of_both_packages_and_no_other(wheel):
    """Templates, scripts, styles and data too. A line of .gitignore can keep one out."""
    wanted = set()
    for package, folder in PACKAGES.items():
        for path in folder.rglob("*"):
            if path.is_file() and "__pycache__" not in path.parts:
                wanted.add(f"{package}/{path.relative_to(folder).as_posix()}")
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    the_course_and_metadata = ("autograder/bundled/", "losslab-")
    assert {name for name in names if not name.startswith(the_course_and_metadata)} == wanted
    assert [name for name in names if "__pycache__" in name] == []


def test_it_makes_the_course_that_the_checkout_does(losslab, tmp_path):
    run(losslab, "init", "from-wheel", folder=tmp_path)
    from_checkout = Classroom.new(tmp_path / "from-checkout").root
    for name in ("source", "solutions", "notebooks"):
        assert files.contents(tmp_path / "from-wheel" / name) == files.contents(
            from_checkout / name
        )
    assert "match" in run(losslab, "build", "--check", folder=tmp_path / "from-wheel")


def test_a_new_week_is_built_and_released_in_every_form(losslab, tmp_path):
    run(losslab, "init", "course", folder=tmp_path)
    course = tmp_path / "course"
    run(losslab, "new", "week13", folder=course)
    assert "week13: built" in run(losslab, "build", "week13", folder=course)
    forms = ["--zip", "week13.zip", "--notebook", "week13.ipynb", "--gradescope", "grader.zip"]
    run(losslab, "release", "week13", *forms, folder=course)
    assert "week13/losslab/checks.py" in zipfile.ZipFile(course / "week13.zip").namelist()
    assert "value_range" in (course / "week13.ipynb").read_text()
    assert "run_autograder" in zipfile.ZipFile(course / "grader.zip").namelist()
    run(losslab, "release", "week13", folder=course)
    assert list(course.glob("exchange/*/outbound/week13/week13.ipynb"))


def test_the_demo_grades_its_class(losslab, tmp_path):
    run(losslab, "demo", folder=tmp_path)
    rows = Classroom(tmp_path / "demo").rows("grades.csv")
    assert [row["status"] for row in rows].count("graded") == 29  # one upload is cut off
    assert "Mean squared error" in (tmp_path / "demo/reports/week03.html").read_text()
