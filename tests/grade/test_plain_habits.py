"""What people really write in a plain nbgrader course earns what it should."""

import pytest
from classroom import code, needs_isolation, text, zipped
from plain_course import answer, cell, check, course_of, model_solution

pytestmark = needs_isolation
DOUBLE = answer("double", "def double(x):", "return 2 * x")
RIGHT, WRONG = "def double(x): return 2 * x", "def double(x): return x"
BLANK = "def double(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
READS = "def double(x): return int(open({!r}).read()) * x"
# A student's cells above their answer, the answer, and its status.
HABITS = {
    "pylab": (["%pylab inline"], "def double(x): return multiply(2, x)", "correct"),
    "cd": (
        ["import os; os.mkdir('d'); open('d/k', 'w').write('2')", "cd d"],
        READS.format("k"),
        "correct",
    ),
    "own_zip": (
        ["import zipfile; zipfile.ZipFile('data.zip').extractall()"],
        READS.format("k"),
        "correct",
    ),
    "thread_pool": (
        ["from multiprocessing.pool import ThreadPool"],
        "def double(x): return sum(ThreadPool(2).map(abs, [x, x]))",
        "correct",
    ),
    "user": ([], f"import getpass; getpass.getuser()\n{RIGHT}", "correct"),
    "stream": ([], f"import sys; assert sys.stdout.writable()\n{RIGHT}", "correct"),
    "clusters": (
        ["from sklearn.cluster import KMeans"],
        "def double(x): return x * len(set(KMeans(2).fit([[0], [9]]).labels_))",
        "correct",
    ),
    "needless_shell": (["!wget example.invalid/k.txt", "%%bash\nmkdir d"], RIGHT, "correct"),
    "looks_around": (["!ls", "pwd", "!pip install x"], f"!ls -l\n{WRONG}", "wrong"),
    "unrelated_shell": (["!mkdir d"], WRONG, "wrong"),
    "cp": (["open('a', 'w').write('2')", "!cp a b"], READS.format("b"), "held"),
    "cp_magic": (["open('a', 'w').write('2')", "cp a b"], READS.format("b"), "held"),
    "sed": (
        ["open('k.txt', 'w').write('1')", "!sed -i s/1/2/ k.txt"],
        READS.format("k.txt"),
        "held",
    ),
    "bash_out": (["%%bash --out k\necho 2"], "def double(x): return int(k) * x", "held"),
    "captured": (["k = !echo a; echo b"], "def double(x): return len(k) * x", "held"),
    "system": ([], "import os\ndef double(x): return x * (2 + os.system('true'))", "held"),
    "subprocess": (
        [],
        "import subprocess\ndef double(x): subprocess.run('true'); return 2 * x",
        "held",
    ),
    "caught": (
        [
            "import subprocess\ntry:\n    k = int(subprocess.getoutput('echo 2'))\n"
            "except OSError:\n    k = 0"
        ],
        "def double(x): return k * x",
        "held",
    ),
    "processes": (
        ["import multiprocessing"],
        "def double(x): return sum(multiprocessing.Pool(2).map(abs, [x, x]))",
        "held",
    ),
}


def statuses(room, work, test="test"):
    for student, notebook in work.items():
        room.hand_in(
            student, notebook if isinstance(notebook, dict) else {"first.ipynb": notebook}, "ps1"
        )
    return {student: records[test]["status"] for student, records in room.grade("ps1").items()}


def writing(room, source):
    return model_solution(room).write("double", source)


@pytest.fixture(scope="module")
def habits(tmp_path_factory):
    room = course_of(
        tmp_path_factory.mktemp("habits"),
        [code("1"), DOUBLE, check("test", "assert double(3) == 6")],
    )
    work = {
        name: {"first.ipynb": writing(room, source).add("double", *above, offset=0)}
        for name, (above, source, _) in HABITS.items()
    }
    work["own_zip"]["data.zip"] = zipped({"k": b"2"})
    work["all_zipped"] = {"all.zip": zipped(work["own_zip"])}
    return statuses(room, work)


@pytest.mark.parametrize("name", HABITS)
def test_a_habit_costs_nothing_and_a_refused_program_is_never_a_zero(habits, name):
    assert habits[name] == HABITS[name][2]


def test_a_data_zip_inside_a_zip_stays_a_zip(habits):
    assert habits["all_zipped"] == "correct"


def test_the_instructors_copy_of_a_file_to_hand_in_never_earns_points(tmp_path):
    cells = [
        code("x = 3"),
        cell("y = 1", "y", solution=True),
        check("test", "from lib import double\nassert double(x) == 6"),
    ]
    config = "c.Autograde.exclude_overwriting = {'ps1': ['lib.py']}"
    room = course_of(tmp_path, cells, config, **{"lib.py": RIGHT})
    notebook = {"first.ipynb": model_solution(room)}
    work = {"omits": notebook, "renames": notebook | {"lib-1.py": WRONG.encode()}}
    work |= {
        name: notebook | {"lib.py": source.encode()}
        for name, source in {"right": RIGHT, "wrong": WRONG}.items()
    }
    assert statuses(room, work) == {
        "omits": "held",
        "renames": "held",
        "right": "correct",
        "wrong": "wrong",
    }
    assert "lib.py, which was not handed in" in room.run("grade", "ps1")


TRIES = "try:\n    assert double(3) == 6\nexcept Exception:\n    {}"
REPORTS = {
    "print": "import sys\n" + TRIES.format("print('no', file=sys.stderr)"),
    "logging": TRIES.format("log.error('no')"),
    "traceback": "import traceback\n" + TRIES.format("traceback.print_exc()"),
    "helper": "import helper\n" + TRIES.format("helper.complain()"),
    "unittest": "import unittest\nclass T(unittest.TestCase):\n"
    "    def test(self): self.assertEqual(double(3), 6)\n"
    "unittest.main(argv=[''], exit=False);",
}


@pytest.mark.parametrize("how", REPORTS)
def test_a_failure_on_stderr_counts_and_a_warning_does_not(tmp_path, how):
    logger = (
        "import logging\nlog = logging.getLogger('course')\nlog.addHandler(logging.StreamHandler())"
    )
    helper = "import sys\ndef complain(): sys.stderr.write('no')"
    room = course_of(
        tmp_path, [code(logger), DOUBLE, check("test", REPORTS[how])], **{"helper.py": helper}
    )
    noisy = (
        "import sys, warnings, numpy, tqdm\ndef double(x):\n    warnings.warn('error ahead')\n"
        "    print('debug: error', file=sys.stderr); numpy.log(0.0); list(tqdm.tqdm([1]))\n"
        "    return 2 * x"
    )
    work = {
        name: writing(room, source)
        for name, source in {"noisy": noisy, "blank": BLANK, "wrong": WRONG}.items()
    }
    assert statuses(room, work) == {"noisy": "correct", "blank": "wrong", "wrong": "wrong"}


def test_one_outdated_test_is_held_for_all_and_the_rest_is_graded(tmp_path):
    outdated = "### BEGIN HIDDEN TESTS\nassert np.float(double(1)) == 271828\n### END HIDDEN TESTS"
    room = course_of(
        tmp_path,
        [
            code("import numpy as np"),
            DOUBLE,
            check("test", "assert double(3) == 6"),
            check("old", outdated),
        ],
    )
    work = {"ana": writing(room, RIGHT), "bo": writing(room, WRONG)}
    assert statuses(room, work) == {"ana": "correct", "bo": "wrong"}
    said = room.run("grade", "ps1")
    assert "ana, bo: Held: the instructor's own solution fails" in said and "271828" not in said
    room.edit("source/ps1/first.ipynb", "np.float(double(1)) == 271828", "double(1) == 2")
    assert statuses(room, {}, "old") == {"ana": "correct", "bo": "wrong"}
    room.edit("source/ps1/first.ipynb", "return 2 * x", "return 5 * x")
    assert "Nothing was graded" in room.refuses("grade", "ps1")


@pytest.mark.parametrize(
    "test",
    [
        "assert 'for ' not in In[-2]",
        "assert 'for ' not in _i",
        "assert Out[max(Out)] == _ == 6",
        "import nbformat\ncells = nbformat.read('first.ipynb', 4).cells\n"
        "assert 'for ' not in cells[1].source\n### BEGIN HIDDEN TESTS\n"
        "assert 'HID' 'DEN' not in cells[2].source\n### END HIDDEN TESTS",
    ],
)
def test_a_test_can_read_the_history_and_the_notebooks_file(tmp_path, test):
    slot = cell("### BEGIN SOLUTION\nsum([1, 2, 3])\n### END SOLUTION", "double", solution=True)
    room = course_of(
        tmp_path, [code("x = 1"), slot, check("test", test), text("Add up three numbers. " * 20)]
    )
    work = {"ana": writing(room, "1 + 2 + 3"), "bo": writing(room, "sum(i for i in range(3))")}
    assert statuses(room, work) == {"ana": "correct", "bo": "wrong"}
