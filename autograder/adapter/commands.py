"""Changes to nbgrader's commands: which exchange steps they take, and how `validate` ends."""

import functools
import glob
from typing import Any

from nbgrader.apps import NbGraderAPI, validateapp
from nbgrader.exchange import ExchangeFactory
from nbgrader.validator import Validator

from .patches import is_ours


@functools.cache  # once, although Formgrader loads the configuration for every request
def install(**steps: Any) -> None:
    """`steps` make the exchange's steps, and are named as the factory's methods are."""
    for name, step in steps.items():
        _replace_step(name, step)
    _refuse_without_a_traceback()
    _fail_with_the_notebook()


def _replace_step(name: str, step: Any) -> None:
    """The factory has settings for this, but ngshare's set-up overwrites them."""
    stock = getattr(ExchangeFactory, name)

    def make(factory: ExchangeFactory, *arguments: Any, **named: Any) -> Any:
        if named.get("coursedir") and is_ours(named["coursedir"].root):
            return step(*arguments, **{"parent": factory, **named})
        return stock(factory, *arguments, **named)

    setattr(ExchangeFactory, name, make)


def _refuse_without_a_traceback() -> None:
    """When Formgrader's Unrelease is refused, its log already says why."""
    stock = NbGraderAPI.unrelease

    def unrelease(api: NbGraderAPI, assignment_id: str) -> dict[str, Any]:
        outcome = stock(api, assignment_id)
        if "ExchangeError" in outcome.get("error", ""):
            del outcome["error"]
        return outcome

    NbGraderAPI.unrelease = unrelease


class CountingValidator(Validator):
    def validate(self, filename: str) -> Any:
        complaints = super().validate(filename)
        if complaints:
            self.parent.failures += 1
        return complaints


def _fail_with_the_notebook() -> None:
    """`nbgrader validate` ends with status 0 whatever it finds, and also if it finds no file."""
    stock = validateapp.ValidateApp.start

    def start(app: Any) -> None:
        for pattern in app.extra_args:
            if not glob.glob(pattern):  # noqa: PTH207
                app.fail("%s: there is no such notebook.", pattern)
        app.failures = 0
        stock(app)
        if app.failures:
            app.exit(1)

    validateapp.Validator = CountingValidator
    validateapp.ValidateApp.start = start
