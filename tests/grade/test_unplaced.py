"""A zero needs evidence. What nobody placed, or the grader could not run, goes to a person."""

import base64

import pytest
from classroom import Notebook, code, text, zipped
from small_term import CODE, ESSAY, POST, RIGHT, WEEK, WRONG, work

FILE, PNG = f"{WEEK}.ipynb", b"\x89PNG and so on"
ENCODED = base64.b64encode(PNG).decode()
WORDS = "Only the two extreme readings count here."
LAST = f"test_{POST}"


def blank():
    return work(essay=None)


def drawn(source):
    return {
        **code(source),
        "outputs": [{"output_type": "display_data", "data": {"image/png": ENCODED}}],
    }


def pasted(source, name="my a.png"):
    notebook = work(essay=source)
    notebook.cell(ESSAY)["attachments"] = {name: {"image/png": ENCODED}}
    return notebook


def typed_into_prompt():
    notebook = blank()
    notebook.cells[notebook.at(ESSAY) - 1]["source"] += f"\n\n{WORDS}"
    return notebook


WRITTEN = {
    "at_the_end": blank().add(LAST, text(WORDS), offset=3),
    "in_the_lecture": blank().add(CODE, text(WORDS), offset=-2),
    "printed_below": blank().add(ESSAY, f"print({WORDS!r})"),
    "printed_at_the_end": blank().add(LAST, f"print({WORDS!r})", offset=3),
    "in_a_variable": blank().add(ESSAY, f"mine = {WORDS!r}\nprint(mine)"),
    "pointed_to": work(essay="See the end.").add(LAST, text(WORDS), offset=3),
    "in_the_prompt": typed_into_prompt(),
}
PICTURED = {
    "photo": {FILE: blank(), "IMG_1.JPG": PNG},
    "pdf": {FILE: blank(), "scan.pdf": PNG},
    "document_in_a_zip": {"all.zip": zipped({f"a/{FILE}": blank(), "b/my answer.odt": PNG})},
    "photo_beside_words": {FILE: work(essay="See the photo."), "photo.png": PNG},
    "shown_from_a_file_that_stayed_home": blank().add(ESSAY, drawn("Image('photo.png')")),
    "escaped_name": pasted("![](attachment:my%20a.png)"),
    "name_with_a_space": pasted("![](attachment:my a.png)"),
    "with_a_title": pasted('![a](attachment:a.png "mine")', "a.png"),
    "as_html": pasted('<img width="50" src="attachment:a.png">', "a.png"),
    "link_lost": pasted("Here:"),
}


def on_the_sheet(term, submission):
    term.hand_in("ana", submission)
    assert term.grade()["ana"][ESSAY]["status"] == "to_mark"
    term.run("mark", WEEK, "--markers", "kim")
    return term.sheet()[0]["answer"]


def in_formgrader(term):
    shown = Notebook(term.root / "autograded/ana" / WEEK / FILE)
    return "\n".join(cell["source"] for cell in shown.cells[shown.at(ESSAY) :][:2])


@pytest.mark.parametrize("case", WRITTEN)
def test_a_marker_sees_words_wherever_they_are(term, case):
    assert WORDS in on_the_sheet(term, WRITTEN[case]) and WORDS in in_formgrader(term)


@pytest.mark.parametrize("case", PICTURED)
def test_a_marker_sees_pictures_and_documents(term, case):
    answer = on_the_sheet(term, PICTURED[case])
    (copy,) = (term.root / "marking" / WEEK / "files").iterdir()
    assert f"files/{copy.name}" in answer and copy.read_bytes() == PNG
    attached = [path.name for path in term.root.glob(f"autograded/ana/{WEEK}/attached/*")]
    if attached:
        assert f"(attached/{attached[0]})" in in_formgrader(term)
    else:
        assert f"(data:image/png;base64,{ENCODED})" in in_formgrader(term)
        assert f'src="data:image/png;base64,{ENCODED}"' in term.feedback("ana")


def test_an_attached_file_neither_names_its_student_nor_runs_in_a_browser(term):
    answer = on_the_sheet(term, {FILE: blank(), "Ana_answer.html": b"<script>"})
    assert "ana" not in answer.lower() and answer.endswith(".txt)")


def test_a_new_photo_is_a_new_answer(term):
    on_the_sheet(term, PICTURED["photo"])
    term.mark("ana", 4)
    term.hand_in("ana", {"IMG_1.JPG": PNG + b"!"})
    assert term.grade()["ana"][ESSAY]["score"] is None


def test_what_came_with_the_handout_or_is_plainly_code_is_no_answer(term):
    badge = text('<a href="https://colab.example.org/x"><img src="badge.svg"></a>')
    notebook = blank().add("setup", badge, "np.ones(3)", offset=0)
    beside = {"checks.json": b"{}", "losslab/data/CREDITS.md": b"x", "mine.py": b"", "out.csv": b""}
    term.hand_in("ana", {FILE: notebook, "feedback/1/week09.html": b"x", **beside})
    assert term.with_dates().grade()["ana"][ESSAY]["status"] == "unanswered"


MISPLACED = {
    "function_as_text": (CODE, work(None).add(CODE, text(f"```\n{RIGHT}\n```"))),
    "function_in_a_file": (CODE, {FILE: work(None), "answers.py": RIGHT.encode()}),
    "choice_as_text": (f"test_{POST}", work(post=None).add(POST, text("17"))),
    "choice_without_its_name": (f"test_{POST}", work().write(POST, "17")),
}


@pytest.mark.parametrize("case", MISPLACED)
def test_an_answer_that_no_test_reads_is_held(term, case):
    item, submission = MISPLACED[case]
    term.hand_in("ana", submission)
    assert term.grade()["ana"][item]["status"] == "held"


USES = "def value_range(y):\n    return {}(y)"
LACKING = {
    "renamed": work("import absent as ab\n" + USES.format("ab.ptp")),
    "star": work("from absent import *\n" + USES.format("spread")),
    "several_lines": work(
        "from absent.stats import (\n    other,\n    spread,\n)\n" + USES.format("spread")
    ),
    "top_level": work(USES.format("spread")).add(
        CODE, "import absent", "spread = absent.make()", offset=0
    ),
    "decorator": work("import absent\n@absent.jit\n" + USES.format("np.ptp")),
    "inside": work("def value_range(y):\n    import absent"),
    "caught": work(
        "try:\n    import absent\nexcept ImportError:\n    absent = None\n"
        + USES.format("absent.ptp")
    ),
    "in_the_set_up": work(USES.format("ab.ptp")).write(
        "setup", "import numpy as np\nimport absent as ab"
    ),
    "under_a_magic": work("%%time\nimport absent as ab\n" + USES.format("ab.ptp")),
    "through_own_module": {FILE: work("from mine import value_range"), "mine.py": b"import absent"},
}


@pytest.mark.parametrize("case", LACKING)
def test_a_library_that_is_lacking_holds_the_answer_that_needs_it(term, case):
    term.hand_in("ana", LACKING[case])
    records = term.grade()["ana"]
    assert (records[CODE]["status"], records[f"test_{POST}"]["score"]) == ("held", 1)
    assert "imports absent" in records[CODE]["message"]


@pytest.mark.parametrize(
    ("answer", "status"),
    [(RIGHT, "correct"), (WRONG, "wrong"), (USES.format("mistyped"), "crashed")],
)
def test_a_library_that_the_answer_does_not_need_changes_nothing(term, answer, status):
    term.hand_in("ana", work(f"import absent as ab\n{answer}"))
    assert term.grade()["ana"][CODE]["status"] == status
