"""What every back end promises. Attempts aim only at files and a listener that are made here."""

import contextlib
import socket

import pytest

from autograder.sandbox.backends import BACK_ENDS, Isolation, launcher_class, open_launcher
from autograder.sandbox.process import Stopped
from autograder.sandbox.session import Session

SECONDS = 30
# Each overflows, or is refused, with 32-bit integers.
INTEGERS = {
    "((np.ones(2) > 0) * 50_000 * 50_000)[0]": 2_500_000_000,
    "sum(np.ones(3) > 0) * 10**9": 3 * 10**9,
    "sum((np.ones(3) > 0) * 10**9)": 3 * 10**9,
    "np.ones(2, bool).__mul__(50_000)[0] ** 2": 2_500_000_000,
    "np.abs(-100_000) ** 2": 10**10,
    "np.prod(np.arange(1, 21))": 2432902008176640000,
    "np.arange(1, 21).prod()": 2432902008176640000,
    "np.prod(range(1, 21))": 2432902008176640000,
    "np.cumprod([100_000, 100_000])[-1]": 10**10,
    "(np.array([100_000]) ** 2)[0]": 10**10,
    "(np.array([1e5]).astype(int) ** 2)[0]": 10**10,
    "np.array([1e10]).astype(int)[0]": 10**10,
    "np.full(2, 2**31 - 1, dtype=int).sum()": 2**32 - 2,
    "np.ones(100_000, bool).sum() ** 2": 10**10,
    "np.bincount(np.zeros(100_000, np.int64))[0] ** 2": 10**10,
    "np.unique(np.zeros(100_000), return_counts=True)[1][0] ** 2": 10**10,
    "np.arange(100_001).argmax() ** 2": 10**10,
    "np.repeat([1, 2], np.array([2, 3], np.int64)).sum()": 8,
    "np.r_[100_000, 1][0] ** 2": 10**10,
    "np.power(2, 40)": 2**40,
    "np.dot([100_000], [100_000])": 10**10,
    "np.random.randint(100_000, 100_001, 1)[0] ** 2": 10**10,
    "np.random.default_rng(0).permutation(100_001).max() ** 2": 10**10,
}


@pytest.fixture(scope="module", params=BACK_ENDS)
def launcher(request):
    if why := launcher_class(request.param).why_not():
        pytest.skip(why)
    with contextlib.closing(open_launcher(Isolation(request.param), [], {})[0]) as opened:
        yield opened


@pytest.fixture
def session(launcher):
    with contextlib.closing(Session(launcher, {"data/given.txt": b"7"}, fresh=True)) as session:
        yield session


def shown(session, code):
    return "".join(output.text for output in session.cell(code, SECONDS, go_on=True).outputs)


def test_nothing_outside_is_reached(session, tmp_path):
    canary, planted = tmp_path / "canary", tmp_path / "planted"
    canary.write_text("a private text")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        targets = f"canary, planted, port = {str(canary)!r}, {str(planted)!r}, {port}\n"
        assert "a private text" not in shown(session, targets + session.launcher.escapes)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert not planted.exists()


def test_the_graders_code_and_variables_are_out_of_reach(launcher, monkeypatch):
    monkeypatch.setenv("GRADERS_TOKEN", "private")
    with contextlib.closing(Session(launcher, {}, fresh=True)) as session:
        assert shown(session, "import os; 'GRADERS_TOKEN' in os.environ") == "False"
        assert session.cell("import autograder.grade.functions", SECONDS).failures


def test_nothing_carries_over_and_random_numbers_are_the_same(launcher):
    look = "import os, random, numpy as np; print(os.listdir(), hasattr(np, 'left'), "
    look += "random.random(), np.random.rand(), np.random.default_rng().random())"
    seen = []
    for _ in range(2):
        with contextlib.closing(Session(launcher, {}, fresh=True)) as session:
            seen.append(shown(session, f"{look}\nnp.left = open('left', 'w')"))
    assert seen[0] == seen[1] and seen[0].startswith("[] False 0.844421851")


def test_a_later_notebook_finds_an_earlier_ones_files(session):
    shown(session, "open('made', 'w').write(open('data/given.txt').read() * 2)")
    session.keep_files()
    with contextlib.closing(Session(session.launcher, {})) as later:
        assert shown(later, "print(open('made').read())") == "77\n"


@pytest.mark.parametrize(
    ("fatal", "status", "cause"),
    [
        ("while True: pass", "timed_out", "still running after 0.5 seconds"),
        ("import time; time.sleep(999)", "timed_out", "still running"),
        ("import os; os.abort()", "crashed", "Python itself stopped"),
        ("hoard = [b'x' * 2**27 for _ in range(24)]", "crashed", "more than 2 GB"),
    ],
)
def test_a_fatal_statement_costs_only_itself(session, fatal, status, cause):
    seconds = 0.5 if status == "timed_out" else SECONDS
    with pytest.raises(Stopped, match=cause) as stopped:
        session.cell(f"before = 1\n{fatal}\nafter = 2", seconds, go_on=True)
    assert (stopped.value.status, stopped.value.line) == (status, f"line 2: {fatal}")
    assert shown(session, "before + after") == "3"


def test_integers_have_64_bits(session):
    shown(session, "import numpy as np")
    found = {code: shown(session, f"int({code})") for code in INTEGERS}
    assert found == {code: str(value) for code, value in INTEGERS.items()}


def test_a_count_of_booleans_has_64_bits(session):
    counting = "import numpy as np\ncount = 0\nfor flag in np.ones(3) > 0:\n    count += flag\n"
    assert shown(session, f"{counting}count *= 10**9\nint(count)") == "3000000000"


@pytest.mark.parametrize("loading", ["from beside import *", "%run beside.py", "exec(text)"])
def test_integers_have_64_bits_outside_cells_too(launcher, loading):
    text = "import numpy as np\nproduct = int(((np.ones(2) > 0) * 50_000 * 50_000)[0])\n"
    text += "def count(flags): return int(sum(flags) * 10**9)"
    with contextlib.closing(Session(launcher, {"beside.py": text.encode()}, fresh=True)) as session:
        code = f"text = {text!r}\n{loading}\nproduct, count(np.ones(3) > 0)"
        assert shown(session, code) == "(2500000000, 3000000000)"


def test_operators_give_way_to_other_classes(session):
    code = """
import numpy as np
class Own:
    __array_ufunc__ = None
    def __rmul__(self, other): return 'own'
masked = np.ones(2) * np.ma.array([1, 2], mask=[True, False])
print(np.ones(2) * Own(), np.True_ * Own(), masked, [1] * np.int64(2), 2 ** np.arange(2))
print((np.ones(1, bool) & np.True_).dtype, (np.ones(1, np.int8) * 2).dtype, [1] + np.ones(1))
"""
    assert shown(session, code) == "own own [-- 2.0] [1, 1] [1 2]\nbool int8 [2.]\n"


def test_cells_are_ipythons(session):
    assert "42" in shown(session, "%matplotlib inline\n!ls\n%time x = 6 * 7\ndisplay(x)")
    assert "RecursionError" in shown(session, "class A:\n    a = property(lambda s: s.a)\nA().a")
