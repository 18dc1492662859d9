"""ngshare: an exchange that is a service of the hub, for hubs with no shared disk.

Its own steps collect only each student's last sending, and go on after most errors. So only its
client's requests are used here.
"""

import base64
import functools
import json
import logging
import logging.handlers
import tempfile
from pathlib import Path
from typing import Any

from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from .. import files
from ..collect.deliver import Files
from ..collect.inbound import Sending
from ..course.submitted import Unreadable, read_folder
from ..feedback.write import named_for
from ..problem import Problem
from ..records.facts import Arrival

DELETES_WORK = "ngshare would delete the work and feedback that it holds for {week}"


def is_ngshare(step: type) -> bool:
    return hasattr(step, "ngshare_api_request")


class Ngshare:
    is_inside_the_course = False

    def __init__(self, client: Any, directory: CourseDirectory, config: Config) -> None:
        self.errors = logging.handlers.BufferingHandler(capacity=1000)
        log = logging.Logger("ngshare", logging.ERROR)
        log.addHandler(self.errors)
        self.client = client(coursedir=directory, config=config, log=log)
        self.course_id = directory.course_id
        self.sendings = functools.cache(self._sendings)

    def _ask(self, method: str, what: str, *names: str, **request: Any) -> dict[str, Any]:
        """Its client logs a failure and returns None, so the cause is taken from the log."""
        path = "/".join(["", what, self.course_id, *names])
        reply = self.client.ngshare_api_request(method, path, **request)
        if reply is None:
            error = self.errors.buffer[-1]
            cause = error.exc_info[1] if error.exc_info else error.getMessage()
            raise Problem(
                f"ngshare cannot be used ({cause}). Check that it is running and has you as an "
                f"instructor of {self.course_id}, and run this again in a terminal of the hub."
            )
        return reply

    def _has(self, week: str) -> bool:
        return week in self._ask("GET", "assignments")["assignments"]

    def release(self, week: str, handout: Files, replace: bool) -> str:
        """Returns where it went."""
        if self._has(week):
            if _unpacked(self._ask("GET", "assignment", week)) == handout:
                return "ngshare"
            if self.sendings(week):
                advice = f"Hand out the new version with `losslab release {week} --zip FILE`."
                raise Problem(f"{DELETES_WORK.format(week=week)}, to replace it. {advice}")
            if not replace:
                raise Problem(f"{week} is in ngshare already. Add --force to replace it.")
            self._ask("DELETE", "assignment", week)
        self._ask("POST", "assignment", week, data={"files": _packed(handout)})
        if not self._has(week):
            raise Problem(
                f"ngshare took {week} and did not store it, as it does under SQLAlchemy 2. "
                "Have its server run with SQLAlchemy 1.4, and release again."
            )
        return "ngshare"

    def guard_removal(self, listing: Any) -> None:
        """Make `nbgrader list --remove`, which is Formgrader's Unrelease, spare students' work."""
        stock = listing.remove_files

        def remove_files() -> Any:
            if listing.cached or listing.inbound:  # then it is not a week that is removed
                return stock()
            for entry in listing.assignments:
                week = entry["assignment_id"]
                if self.sendings(week):
                    advice = f"To end the week, run `losslab close {week}`."
                    listing.fail(f"{DELETES_WORK.format(week=week)}. {advice}")
            return stock()

        listing.remove_files = remove_files

    def _sendings(self, week: str) -> dict[str, Sending]:
        """Named as nbgrader's folders are. The hub vouches for the sender and the time."""
        found = {}
        for entry in self._ask("GET", "submissions", week)["submissions"]:
            sender, stamp = entry["student_id"], entry["timestamp"]
            read = functools.partial(self._read, week, sender, stamp)
            where = f"what {sender} sent to ngshare at {stamp}"
            found[f"{sender}+{week}+{stamp}"] = Sending(sender, stamp, where, read)
        return found

    def _read(self, week: str, sender: str, stamp: str) -> Files:
        """Through a folder, so that the same files count, within the same limits, as elsewhere."""
        sent = _unpacked(self._ask("GET", "submission", week, sender, params={"timestamp": stamp}))
        with tempfile.TemporaryDirectory() as folder:
            for name, data in sent.items():
                if name.startswith("/") or any(map(files.is_clutter, name.split("/"))):
                    continue
                try:
                    files.fill(Path(folder), {name: data})
                except (OSError, ValueError):
                    raise Unreadable(f"{name!r} cannot be a file's name") from None
            return read_folder(Path(folder))

    def send_feedback(self, week: str, answered: Arrival | None, feedback: Files) -> bool:
        sent = self.sendings(week).get(answered.path) if answered else None
        if not sent:
            return False
        which = {"timestamp": sent.stamp}
        listed = self._ask(
            "GET", "submission", week, sent.sender, params={**which, "list_only": "true"}
        )
        sent_names = [entry["path"] for entry in listed["files"]]
        packed = _packed(named_for(week, sent_names, feedback))
        self._ask("POST", "feedback", week, sent.sender, data={**which, "files": packed})
        return True


def _packed(contents: Files) -> str:
    entries = []
    for name, data in contents.items():
        entries.append({"path": name, "content": base64.b64encode(data).decode()})
    return json.dumps(entries)


def _unpacked(reply: dict[str, Any]) -> Files:
    return {entry["path"]: base64.b64decode(entry["content"]) for entry in reply["files"]}
