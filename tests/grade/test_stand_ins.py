"""One process runs the references for many students, and keeps nothing of one for the next."""

import contextlib

import pytest
from classroom import needs_isolation

from autograder.grade.stand_ins import StandIns
from autograder.sandbox.launch import ConfinedLauncher
from autograder.sandbox.replies import Reply
from autograder.sandbox.standing_in import Remote, StandIn
from losslab.checking.calling import Outcome

pytestmark = needs_isolation
REFERENCES = """
import numpy as np

def noise():
    return np.random.normal()

class Model:
    def __init__(self, width):
        self.width = width
"""


@pytest.fixture
def stand_ins():
    launcher = ConfinedLauncher([], [], {})
    with contextlib.closing(launcher), contextlib.closing(StandIns(launcher, REFERENCES)) as made:
        yield made


def for_a_new_student(stand_ins, name):
    stand_ins.next_student()
    stand_ins.allow([name], [], seconds=30)

    def ask(request):
        return Outcome.from_json(stand_ins.serve(Reply(**request)))

    return StandIn(ask, name, None)


def test_a_student_cannot_read_an_instance_that_another_made(stand_ins):
    anas = for_a_new_student(stand_ins, "Model")
    anas.send(instance=7, member=None, args=(2.5,))
    assert Remote(anas, 7).width == 2.5

    bos = for_a_new_student(stand_ins, "Model")
    assert not hasattr(Remote(bos, 7), "width")


def test_random_numbers_do_not_depend_on_who_was_graded_before(stand_ins):
    anas = for_a_new_student(stand_ins, "noise")
    first, second = anas.call(), anas.call()
    assert first != second
    assert for_a_new_student(stand_ins, "noise").call() == first
