"""The code of the two lessons that train a network, for tests that run it with other seeds."""

import functools
import inspect
import re

import numpy as np
from lessons import figures_of, week

from losslab import load
from reference import calibration, evidence, losses, network, spread


@functools.cache
def definitions_in(name):
    """A lesson's functions and data on top of the references. Code under `ready` is skipped."""
    names = {"np": np, "load": load, "ready": lambda *functions: False, "figures": figures_of(name)}
    for module in (evidence, losses, spread, network, calibration):
        for key, value in vars(module).items():
            if callable(value):
                names[key] = inspect.unwrap(value)
    lesson = (week(name).folder / "lesson.md").read_text()
    for cell in re.findall(r"```python\n(.*?)```", lesson, re.DOTALL):
        if "def " in cell or "= load(" in cell:
            exec(cell, names)
    return names
