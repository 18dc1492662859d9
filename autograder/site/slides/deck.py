"""A week's slides, and their page for reveal.js."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from ...course.slide_marks import Mark
from ...course.week import Week
from ...pages.render import page
from ..lecture import Block
from .passages import Passage, passages
from .pieces import Kind, Piece, sentences
from .unmarked import FOR_READING, slidefuls, with_key_sentences

WORDS_IN_AN_ADDRESS = 6
# It ends a sentence that the slide does not show. TeX's own `\,` and `\right.` stay.
CLOSING_PUNCTUATION = re.compile(
    r"(?<!\\)(?<!\\right)(?<!\\right )[.,](?=\s*(\\end\{\w+\*?\}\s*)?\$\$\Z)"
)


@dataclass
class Slide:
    point: str
    section: str = ""  # the heading that it is under, unless that is its point
    cues: list[str] = field(default_factory=list)
    pieces: list[Piece] = field(default_factory=list)
    further_notes: list[Piece] = field(default_factory=list)
    address: str = ""

    @property
    def steps(self) -> list[list[Piece]]:
        """What it shows, one key press at a time.

        A label comes with what it labels, and a list with the sentence that announces it.
        """
        steps: list[list[Piece]] = []
        for before, piece in pairwise([Piece(Kind.ASIDE, ""), *self.pieces]):
            if not piece.is_shown:
                continue
            if piece.kind is Kind.LABEL or not steps or not steps[-1][-1].leads_on:
                steps.append([])
            if piece.kind is Kind.LIST and before.kind is Kind.PROSE and before.text.endswith(":"):
                steps[-1].append(Piece(Kind.PROSE, sentences(before.text)[-1]))
            if piece.kind is Kind.FORMULA:
                piece = Piece(Kind.FORMULA, CLOSING_PUNCTUATION.sub("", piece.text))
            steps[-1].append(piece)
        return steps

    @property
    def notes(self) -> str:
        """Its prose. The speaker's column is too narrow for the formulas that the slide shows."""
        texts = []
        for piece in self.pieces:
            if piece.kind is Kind.FORMULA:
                texts.append("*(the formula)*")
            elif piece.kind in (Kind.PROSE, Kind.ASIDE, Kind.LABEL):
                texts.append(piece.text)
        return "\n\n".join(texts + [piece.text for piece in self.further_notes])


def slides_page(week: Week, blocks: list[Block], lesson: list[str], marks: list[Mark]) -> str:
    """For the top of the site, with the figures' files and `_static` beside it."""
    title, *rest = slides(week, blocks, lesson, marks)
    return page("slides", course=week.syllabus.title, week=week.name, title=title, slides=rest)


def slides(week: Week, blocks: list[Block], lesson: list[str], marks: list[Mark]) -> list[Slide]:
    """The first is the title."""
    deck = [Slide(week.syllabus.entry(week.name).title)]
    for passage in passages(blocks, lesson, marks):
        if not passage.mark:
            deck += _unmarked_slides(passage)
        elif passage.mark.point:
            deck.append(_marked_slide(passage, passage.mark.point, passage.mark.cues))
        else:
            words = [piece for piece in passage.pieces if piece.kind is not Kind.FIGURE]
            deck[-1].further_notes += words
    _give_addresses(deck)
    return deck


def _marked_slide(passage: Passage, point: str, cues: list[str]) -> Slide:
    slide = Slide(point, passage.heading, cues, passage.pieces)
    if not cues and not slide.steps:
        picked = with_key_sentences(passage.pieces)
        slide.cues = [piece.text for piece in picked if piece.kind is Kind.SENTENCE]
    return slide


def _unmarked_slides(passage: Passage) -> list[Slide]:
    if FOR_READING.match(passage.heading):
        return []
    return [
        Slide(passage.heading, pieces=with_key_sentences(pieces))
        for pieces in slidefuls(passage.pieces)
    ]


def _give_addresses(deck: list[Slide]) -> None:
    """An address follows the point, so that a link outlasts the adding of other slides."""
    seen: Counter[str] = Counter()
    for slide in deck:
        stem = "-".join(re.findall(r"\w+", slide.point.lower())[:WORDS_IN_AN_ADDRESS])
        if not stem or stem.isdigit():  # reveal.js would read a number as a position
            stem = f"slide-{stem}"
        seen[stem] += 1
        slide.address = stem if seen[stem] == 1 else f"{stem}--{seen[stem]}"
