"""Several staff, a strict umask and a shared exchange. `tests/hub` does it with real accounts."""

import os
import stat

import pytest
from classroom import command
from small_term import WEEK, WRONG, work

CONFIG, FILE = "nbgrader_config.py", f"{WEEK}.ipynb"
OWN_EXCHANGE = 'c.Exchange.root = str(here / "exchange")'
NGSHARE_THAT_IS_DOWN = """
from nbgrader.exchange import abc
class Submit(abc.ExchangeSubmit):
    def ngshare_api_request(self, method, url, **request):
        self.log.error("no answer from %s", url)
c.ExchangeFactory.submit = Submit
c.ExchangeFactory.release_assignment = abc.ExchangeReleaseAssignment
"""


@pytest.fixture(autouse=True)
def strict_umask():
    before = os.umask(0o077)
    yield
    os.umask(before)


@pytest.fixture
def machine_settings(tmp_path, monkeypatch):
    (tmp_path / "etc").mkdir()
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(tmp_path / "etc"))
    return tmp_path / "etc" / CONFIG


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def closed_to_the_group(root):
    paths = [root, *root.rglob("*")]
    return [path for path in paths if mode(path) >> 3 & 7 != mode(path) >> 6 & 7]


def test_groupshared_opens_old_and_new_files_to_the_group_alone(term, tmp_path):
    term.edit(CONFIG, OWN_EXCHANGE, "c.CourseDirectory.groupshared = True")
    (tmp_path / "private").touch()
    term.hand_in("ana", work())
    (term.root / "link").symlink_to(tmp_path / "private")
    term.run("status")
    (term.root / "link").unlink()
    for notebook in (work(), work(WRONG)):
        term.collect({f"bo/{FILE}": notebook})
        (term.root / "in.zip").unlink()
        term.grade()
    for step in ("mark", "feedback", "report"):
        term.run(step, WEEK)
    term.run("export", "-o", tmp_path / "grades.csv")
    assert closed_to_the_group(term.root) == []
    assert mode(term.root / "gradebook.db") == 0o660
    assert mode(term.root / "submitted/bo") == 0o2770
    assert mode(tmp_path / "private") == mode(tmp_path / "grades.csv") == 0o600


def test_without_groupshared_the_umask_stands(term):
    term.hand_in("ana", work())
    term.grade()
    term.run("report", WEEK)
    made = [term.root / "gradebook.db", *term.root.glob("reports/*.html")]
    assert [mode(path) for path in made] == [0o600, 0o600]


def test_feedback_can_be_read_and_fetched_under_each_name_of_the_notebook(term, tmp_path):
    exchange, home = tmp_path / "exchange", tmp_path / "home"
    term.edit(CONFIG, OWN_EXCHANGE, f"c.Exchange.root = {str(exchange)!r}")
    term.root.chmod(0o755)
    assert "now closed to others" in term.run("release", WEEK)
    assert mode(term.root) == 0o750 and mode(exchange / "losslab/outbound" / WEEK / FILE) == 0o644
    (home / WEEK).mkdir(parents=True)
    settings = [f"--Exchange.root={exchange}", f"--Exchange.cache={home}/cache", "--student=ana"]

    def nbgrader(step):
        command(home, "nbgrader", step, WEEK, "--course=losslab", *settings)

    (home / WEEK / "first.ipynb").write_bytes(bytes(work()))
    nbgrader("submit")
    (home / WEEK / "first.ipynb").rename(home / WEEK / "Lösung 2.0.ipynb")
    nbgrader("submit")
    term.run("collect", WEEK)
    term.grade()
    assert "Released 1 " in term.run("feedback", WEEK)
    assert {mode(page) for page in exchange.glob("losslab/feedback/*")} == {0o644}
    nbgrader("fetch_feedback")
    (page,) = home.glob(f"{WEEK}/feedback/*/*")
    assert page.name == "Lösung 2.0.html" and "ana" in page.read_text()


def test_on_a_hub_the_courses_own_exchange_is_refused(term, monkeypatch):
    monkeypatch.setenv("JUPYTERHUB_USER", "ines")
    assert "students do not look" in term.refuses("release", WEEK)
    assert not list(term.root.glob("exchange/*"))


def test_so_it_is_where_the_machine_has_an_exchange(term, machine_settings, tmp_path):
    (tmp_path / "shared").mkdir()
    machine_settings.write_text(f"c.Exchange.root = {str(tmp_path / 'shared')!r}")
    assert "students do not look" in term.refuses("release", WEEK)
    term.edit(CONFIG, OWN_EXCHANGE, "")
    term.run("release", WEEK)
    assert (tmp_path / "shared/losslab/outbound" / WEEK / FILE).exists()


def test_an_exchange_that_students_cannot_reach_is_refused(term, monkeypatch, tmp_path):
    monkeypatch.setenv("JUPYTERHUB_USER", "ines")
    term.edit(CONFIG, OWN_EXCHANGE, f"c.Exchange.root = {str(tmp_path / 'closed/exchange')!r}")
    assert f"{tmp_path / 'closed'} is closed to them" in term.refuses("release", WEEK)


@pytest.mark.parametrize("step", ["release", "collect"])
def test_the_machines_ngshare_is_used_and_its_failure_is_told(term, machine_settings, step):
    machine_settings.write_text(NGSHARE_THAT_IS_DOWN)
    assert "ngshare cannot be used (no answer from /" in term.refuses(step, WEEK)
    assert not list(term.root.glob("exchange/*"))


def test_ngshares_set_up_does_not_take_release_past_the_gate(term):
    term.edit(CONFIG, OWN_EXCHANGE, NGSHARE_THAT_IS_DOWN)
    said = command(term.root, "nbgrader", "release_assignment", WEEK, ok=False).stderr
    assert "ngshare cannot be used" in said and "Traceback" not in said


def test_an_unknown_exchange_is_refused(term, machine_settings):
    machine_settings.write_text("c.ExchangeFactory.submit = 'nbgrader.exchange.abc.ExchangeSubmit'")
    assert "knows only nbgrader's own exchange and ngshare" in term.refuses("release", WEEK)


@pytest.mark.parametrize(
    ("notebook", "passes", "said"),
    [
        (work, True, "Success"),
        (lambda: work(WRONG), False, "VALIDATION FAILED"),
        (None, False, "no such notebook"),
    ],
)
def test_validate_ends_as_the_notebook_does(term, notebook, passes, said):
    path = term.root / "notebooks" / WEEK / "mine.ipynb"
    if notebook:
        path.write_bytes(bytes(notebook()))
    ran = command(term.root, "nbgrader", "validate", path, ok=passes)
    assert said in ran.stdout + ran.stderr
