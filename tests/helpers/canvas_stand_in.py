"""A stand-in for Canvas and its file store, on two loopback ports.

It follows instructure/canvas-lms: `doc/api` on paging, throttling and uploads, the submissions and
late policy controllers, and the models' rules for groups and late deductions. It is not Canvas.

    with StandIn() as canvas:
        ana, week = canvas.enrol("Ruiz, Ana", "ana"), canvas.add_assignment("Week 3", points=7)
        canvas.submit(week, ana, {"week03.ipynb": b"..."}, at="2026-09-27T10:00:00Z")
        # With CANVAS_TOKEN set to canvas.token: losslab collect week03 --canvas {canvas.url}
        canvas.scores(week)  # by login: what each student ends up with
"""

import email
import itertools
import json
import math
import re
import threading
from dataclasses import dataclass, field
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

COURSE, TEACHER = 7, 1
SUBMISSIONS = rf"/api/v1/courses/{COURSE}/assignments/(\d+)/submissions"
UNAUTHORISED = {"status": "unauthorized", "errors": [{"message": "user not authorized"}]}
NOT_FOUND = 404, {"errors": [{"message": "The specified resource does not exist."}]}


@dataclass
class Submission:
    attempts: list = field(default_factory=list)
    comments: list = field(default_factory=list)
    entered: float | None = None
    excused: bool = False
    grader: int | None = None
    status: str | None = None
    seconds_override: int = 0
    is_locked: bool = False  # as in a closed grading period


@dataclass
class Fault:
    """Befalls `times` requests that fit the pattern, after `after` of them have gone through.

    `kind` is a status, "throttle", "hang", "login page", "ignored" (200, and nothing is done) or
    "lost reply" (it is done, and the connection drops).
    """

    kind: int | str
    pattern: str = ""
    after: int = 0
    times: float = 1


class Course:
    """What Canvas holds, and its rules."""

    def __init__(self):
        self.ids = itertools.count(1000)
        self.users, self.assignments, self.groups, self.files = {}, {}, {}, {}
        self.submissions, self.overrides = {}, []
        self.percent_per_day = None  # the late policy

    def enrol(self, sortable_name, login, section=1, kind="student"):
        user = {"id": next(self.ids), "sortable_name": sortable_name, "login_id": login}
        self.users[user["id"]] = user | {"section": section, "kind": kind}
        return user["id"]

    def add_assignment(self, name, points, due=None, **settings):
        number = next(self.ids)
        fields = {"id": number, "name": name, "points_possible": points, "due_at": due}
        self.assignments[number] = {"published": True, **fields, **settings}
        return number

    def add_group(self, assignment, *users):
        self.assignments[assignment]["group_category_id"] = 1
        self.groups[group := next(self.ids)] = list(users)
        return group

    def override(self, assignment, due, users=(), group=None, section=None):
        self.overrides.append((assignment, due, users, group, section))

    def submission(self, assignment, user):
        return self.submissions.setdefault((assignment, user), Submission())

    def group_of(self, assignment, user):
        if self.assignments[assignment].get("group_category_id"):
            for group, members in self.groups.items():
                if user in members:
                    return group, members
        return None, [user]

    def store(self, name, data):
        self.files[number := next(self.ids)] = name, data
        return number

    def submit(self, assignment, user, files, at, **fields):
        """`files` has bytes by name, or is a list of earlier uploads. Returns the uploads' ids."""
        if isinstance(files, dict):
            files = [self.store(name, data) for name, data in files.items()]
        group, members = self.group_of(assignment, user)
        for member in members:
            submission = self.submission(assignment, member)
            attempt = {"attempt": len(submission.attempts) + 1, "submitted_at": at, "files": files}
            attempt |= {"submission_type": "online_upload", "group": {"id": group}, **fields}
            submission.attempts.append(attempt)
            submission.status = None
        return files

    def grade(self, assignment, user, score=None, excused=False):
        for member in self.graded_together(assignment, user, excused):
            submission = self.submission(assignment, member)
            if member == user or not submission.excused:
                submission.entered, submission.excused, submission.grader = score, excused, TEACHER

    def graded_together(self, assignment, user, excused):
        if excused or self.assignments[assignment].get("grade_group_students_individually"):
            return [user]
        return self.group_of(assignment, user)[1]

    def due(self, assignment, user):
        """The most lenient override that applies, or else the assignment's own date."""
        dates = [
            due
            for number, due, users, group, section in self.overrides
            if number == assignment
            if user in [*users, *self.groups.get(group, ())]
            or section == self.users[user]["section"]
        ]
        return None if None in dates else max(dates, default=self.assignments[assignment]["due_at"])

    def lateness(self, assignment, user):
        submission, due = self.submission(assignment, user), self.due(assignment, user)
        seconds = 0
        if submission.status == "late":
            seconds = submission.seconds_override
        elif due and submission.attempts:
            handed_in = datetime.fromisoformat(submission.attempts[-1]["submitted_at"])
            seconds = max(0, (handed_in - datetime.fromisoformat(due)).total_seconds())
        is_late = submission.status == "late" if submission.status else seconds > 0
        return is_late and not submission.excused, seconds

    def deducted(self, assignment, user):
        entered = self.submission(assignment, user).entered
        is_late, seconds = self.lateness(assignment, user)
        if not is_late or entered is None:
            return None
        percent = (self.percent_per_day or 0) * math.ceil(seconds / 86400)
        return round(
            min(entered, self.assignments[assignment]["points_possible"] * percent / 100), 2
        )

    def scores(self, assignment):
        """What each student ends up with, by login. Those with no grade are left out."""
        found = {}
        for user, details in self.users.items():
            submission = self.submission(assignment, user)
            if submission.excused:
                found[details["login_id"]] = "excused"
            elif submission.entered is not None:
                score = submission.entered - (self.deducted(assignment, user) or 0)
                found[details["login_id"]] = round(score, 2)
        return found

    def feedback(self, assignment, user):
        """The text of each file on the student's comments, oldest first."""
        comments = self.submission(assignment, user).comments
        return [self.files[file][1].decode() for comment in comments for file in comment["files"]]

    def called(self, name):
        return [number for number, each in self.assignments.items() if each["name"] == name]


class StandIn(Course):
    """The course, served."""

    token = "7~stand-in-token-0123456789"

    def __init__(self, page_size=100):
        super().__init__()
        self.page_size, self.faults = page_size, []
        self.requests, self.store_requests = [], []  # "METHOD path", and that with its headers
        self.stopping = threading.Event()

    def __enter__(self):
        self.servers = [ThreadingHTTPServer(("127.0.0.1", 0), Handler) for _ in range(2)]
        for server in self.servers:
            server.canvas, server.is_store = self, server is self.servers[1]
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.site, self.store_site = (f"http://127.0.0.1:{s.server_port}" for s in self.servers)
        self.url = f"{self.site}/courses/{COURSE}"
        return self

    def __exit__(self, *_):
        self.stopping.set()
        for server in self.servers:
            server.shutdown()
            server.server_close()

    def fail(self, *what, **when):
        self.faults.append(Fault(*what, **when))

    def fault_for(self, request):
        for fault in self.faults:
            if fault.times and re.search(fault.pattern, request):
                fault.after -= 1
                if fault.after < 0:
                    fault.times -= 1
                    return fault.kind
        return None

    def file_json(self, number):
        name, data = self.files[number]
        url = f"{self.site}/files/{number}/download?download_frd=1&verifier=signed"
        return {"id": number, "display_name": name, "size": len(data), "url": url}

    def with_attachments(self, holder):
        fields = {name: value for name, value in holder.items() if name != "files"}
        if holder["files"]:
            fields["attachments"] = [self.file_json(number) for number in holder["files"]]
        return fields

    def submission_json(self, assignment, user, include):
        submission = self.submission(assignment, user)
        attempts = [self.with_attachments(attempt) for attempt in submission.attempts]
        attempts = attempts or [{"attempt": None, "submitted_at": None, "group": {"id": None}}]
        is_late, seconds = self.lateness(assignment, user)
        fields = {
            **attempts[-1],
            "user_id": user,
            "cached_due_date": self.due(assignment, user),
            "entered_score": submission.entered,
            "points_deducted": self.deducted(assignment, user),
            "excused": submission.excused or None,
            "grader_id": submission.grader,
            "late": is_late,
            "seconds_late": seconds,
            "late_policy_status": submission.status,
        }
        if "submission_history" in include:
            fields["submission_history"] = attempts
        if "submission_comments" in include:
            fields["submission_comments"] = list(map(self.with_attachments, submission.comments))
        return fields


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle_any(self):
        self.canvas, parts = self.server.canvas, urlsplit(self.path)
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.route = parts.path
        self.fields = parse_qs(parts.query)
        if "urlencoded" in self.headers.get("Content-Type", ""):
            self.fields |= parse_qs(self.body.decode(), keep_blank_values=True)
        request = f"{self.command} {parts.path}"
        if self.server.is_store:
            self.canvas.store_requests.append((request, str(self.headers)))
        else:
            self.canvas.requests.append(request)
        fault = self.canvas.fault_for(request)
        if fault == "hang":
            self.canvas.stopping.wait()
        elif fault == "lost reply":
            self.answer(request)
        else:
            self.reply(*(self.failure(fault) if fault else self.answer(request)))
            return
        self.close_connection = True

    do_GET = do_POST = do_PUT = handle_any

    def failure(self, kind):
        special = {
            "throttle": (403, b"403 Forbidden (Rate Limit Exceeded)\n"),
            429: (429, b"429 Too Many Requests (Rate Limit Exceeded)\n"),
            "login page": (200, b"<html>Log in</html>"),
            "ignored": (200, {}),
        }
        return special.get(kind, (kind, {"errors": [{"message": "An error occurred."}]}))

    def reply(self, status, content, headers=None):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def answer(self, request):
        routes = {r"GET /stored/(\d+)": self.stored_file, "POST /upload": self.take_upload}
        if not self.server.is_store:
            if self.headers.get("Authorization") != f"Bearer {self.canvas.token}":
                error = {"errors": [{"message": "Expired access token."}]}
                return 401, error, {"WWW-Authenticate": 'Bearer realm="canvas-lms"'}
            routes = {
                f"GET /api/v1/courses/{COURSE}/assignments": self.list_assignments,
                f"POST /api/v1/courses/{COURSE}/assignments": self.create_assignment,
                f"GET /api/v1/courses/{COURSE}/users": self.list_users,
                f"GET /api/v1/courses/{COURSE}/late_policy": self.late_policy,
                r"GET /api/v1/group_categories/1/groups": self.list_groups,
                r"GET /api/v1/groups/(\d+)/users": self.list_members,
                f"GET {SUBMISSIONS}": self.list_submissions,
                rf"PUT {SUBMISSIONS}/(\d+)": self.update_submission,
                rf"POST {SUBMISSIONS}/(\d+)/comments/files": self.begin_upload,
                r"GET /api/v1/files/(\d+)/create_success": self.finish_upload,
                r"GET /files/(\d+)/download": self.download,
            }
        for pattern, action in routes.items():
            if match := re.fullmatch(pattern, request):
                return action(*map(int, match.groups()))
        return NOT_FOUND

    def value(self, name, default=None):
        return self.fields.get(name, [default])[-1]

    def page_of(self, things, as_json=lambda thing: thing):
        size = min(int(self.value("per_page", 10)), self.canvas.page_size)
        page, things = int(self.value("page", 1)), list(things)
        pages = {"current": page, "first": 1}
        if page * size < len(things):
            pages["next"] = page + 1
        links = []
        for relation, number in pages.items():
            query = urlencode({**self.fields, "page": number}, doseq=True)
            links.append(f'<{self.canvas.site}{self.route}?{query}>; rel="{relation}"')
        shown = things[(page - 1) * size : page * size]
        return 200, list(map(as_json, shown)), {"Link": ",".join(links)}

    def list_assignments(self):
        return self.page_of(self.canvas.assignments.values())

    def create_assignment(self):
        name, points = self.value("assignment[name]"), self.value("assignment[points_possible]")
        switches = ("published", "omit_from_final_grade")
        settings = {name: self.value(f"assignment[{name}]") == "true" for name in switches}
        number = self.canvas.add_assignment(name, float(points), **settings)
        return 201, self.canvas.assignments[number]

    def list_users(self):
        kinds = self.fields.get("enrollment_type[]", ["student", "teacher"])
        return self.page_of(user for user in self.canvas.users.values() if user["kind"] in kinds)

    def late_policy(self):
        if self.canvas.percent_per_day is None:
            return NOT_FOUND
        is_enabled = bool(self.canvas.percent_per_day)
        return 200, {"late_policy": {"late_submission_deduction_enabled": is_enabled}}

    def list_groups(self):
        return self.page_of({"id": group} for group in self.canvas.groups)

    def list_members(self, group):
        return self.page_of({"id": user} for user in self.canvas.groups[group])

    def list_submissions(self, assignment):
        canvas, include = self.canvas, self.fields.get("include[]", [])
        users = [user for user in canvas.users if canvas.users[user]["kind"] != "teacher"]
        return self.page_of(users, lambda user: canvas.submission_json(assignment, user, include))

    def update_submission(self, assignment, user):
        canvas, submission = self.canvas, self.canvas.submission(assignment, user)
        if submission.is_locked:
            return 401, UNAUTHORISED
        grade, is_excused = self.value("submission[posted_grade]"), self.value("submission[excuse]")
        if grade is not None or is_excused:
            canvas.grade(assignment, user, float(grade) if grade else None, bool(is_excused))
        if status := self.value("submission[late_policy_status]"):
            for member in canvas.graded_together(assignment, user, is_excused):
                theirs = canvas.submission(assignment, member)
                theirs.status = status
                theirs.seconds_override = int(self.value("submission[seconds_late_override]", 0))
        if text := self.value("comment[text_comment]"):
            files = [int(number) for number in self.fields.get("comment[file_ids][]", [])]
            submission.comments.append({"id": next(canvas.ids), "comment": text, "files": files})
        return 200, canvas.submission_json(assignment, user, ["submission_comments"])

    def begin_upload(self, assignment, user):
        number = self.canvas.store(self.value("name"), b"")
        return 200, {
            "upload_url": f"{self.canvas.store_site}/upload",
            "upload_params": {"key": number},
        }

    def take_upload(self):
        heading = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        key, file = email.message_from_bytes(heading + self.body).get_payload()
        number = int(key.get_payload())
        self.canvas.files[number] = self.canvas.files[number][0], file.get_payload(decode=True)
        return 303, b"", {"Location": f"{self.canvas.site}/api/v1/files/{number}/create_success"}

    def finish_upload(self, number):
        return 200, self.canvas.file_json(number)

    def download(self, number):
        return 302, b"", {"Location": f"{self.canvas.store_site}/stored/{number}?signature=signed"}

    def stored_file(self, number):
        return 200, self.canvas.files[number][1]
