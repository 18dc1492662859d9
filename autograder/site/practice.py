"""The practice quiz and the recall cards as HTML, which `practice.js` brings to life."""

import json
from string import ascii_lowercase

from markupsafe import Markup

from losslab.quiz import ATTEMPTS, POINTS
from losslab.show import inline
from losslab.stored import CHECKS_FILE

from ..course.questions import Card
from ..pages.formulas import Formula, prose_and_formulas
from ..pages.mathml import typeset
from ..pages.render import page


def quiz_html(handout: dict[str, bytes]) -> str:
    """The questions that the notebook's `practice()` asks, or nothing if it has none."""
    questions = json.loads(handout[CHECKS_FILE])["practice"]
    if not questions:
        return ""
    rules = {"attempts": ATTEMPTS, "points": POINTS, "letters": ascii_lowercase}
    return page("quiz", questions=questions, written=_written, **rules)


def cards_html(deck: list[Card]) -> str:
    return page("cards", deck=deck, written=_written)


def _written(text: str) -> Markup:
    """Plain text with `code` and formulas, as the notebook's quiz shows it."""
    html = ""
    for piece in prose_and_formulas(text.strip()):
        html += typeset([piece])[0] if isinstance(piece, Formula) else inline(piece)
    return Markup(html)
