"""Collect a week from Canvas: the class, every attempt with its time, groups and extensions."""

from dataclasses import replace

from tqdm import tqdm

from .. import portable
from ..collect import blind
from ..collect.deliver import Collected, Delivery, Files, Unmatched, deliver, set_aside
from ..collect.owners import Enrolled, enrol_people
from ..course.submitted import MAX_BYTES, TOO_LARGE, fingerprint
from ..ledger.week import WeekLedger
from ..lms.anonymous import is_anonymous
from ..lms.person import Person
from ..records.facts import Arrival, CanvasTerms
from .address import remember
from .attempts import arrival_of, date_what_came_in_zips, file_name, is_at, unmatched_folder
from .connection import Refused
from .course import CanvasCourse
from .record import Record
from .replies import Assignment, Attempt, Submission
from .terms import notes_on_deadline, terms_in_canvas

NOT_FILES = {"online_url": "a link, not a file", "online_text_entry": "typed text, not a file"}
Attempts = dict[int, list[Attempt]]  # by Canvas's user, oldest first


class Collection:
    def __init__(self, canvas: CanvasCourse, week: str, assignment: Assignment) -> None:
        self.canvas, self.api, self.ledger = canvas, canvas.api, canvas.ledger
        self.week, self.assignment = week, assignment
        self.collected = Collected()
        self.downloads: dict[int, bytes] = {}  # by the file's id

    def collect(self) -> Collected:
        submissions = self.api.submissions(self.assignment)
        attempts = self._attempts(submissions)
        remember(self.ledger, self.canvas.address, brought_work=any(attempts.values()))
        self.ledger.catch_up_on_the_class(self.week)  # so that nothing is replaced unseen
        enrolled = enrol_people(self.ledger, self.canvas.people)
        self.collected.notes += enrolled.notes
        before = self._take_in_all_but_files(enrolled, submissions, attempts)
        senders = [person for person in self.canvas.people if attempts.get(int(person.canvas))]
        # A group's members follow each other, so that its files are downloaded once.
        senders.sort(key=lambda person: attempts[int(person.canvas)][-1].upload)
        for person in tqdm(senders, "Collecting", unit="student", leave=False, delay=1):
            theirs = attempts.pop(int(person.canvas))
            self._forget_other_downloads(theirs)
            if person in enrolled.students:
                self._collect_student(before, enrolled.students[person], person, theirs)
            else:
                self._collect_doubtful(person, theirs[-1], enrolled.in_doubt[person])
        others = [user for user in attempts if attempts[user]]
        if others:
            self.collected.notes.append(
                f"Left in Canvas: the work of {len(others)} not in the class, "
                "such as the test student."
            )
        return self.collected

    def _forget_other_downloads(self, attempts: list[Attempt]) -> None:
        """So that no more than one student's files are in memory."""
        wanted = {file.id for attempt in attempts for file in attempt.files}
        for other in self.downloads.keys() - wanted:
            del self.downloads[other]

    def _attempts(self, submissions: dict[int, Submission]) -> Attempts:
        """Canvas gives no copy to someone who joined a group after it handed in, so we do."""
        attempts = {user: submission.attempts for user, submission in submissions.items()}
        for group, users in self.api.groups(self.assignment).items():
            members = [user for user in users if user in attempts]
            fullest: list[Attempt] = []
            for user in members:
                for_the_group = [attempt for attempt in attempts[user] if attempt.group.id == group]
                fullest = max(fullest, for_the_group, key=len)
            for user in members:
                attempts[user] = attempts[user] or fullest
        return attempts

    def _take_in_all_but_files(
        self,
        enrolled: Enrolled,
        submissions: dict[int, Submission],
        attempts: Attempts,
    ) -> WeekLedger:
        """Names, deadlines, excuses and times. Returns the week as it then is."""
        of_students = {
            student: attempts.get(int(person.canvas), [])
            for person, student in enrolled.students.items()
        }
        self._name_anonymous_work(of_students)
        with self.ledger.week(self.week) as week:
            self._note_terms(week, enrolled, submissions)
            for student, theirs in of_students.items():
                date_what_came_in_zips(week, student, theirs)
        return week

    def _name_anonymous_work(self, attempts: dict[str, list[Attempt]]) -> None:
        """An earlier zip may have hidden the names. Its marks follow the work to its student."""
        with self.ledger.transaction():
            seen = blind.canvas_arrivals(self.ledger, self.week)
        senders = {}  # by upload
        for student, theirs in attempts.items():
            for attempt in theirs:
                senders[attempt.upload] = student
        names = {}
        for arrival in seen:
            if is_anonymous(arrival.student) and arrival.upload in senders:
                names[arrival.student] = senders[arrival.upload]
        blind.give_names(self.ledger, self.week, names)

    def _note_terms(
        self, week: WeekLedger, enrolled: Enrolled, submissions: dict[int, Submission]
    ) -> None:
        by_student, notes = {}, self.collected.notes
        for person, student in enrolled.students.items():
            if int(person.canvas) in submissions:
                by_student[student] = submissions[int(person.canvas)]
        if others := sorted(set(enrolled.students.values()) - by_student.keys()):
            notes.append(f"Not given this assignment in Canvas: {', '.join(others)}.")
        terms = terms_in_canvas(Record(self.ledger, self.week, self.assignment), by_student)
        last = week.facts.last(CanvasTerms)
        if not last or replace(last, id=0, time="") != terms:  # it is news
            week.add(terms)
        notes += notes_on_deadline(week, self.assignment)
        if terms.excused:
            notes.append(f"Excused in Canvas: {', '.join(terms.excused)}.")

    def _collect_student(
        self, before: WeekLedger, student: str, person: Person, attempts: list[Attempt]
    ) -> None:
        """Oldest first, so that any work's first time is known. No download is in a transaction."""
        history = before.facts.of(Arrival, student)
        new = []
        for attempt in attempts:
            if not any(is_at(seen, attempt) for seen in history):
                new.append(attempt)
        if student in before.submissions:
            self.collected.add(student, Delivery.UNCHANGED)
        elif history:  # its folder was removed, and the newest work goes back in place
            new = [attempt for attempt in reversed(attempts) if attempt.files] + new
        for attempt in new:
            is_latest = attempt is attempts[-1]
            try:
                work = self._download(attempt)
            except Refused as refusal:
                self._pass_over(student, person, attempt, str(refusal), is_latest)
                continue
            arrival = replace(arrival_of(person, attempt), student=student)
            # That an earlier attempt is older than what is here needs no note.
            collected = self.collected if is_latest else Collected(self.collected.outcomes)
            with self.ledger.week(self.week, [student]) as week:
                deliver(week, arrival, work, collected)
                self._clear_unmatched(person, attempts[: attempts.index(attempt) + 1])
                week.take_in_folders()

    def _download(self, attempt: Attempt) -> Files:
        if not attempt.files:
            raise Refused(f"it is {NOT_FILES.get(attempt.submission_type or '', 'no file')}")
        if sum(file.size or 0 for file in attempt.files) > MAX_BYTES:
            raise Refused(TOO_LARGE)
        work = {}
        for file in attempt.files:
            if file.id not in self.downloads:
                self.downloads[file.id] = self.api.download(file)
            name = file_name(file)
            if name in work:
                name = f"{file.id}-{name}"
            work[name] = self.downloads[file.id]
        return portable.renamed(work)

    def _pass_over(
        self, student: str, person: Person, attempt: Attempt, why: str, is_latest: bool
    ) -> None:
        """A person decides what a student's last attempt is worth, if it cannot be had."""
        if is_latest:
            self._set_aside(person, attempt, {}, why, [student])
        elif attempt.files:
            self.collected.notes.append(f"{student}: an earlier attempt was left out: {why}.")

    def _collect_doubtful(self, person: Person, attempt: Attempt, candidates: list[str]) -> None:
        why = f"{person.name} may or may not be {' or '.join(candidates)}"
        try:
            self._set_aside(person, attempt, self._download(attempt), why, candidates)
        except Refused as refusal:
            self._set_aside(person, attempt, {}, f"{why}, and {refusal}", candidates)

    def _set_aside(
        self, person: Person, attempt: Attempt, work: Files, why: str, candidates: list[str]
    ) -> None:
        said = attempt.body or attempt.url or f"See this attempt in {self.assignment.title}."
        work = work or {"not-collected.txt": said.encode(errors="replace")}
        folder = unmatched_folder(person, attempt)
        by_path = {f"{folder}/{name}": data for name, data in work.items()}
        arrival = replace(arrival_of(person, attempt), submission=fingerprint(work))
        unmatched = Unmatched(by_path, why, candidates, arrival)
        set_aside(self.ledger, self.week, unmatched, self.collected)

    def _clear_unmatched(self, person: Person, attempts: list[Attempt]) -> None:
        """What was set aside of these attempts holds up no total, now that the work is in."""
        for attempt in attempts:
            folder = self.ledger.course.unmatched(self.week) / unmatched_folder(person, attempt)
            for path in folder.glob("*"):
                path.unlink()
