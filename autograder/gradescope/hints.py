"""All that students read about their code comes from a second run, in which nothing is hidden.

Code that has met a hidden test can put it into any error's text, and students may upload as often
as they like. So of the run that gives the scores, no word is shown.
"""

import copy

from ..course.outline import QUESTIONS, Kind
from ..course.submitted import Submitted, Unreadable
from ..feedback.section import is_explained
from ..grade.bundle import Bundle
from ..grade.find import find
from ..grade.result import Held, Status
from ..grade.submission import grade_submission
from ..sandbox.backends import Isolation

Hints = dict[str, str]  # by the item's key


def notes_on_files(bundle: Bundle, submitted: Submitted) -> list[str]:
    """What was not run, or why nothing could be. None of the student's code has a say in it."""
    if isinstance(submitted, Unreadable):
        return [f"Nothing could be graded: {submitted}."]
    try:
        return find(bundle, submitted).notes
    except Held as held:
        return [f"Nothing could be graded: {held}. Mend that, and upload again."]


def find_hints(bundle: Bundle, submitted: Submitted, isolation: Isolation) -> Hints:
    graded = grade_submission(_without_secrets(bundle), submitted, "", isolation)
    hints = {}
    for item in bundle.items:
        seen = graded.result.items[item.key]
        if item.kind in QUESTIONS and (is_explained(item, seen) or seen.status is Status.HELD):
            continue  # either would tell of the key
        if seen.status is Status.CORRECT:
            hints[item.key] = "It passes the check in your notebook, but not the hidden one."
            continue
        lines = [seen.message]
        if later := graded.later_hints.get(item.name):
            lines += [f"\n{title}\n{text}" for title, text in later.stages.items()]
        hints[item.key] = "\n".join(lines)
    return hints


def _without_secrets(bundle: Bundle) -> Bundle:
    """With only the tests and the inputs that students have."""
    public = copy.deepcopy(bundle)
    public.secret, public.visible_only, public.locates = "", True, True
    for master in public.masters:
        for cell in master.cells:
            if cell.item and cell.item.kind is Kind.ASSERTS:
                cell.source = cell.released
    return public
