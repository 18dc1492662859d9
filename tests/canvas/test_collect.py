"""Collecting from the stand-in. A day late costs a tenth, so 6 points become 5.4."""

from small_term import SYLLABUS, WEEK, WRONG, work

from autograder.course.folder import Course
from autograder.ledger.ledger import open_ledger


def test_work_comes_with_its_time_and_is_downloaded_once(room):
    room.submit(room.ana, "2026-09-27T23:59:59Z")
    room.submit(room.bo, "2026-09-28T00:00:00Z")
    room.submit(room.canvas.enrol("Student, Test", "test", kind="student_view"))
    assert room.graded() == {"ana": 6, "bo": 5.4, "cy": "missing"}
    assert "0 new, 0 resubmitted, 2 unchanged" in room.term.run("collect", WEEK)
    assert room.count("GET /stored") == 2


def test_the_same_work_keeps_its_first_time_and_the_last_attempt_counts(room):
    room.submit(room.ana)
    room.submit(room.ana, room.DAY_LATE)
    room.submit(room.bo, code=WRONG)
    room.submit(room.bo, room.DAY_LATE)
    first = room.submit(room.cy, "2026-09-26T10:00:00Z")
    room.submit(room.cy, code=WRONG)
    assert room.graded() == {"ana": 6, "bo": 5.4, "cy": 2}
    room.submit(room.cy, room.DAY_LATE, files=first)
    assert room.graded()["cy"] == 6


def test_several_files_stay_in_their_folder_and_a_removed_folder_comes_back(room):
    files = {"mine.ipynb": bytes(work()), "../photo.png": b"png", "timestamp.txt": b"2020-01-01"}
    room.submit(room.ana, files=files)
    room.collect()
    folder = room.term.root / "submitted/ana" / WEEK
    folder.rename(room.term.root / "elsewhere")
    room.collect()
    names = {path.name for path in folder.glob("[!.]*")}
    assert names == {"mine.ipynb", "_photo.png", "uploaded-timestamp.txt"}


def test_overrides_by_student_section_and_group_are_extensions(room):
    canvas, later = room.canvas, "2026-09-29T23:59:59Z"
    di, ed = canvas.enrol("Diaz, Di", "di"), canvas.enrol("Eze, Ed", "ed")
    canvas.override(room.week, later, users=[room.ana])
    canvas.override(room.week, later, section=2)
    canvas.override(room.week, later, group=canvas.add_group(room.week, di))
    canvas.override(room.week, None, users=[ed])
    for user in (room.ana, room.bo, room.cy, di, ed):
        room.submit(user, room.DAY_LATE)
    assert room.graded() == {"ana": 6, "bo": 5.4, "cy": 6, "di": 6, "ed": 6}
    canvas.overrides.pop(0)
    canvas.submission(room.week, room.bo).status = "none"
    assert room.graded() == {"ana": 5.4, "bo": 6, "cy": 6, "di": 6, "ed": 6}


def test_of_two_deadlines_for_the_class_the_later_counts(room):
    room.submit(room.ana)
    room.submit(room.bo, room.DAY_LATE)
    room.canvas.assignments[room.week]["due_at"] = "2026-09-20T23:59:59Z"
    assert "2026-09-20 23:59 in Canvas, and 2026-09-27 23:59 in this course" in room.collect()
    assert room.graded() == {"ana": 6, "bo": 5.4, "cy": "missing"}
    room.canvas.assignments[room.week]["due_at"] = "2026-09-28T23:59:59Z"
    assert room.graded()["bo"] == 6


def test_an_excuse_in_canvas_lasts_while_it_is_there(room):
    room.submit(room.ana)
    room.canvas.grade(room.week, room.bo, excused=True)
    assert room.graded()["bo"] == "excused"
    room.canvas.grade(room.week, room.bo)
    assert room.graded()["bo"] == "missing"


def test_a_groups_work_reaches_every_member_even_one_who_joined_later(room):
    group = room.canvas.add_group(room.week, room.ana, room.bo)
    room.submit(room.ana, room.DAY_LATE)
    room.canvas.groups[group].append(room.cy)
    assert room.graded() == {"ana": 5.4, "bo": 5.4, "cy": 5.4}
    assert room.count("GET /stored") == 1
    with open_ledger(Course(room.term.root)) as ledger:
        standings = ledger.read(WEEK).standings.values()
    assert {standing.arrival.group for standing in standings} == {str(group)}


def test_it_dates_what_came_in_a_zip_without_downloading_it(room):
    room.canvas.assignments[room.week]["due_at"] = None  # so Canvas would not call Bo's late
    [anas], [bos] = room.submit(room.ana, room.DAY_LATE), room.submit(room.bo, room.DAY_LATE)
    zipped = {
        f"ruizana_LATE_{room.ana}_{anas}_{WEEK}.ipynb": room.canvas.files[anas][1],
        f"chenbo_{room.bo}_{bos}_{WEEK}.ipynb": room.canvas.files[bos][1],
    }
    sheet = f'Student,ID,SIS Login ID,Section\n"Ruiz, Ana",{room.ana},ana,1\n'
    sheet += f'"Chen, Bo",{room.bo},bo,1\n'
    room.term.collect(zipped, sheet)
    room.term.grade()
    assert room.term.totals()["ana"] == "late_unknown"
    assert room.graded() == {"ana": 5.4, "bo": 5.4, "cy": "missing"}
    assert room.count("GET /stored") == 0
    room.term.collect(zipped, sheet)
    assert room.term.totals() == {"ana": 5.4, "bo": 5.4, "cy": "missing"}


def test_marks_on_an_anonymous_zip_follow_the_work_to_its_student(room):
    [upload] = room.submit(room.ana, room.DAY_LATE, essay="Two readings decide it.")
    zipped = {f"LATE_anon_x1y2z_{upload}_{WEEK}.ipynb": room.canvas.files[upload][1]}
    room.term.collect(zipped, None, "--from", "canvas")
    room.term.grade()
    room.term.mark(f"anonymous.{WEEK}.x1y2z", 4)
    assert "without a name" in room.term.refuses("send", WEEK, "--canvas", room.canvas.url)
    assert room.graded() == {"ana": 9, "bo": "missing", "cy": "missing"}


def test_what_is_no_file_or_cannot_be_had_goes_to_a_person(room):
    room.submit(room.ana)
    link = {"submission_type": "online_url", "url": "https://example.org/notebook"}
    room.canvas.submit(room.week, room.bo, {"screenshot.png": b"png"}, room.ON_TIME, **link)
    [upload] = room.submit(room.cy)
    room.canvas.fail("login page", f"/files/{upload}/download")
    assert room.graded() == {"ana": 6, "bo": "held", "cy": "held"}
    [kept] = (room.term.root / "unmatched" / WEEK).glob("chenbo*/*")
    assert kept.read_text() == link["url"]
    room.canvas.fail(404, f"/stored/{upload}")
    assert room.graded()["cy"] == "held"
    room.submit(room.bo, room.DAY_LATE)
    assert room.graded() == {"ana": 6, "bo": 5.4, "cy": 6}


def test_a_namesake_with_another_id_is_not_guessed_at(room):
    (room.term.root / "list.csv").write_text("name,email\nAna Ruiz,a.ruiz@example.org\n")
    room.term.run("enrol", "list.csv")
    room.submit(room.ana)
    room.submit(room.bo)
    assert room.graded() == {"a.ruiz@example.org": "held", "bo": 6, "cy": "missing"}
    (room.term.root / "list.csv").write_text("login,email\nana,a.ruiz@example.org\n")
    room.term.run("enrol", "list.csv")
    assert room.graded() == {"a.ruiz@example.org": 6, "bo": 6, "cy": "missing"}


def test_an_assignments_address_settles_its_week_and_is_remembered(room):
    room.canvas.assignments[room.week]["name"] = "Homework 1"
    room.submit(room.ana)
    assert "Homework 1" in room.term.refuses("collect", WEEK, "--canvas", room.canvas.url)
    url = f"{room.canvas.url}/assignments/{room.week}?module_item_id=3"
    assert "1 new" in room.term.run("collect", WEEK, "--canvas", url)
    assert "1 unchanged" in room.term.run("collect", WEEK, "--canvas")
    room.term.run("new", "week10")
    assert f"is {WEEK}'s" in room.term.refuses("collect", "week10", "--canvas", url)
    assert room.canvas.site not in (room.term.root / SYLLABUS).read_text()
