"""A back end is used only once it has proved itself. The proof aims only at what it has made."""

import contextlib
import json
import sqlite3

import py_landlock.landlock
import pytest
from classroom import needs_isolation
from small_term import WEEK, Term, work

from autograder.grade.submission import close_grader
from autograder.sandbox import backends
from autograder.sandbox.backends import Isolation, NoIsolation, open_launcher
from autograder.sandbox.launch import ESCAPES, ConfinedLauncher, Launcher

pytestmark = needs_isolation
IMPORTS, READS, WRITES, CONNECTS = ESCAPES.strip().split("\n")


def leaking(attempt):
    """A back end that confines nothing, in which the proof tries one way out."""
    return type("Leaking", (Launcher,), {"escapes": f"{IMPORTS}\n{attempt}"})


class Broken(ConfinedLauncher):
    confinement = "a_module_that_is_lacking"


def offer(monkeypatch, **kinds):
    monkeypatch.setattr(backends, "BACK_ENDS", kinds)
    monkeypatch.setattr(backends, "launcher_class", kinds.get)


@pytest.mark.parametrize(
    ("kind", "reason"),
    [
        (leaking(READS), "could read a file outside"),
        (leaking(WRITES), "could write outside"),
        (leaking(CONNECTS), "could reach the network"),
        (Broken, "stops at once. ModuleNotFoundError: No module named 'a_module_that_is_lacking'"),
    ],
)
def test_a_back_end_whose_proof_fails_is_refused_with_the_reason(monkeypatch, kind, reason):
    offer(monkeypatch, first=kind)
    with pytest.raises(NoIsolation, match=f"(?s)first: .*{reason}.*--no-isolation") as refusal:
        open_launcher(Isolation(), [], {})
    assert "Grade again" not in str(refusal.value)


def test_the_next_back_end_is_used_unless_one_was_named(monkeypatch):
    offer(monkeypatch, first=Broken, kernel=ConfinedLauncher)
    launcher, passed_over = open_launcher(Isolation(), [], {})
    with contextlib.closing(launcher):
        assert (type(launcher), list(passed_over)) == (ConfinedLauncher, ["first"])
    with pytest.raises(NoIsolation, match="Leave out --isolation"):
        open_launcher(Isolation("first"), [], {})


def test_a_kernel_that_claims_scopes_and_lacks_them_isolates_all_the_same(tmp_path, monkeypatch):
    """Some of RHEL 9's do so. They refuse a ruleset that has a scope."""
    assert hasattr(py_landlock.landlock, "create_ruleset")
    (tmp_path / "rhel.py").write_text(
        "import py_landlock.landlock as landlock\n"
        "from autograder.sandbox.confine import confine_parent\n"
        "create = landlock.create_ruleset\n"
        "def without_scopes(attr):\n"
        "    assert not attr.scoped\n"
        "    return create(attr)\n"
        "landlock.create_ruleset = without_scopes\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    monkeypatch.setattr(ConfinedLauncher, "confinement", "rhel")
    launcher, passed_over = open_launcher(Isolation(), [], {})
    with contextlib.closing(launcher):
        assert (launcher.name, passed_over) == ("kernel", {})


def test_grade_says_what_it_passed_over_and_records_what_it_used(tmp_path, monkeypatch):
    term = Term.start(tmp_path / "course")
    term.hand_in("ana", work())
    close_grader()
    offer(monkeypatch, first=leaking(WRITES))
    assert "first: confined code could write" in term.refuses("grade", WEEK)
    offer(monkeypatch, first=leaking(WRITES), kernel=ConfinedLauncher)
    said = term.run("grade", WEEK)
    close_grader()
    assert "`first` was passed over: confined code could write outside" in said
    with contextlib.closing(sqlite3.connect(term.root / "gradebook.db")) as gradebook:
        (stored,) = gradebook.execute("select data from losslab_result").fetchone()
    assert json.loads(stored)["isolation"] == "kernel"
