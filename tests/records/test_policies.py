"""Each policy is one line or one command, changes the totals that it should, and is logged."""

import pytest
from classroom import needs_isolation
from hypothesis import given, settings
from hypothesis import strategies as st
from small_term import (
    CODE,
    DAY_LATE,
    ESSAY,
    ON_TIME,
    POST,
    SYLLABUS,
    TOO_LATE,
    WEEK,
    WRONG,
    Term,
    moodle,
    work,
    worksheet,
)

from autograder.course.syllabus import Syllabus
from autograder.records.standing import Standing, State
from autograder.records.term import term_standing

pytestmark = needs_isolation


@pytest.fixture
def graded(graded_once, tmp_path):
    return graded_once.copy_to(tmp_path / "course")


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    """Ana has all 11. Bo has 6, less a day. Cy has 4 and an essay to mark. Di sent nothing."""
    term = Term.start(tmp_path_factory.mktemp("graded") / "course")
    term.with_dates().enrol("ana,Ana Ruiz,ana@example.org", "bo,Bo Berg", "cy,Cy Ito", "di,Di Kim")
    term.hand_in("ana", work(), time=ON_TIME)
    term.hand_in("bo", work(WRONG, post="20"), time=DAY_LATE)
    term.hand_in("cy", work(pre=None, post=None), time=ON_TIME)
    term.grade()
    term.mark("ana", 5)
    term.mark("bo", 5)
    assert term.totals() == BEFORE
    return term


BEFORE = {"ana": 11, "bo": 5.4, "cy": "to_mark", "di": "missing"}


@pytest.mark.parametrize(
    ("void", "out_of", "totals"),
    [
        (f'{POST} = "full credit"', 11, {"ana": 11, "bo": 6.3}),
        (f'{POST} = "left out"', 10, {"ana": 10, "bo": 5.4}),
        (f'{CODE} = "full credit"', 11, {"bo": 9}),
        (f'{ESSAY} = "full credit"', 11, {"cy": 9}),
        (f'{ESSAY} = "left out"', 6, {"ana": 6, "bo": 0.9, "cy": 4}),
    ],
)
def test_a_void_item_counts_at_once_and_taking_it_back_restores_the_marks(
    graded, void, out_of, totals
):
    graded.set("void", f"{{ {void} }}")
    assert graded.totals() == BEFORE | totals
    assert float(graded.export(WEEK)["ana"]["out_of"]) == out_of
    assert "graded 0" in graded.run("grade", WEEK)
    with graded.gradebook() as book:
        before_the_penalty = book.find_submission(WEEK, "bo").score
    assert 0.9 * before_the_penalty == pytest.approx(graded.totals()["bo"])
    name, _, kind = void.replace('"', "").partition(" = ")
    assert f"(void: {kind})" in graded.run("log") and f"{WEEK}: {name} is" in graded.run("log")
    graded.set("void", "{}")
    assert graded.totals() == BEFORE and f"no longer so: {name} is" in graded.run("log")


def test_a_void_item_goes_to_no_marker_and_takes_no_score(graded):
    graded.set("void", f'{{ {ESSAY} = "full credit" }}')
    assert "Nothing awaits" in graded.run("mark", WEEK)
    ruling = ["--student", "cy", "--item", ESSAY, "--score", 1, "--reason", "seen"]
    assert "is void" in graded.refuses("mark", WEEK, *ruling)


def test_a_second_answer_is_accepted_and_no_old_total_goes_out_meanwhile(graded):
    graded.set("also_right", f"{{ {POST} = 20 }}")
    assert graded.totals()["bo"] == "ungraded"
    graded.grade()
    assert graded.totals() == BEFORE | {"bo": 6.3}
    assert "staff accept this answer" in graded.feedback("bo")
    assert f"{POST} also accepts 20" in graded.run("log", WEEK)


def test_a_second_letter_is_accepted_and_a_third_is_not(term):
    term.edit(f"source/{WEEK}/questions.toml", "[[pre]]", "[[post]]")  # so that its key counts
    term.set("also_right", '{ pre_spread = "A" }')
    for letter in "ab":
        term.hand_in(letter, work(pre=f'"{letter}"'))
    term.hand_in("z", work(pre='"z"'))
    assert [each["test_pre_spread"]["score"] for each in term.grade().values()] == [1, 1, 0]


def test_a_bonus_comes_after_the_penalty_and_each_row_adds_up(graded):
    graded.set("bonus", "{ bo = 0.5, di = 2, cy = 1 }")
    assert graded.totals() == BEFORE | {"bo": 5.9, "di": 2}
    row = graded.export(WEEK)["bo"]
    assert (row["bonus"], row["late_penalty"]) == ("0.5", "0.6")
    assert "bo total: 5.4 -> 5.9  (the bonus changed)" in graded.run("log")
    graded.mark("bo", 7, None)
    assert graded.totals()["bo"] == 7


def test_a_bonus_for_all_is_for_work_that_counts(graded):
    graded.hand_in("ed", work(essay=None), time=TOO_LATE)
    graded.grade()
    graded.set("bonus", 1)
    assert graded.totals() == BEFORE | {"ana": 12, "bo": 6.4, "ed": 0}


def test_someone_with_no_file_gets_a_score(graded):
    graded.mark("di", 8, None)
    assert graded.totals()["di"] == 8 and graded.export()["di"]["total"] == "8"
    assert "di total: none -> 8  (seen)" in graded.run("log")


def test_a_withdrawn_students_partner_keeps_their_extension(term):
    term.with_dates().enrol("bo", "cy")
    term.hand_in("bo", work(essay=None), time="2026-10-06 10:00")
    term.set("groups", '[["bo", "cy"]]')
    term.set("extensions", "{ cy = 2999-01-01 }")
    term.grade()
    term.set_for_the_term("withdrawn", '["cy"]')
    assert term.totals() == {"bo": 6, "cy": "withdrawn"} and "2999" in term.refuses("close", WEEK)


def test_so_does_a_partner_in_moodle_for_whom_the_week_stays_open(term):
    time = "2026-10-06 10:00"
    rows = [(7, "Bo Berg", time, "bo@x.org", "Team 1"), (8, "Cy Ito", time, "cy@x.org", "Team 1")]
    sheet = worksheet(*rows, columns=["Email address", "Group"])
    term.with_dates().collect(moodle("Team 1", 13, work(essay=None)), sheet)
    term.set("extensions", '{ "cy@x.org" = 2999-01-01 }')
    term.grade()
    term.set_for_the_term("withdrawn", '["cy@x.org"]')
    assert term.totals() == {"bo@x.org": 6, "cy@x.org": "withdrawn"}
    assert "2999" in term.refuses("release", WEEK, "--solutions", "--zip", "out.zip")


def test_a_withdrawn_student_holds_nothing_up_and_can_come_back(graded):
    graded.set("extensions", "{ cy = 2999-01-01 }")
    graded.set_for_the_term("withdrawn", '["cy", "di"]')
    assert graded.totals() == BEFORE | {"cy": "withdrawn", "di": "withdrawn"}
    assert [graded.export()["di"][key] for key in ("total", "grade", "notes")] == [
        "",
        "",
        "withdrawn",
    ]
    assert "Nothing awaits" in graded.run("mark", WEEK)
    graded.run("release", WEEK, "--solutions", "--zip", "solutions.zip")
    assert "term: cy has withdrawn" in graded.run("log", WEEK)
    graded.set_for_the_term("withdrawn", "[]")
    assert graded.totals() == BEFORE


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("bonus", "{ anna = 1 }", "'anna'. The nearest is 'ana' (Ana Ruiz)"),
        ("excused", '["Bo Berg"]', "The nearest is 'bo'"),
        ("groups", '[["ana", "cyy"]]', "The nearest is 'cy'"),
        ("groups", '[["ana", "bo"], ["bo", "cy"]]', "bo stands twice"),
        ("extensions", '{ "ana@exmaple.org" = 2026-10-01 }', "The nearest is 'ana'"),
        (
            "void",
            '{ post = "left out" }',
            f"does not name one item. Choose from: pre_spread, {CODE}",
        ),
        ("void", f'{{ {POST} = "yes" }}', "'full credit' or 'left out'"),
        ("drop_lowest", 1, "move drop_lowest to the top"),
    ],
)
def test_a_mistyped_policy_stops_the_export_and_says_what_was_meant(graded, name, value, said):
    graded.set(name, value)
    assert said in graded.refuses("export", WEEK, "-o", "out.csv")


def test_a_mistyped_id_or_answer_is_named_in_commands(graded):
    for command in (["grade"], ["feedback"], ["mark", "--score", 1, "--reason", "seen"]):
        assert "The nearest is 'ana'" in graded.refuses(*command, WEEK, "--student", "Anna")
    graded.set("also_right", f'{{ {POST} = "b" }}')
    assert "Give one number" in graded.refuses("grade", WEEK)


def extend(term, text, *week):
    (term.root / "list.csv").write_text(text)
    return term.run("extend", *week, "list.csv")


@pytest.mark.parametrize(
    ("text", "week"),
    [
        ("id,until\nbo,2026-09-28", [WEEK]),
        ("Extensions\n\nName;Week;New due date\nBerg, Bo;Week 9;28 September 2026 12:00\n;;", []),
        ("student,week,until\nbo,9,28/09/2026\nana,9,", []),
        ("ID,Extra days\nBO,1", []),
        ("id,until,days\nbo,-,１\nana,n/a,NaN\nTotal,,1", []),
        ("id,due date,new due date\nbo,2026-09-27,2026-09-29", [WEEK]),
        ("id,due,days\nbo,2026-09-27,2", [WEEK]),
        ("id,until\nbo,2026-09-28T12:30+02:00", [WEEK]),
    ],
)
def test_extensions_come_from_a_list_and_join_those_that_were_there(graded, text, week):
    graded.set("extensions", "{ di = 2999-01-01 }  # in hospital")
    for _ in range(2):
        assert "1 extension " in extend(graded, text, *week)
        assert graded.totals() == BEFORE | {"bo": 6, "di": "not_due"}
    assert graded.run("log").count("bo has an extension until 2026-09-2") == 1
    assert "# in hospital" in (graded.root / SYLLABUS).read_text()


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("anna,2026-10-01", "The nearest is 'ana'"),
        ("ana,01/10/2026", "ambiguous"),
        ("ana,2026-01-10", "not in the year after"),
        ("ana,soon", "cannot be read"),
        (",2026-10-01", "the row with '2026-10-01' has no id"),
    ],
)
def test_one_bad_row_and_no_extension_is_written(graded, row, said):
    before = (graded.root / SYLLABUS).read_text()
    (graded.root / "list.csv").write_text(f"id,until\nbo,2026-10-01\n{row}")
    assert said in graded.refuses("extend", WEEK, "list.csv")
    assert (graded.root / SYLLABUS).read_text() == before


def test_a_list_never_shortens_an_extension(graded):
    extend(graded, "id,until\nbo,2026-10-07", WEEK)
    assert "bo until Wed 2026-10-07" in extend(graded, "id,days\nbo,0.1")
    assert graded.totals()["bo"] == 6


def test_an_early_score_by_hand_makes_no_zeros_of_uncollected_work(graded):
    graded.run("new", "week10")
    graded.mark("di", 8, None, week="week10")
    assert graded.export()["ana"]["percent"] == "100"
    graded.run("close", "week10")
    assert graded.export()["ana"]["percent"] == "50"


def test_no_term_total_contradicts_an_excuse_that_only_canvas_has(graded):
    graded.edit(SYLLABUS, "[late]", '[late]\ntaken_by = "losslab"')
    (graded.root / "canvas.csv").write_text(
        f"Student,ID,SIS Login ID,Section,{WEEK} (1),Term total (2)\nPoints Possible,,,,11,100\n"
        '"Ruiz, Ana",7,ana,A,,\n"Berg, Bo",8,bo,A,EX,'
    )
    said = graded.run("export", "--to", "canvas", "--roster", "canvas.csv", "-o", "up.csv")
    totals = {row["ID"]: row["Term total (2)"] for row in graded.rows("up.csv")}
    assert totals["7"] == "100.00" and not totals.get("8") and "bo gets no Term total" in said


def term_of(totals, drop, **weeks):
    """Weeks of 10 points. A total is a number, or a state."""
    entries = {name: {"title": name, **weeks.get(name, {})} for name in totals}
    standings = {
        name: Standing("ana", state=total)
        if isinstance(total, State)
        else Standing("ana", state=State.GRADED, total=total)
        for name, total in totals.items()
    }
    syllabus = Syllabus(title="", drop_lowest=drop, weeks=entries)
    return term_standing(standings, dict.fromkeys(totals, 10), syllabus)


def test_exams_and_projects_are_not_dropped_and_an_excused_week_uses_up_no_drop():
    totals = {"a": 9, "b": State.MISSING, "c": State.EXCUSED, "d": 5, "exam": 1, "project": 2}
    kinds = {"exam": {"diagnoses": False}, "project": {"lasts_weeks": 2}}
    term = term_of(totals, 1, **kinds)
    assert (term.dropped, term.total, term.out_of) == (["b"], 17, 40)
    assert term_of(totals, 1, **kinds, b={"droppable": False}).dropped == ["d"]
    assert term_of(totals, 9, **kinds).dropped == ["b", "d"]
    assert term_of(totals | {"a": State.TO_MARK}, 1).total is None


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 10), min_size=1, max_size=8), st.integers(0, 9))
def test_what_is_kept_is_the_best_of_the_weeks(totals, drop):
    term = term_of({f"w{i}": total for i, total in enumerate(totals)}, drop)
    best = sorted(totals, reverse=True)[: max(1, len(totals) - drop)]
    assert (term.total, term.out_of) == (sum(best), 10 * len(best))
