"""Close a week by hand, so that its answers may go out, or open it again."""

from .. import dates
from ..ledger.ledger import Ledger
from ..problem import Problem
from ..records.facts import Closing


def close(ledger: Ledger, name: str, reopen: bool) -> None:
    terms = ledger.terms(name)
    if not reopen and terms.last_deadline and terms.last_deadline > ledger.now:
        raise Problem(
            f"Students have until {dates.to_the_minute(terms.last_deadline)} for {name}. "
            "Close it after that, or change the date first."
        )
    is_a_change = bool(terms.closings) if reopen else terms.closed is None
    if is_a_change:
        with ledger.transaction():
            ledger.catch_up_on_the_class(name)  # so that the log tells this change from others
            with ledger.week(name, students=[]) as week:
                week.add(Closing(is_closed=not reopen, by=ledger.who))
            ledger.catch_up_on_the_class(name)
