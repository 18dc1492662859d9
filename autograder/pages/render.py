"""Markdown as sanitised HTML. Mathematics becomes MathML, which needs no script or network."""

import dataclasses
import functools
import html
import re
import secrets
from pathlib import Path
from typing import Any

import nh3
from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from losslab.show import inline

from ..rounding import points_text
from ..words import counted
from . import mathml
from .formulas import Formula, prose_and_formulas
from .inert import JOINER, inert


def _without_links_to_data(tag: str, attribute: str, value: str) -> str | None:
    """A picture may be a `data:` address. A link may not, since that could be a whole page."""
    if attribute == "href" and "data:" in value.lower():
        return None
    return value


MATH_STYLE = mathml.STYLE
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
CLEANER = nh3.Cleaner(
    tags={*nh3.ALLOWED_TAGS, *mathml.TAGS},
    attributes={
        **nh3.ALLOWED_ATTRIBUTES,
        **dict.fromkeys(mathml.TAGS, mathml.ATTRIBUTES),
        "span": {"data-tex"},
        "*": {"dir"},
    },
    tag_attribute_values={"span": {"tabindex": {"0"}}},
    allowed_classes=dict.fromkeys(["span", *mathml.TAGS], mathml.CLASSES),
    url_schemes={"http", "https", "mailto", "data"},
    attribute_filter=_without_links_to_data,
)
# While Markdown is read, this stands for a formula, with its number. No text can hold it by chance.
STAND_IN = f"@{secrets.randbits(64)}"
STAND_INS = re.compile(rf"{STAND_IN}-(\d+)@")
CODE_OR_TAG = re.compile(r"(?s)<code\b.*?(?:</code>|\Z)|<[^<>]*>")
TAKE_THEIR_OWN_DIRECTION = (
    "paragraph_open",
    "heading_open",
    "bullet_list_open",
    "ordered_list_open",
)
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


@functools.lru_cache(maxsize=1024)
def markdown(text: str) -> Markup:
    """As in JupyterLab, formulas are set aside first, so that Markdown changes nothing in them."""
    prose = ""
    formulas: list[Formula] = []
    for piece in prose_and_formulas(text.replace("\r\n", "\n")):
        if isinstance(piece, Formula):
            prose += f"{STAND_IN}-{len(formulas)}@"
            formulas.append(piece)
        else:
            prose += piece
    unsafe = _put_back(formulas, _html(prose))
    return Markup(CLEANER.clean(unsafe).replace(JOINER, ""))


def _html(prose: str) -> str:
    tokens = PARSER.parse(prose)
    if RIGHT_TO_LEFT.search(prose):
        for token in tokens:
            if token.type in TAKE_THEIR_OWN_DIRECTION:
                token.attrSet("dir", "auto")
    return PARSER.renderer.render(tokens, PARSER.options, {})


def _put_back(formulas: list[Formula], page: str) -> str:
    """Those that turn out to be in indented code, or in a link's address, go back as they were."""

    def as_typed(found: re.Match[str]) -> str:
        return STAND_INS.sub(lambda at: html.escape(formulas[int(at[1])].source), found[0])

    page = CODE_OR_TAG.sub(as_typed, page)
    wanted = [formulas[int(number)] for number in STAND_INS.findall(page)]
    written = iter(mathml.typeset([_as_tex(formula) for formula in wanted]))
    return STAND_INS.sub(lambda _: next(written), page)


def _as_tex(formula: Formula) -> Formula:
    return dataclasses.replace(formula, tex=formula.tex.replace(JOINER, ""))


def one_line(text: str) -> Markup:
    """For a heading or a list's item. It is no block, even if it starts with "1." or "#"."""
    paragraph = str(markdown(f"&#32;{text}"))  # a space that Markdown does not skip
    return Markup(re.sub(r"\A<p\b[^>]*> ?|</p>\s*\Z", "", paragraph))


def message(text: str) -> Markup:
    """A hint as a sentence. It may quote the student's code, so it is never read as Markdown."""
    return Markup(inline(text[:1].upper() + text[1:]))


@functools.cache
def static(name: str) -> Markup:
    """A style sheet or script of ours, to go inside a page."""
    return Markup((Path(__file__).parent / "static" / name).read_text(encoding="utf-8"))


TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(
    markdown=markdown,
    students_markdown=lambda text: markdown(inert(text)),
    one_line=one_line,
    message=message,
    counted=counted,
    points=points_text,
    words=lambda name: name.replace("_", " "),
)
TEMPLATES.globals.update(static=static)


def page(template: str, **values: Any) -> str:
    """Fill in one of `templates`."""
    return TEMPLATES.get_template(f"{template}.html").render(
        math_style=Markup(MATH_STYLE), **values
    )
