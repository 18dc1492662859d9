"""A week's `samples.toml`: model-written answers, for tests and generated classes."""

import textwrap
import tomllib

from ..course.week import Week
from .cells import function_text


def sample_answers(week: Week, kind: str) -> dict[str, list[str]]:
    """Each exercise's "right" or "wrong" functions. The reference is the first right one."""
    path = week.folder / "samples.toml"
    samples = tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    answers = {}
    for name, exercise in week.exercises.items():
        head, model = function_text(exercise.reference)
        bodies = [model] if kind == "right" else []
        for body in samples.get(name, {}).get(kind, []):
            bodies.append(textwrap.indent(textwrap.dedent(body).strip("\n"), "    "))
        answers[name] = [f"{head}\n{body}" for body in bodies]
    return answers
