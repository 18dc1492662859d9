"""What a notebook says in a real kernel is true, and the grader agrees with its last cell."""

import os
import random
import re
import time

import pytest
from classroom import Notebook, code, needs_isolation
from kernel import kernel_in
from lessons import ROOT, week
from quick_classroom import QuickClassroom

BUILT = ROOT / "notebooks/week03"
NOTEBOOKS = int(os.environ.get("LOSSLAB_NOTEBOOKS", "8"))
FUNCTIONS = list(week("week03").exercises)
CHOICES = [name for name, asked in week("week03").questions.asked.items() if asked.letters]
MSE = "def mse(y, y_hat):\n    return np.mean((y - y_hat) ** 2)"


@pytest.fixture(scope="module", params=[True, False], ids=["with_ids", "without_ids"])
def warm(request, tmp_path_factory):
    with kernel_in(tmp_path_factory.mktemp("kernel"), BUILT, request.param) as kernel:
        yield kernel


@pytest.fixture
def kernel(warm):
    """Only the set-up cell has been run."""
    warm.run("%reset -f\nimport losslab.watch\nlosslab.watch.WATCH.answers.clear()")
    warm.run_cell(Notebook.blank().cell("setup"))
    return warm


def run(kernel, *names, work=None):
    work = work or Notebook.solved()
    return [kernel.run_cell(work.cell(name)) for name in names][-1]


@pytest.mark.parametrize("typed", ["answer = b", '"b"', 'Answer = "a"', None])
def test_a_question_never_reads_the_answer_to_the_one_before(kernel, typed):
    first, second = CHOICES[:2]
    assert "✓" in run(kernel, first, f"test_{first}")
    work = Notebook.solved()
    if typed:
        label = work.cell(second)["source"].partition("\n")[0]
        run(kernel, second, work=work.write(second, f"{label}\n{typed}"))
    assert "✓" not in run(kernel, f"test_{second}")
    assert re.search(f"… .*`{second}`", kernel.run("progress()"))


def test_a_function_edited_into_a_syntax_error_no_longer_passes(kernel):
    assert "✓ mse" in run(kernel, "mse", "test_mse")
    broken = Notebook.solved().write("mse", MSE.replace(":", ""))
    said = run(kernel, "mse", "test_mse", work=broken)
    assert "✗ mse" in said and "SyntaxError" in said


def test_an_unwritten_helper_is_named(kernel):
    work = Notebook.blank().write("mse", "def mse(a, b): return np.mean(residuals(a, b) ** 2)")
    assert "calls `residuals`" in run(kernel, "residuals", "mse", "test_mse", work=work)


def test_reopened_work_is_not_called_unwritten(kernel):
    said = kernel.run("progress()")
    assert "Not run since the kernel started" in said and "Not written" not in said


def test_a_skipped_cell_is_pointed_to(kernel):
    assert "Run the cell that starts `def mse(" in kernel.run("check(mse)")
    said = kernel.run("mse(1, 2)")
    assert "Run the cell that starts `def mse(" in said and "watch.py" not in said


def test_an_interrupted_check_says_one_line(kernel):
    kernel.run("def mse(y, y_hat):\n    while True:\n        pass")
    kernel.start("check(mse)")
    time.sleep(1)
    kernel.manager.interrupt_kernel()
    said = kernel.shown()
    assert "stopped it" in said and len(said.split("\n")) == 1


def test_what_a_function_prints_is_shown(kernel):
    said = kernel.run("def mse(y, y_hat):\n    print('shape', y.shape)\n    return 1\ncheck(mse)")
    assert "shape (" in said


def test_the_three_stages_come_in_order_and_leave_the_variables_alone(kernel):
    kernel.run("calls, y = [], np.ones(3)\nnp.random.seed(0)")
    kernel.run(
        "def mse(y, y_hat):\n    total = 1\n    for a, b in zip(y, y_hat):\n"
        "        total += (a - b) ** 2\n    return total / len(y)"
    )
    said = kernel.run("check(mse)")
    assert re.search(r"(?s)✗ mse.*Hint 2.*Right is.*Hint 3.*line 2, in mse:  total = 1", said)
    assert "total = 0" not in said
    assert kernel.run("y.tolist(), round(np.random.rand(), 4)") == "([1.0, 1.0, 1.0], 0.5488)"


# Random honest edits.


def code_cells(work, after=0):
    """The last cell stays last."""
    return [i for i, c in enumerate(work.cells[:-1]) if c["cell_type"] == "code" and i >= after]


def misspell_an_answer(rng, work):
    name = rng.choice(CHOICES)
    source = work.cell(name)["source"]
    edits = [
        source.replace('"', ""),
        source.replace("answer =", "Answer ="),
        source.replace("answer =", "answer =="),
        source.replace("answer = ", ""),
        source.replace('"', "'").upper().replace("ANSWER =", "answer ="),
        source.partition("\n")[2],
    ]
    work.write(name, rng.choice(edits))


def add_a_helper_to_any_cell(rng, work):
    name = rng.choice(FUNCTIONS)
    helper, use = rng.choice(
        [
            (f"try:\n    import math as m_{name}\nexcept ImportError:\n    pass", f"m_{name}.pi"),
            (f"class K_{name}:\n    one = 1", f"K_{name}.one"),
            (f"t_{name} = []\nfor k in (1, 2):\n    t_{name}.append(k)", f"t_{name}[1]"),
            (f"with np.errstate():\n    w_{name} = 1", f"w_{name}"),
        ]
    )
    if any(use in cell["source"] for cell in work.cells):
        return
    work.cell(name)["source"] = work.cell(name)["source"].replace(":\n", f":\n    {use}\n", 1)
    work.cells[rng.choice(code_cells(work))]["source"] += f"\n{helper}"


def mend_below(rng, work):
    name = rng.choice(FUNCTIONS)
    right = work.cell(name)["source"]
    work.write(name, f"def {name}(*args):\n    {rng.choice(['pass', 'return 1.0', '1 / 0'])}")
    place = rng.choice(code_cells(work, after=work.at(name)))
    if rng.random() < 0.3:
        work.cells[place]["source"] += f"\n{right}"
    else:
        work.cells.insert(place + 1, code(right))


def break_a_function(rng, work):
    name = rng.choice(FUNCTIONS)
    source = work.cell(name)["source"]
    edits = [source.replace("return ", "return 1 + "), source.replace(":\n", "\n", 1), "# later"]
    if rng.random() < 0.5:
        work.write(name, rng.choice(edits))
    else:
        work.cells.insert(rng.choice(code_cells(work)) + 1, code(rng.choice(edits)))


def try_something_out(rng, work):
    scratch = ["fig, ax = 1, 2", "y = np.arange(3.0)", 'answer = "a"', "print(nothing)", "1 +"]
    work.cells.insert(rng.choice(code_cells(work)) + 1, code(rng.choice(scratch)))


EDITS = [misspell_an_answer, add_a_helper_to_any_cell, mend_below, break_a_function]


def edited(seed):
    rng, work = random.Random(seed), Notebook.solved()
    for edit in rng.choices([*EDITS, try_something_out], [1, 2, 2, 1, 1], k=rng.randint(1, 4)):
        edit(rng, work)
    return work


@pytest.fixture(scope="module")
def grades(tmp_path_factory):
    room = QuickClassroom.new(tmp_path_factory.mktemp("agreement"))
    for seed in range(NOTEBOOKS):
        room.hand_in(f"s{seed}", edited(seed))
    return room.grade()


@needs_isolation
@pytest.mark.parametrize("seed", range(NOTEBOOKS))
def test_what_the_last_cell_passes_earns_its_points(grades, tmp_path, seed):
    with kernel_in(tmp_path, BUILT, sends_ids=seed % 3 > 0) as kernel:
        said = kernel.run_all(edited(seed))
    assert "Where you stand" in said
    still_open = re.findall(r"`(\w+)`", "".join(re.findall(r"(?m)^[✗…] [NQ].*", said)))
    assert bool(still_open) != ("every function passes" in said)
    promised = {*FUNCTIONS, *week("week03").questions.asked} - set(still_open)
    records = {key.removeprefix("test_"): record for key, record in grades[f"s{seed}"].items()}
    assert {name: records[name]["status"] for name in promised} == dict.fromkeys(
        promised, "correct"
    )
