"""TeX as MathML, which needs no script or network. MathJax reads it, in an embedded engine."""

import html
import re
import threading
import time
from collections.abc import Sequence
from pathlib import Path

import quickjs

from .formulas import Formula

SCRIPTS = ("mathjax.min.js", "letters.js", "convert.js")
SECONDS_FOR_A_FORMULA, SECONDS_FOR_A_TEXT = 1, 5  # of processor time
MOST_MEMORY = 256 * 2**20  # bytes
LONGEST_MATHML = 200_000  # characters
TEXTS_FOR_AN_ENGINE = 500  # MathJax never frees a text's parser, which takes about 100 kB
STYLE = (Path(__file__).parent / "static" / "math.css").read_text(encoding="utf-8")
CLASSES = set(re.findall(r"\.(tex-[a-z-]+)", STYLE))
TAG_NAMES = """math mrow mi mn mo mtext mspace msub msup msubsup mmultiscripts mprescripts mfrac
msqrt mroot mover munder munderover mtable mtr mtd mpadded mphantom"""
ATTRIBUTE_NAMES = """display displaystyle scriptlevel mathvariant mathcolor mathbackground mathsize
stretchy symmetric movablelimits minsize maxsize lspace rspace accent linethickness width height
depth voffset"""
TAGS, ATTRIBUTES = set(TAG_NAMES.split()), set(ATTRIBUTE_NAMES.split())
WRITTEN = re.compile(r'(?s)<span class="tex-(?P<kind>\w+)" data-tex="(?P<tex>[^"]*)".*?</span>')

_of_this_thread = threading.local()  # an engine works only in the thread that made it


def _engine() -> quickjs.Context:
    """This thread's engine, for one more text. It is replaced when it has had its share."""
    if not getattr(_of_this_thread, "texts_left", 0):
        engine = quickjs.Context()
        engine.set_memory_limit(MOST_MEMORY)
        for name in SCRIPTS:
            engine.eval((Path(__file__).parent / "mathjax" / name).read_text(encoding="utf-8"))
        engine.set_time_limit(SECONDS_FOR_A_FORMULA)
        _of_this_thread.engine, _of_this_thread.texts_left = engine, TEXTS_FOR_AN_ENGINE
    _of_this_thread.texts_left -= 1
    return _of_this_thread.engine


def typeset(formulas: Sequence[Formula]) -> list[str]:
    """The HTML of one text's formulas. A macro that one defines lasts to the end of that text."""
    if not formulas:
        return []
    engine = _engine()
    engine.get("begin")(any(r"\require{physics}" in formula.tex for formula in formulas))
    give_up_at = time.thread_time() + SECONDS_FOR_A_TEXT
    written = []
    for formula in formulas:
        mathml = _converted(engine, formula) if time.thread_time() < give_up_at else None
        tex = f'data-tex="{html.escape(formula.tex)}"'
        if mathml is None:
            written.append(f"<code>{html.escape(formula.source)}</code>")
        elif formula.is_display:  # it may scroll sideways, so a keyboard has to reach it
            written.append(f'<span class="tex-display" {tex} tabindex="0">{mathml}</span>')
        else:
            written.append(f'<span class="tex-inline" {tex} dir="ltr">{mathml}</span>')
    return written


def _converted(engine: quickjs.Context, formula: Formula) -> str | None:
    try:
        mathml = engine.get("convert")(formula.tex, formula.is_display)
    except (quickjs.JSException, UnicodeError):
        return None
    return mathml if len(mathml) <= LONGEST_MATHML else None


def back_to_tex(page: str) -> str:
    """For a notebook's output. JupyterLab strips MathML from that, and typesets TeX itself."""

    def delimited(found: re.Match[str]) -> str:
        tex = html.escape(html.unescape(found["tex"]))
        formula = rf"\[{tex}\]" if found["kind"] == "display" else rf"\({tex}\)"
        return f'<span dir="ltr">{formula}</span>'

    return WRITTEN.sub(delimited, page)
