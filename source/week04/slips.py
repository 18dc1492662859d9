"""A mistake that several of week 4's exercises share."""

from losslab.declare import Function, Mistake


def exchanged(reference: Function) -> Mistake:
    """The right weights and intercept, returned in the wrong order."""
    return Mistake(
        "swapped_results",
        "the two results have changed places. The weights' part comes first, then the intercept's.",
        lambda *args: reference(*args)[::-1],
    )
