import pytest
from canvas_stand_in import StandIn
from small_term import WEEK, work

from autograder.canvas import connection


class Class:
    """Ana, Bo and Cy in the stand-in, whose "Week 9" is out of 22, and a course to go with it."""

    DUE = "2026-09-27T23:59:59Z"
    ON_TIME, DAY_LATE = "2026-09-27T10:00:00Z", "2026-09-28T10:00:00Z"

    def __init__(self, term, canvas):
        self.term, self.canvas = term, canvas
        self.week = canvas.add_assignment("Week 9: Spread", 22, self.DUE)
        self.ana = canvas.enrol("Ruiz, Ana", "ana")
        self.bo = canvas.enrol("Chen, Bo", "bo")
        self.cy = canvas.enrol("Okafor, Cy", "cy", section=2)

    def submit(self, user, at=ON_TIME, files=None, **answers):
        """Without an essay nothing awaits a mark, and right answers earn 6 of 11."""
        files = files or {f"{WEEK}.ipynb": bytes(work(**{"essay": None, **answers}))}
        return self.canvas.submit(self.week, user, files, at)

    def collect(self):
        return self.term.run("collect", WEEK, "--canvas", self.canvas.url)

    def graded(self):
        self.collect()
        self.term.grade()
        return self.term.totals()

    def send(self, *options):
        return self.term.run("send", WEEK, "--yes", *options)

    def scores(self):
        return self.canvas.scores(self.week)

    def count(self, start):
        requests = self.canvas.requests + [request for request, _ in self.canvas.store_requests]
        return sum(request.startswith(start) for request in requests)


@pytest.fixture
def room(term, monkeypatch):
    monkeypatch.setattr(connection, "PAUSES_WHEN_THROTTLED", (0, 0, 0))
    monkeypatch.setattr(connection, "PAUSES_AFTER_A_FAILURE", (0,))
    with StandIn(page_size=2) as canvas:
        monkeypatch.setenv("CANVAS_TOKEN", canvas.token)
        yield Class(term.with_dates(), canvas)
