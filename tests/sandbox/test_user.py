"""What an account alone would not stop. `test_isolation.py` has what all back ends promise."""

import contextlib
import os
import stat

import pytest

from autograder.sandbox.backends import Isolation, NoIsolation, open_launcher
from autograder.sandbox.session import Session
from autograder.sandbox.user import UserLauncher

pytestmark = pytest.mark.skipif(bool(UserLauncher.why_not()), reason="this needs root on Linux")


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """On Python's path, in a folder that only root may enter. It has a course inside it."""
    folder = tmp_path_factory.mktemp("library")
    for name, mode in [("closed.py", 0o600), ("open.py", 0o666), ("course/answers.py", 0o644)]:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("value = 1")
        (folder / name).chmod(mode)
    (folder / "shortcut.py").symlink_to(folder / "course/answers.py")
    return folder


@pytest.fixture(scope="module")
def launcher(library):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(library), prepend=":")
        launcher, _ = open_launcher(Isolation("user", (library / "course",)), [], {})
    with contextlib.closing(launcher):
        yield launcher


def said(session, source):
    """What a cell printed, or the name of its error."""
    reply = session.cell(source, 30)
    if reply.failures:
        return reply.failures[0].error
    return "".join(output.text for output in reply.outputs).strip()


def run(launcher, source, fresh=True):
    with contextlib.closing(Session(launcher, {}, fresh)) as session:
        return said(session, source)


def test_libraries_are_read_whatever_their_permissions_and_are_left_as_they_were(launcher, library):
    assert run(launcher, "import closed; print(closed.value)") == "1"
    assert run(launcher, f"open('{library}/open.py', 'w')") == "PermissionError"
    modes = [stat.S_IMODE((library / name).stat().st_mode) for name in ("", "closed.py", "open.py")]
    assert modes == [0o700, 0o600, 0o666]


@pytest.mark.parametrize("name", ["course/answers.py", "shortcut.py"])
def test_a_course_that_all_may_read_is_not_there(launcher, library, name):
    assert run(launcher, f"open('{library}/{name}')") == "FileNotFoundError"


def test_two_at_once_have_accounts_of_their_own_and_cannot_signal_each_other(launcher):
    with (
        contextlib.closing(Session(launcher, {}, fresh=True)) as first,
        contextlib.closing(Session(launcher, {})) as second,
    ):
        who = "import os; print(os.getuid(), os.getgid(), *os.getgroups())"
        accounts = [set(said(session, who).split()) for session in (first, second)]
        assert [len(ids) for ids in accounts] == [1, 1] and len({"0"}.union(*accounts)) == 3
        assert said(second, f"os.kill({first.process.process.pid}, 0)") == "PermissionError"


def test_files_pass_to_the_next_notebook_and_never_to_the_next_student(launcher):
    assert run(launcher, "open('/tmp/left', 'w')") == "PermissionError"
    leaves = """
import os
os.umask(0o077)
places = ['left', os.devnull, os.environ['MPLCONFIGDIR'] + '/left']
for place in places:
    with open(place, 'w') as file:
        file.write('mine')
"""
    assert run(launcher, leaves) == ""
    assert run(launcher, "print(open('left').read())", fresh=False) == "mine"
    finds = "import os; print(os.listdir(), repr(open(os.devnull).read()), "
    finds += "'left' in os.listdir(os.environ['MPLCONFIGDIR']))"
    assert run(launcher, finds) == "[] '' False"


def test_without_seccomp_the_proof_fails_and_says_why(tmp_path, monkeypatch):
    (tmp_path / "no_seccomp.py").write_text(
        "import errno, pyseccomp\n"
        "from autograder.sandbox.jail import Jail, confine_parent\n"
        "Jail._python_paths = lambda self: []\n"
        "calls = pyseccomp.SyscallFilter(pyseccomp.ALLOW)\n"
        "for name in ('seccomp', 'prctl'):\n"
        "    calls.add_rule(pyseccomp.ERRNO(errno.EINVAL), name)\n"
        "calls.load()\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    monkeypatch.setattr(UserLauncher, "confinement", "no_seccomp")
    with pytest.raises(NoIsolation, match="there is no seccomp, and nothing else would keep"):
        open_launcher(Isolation("user"), [], {})


def test_it_needs_root(monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(NoIsolation, match="user: it needs root"):
        open_launcher(Isolation("user"), [], {})
