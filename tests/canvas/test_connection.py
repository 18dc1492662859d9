"""Throttling, errors and hangs, and where the token goes."""

import logging

import pytest
from small_term import WEEK

from autograder.canvas import connection
from autograder.canvas.address import Address, is_private, read_address
from autograder.problem import Problem

SITE = "https://canvas.example.org"


@pytest.mark.parametrize(
    ("text", "assignment"),
    [
        (f" {SITE}/courses/12/ ", None),
        ("Canvas.example.org/courses/12/gradebook", None),
        (f"{SITE}/courses/12/assignments", None),
        (f"{SITE}/courses/12/assignments/34/edit#top", "34"),
        (f"{SITE}/courses/12/gradebook/speed_grader?assignment_id=34&student_id=5", "34"),
    ],
)
def test_an_address_is_read_as_the_browser_shows_it(text, assignment):
    assert read_address(text) == Address(SITE, 12, assignment)


@pytest.mark.parametrize(
    "text", ["7~secret", SITE, "http://example.org/courses/1", "https://a:secret@b/courses/1"]
)
def test_any_other_address_is_refused_and_not_repeated(text):
    with pytest.raises(Problem) as refusal:
        read_address(text)
    assert "secret" not in str(refusal.value)


def test_plain_http_is_for_loopback_only():
    assert is_private("http://localhost:3000/files")
    assert not is_private("http://localhost.example.org/files")


def test_the_token_goes_to_canvas_and_nowhere_else(room, caplog):
    caplog.set_level(logging.DEBUG)
    prying = "def value_range(y):\n    import os\n    raise ValueError(os.getenv('CANVAS_TOKEN'))"
    room.submit(room.ana, code=prying)
    said = room.collect() + str(room.term.grade()) + room.send()
    assert {request.split()[0] for request, _ in room.canvas.store_requests} == {"GET", "POST"}
    stored = [path.read_bytes() for path in room.term.root.rglob("*") if path.is_file()]
    for text in (said, caplog.text, str(room.canvas.store_requests), *map(str, stored)):
        assert room.canvas.token[-12:] not in text


@pytest.mark.parametrize(
    ("token", "cause"),
    [("", "needs an access token"), ("7~secret", "expired"), ("7~secret\nmore", "holds a space")],
)
def test_a_bad_token_is_explained_and_not_shown(room, monkeypatch, token, cause):
    monkeypatch.setenv("CANVAS_TOKEN", token)
    said = room.term.refuses("collect", WEEK, "--canvas", room.canvas.url)
    assert cause in said
    assert "secret" not in said


def test_a_next_page_on_another_host_is_not_asked_for(room):
    url, room.canvas.site = room.canvas.url, room.canvas.store_site
    assert "is not given the token" in room.term.refuses("collect", WEEK, "--canvas", url)
    assert not room.canvas.store_requests


def test_throttling_and_passing_errors_are_waited_out(room):
    room.submit(room.ana)
    for kind, request in [("throttle", "users"), (429, "download"), (503, "/stored")]:
        room.canvas.fail(kind, request)
    room.graded()
    for kind, request in [("throttle", "PUT"), (429, "PUT"), (429, "comments/files")]:
        room.canvas.fail(kind, request)
    room.send()
    assert room.scores() == {"ana": 12}
    assert len(room.canvas.feedback(room.week, room.ana)) == 1
    assert not any(fault.times for fault in room.canvas.faults)


@pytest.mark.parametrize(
    ("kind", "request_", "cause"),
    [
        ("hang", "/stored", "did not answer"),
        ("throttle", "users", "too many requests"),
        (500, "submissions", "an error of its own"),
        (503, "/stored", "an error of its own"),
        (403, "users", "refused to list the class"),
        (404, "assignments", "Not Found"),
        ("login page", "assignments", "check the address"),
    ],
)
def test_a_lasting_failure_is_explained_and_a_rerun_goes_on(room, kind, request_, cause):
    room.submit(room.ana)
    room.canvas.fail(kind, request_, times=99)
    with pytest.MonkeyPatch.context() as patch:
        if kind == "hang":
            patch.setattr(connection, "TIMEOUT_SECONDS", 1)
        said = room.term.refuses("collect", WEEK, "--canvas", room.canvas.url)
    assert cause in said
    assert "signed" not in said
    room.canvas.faults.clear()
    assert "1 new" in room.collect()
