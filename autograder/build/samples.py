"""A week's `samples.toml`: model-written answers, for tests and generated classes."""

import textwrap
import tomllib

from ..course.week import Week
from ..decoding import read_source
from .model_answers import SOLUTION, unmarked
from .week_answers import model_answers


def sample_answers(week: Week, kind: str) -> dict[str, list[str]]:
    """Each exercise's "right" or "wrong" answers. The reference is the first right one."""
    samples = {}
    if (week.folder / "samples.toml").exists():
        samples = tomllib.loads(read_source(week.folder / "samples.toml"))
    models = model_answers(week)
    answers = {}
    for name in week.exercises:
        answers[name] = [unmarked(models[name])] if kind == "right" else []
        for sample in samples.get(name, {}).get(kind, []):
            answers[name].append(_written_into(models[name], textwrap.dedent(sample).strip("\n")))
    return answers


def _written_into(model: str, sample: str) -> str:
    """A sample is a function's body, a variable's cell, or a whole class."""
    if sample.startswith("class "):
        return sample
    return SOLUTION.sub(lambda block: textwrap.indent(sample, block[1]), model)
