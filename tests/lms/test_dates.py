"""Dates as people and other systems write them."""

from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from nbgrader.utils import parse_utc

from autograder import dates
from autograder.course.syllabus import SYLLABUS_FILE, read_syllabus
from autograder.files import write
from autograder.ledger.folders import stamp_of, with_stamp
from autograder.problem import Problem
from autograder.records.facts import Arrival
from autograder.records.terms import Terms


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2027-02-01", date(2027, 2, 1)),
        ("2027/2/1", date(2027, 2, 1)),
        ("13/02/2027", date(2027, 2, 13)),
        ("2/13/27", date(2027, 2, 13)),
        ("02/02/2027", date(2027, 2, 2)),
        ("1 Feb 2027", date(2027, 2, 1)),
        ("Feb 1, 2027 5pm", datetime(2027, 2, 1, 17)),
        ("2027-02-01 00:00", datetime(2027, 2, 1)),
        ("2027年02月1日 星期一 22:05", datetime(2027, 2, 1, 22, 5)),
        ("2027. február 1., hétfő, 22:05", datetime(2027, 2, 1, 22, 5)),
        ("2027-02-01T10:00:00.25+02:00", datetime(2027, 2, 1, 8, 0, 0, 250_000, UTC)),
    ],
)
def test_a_day_stays_a_day_and_a_time_a_time(text, expected):
    assert dates.read(text) == expected


@pytest.mark.parametrize("text", ["01/02/2027", "1.2.2027 10:00", "01-02-27"])
def test_the_order_of_day_and_month_is_never_guessed(text):
    with pytest.raises(dates.UnclearDate, match="either way round"):
        dates.read(text)


@pytest.mark.parametrize("text", ["2027-13-01", "2027-02-30", "13 February", "tomorrow", "46419"])
def test_no_date_is_made_up(text):
    with pytest.raises(dates.UnclearDate, match="cannot be read"):
        dates.read(text)


def due_in(root, value):
    write(root / SYLLABUS_FILE, f'title=""\ntime_zone="UTC"\n[weeks.w]\ntitle=""\ndue={value}')
    return read_syllabus(root).due("w")


def test_a_syllabus_reads_dates_as_a_list_does(tmp_path):
    for value in ("2027-09-06", '"2027-09-06"', '"6 September 2027"'):
        assert due_in(tmp_path, value) == datetime(2027, 9, 6, 23, 59, 59, tzinfo=UTC)
    for value, said in (('"06/09/2027"', "either way round"), ("20270906", "cannot be read")):
        with pytest.raises(Problem, match=said):
            due_in(tmp_path, value)


def time_of(stamp, terms):
    return terms.time_of(with_stamp(Arrival(submission=""), stamp))


@pytest.mark.parametrize(("zone", "name"), [("Asia/Kolkata", "IST"), ("Asia/Shanghai", "CST")])
def test_a_name_that_zones_share_means_the_courses_own(zone, name):
    moment = time_of(f"2027-02-01 23:00:00.000000 {name}", Terms(zone=ZoneInfo(zone)))
    assert moment == datetime(2027, 2, 1, 23, tzinfo=ZoneInfo(zone))


@pytest.mark.parametrize("name", ["UTC", "EST", "EDT", "CET", "CEST", "PST"])
def test_a_plain_course_reads_a_zone_as_nbgrader_read_that_of_the_due_date(name):
    stamp = f"2027-02-01 23:00:00 {name}"
    moment = time_of(stamp, Terms(zone=ZoneInfo("UTC"), follows_nbgrader=True))
    assert moment == parse_utc(stamp).replace(tzinfo=UTC)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_timestamp_in_any_encoding(encoding):
    stamp = "2027-02-01 23:00:00 UTC"
    assert stamp_of({"timestamp.txt": f"{stamp}\r\n".encode(encoding)}) == stamp
