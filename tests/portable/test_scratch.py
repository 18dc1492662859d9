"""The scratch folder is emptied by Python alone, since Windows has no `chmod` or `rm`."""

import contextlib
import sys

import pytest

from autograder.sandbox.launch import Launcher


@pytest.fixture
def launcher(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with contextlib.closing(Launcher()) as launcher:
        yield launcher


def test_read_only_leftovers_go(launcher):
    (launcher.scratch / "kept").mkdir()
    for name in ("kept/notes", "notes"):
        (launcher.scratch / name).touch(mode=0o444)
    (launcher.scratch / "kept").chmod(0o555)
    launcher.reset({"data": b""})
    assert [path.name for path in launcher.scratch.iterdir()] == ["data"]


@pytest.mark.skipif(sys.platform == "win32", reason="links and such paths need special settings")
def test_endless_folders_go_and_what_a_link_points_to_stays(launcher, tmp_path):
    (tmp_path / "mine").touch(mode=0o444)
    deep, outer = launcher.scratch / "deep", launcher.scratch / "outer"
    deep.mkdir()
    (deep / "folder").symlink_to(tmp_path)
    (deep / "file").symlink_to(tmp_path / "mine")
    for _ in range(1500):
        outer.mkdir()
        deep.rename(outer / "deep")
        outer.rename(deep)
    launcher.reset({})
    assert not list(launcher.scratch.iterdir())
    assert (tmp_path / "mine").stat().st_mode & 0o777 == 0o444
