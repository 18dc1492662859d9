"""Simulations of WSL, where Landlock's rules fail for a Python environment under /mnt/c."""

import contextlib

import pytest
from classroom import needs_isolation

from autograder.sandbox import backends
from autograder.sandbox.backends import Isolation, open_launcher
from autograder.sandbox.launch import ConfinedLauncher

pytestmark = needs_isolation
ON_DRIVE_C = """
import numpy, pathlib, py_landlock
from autograder.sandbox.confine import confine_parent
add = py_landlock.Landlock.add_path_rule
def add_unless_on_drive_c(rules, *paths, access):
    if not pathlib.Path(numpy.__file__).resolve().is_relative_to(paths[0]):
        return add(rules, *paths, access=access)
    {failure}
py_landlock.Landlock.add_path_rule = add_unless_on_drive_c
"""


class OnDriveC(ConfinedLauncher):
    confinement = "drive_c"


@pytest.mark.parametrize(
    ("failure", "reason"),
    [
        ("raise OSError('the rule cannot be added')", "the rule cannot be added"),
        ("return rules  # it is added, and has no effect", "Permission denied"),
    ],
)
def test_the_next_back_end_is_used(tmp_path, monkeypatch, failure, reason):
    (tmp_path / "drive_c.py").write_text(ON_DRIVE_C.format(failure=failure))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    kinds = {"first": OnDriveC, "next": ConfinedLauncher}
    monkeypatch.setattr(backends, "BACK_ENDS", kinds)
    monkeypatch.setattr(backends, "launcher_class", kinds.get)
    launcher, passed_over = open_launcher(Isolation(), [], {})
    with contextlib.closing(launcher):
        assert type(launcher) is ConfinedLauncher
        assert reason in passed_over["first"]
