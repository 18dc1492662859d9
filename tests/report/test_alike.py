"""Near-identical work is found, and what is alike for a good reason is not."""

from pathlib import Path

import pytest

from autograder.report.alike import alike_pairs

LINES = (Path(__file__).parents[2] / "benchmarks/honest_answers.txt").read_text("utf-8").split("\n")
HONEST = {f"s{i:02}": line for i, line in enumerate(LINES[2:])}
CHINESE = (
    "相邻的读数彼此相关所以普通的标准误差太小我会报告分组以后得到的较大数值而差距仍然远远超出运气"
)
WAYS = [
    "total = sum(x)\nreturn total / len(x)",
    "mean = np.mean(np.asarray(x))\nreturn float(mean)",
    "total = 0\nfor value in x:\n    total += value\nreturn total / x.size",
    "weights = np.ones_like(x)\nreturn x @ weights / weights.sum()",
    "ordered = sorted(x)\nreturn math.fsum(ordered) * (1 / x.shape[0])",
]


def pairs(written=None, code=None, handout=()):
    return [pair.students for pair in alike_pairs({"q": written or {}}, code or {}, handout)]


def test_honest_answers_to_one_question_are_not_paired():
    assert pairs(HONEST) == []


@pytest.mark.parametrize(
    "disguise",
    [
        str.upper,
        lambda text: text.replace("gap", "difference").replace("would", "will"),
        lambda text: ". ".join(reversed(text.split(". "))),
        lambda text: f"{CHINESE} {text} And that is all that I have to say about this question.",
    ],
)
def test_a_lightly_edited_copy_is_found(disguise):
    assert pairs(HONEST | {"z": disguise(HONEST["s00"])}) == [("s00", "z")]


def test_a_script_without_spaces_is_read():
    assert pairs({"a": CHINESE, "b": CHINESE.replace("太小", "偏低")}) == [("a", "b")]


def test_the_handout_short_answers_and_what_many_share_are_left_out():
    same = dict.fromkeys("ab", HONEST["s00"])
    assert pairs(same) == [("a", "b")]
    assert pairs(same, handout=[HONEST["s00"]]) == []
    assert pairs(dict.fromkeys("ab", "It is bias, so more readings will not help.")) == []
    assert pairs(dict.fromkeys("abcdefghijkl", HONEST["s00"])) == []


def test_a_renamed_notebook_is_found_among_others_that_converge():
    code = {}
    for exercise in range(10):
        ways = {f"s{i:02}": WAYS[(i + i // 5 * exercise) % 5] for i in range(25)}
        code[f"exercise{exercise}"] = ways
    assert pairs(code=code) == []
    for ways in code.values():
        ways["z"] = "# Mine\n" + ways["s07"].replace("total", "t").replace("weights", "w")
    assert pairs(code=code) == [("s07", "z")]


def test_a_class_that_all_has_the_same_right_code_is_not_paired():
    assert pairs(code={way: dict.fromkeys("abcdefgh", way) for way in WAYS}) == []
