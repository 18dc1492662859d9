"""The student package, as it is used from a handout."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from classroom import ENVIRONMENT, Notebook
from lessons import ROOT, week

from autograder import files
from autograder.build.handout import handout
from autograder.build.verify import try_on
from autograder.course.trials import visible_trial
from losslab import check, ready
from losslab.answers import read_answer
from losslab.declare import Criterion, Exercise

ONLY_THREE = """
import sys
for name in ("ipywidgets", "scipy", "pandas", "autograder", "nbgrader"):
    sys.modules[name] = None
"""


def test_a_handout_runs_alone_from_an_awkward_path_without_widgets_or_utf8(tmp_path):
    folder = tmp_path / "mes cours été"
    files.fill(folder, handout(ROOT / "notebooks/week03"))
    cells = [cell["source"] for cell in Notebook.solved().cells if cell["cell_type"] == "code"]
    (folder / "run.py").write_text(
        "\n".join([ONLY_THREE, *cells, "import losslab; print(losslab.__file__)"]), "utf-8"
    )
    ascii_locale = {
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONIOENCODING": "utf-8:surrogateescape",
    }
    ran = subprocess.run(
        [sys.executable, "run.py"],
        cwd=folder,
        env={**ENVIRONMENT, **ascii_locale, "MPLBACKEND": "agg"},  # or a desktop opens windows
        capture_output=True,
    )
    said = ran.stdout.decode()
    assert ran.returncode == 0, ran.stderr.decode()
    assert "every function passes" in said and "image/png" in said and "Choose, then open" in said
    assert said.strip().endswith(str(Path("été/losslab/__init__.py")))


@pytest.mark.parametrize(
    ("typed", "letters", "several", "read"),
    [
        ("B", "abc", False, "b"),
        (" b) ", "abc", False, "b"),
        (["c", "A"], "abc", True, "ac"),
        ("a and c", "abc", True, "ac"),
        (5.9, "", False, 5.9),
        (" 5.9", "", False, 5.9),
        ("3/4", "", False, 0.75),
        (np.sqrt(4), "", False, 2),
    ],
)
def test_answers_are_read_as_people_type_them(typed, letters, several, read):
    assert read_answer(typed, letters, several) == read


@pytest.mark.parametrize(
    ("typed", "letters"),
    [
        ("e", "abc"),
        (2, "abc"),
        ("a, b", "abc"),
        ("1,234", ""),
        ("5 kg", ""),
        (np.nan, ""),
        (True, ""),
    ],
)
def test_an_unclear_answer_is_not_guessed(typed, letters):
    with pytest.raises(ValueError, match="answer = "):
        read_answer(typed, letters, several=False)


def loss(y, y_hat):
    return float(np.mean(np.abs(y - 2 * y_hat) ** 3))


@pytest.mark.parametrize(
    ("wrong", "name"),
    [
        (lambda y, p: loss(y, p) * len(y), "factor_n"),
        (lambda y, p: loss(y, p) * len(y) / (len(y) - 1), "n_minus_1"),
        (lambda y, p: loss(y, p) / 2, "constant_factor"),
        (lambda y, p: loss(y, p) + 0.9, "constant_offset"),
        (lambda y, p: -loss(y, p), "sign"),
        (lambda y, p: loss(y, p) ** 0.5, "square_root"),
        (lambda y, p: round(loss(y, p), 2), "rounded"),
        (lambda y, p: loss(p, y), "swapped_arguments"),
        (lambda y, p: loss(y[1:], p[1:]), "skips_first"),
        (lambda y, p: np.abs(y - 2 * p) ** 3, "missing_reduction"),
        (lambda y, p: (y - p) ^ 3, "caret_for_power"),
        (lambda y, p: print(loss(y, p)), "printed"),
        (lambda y, p: str(loss(y, p)), "wrong_type"),
    ],
)
def test_mistakes_that_nobody_listed_are_named(wrong, name):
    exercise = Exercise(
        loss,
        [Criterion("any", 1, lambda rng: (tuple(rng.normal(size=(2, n))) for n in (3, 5, 9, 50)))],
    )
    assert try_on(visible_trial(exercise), wrong).mistake == name


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (
            "mse = lambda y, p: 1.0\nrmse = lambda y, p: mse(y, p) ** 0.5\ncheck(rmse)",
            "it calls `mse`, which does not pass",
        ),
        (
            "def mse(y, p):\n    y -= p\n    return np.mean(y**2)\ncheck(mse)",
            "changes an array or a table that it is given",
        ),
        ("def mse(y, p): return y - p\nassert not ready(mse)", "this cell needs your `mse`"),
        ("def mse(y, p): return 1.0\nassert ready(mse)", "may mislead"),
    ],
)
def test_what_the_notebook_says(monkeypatch, capsys, source, said):
    monkeypatch.chdir(ROOT / "notebooks/week03")
    exec(source, {"np": np, "check": check, "ready": ready})
    assert said in capsys.readouterr().out


def test_the_midterm_gives_no_hint(monkeypatch, capsys):
    monkeypatch.chdir(ROOT / "notebooks/midterm")
    name, exercise = next(iter(week("midterm").exercises.items()))
    exec(f"check({name})", {"check": check, name: exercise.mistakes[0].functions[0]})
    assert "gives no hints" in capsys.readouterr().out
    assert (
        exercise.mistakes[0].hint[:30] not in (ROOT / "notebooks/midterm/checks.json").read_text()
    )
