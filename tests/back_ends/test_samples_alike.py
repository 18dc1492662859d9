"""Each sample answer gets the same score under `wasm` as under `kernel`.

A seeded share of the notebooks is tried, or with LOSSLAB_ALL_SAMPLES=1 all of them.
"""

import contextlib
import os
import random

import pytest
from classroom import Classroom, needs_isolation
from lessons import WEEKS, week

from autograder.build.samples import sample_answers
from autograder.bundling.make import make_bundle
from autograder.course.folder import Course
from autograder.course.staff_code import staff_code
from autograder.course.trials import hidden_trial
from autograder.grade.functions import FunctionJudge
from autograder.grade.grader import Grader
from autograder.grade.own_solution import solved
from autograder.grade.run import Run
from autograder.sandbox.backends import Isolation
from autograder.sandbox.process import Stopped
from autograder.sandbox.session import Session

pytestmark = needs_isolation
GRADED = [name for name in WEEKS if name.startswith(("week", "midterm", "project"))]
CHOSEN = GRADED if os.environ.get("LOSSLAB_ALL_SAMPLES") else random.Random(0).sample(GRADED, 3)


def scores_under(back_end, bundle):
    """One process runs the solved notebook, and then takes each sample in its exercise's place."""
    right, wrong = (sample_answers(week(bundle.week), kind) for kind in ("right", "wrong"))
    grader, scores = Grader(bundle, Isolation(back_end)), {}
    session = Session(grader.launcher, bundle.supplies, fresh=True)
    with (
        contextlib.closing(grader),
        contextlib.closing(session),
        staff_code(grader.launcher.home / "course"),
    ):
        run = Run(grader.shared, solved(bundle.masters[0]), session, "")
        run.from_top_to_bottom()
        exercises = grader.shared.week.exercises
        for name, exercise in exercises.items():
            trial = hidden_trial(exercise, "a fixed secret", "ana")
            for source in (*wrong[name], *reversed(right[name])):  # the reference comes last
                with contextlib.suppress(Stopped):
                    session.cell(f"{name} = None\n{source}", bundle.cell_seconds, go_on=True)
                judge = FunctionJudge(session, grader.shared.stand_ins, exercises)
                verdict = judge.judge(exercise, trial, [], None).verdict
                scores[source] = (verdict.share, verdict.status == "held")
    return scores


@pytest.mark.parametrize("name", CHOSEN)
def test_every_sample_answer_gets_the_same_score(tmp_path, name):
    bundle = make_bundle(Course(Classroom.new(tmp_path).root), name)
    kernel, wasm = scores_under("kernel", bundle), scores_under("wasm", bundle)
    print(f"{name}: {len(kernel)} answers")
    assert {(0, False), (1, False)} <= set(kernel.values())
    assert [(code, kernel[code], wasm[code]) for code in kernel if kernel[code] != wasm[code]] == []
