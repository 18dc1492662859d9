"""Cut a lecture into slides."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from ..pages.render import page
from .lecture import Block

PARSER = MarkdownIt("commonmark").enable("table").use(dollarmath_plugin)
LINES, LINE_LENGTH, STEPS = 13, 72, 3
NEXT_STEP = r"\\"  # in a formula of several lines
# What is there to be looked up, and not lectured.
FOR_READING = ("In the libraries", "Further reading")
OPTIONAL_FOLD = re.compile(r"(?s)<details>\s*<summary>Optional.*?</details>")


@dataclass
class Slide:
    title: str
    texts: list[str] = field(default_factory=list)
    picture: str = ""
    description: str = ""


def _pieces(markdown: str) -> Iterator[str]:
    """Its paragraphs, formulas, lists and cards, with a long table cut into runs of rows."""
    if markdown.startswith("<details>"):
        yield from re.findall(r"(?s)<details>.*?</details>", markdown)
        return
    lines = markdown.split("\n")
    for token in PARSER.parse(markdown):
        if token.level == 0 and token.map:
            piece = lines[slice(*token.map)]
            if token.type != "table_open":
                yield from _in_runs_of_steps("\n".join(piece).strip())
                continue
            rows = piece[:2]
            for row in piece[2:]:
                if (
                    len(rows) > 2
                    and row is not piece[-1]
                    and _height("\n".join([*rows, row])) > LINES
                ):
                    yield "\n".join(rows)
                    rows = piece[:2]
                rows.append(row)
            yield "\n".join(rows)


def _in_runs_of_steps(text: str) -> Iterator[str]:
    """A long derivation is cut between its lines. Any other text stays whole."""
    derivation = re.fullmatch(r"(?s)\$\$\s*\\begin\{aligned\}(.*)\\end\{aligned\}\s*\$\$", text)
    if not derivation:
        yield text
        return
    steps = derivation[1].split(NEXT_STEP)
    for first in range(0, len(steps), STEPS):
        run = NEXT_STEP.join(steps[first : first + STEPS])
        yield rf"$$\begin{{aligned}}{run}\end{{aligned}}$$"


def _height(text: str) -> float:
    """Roughly, in lines. The page shrinks a slide that this gets wrong."""
    if text.startswith("$$"):
        return 2.5 + 3 * text.count(NEXT_STEP)
    if text.startswith("<details>"):
        return 1.4
    return 0.5 + sum(
        1 + len(line) // LINE_LENGTH
        for line in text.split("\n")
        if not re.fullmatch(r"[-|: ]*", line)
    )


def slides_page(title: str, blocks: list[Block]) -> str:
    slides, heading = [Slide("")], "Lecture"
    for block in blocks:
        if figure := block.figure:
            slides.append(Slide(heading, [], next(iter(figure.files)), figure.description))
            continue
        for piece in _pieces(OPTIONAL_FOLD.sub("", block.markdown or block.source).strip()):
            if found := re.fullmatch(r"#+ +(.*)", piece):
                heading = found[1]
                continue
            if heading in FOR_READING:
                continue
            last = slides[-1]
            room = LINES + 3 * piece.startswith(
                "$$"
            )  # a formula stays with the words that lead to it
            if (
                last.title != heading
                or last.picture
                or sum(map(_height, [*last.texts, piece])) > room
            ):
                slides.append(Slide(heading))
            slides[-1].texts.append(piece)
    return page("slides", title=title, slides=slides[1:])
