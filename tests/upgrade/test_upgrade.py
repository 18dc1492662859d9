"""A course takes a newer kit's weeks and loses no edit. Older courses still build."""

import shutil

import pytest
from classroom import needs_isolation
from lessons import ROOT, slow_but_for
from quick_classroom import QuickClassroom

from autograder import files
from autograder.course import origin
from autograder.course.folder import Course
from autograder.course.sources import WeekSources
from autograder.problem import Problem

LESSON, SYLLABUS = "source/week03/lesson.md", "source/course.toml"


class Newer:
    """A course made today, and a later kit that is installed over it."""

    def __init__(self, folder, monkeypatch):
        self.ours, self.kit = QuickClassroom.new(folder / "ours"), QuickClassroom(folder / "kit")
        shutil.copytree(ROOT / "source", self.kit.root / "source")
        monkeypatch.setattr(origin, "shipped_course", lambda: self.kit.root)
        monkeypatch.setattr(origin, "kit_release", lambda: "9.0.0")

    def run(self, *words):
        return self.ours.run(*words)

    def source(self):
        return files.contents(self.ours.root / "source")

    def text(self, name):
        return (self.ours.root / name).read_text()

    def add_week(self, name):
        shutil.copytree(self.kit.root / "source/start", self.kit.root / "source" / name)
        self.kit.edit(
            SYLLABUS, "[weeks.week12]", f'[weeks.{name}]\ntitle = "New"\n\n[weeks.week12]'
        )


@pytest.fixture
def newer(tmp_path, monkeypatch):
    return Newer(tmp_path, monkeypatch)


def test_it_shows_asks_merges_and_is_undone_around_later_edits(newer, monkeypatch):
    assert "upgrade" not in newer.run("status") and "Nothing to change" in newer.run("upgrade")
    newer.kit.edit(LESSON, "## Lab", "## Lab\n\nThe kit's mend.")
    newer.kit.edit(SYLLABUS, "Week 3: From", "Week 3: Onward from")
    newer.add_week("extra")
    newer.ours.edit(LESSON, "## Lecture", "## Lecture\n\nMy own words.")
    newer.ours.edit(SYLLABUS, "cutoff_days = 5", "cutoff_days = 2")
    path = newer.ours.root / LESSON
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    before = newer.source()
    assert "losslab 9.0.0 has mended week03 and adds extra" in newer.run("status")
    assert "+The kit's mend." in newer.run("upgrade", "--diff")
    monkeypatch.setattr("builtins.input", lambda prompt: "n")
    assert "changed  source/week03/lesson.md" in newer.run("upgrade") and newer.source() == before

    newer.run("upgrade", "--yes")
    assert "The kit's mend." in newer.text(LESSON) and b"My own words.\r\n" in path.read_bytes()
    syllabus = Course(newer.ours.root).syllabus
    assert list(syllabus.weeks)[-4:-2] == ["extra", "week12"] and syllabus.late.cutoff_days == 2
    assert "Onward" in syllabus.weeks["week03"].title
    assert origin.version_of(newer.ours.root) == "9.0.0" and "upgrade" not in newer.run("status")
    assert "Nothing to change" in newer.run("upgrade")

    newer.ours.edit(LESSON, "## Tutorial", "## Tutorial\n\nA later edit.")
    newer.run("upgrade", "--undo")
    assert "A later edit." in newer.text(LESSON) and "The kit's mend." not in newer.text(LESSON)
    assert newer.source() | {"week03/lesson.md": b""} == before | {"week03/lesson.md": b""}
    assert "has mended week03" in newer.run("status")
    with pytest.raises(Problem, match="no upgrade"):
        newer.run("upgrade", "--undo")


@pytest.mark.parametrize(("name", "old"), [(LESSON, "## Lab"), (SYLLABUS, "Week 3: From")])
def test_a_conflict_is_marked_stops_the_build_and_can_be_undone(newer, name, old):
    newer.kit.edit(name, old, f"{old} theirs")
    newer.ours.edit(name, old, f"{old} mine")
    before = newer.source()
    assert f"conflict {name}" in newer.run("upgrade", "--yes")
    assert all(said in newer.text(name) for said in ("<<<<<<< yours", "mine", "theirs"))
    for words in (["build", "week03"], ["upgrade"]):
        with pytest.raises(Problem, match=f"{name}, line \\d+: a conflict"):
            newer.run(*words)
    newer.run("upgrade", "--undo")
    assert newer.source() == before


def test_a_week_that_students_have_stays_with_its_references_until_it_is_named(newer):
    newer.run("release", "week03", "--zip", "week03.zip")
    for week in ("week03", "week08"):
        newer.kit.edit(f"source/{week}/lesson.md", "## Lab", "## Lab\n\nMended.")
    newer.kit.edit("source/reference/losses.py", "\n\n\n@", "\n\n\ndef brand_new_loss(): pass\n@")
    newer.kit.edit("source/reference/squared_error.py", '"""\n    ', '"""\n    pass\n    ')
    newer.kit.edit(SYLLABUS, "cutoff_days = 5", "cutoff_days = 1")
    said = newer.run("upgrade", "--yes")
    assert "cutoff_days = 5" in newer.text(SYLLABUS)
    newer.kit.edit(SYLLABUS, "cutoff_days = 1", "cutoff_days = 5")
    assert "week03 stays as it is, since students have it" in said
    assert "Mended." in newer.text("source/week08/lesson.md")
    assert "Mended." not in newer.text(LESSON)
    assert "brand_new_loss" in newer.text("source/reference/losses.py")
    assert "up to date" in newer.run("build", "week03")
    assert "has mended week03" in newer.run("status")
    newer.run("upgrade", "week03", "--yes")
    assert newer.source() == files.contents(newer.kit.root / "source")


def test_a_week_waits_for_a_reference_that_a_given_week_keeps(newer):
    newer.run("release", "week03", "--zip", "week03.zip")
    newer.kit.edit("source/reference/losses.py", "def mse(y: Array", "def mse(y: Array | list")
    newer.kit.edit("source/week04/lesson.md", "## Lab", "## Lab\n\nMended.")
    before = newer.source()
    assert "week04 stays as it is, since it shares" in newer.run("upgrade", "--yes")
    assert newer.source() == before


def test_own_and_deleted_weeks_stay_so_and_an_edited_file_outlasts_its_removal(newer):
    newer.run("new", "week13")
    newer.add_week("week13")
    shutil.rmtree(newer.ours.root / "source/week07")
    newer.ours.edit(SYLLABUS, "[weeks.week07]", "[weeks.week07_gone]")
    (newer.ours.root / "source/week07_gone").mkdir()
    newer.kit.edit("source/week07/lesson.md", "## Lab", "## Lab\n\nMended.")
    for week in ("week05", "week06"):
        (newer.kit.root / f"source/{week}/samples.toml").unlink()
    newer.ours.edit("source/week05/samples.toml", "\n", "\n# mine\n")
    before = newer.source()
    assert "week13 is yours" in newer.run("upgrade", "--yes")
    del before["week06/samples.toml"]
    assert newer.source() == before


def test_an_older_kit_leaves_a_newer_course_alone(tmp_path):
    room = QuickClassroom.new(tmp_path)
    (tmp_path / origin.VERSION_FILE).write_text("99.0.0\n")
    assert "Install the newer kit" in room.refuses("upgrade")
    assert room.run("--version") == f"losslab {origin.kit_release()}\n"


@needs_isolation
@pytest.mark.parametrize("release", slow_but_for(["0.2.0", "0.3.0"], "0.3.0"))
def test_a_course_from_before_the_record_gets_its_figures_and_stays_graded(tmp_path, release):
    old = origin.unzipped(origin.RELEASES / f"{release}.zip")
    files.fill(tmp_path / "source", {n: data for n, data in old.items() if "figures.py" not in n})
    shutil.copy(ROOT / "nbgrader_config.py", tmp_path)
    room = QuickClassroom(tmp_path)
    room.edit(LESSON, "## Lecture", "## Lecture\n\nMy own words.")
    unmigrated = Course.__new__(Course)
    unmigrated.root, unmigrated.has_syllabus = tmp_path, True
    fingerprints = [WeekSources(unmigrated, week).scores for week in unmigrated.syllabus.weeks]
    assert "built" in room.run("build", "week03")
    assert (
        origin.version_of(tmp_path) == release
        and "My own words." in (tmp_path / LESSON).read_text()
    )
    assert [
        WeekSources(unmigrated, week).scores for week in unmigrated.syllabus.weeks
    ] == fingerprints
    assert len(list(tmp_path.glob("source/*/figures.py"))) == 8
    room.hand_in("ana", room.handout("week03"))
    assert room.grade()["ana"]["mse"]["status"] == "correct"
    before = origin.source_of(tmp_path)
    assert "a new edition" in room.run("status")
    for named in ([], ["week08"]):
        assert "this term has begun, so it keeps its own" in room.refuses(
            "upgrade", *named, "--yes"
        )
    assert origin.source_of(tmp_path) == before

    QuickClassroom(tmp_path.parent).run("init", f"after-{release}", "--from", tmp_path)
    following = QuickClassroom(tmp_path.parent / f"after-{release}")
    following.run("upgrade", "--yes")
    taken, kits = origin.source_of(following.root), origin.source_of(ROOT)
    assert b"My own words." in taken["week03/lesson.md"]
    assert {name for name in kits if taken[name] != kits[name]} <= {
        "week03/lesson.md",
        "course.toml",
    }
    assert Course(following.root).syllabus == Course(ROOT).syllabus
    assert "edition" not in following.run("status")


def test_an_instructor_can_edit_a_shipped_figure(tmp_path):
    room = QuickClassroom.new(tmp_path)
    with (tmp_path / "source/week03/figures.py").open("a") as file:
        file.write("\n\ndef squares():\n    print('my own figure')\n")
    assert "built" in room.run("build", "week03")
    assert "my own figure" in (tmp_path / "solutions/week03/week03.ipynb").read_text()


def test_next_year_has_the_teaching_and_nothing_of_the_class(tmp_path):
    room = QuickClassroom.small(tmp_path / "this")
    term = 'start = 2027-09-06\ntime_zone = "Europe/Paris"\n# My note.\n[weeks]'
    room.edit(SYLLABUS, "[weeks]", term)
    with (room.root / SYLLABUS).open("a") as file:
        file.write(
            'due = 2027-09-10\nexcused = ["ana"]  # ana is ill\n'
            "[weeks.week09.extensions]\nana = 2027-09-20\n"
        )
    room.hand_in("ana", {"week09.ipynb": b"{}"}, "week09")
    room.run("status")
    QuickClassroom(tmp_path).run("init", "next", "--from", "this")
    following = QuickClassroom(tmp_path / "next")
    syllabus = (following.root / SYLLABUS).read_text()
    assert "My note" in syllabus and "ana" not in syllabus and "2027" not in syllabus
    assert {path.name for path in following.root.iterdir()} == {
        "source",
        "exchange",
        "nbgrader_config.py",
    }
    assert following.run("build") == "week09: built\n"
