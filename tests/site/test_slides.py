"""What a lesson's marks make of its slides, and that they change nothing else."""

import re

import pytest
from lessons import TAUGHT, week
from small_term import LESSON, WEEK, work

from autograder import files
from autograder.build.handout import handout
from autograder.course.slide_marks import read_marks, without_marks
from autograder.course.week import load_week
from autograder.site.lecture import lecture
from autograder.site.slides.deck import slides, slides_page
from autograder.site.slides.pieces import sentences

MARK = "<!-- slide: A point. -->"
MARKED = r"""### Sums

<!-- slide: Add, and then halve.
- Take $a$ and $b$
-->

**Step 1. Add.** The sum is
$$s = a
+ b.$$
That was easy.

<details><summary>Optional: more</summary>

$$t = 2s$$

</details>

<!-- slide notes -->

| Symbol | Meaning |
|---|---|
| $s$ | the sum |

<!-- slide: Add, and then halve. -->
### Halves

Some words. There are two rules:

1. One.
<!-- slide: The second rule. -->
2. Two.

<!-- slide: Code can be shown. -->

```python
half = 1 / 2
```

"""


def add(term, text):
    term.edit(LESSON, "### Recall cards", f"{text}### Recall cards")


def blocks_of(declared):
    return lecture(declared, handout(declared.root / "notebooks" / declared.name), moving=False)


def built(term):
    term.run("build")
    declared = load_week(term.root, WEEK)
    return declared, blocks_of(declared), *read_marks(declared.folder)


def shown(slide):
    return [[piece.text for piece in step] for step in slide.steps]


def test_a_slide_shows_its_passages_formulas_and_speaks_its_prose(term):
    add(term, MARKED)
    _, _, sums, halves, second, code = slides(*built(term))
    assert (sums.section, sums.point) == ("Sums", "Add, and then halve.")
    assert sums.cues == ["Take $a$ and $b$"]
    assert shown(sums) == [["**Step 1. Add.**", "$$s = a\n+ b$$"]]
    assert all(text in sums.notes for text in ("That was easy.", "t = 2s", "| the sum |"))
    assert (halves.section, shown(halves)) == ("Halves", [["There are two rules:", "1. One."]])
    assert shown(second) == [["2. Two."]]
    assert shown(code) == [["```python\nhalf = 1 / 2\n```"]]
    assert [sums.address, halves.address] == ["add-and-then-halve", "add-and-then-halve--2"]


def test_marks_change_no_notebook_and_no_result(term):
    add(term, without_marks(MARKED))
    term.run("build")
    term.hand_in("ada", work())
    term.grade()
    notebooks, status = files.contents(term.root / "notebooks"), term.run("status")
    assert b"<!--" not in notebooks[f"{WEEK}/{WEEK}.ipynb"]

    term.edit(LESSON, without_marks(MARKED), MARKED)
    term.run("build", "--check")
    assert term.run("status") == status
    assert "graded 0, 1 unchanged" in term.run("grade", WEEK)
    term.run("build")
    assert files.contents(term.root / "notebooks") == notebooks


@pytest.mark.parametrize("above, below", [("", ""), ("\n", ""), ("", "\n"), ("\n", "\n")])
def test_a_mark_leaves_the_text_as_it_was(above, below):
    gap = "\n" if above or below else ""
    assert without_marks(f"One.\n{above}{MARK}\n{below}Two.") == f"One.\n{gap}Two."


def test_a_mark_in_code_and_other_comments_are_left_alone():
    text = f"Write `{MARK}`.\n\n````text\n```\n{MARK}\n````\n\n<!-- slider: too fast? -->\n"
    assert without_marks(text) == text


def test_a_lesson_saved_on_windows_has_the_same_slides(term):
    add(term, MARKED)
    before, path = slides(*built(term)), term.root / LESSON
    path.write_text(path.read_text().replace("-->", "-->  "), "utf-8-sig", newline="\r\n")
    assert slides(*built(term)) == before


@pytest.mark.parametrize(
    "text, fault",
    [
        ("<!-- slide: A point.\n\nProse.", "is not closed"),
        ("<!-- slide -->", "states no point"),
        ("<!-- slide: -->", "states no point"),
        ("<!-- slides: A point. -->", "states no point"),
        (f"Prose. {MARK}", "shares a line"),
        (f"{MARK} Prose.", "shares a line"),
        ("<!-- slide: A point,\ncarried on. -->", "no bullet"),
        (f"<!-- slide: {'word ' * 40}-->", "too long"),
        (f"<details>\n\n{MARK}\n\n</details>", "inside a fold"),
        (f"$$a\n{MARK}\nb$$", "inside a formula"),
        (f"| a |\n|---|\n{MARK}\n| b |", "inside a table"),
        (f"## Aside\n\n{MARK}", "outside the lecture"),
    ],
)
def test_a_faulty_mark_is_refused_by_its_line(term, text, fault):
    add(term, f"{text}\n\n")
    said = term.refuses("build")
    line = int(re.match(rf"{LESSON}, line (\d+): ", said)[1])
    faulty = next(each for each in text.split("\n") if "<!--" in each)
    assert fault in said and (term.root / LESSON).read_text().split("\n")[line - 1] == faulty


def test_a_faulty_mark_stops_no_grading(term):
    add(term, "<!-- slide: Never closed.\n\n")
    term.hand_in("ada", work())
    term.grade()
    term.mark("ada", 5)
    assert term.totals() == {"ada": 11}


def test_a_mark_that_holds_an_answer_stays_off_the_site(term):
    model = load_week(term.root, WEEK).questions.written[0].model.strip()
    add(term, f"<!-- slide: A point.\n- {model}\n-->\n\n")
    assert "a slide mark holds the model answer" in term.refuses("site", "site", "--stills")
    assert not (term.root / "site").exists()


def test_a_point_stays_text_and_a_graded_cell_stays_off_the_slides(term):
    role = '{"grade_id": "why", "grade": true, "solution": true, "points": 1}'
    answer = "### BEGIN SOLUTION\n$$secret$$\n### END SOLUTION"
    graded = f"<!-- #region nbgrader={role} -->\n{answer}\n<!-- #endregion -->"
    add(term, f"<!-- slide: 1. Is <script>x</script> $a<b$? -->\n\n{graded}\n\nAfter it.\n\n")
    term.set(
        "points", "{ pre-question = 1, lecture = 1, tutorial = 4, lab = 5, post-question = 1 }"
    )
    page = slides_page(*built(term))
    point = re.findall(r"(?s)<h2>(.*?)</h2>", page)[-1]
    assert point.startswith("1. Is") and "<math" in point and "<script" not in point
    assert "After it." in page and "secret" not in page


def test_an_unmarked_passage_gets_whole_sentences_and_short_tables(term):
    rows = "".join(f"| {number} |\n" for number in range(20))
    prose = "Filler. A **mean** is a centre. More filler. It is\n\n$$m = 1,$$\n\nas you know."
    add(term, f"### Means\n\n{prose}\n\n| n |\n|---|\n{rows}\n### Further reading\n\nA book.\n\n")
    _, _, mean, *tables = slides(*built(term))
    assert mean.point == "Means"
    assert shown(mean) == [["Filler.", "A **mean** is a centre.", "More filler.", "$$m = 1$$"]]
    assert [shown(table)[0][0].count("\n") - 1 for table in tables] == [7, 7, 6]


def test_a_sentence_does_not_end_in_a_formula_or_an_abbreviation():
    expected = ["Take $a. B$, e.g. Two.", "**Stop. Look.**", "J. Doe said 0.5 did it."]
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize("name", TAUGHT)
def test_a_shipped_lecture_is_marked_throughout_and_shows_every_figure(name):
    declared = week(name)
    blocks = blocks_of(declared)
    lesson, marks = read_marks(declared.folder)
    _, *deck = slides(declared, blocks, lesson, marks)
    assert [slide.point for slide in deck] == [mark.point for mark in marks if mark.point]
    on_slides = [text for slide in deck for step in shown(slide) for text in step]
    assert all(block.html in on_slides for block in blocks if block.figure)
