"""Append facts and results to the gradebook, and read them back."""

import dataclasses
import functools
import json
import sys
from collections.abc import Container
from typing import Any

from sqlalchemy import Connection, func, select

from ..grade.result import ItemResult, Result, Status
from . import tables
from .facts import KINDS, Arrival, Fact, Policies, Scheduled
from .marks import AnswerHistory
from .tables import Students
from .week_facts import Facts

IN_COLUMNS = ("id", "student", "time")


def add_fact(db: Connection, week: str, fact: Fact) -> None:
    data = dataclasses.asdict(fact)
    for name in IN_COLUMNS:
        del data[name]
    row = {"week": week, "student": fact.student, "kind": type(fact).__name__, "time": fact.time}
    added = db.execute(tables.fact.insert(), {**row, "data": json.dumps(data)})
    assert added.inserted_primary_key
    fact.id = added.inserted_primary_key[0]


def read_facts(db: Connection, week: str, students: Students) -> Facts:
    """These students' facts, and those about the week itself."""
    table = tables.fact
    chosen = tables.about(table, week, None if students is None else ["", *students])
    query = select(*table.c["id", "student", "kind", "time", "data"]).where(*chosen)
    return Facts(
        KINDS[kind](id=number, student=student, time=time, **json.loads(data))
        for number, student, kind, time, data in db.execute(query.order_by(table.c.id))
    )


def batch_times(db: Connection, week: str) -> list[str]:
    query = select(tables.fact.c.time).filter_by(week=week, kind=Arrival.__name__)
    return sorted(db.scalars(query.distinct()))


def fixed_positions(db: Connection) -> dict[str, int]:
    query = select(*tables.fact.c["week", "data"]).filter_by(kind=Scheduled.__name__)
    return {week: json.loads(data)["position"] for week, data in db.execute(query)}


def last_policies(db: Connection) -> Policies | None:
    query = select(tables.fact.c.data).filter_by(kind=Policies.__name__)
    data = db.scalar(query.order_by(tables.fact.c.id.desc()).limit(1))
    return Policies(**json.loads(data)) if data else None


def sent_by_groups(db: Connection, week: str, groups: set[str]) -> set[str]:
    """Everyone who has had work from one of these groups."""
    query = select(*tables.fact.c["student", "data"]).filter_by(week=week, kind=Arrival.__name__)
    found = set()
    for student, data in db.execute(query):
        if student and json.loads(data).get("group") in groups:
            found.add(student)
    return found


def weeks_with_work(db: Connection) -> set[str]:
    return set(db.scalars(select(tables.logged.c.week).distinct()))


def weeks_with_facts(db: Connection) -> set[str]:
    return set(db.scalars(select(tables.fact.c.week).distinct()))


def add_result(db: Connection, week: str, student: str, result: Result) -> None:
    verdicts, details = {}, {}
    for key, item in result.items.items():
        verdicts[key] = [item.status, item.share, item.answer]
        details[key] = [item.message, item.mistake, item.criteria, item.text, item.attached]
    data = {"format": tables.FORMAT, "items": details}
    row = {
        "week": week,
        "student": student,
        "submission": result.submission,
        "fingerprint": result.bundle,
        "grader": result.grader,
        "verdicts": json.dumps(verdicts),
        "data": json.dumps({**data, "notes": result.notes, "isolation": result.isolation}),
    }
    added = db.execute(tables.result.insert(), row)
    assert added.inserted_primary_key
    result.id = added.inserted_primary_key[0]


def _last_results(db: Connection, week: str, students: Students, *columns: str) -> Any:
    table = tables.result
    last = select(func.max(table.c.id)).where(*tables.about(table, week, students))
    chosen = table.c.id.in_(last.group_by(table.c.student))
    return db.execute(select(*table.c["student", *columns]).where(chosen))


def read_results(db: Connection, week: str, students: Students) -> dict[str, Result]:
    """Each student's last result, without its hints and answers."""
    results = {}
    verdict = functools.cache(_verdict)  # equal ones are held once, which saves much memory
    columns = ("id", "submission", "fingerprint", "grader", "verdicts")
    for row in _last_results(db, week, students, *columns):
        items = {}
        for key, stored in json.loads(row.verdicts).items():
            items[sys.intern(key)] = verdict(*stored)
        results[row.student] = Result(items, row.submission, row.fingerprint, row.grader, id=row.id)
    return results


def _verdict(status: str, share: float, answer: str) -> ItemResult:
    return ItemResult(Status(status), share, answer)


def isolation_in(stored: dict[str, Any]) -> str:
    """Before format 3 there was one back end, and a result said only whether it was used."""
    return stored.get("isolation") or ("kernel" if stored["isolated"] else "none")


def fill_in_details(
    db: Connection, week: str, results: dict[str, Result], items: Container[str] | None = None
) -> None:
    """Give results their notes and isolation, and these items, or all, their hints and answers."""
    for student, text in _last_results(db, week, list(results), "data"):
        result, data = results[student], json.loads(text)
        result.notes, result.isolation = data["notes"], isolation_in(data)
        for key, details in data["items"].items():
            if items is None or key in items:
                bare = result.items[key]  # other students may share it
                result.items[key] = ItemResult(bare.status, bare.share, bare.answer, *details)


def earlier_answers(db: Connection, week: str, students: list[str]) -> AnswerHistory:
    """Every answer that these students' submissions have been found to hold."""
    if not students:
        return set()
    table = tables.result
    query = select(*table.c["student", "submission", "verdicts"]).distinct()
    query = query.where(*tables.about(table, week, students))
    found = set()
    for student, submission, verdicts in db.execute(query):
        for key, (_, _, answer) in json.loads(verdicts).items():
            found.add((student, submission, key, answer))
    return found
