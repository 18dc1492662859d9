"""Who gets a page, and the later hints on it."""

from small_term import CODE, ON_TIME, WEEK, moodle, work, worksheet

from autograder.grade import pool

ADDS = "def value_range(y):\n    return y.max() + y.min()"


def test_a_withdrawn_students_old_page_goes(term):
    for student in ("ana", "bo"):
        term.hand_in(student, work(essay=None))
    term.run("grade", WEEK)
    term.run("feedback", WEEK)
    term.set_for_the_term("withdrawn", '["bo"]')
    term.run("feedback", WEEK)
    assert [page.parts[-3] for page in term.root.glob("feedback/*/*/*.html")] == ["ana"]


def test_no_zip_is_left_with_a_students_old_page(term):
    sheet = worksheet((7, "Ana Ruiz", ON_TIME, "ana@example.org"))
    term.collect(moodle("Ana Ruiz", 7, work(essay=None)), sheet)
    term.run("grade", WEEK)
    upload = term.root / "feedback" / f"{WEEK}-moodle.zip"
    assert upload.name in term.run("feedback", WEEK)
    assert "writes it again" in term.run("feedback", WEEK, "--student", "ana@example.org")
    assert not upload.exists()


def test_a_withdrawn_student_is_not_waiting_for_feedback(term):
    for student in ("ana", "bo"):
        term.hand_in(student, work(essay=None))
    term.set_for_the_term("withdrawn", '["bo"]')
    term.run("grade", WEEK)
    term.run("feedback", WEEK)
    assert "Next: losslab export" in term.run("status")


def test_only_the_same_code_shares_a_search_for_hints(term, monkeypatch):
    helped = "def value_range(y):\n    return top(y) + y.min()"
    term.hand_in("ana", work(ADDS))
    term.hand_in("bo", work(f"{ADDS}\n# by Bo", essay="Another answer.", post="3"))
    term.hand_in("cy", work(f"# one line down\n{ADDS}  # Cy's own words"))
    term.hand_in("di", work(helped).add(CODE, "def top(y):\n    return y.max()", offset=0))
    term.hand_in("ed", work(ADDS).add(CODE, "print('code that could reach the search')"))
    term.run("grade", WEEK)
    searches, grade_all = [], pool.grade_all

    def counted(workers, submissions):
        for graded in grade_all(workers, submissions):
            searches.append(graded.student)
            yield graded

    monkeypatch.setattr(pool, "grade_all", counted)
    graded = term.grade_with_lines(WEEK)
    lines = {student: records[CODE]["line"] for student, records in graded.items()}
    assert lines == {"ana": 2, "bo": 2, "cy": 3, "di": 2, "ed": 2}
    assert "own words" in term.feedback("cy") and "own words" not in term.feedback("ana")
    assert len(searches) == 4
