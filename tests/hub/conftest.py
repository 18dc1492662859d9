import os

import pytest
from hub_machine import Machine
from hub_person import Person


@pytest.fixture(scope="module")
def machine():
    assert os.geteuid() == 0, "These tests make Unix accounts. Run them as root."
    machine = Machine()
    try:
        machine.set_up()
        yield machine
    finally:
        machine.remove()


@pytest.fixture(scope="module")
def people(machine, browser):
    """The instructor, a TA and two students."""
    people = [Person(machine, browser, name) for name in ("ines", "tom", "ana", "bo")]
    for person in people:
        person.wait_for_lab()
    return people
