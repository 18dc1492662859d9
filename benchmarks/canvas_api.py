"""Time collecting from and sending to the tests' stand-in for Canvas, and count the requests."""

import os
import sys
import tempfile
from pathlib import Path

from harness import Classroom, generated_class, timed

from autograder.demo.run import fill_in

WEEK = "week03"


def main(count: int) -> None:
    from canvas_stand_in import StandIn  # `harness` has put the tests on the path

    with tempfile.TemporaryDirectory() as folder, StandIn() as canvas:
        room = Classroom.new(Path(folder, "course"))
        os.environ["CANVAS_TOKEN"] = canvas.token
        assignment = canvas.add_assignment("Week 3", points=100)
        for number, (name, notebook) in enumerate(generated_class(room.root, WEEK, count).items()):
            user = canvas.enrol(name, f"s{number}")
            canvas.submit(assignment, user, {f"{WEEK}.ipynb": notebook}, "2026-09-27T10:00:00Z")

        def measure(title: str, *words: str) -> None:
            canvas.requests.clear()
            canvas.store_requests.clear()
            seconds = timed((room.root, ["autograder", *words])).seconds
            requests = f"{len(canvas.requests)} | {len(canvas.store_requests)}"
            print(f"| {title} | {seconds:.1f} s | {requests} |", flush=True)

        measure("collect", "collect", WEEK, "--canvas", canvas.url)
        measure("collect again", "collect", WEEK)
        room.run("grade", WEEK)
        room.run("mark", WEEK)
        sheet = fill_in(room.root / "marking" / WEEK / "marker.csv")
        room.run("mark", WEEK, "--read", sheet)
        room.run("feedback", WEEK)
        measure("send, with feedback", "send", WEEK, "--yes")
        measure("send again", "send", WEEK, "--yes")
        print(f"Canvas holds {len(canvas.scores(assignment))} grades.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
