"""A large class is read a batch at a time. Where the batches part must change nothing."""

from small_term import DAY_LATE, ON_TIME, WEEK, WRONG, work

from autograder.ledger import ledger


def test_batches_of_one_give_what_the_whole_class_does(term, monkeypatch):
    term.with_dates().enrol("ana,Ana Ruiz", "bo,Bo Berg", "cy,Cy Ito", "di,Di Kim", "ed,Ed Eze")
    term.set("groups", '[["ana", "di"]]')
    term.set("extensions", "{ ana = 2026-09-29 }")
    term.hand_in("bo", work(WRONG), time=DAY_LATE)
    term.hand_in("cy", {f"{WEEK}.ipynb": b"broken"}, time=ON_TIME)
    term.hand_in("di", work(), time=DAY_LATE)

    def all_that_is_said():
        commands = [("grade", WEEK), ("feedback", WEEK), ("report", WEEK), ("status",), ("log",)]
        said = [term.run(*command) for command in commands]
        return said, {path: path.read_text() for path in term.root.rglob("*.html")}

    with monkeypatch.context() as patch:
        patch.setattr(ledger, "STUDENTS_AT_ONCE", 1)
        assert "graded 3, 0 unchanged" in term.run("grade", WEEK)
        term.run("mark", WEEK, "--markers", "kim")
        sheet = term.save_sheet([{**row, "score": 5} for row in term.sheet()])
        assert "Recorded 2 marks" in term.run("mark", WEEK, "--read", sheet)
        in_batches = all_that_is_said()
    assert all_that_is_said() == in_batches
    assert term.totals() == {"ana": 11, "bo": 6.3, "cy": "held", "di": 11, "ed": "missing"}
