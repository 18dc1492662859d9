"""Answers are kept back for as long as late work earns something, whatever the rules are."""

from datetime import timedelta

import pytest

from autograder.course.late import DAY, Late


@pytest.mark.parametrize(
    ("settings", "longest"),
    [
        ({}, None),
        ({"cutoff_days": 0}, timedelta()),
        ({"cutoff_days": 0, "grace_hours": 2}, timedelta(hours=2)),
        ({"share_per_day": 0.1}, 9 * DAY),
        ({"share_per_day": 1 / 3}, 2 * DAY),
        ({"share_per_day": 0.1, "cutoff_days": 1.5}, 1.5 * DAY),
    ],
)
def test_the_longest_delay_that_earns_something(settings, longest):
    assert Late(**settings).longest_delay() == longest


def test_a_new_rule_reaches_the_gate_and_the_log():
    class Capped(Late):
        most_lost: float = 1

        def share_lost(self, delay):
            return min(super().share_lost(delay), self.most_lost)

    as_before, capped = Capped(share_per_day=0.1), Capped(share_per_day=0.1, most_lost=0.5)
    assert (as_before.longest_delay(), capped.longest_delay()) == (9 * DAY, None)
    assert as_before.for_the_log() == Late(share_per_day=0.1).for_the_log() == [0, 0.1, None]
    assert capped.for_the_log() != as_before.for_the_log()
