"""Markdown as the things that a slide can show or leave to its notes."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from ...pages.formulas import Formula, prose_and_formulas
from ...pages.render import PARSER

# While Markdown is cut up, one of these stands for each formula, with its number.
INLINE, DISPLAY, END = "\ue000", "\ue001", "\ue002"
STAND_IN = re.compile(rf"[{INLINE}{DISPLAY}](\d+){END}")
DISPLAYED = re.compile(rf"({DISPLAY}\d+{END})")
LABEL = re.compile(r"\*\*[^*]+\.\*\*")  # as in "**Step 2. Take the logarithm.**"
IMAGE = re.compile(r"!\[[^\]]*\]\([^)]*\)|<img\b[^>]*>")
SENTENCE_END = re.compile(r"""(?<!e\.g)(?<!i\.e)(?<!\b[A-Z])[.?!]["')*]*\s+(?![a-z])""")


class Kind(Enum):
    HEADING = auto()
    PROSE = auto()
    ASIDE = auto()  # a fold, or other HTML
    LABEL = auto()
    SENTENCE = auto()  # picked from the prose, to be shown
    FORMULA = auto()
    LIST = auto()
    TABLE = auto()
    CODE = auto()
    IMAGE = auto()
    FIGURE = auto()


KIND_OF_TOKEN = {
    "heading_open": Kind.HEADING,
    "paragraph_open": Kind.PROSE,
    "bullet_list_open": Kind.LIST,
    "ordered_list_open": Kind.LIST,
    "table_open": Kind.TABLE,
    "fence": Kind.CODE,
    "code_block": Kind.CODE,
}


@dataclass
class Piece:
    kind: Kind
    text: str  # Markdown, or a figure's HTML

    @property
    def is_shown(self) -> bool:
        return self.kind not in (Kind.HEADING, Kind.PROSE, Kind.ASIDE)

    @property
    def leads_on(self) -> bool:
        """Whether it comes in one step with what follows it."""
        return self.kind in (Kind.LABEL, Kind.SENTENCE)


class _SetAside:
    """A text without its formulas, so that nothing in one is taken for a list or a full stop."""

    def __init__(self, markdown: str) -> None:
        self.text = ""
        self.formulas: list[str] = []
        for part in prose_and_formulas(markdown):
            if isinstance(part, Formula):
                self.text += f"{DISPLAY if part.is_display else INLINE}{len(self.formulas)}{END}"
                self.formulas.append(part.source)
            else:
                self.text += part

    def put_back(self, text: str) -> str:
        return STAND_IN.sub(lambda found: self.formulas[int(found[1])], text)


def pieces_of(markdown: str) -> list[Piece]:
    """Its blocks, in order. All that is inside a fold is an aside."""
    aside = _SetAside(markdown)
    lines, open_folds = aside.text.split("\n"), 0
    pieces = []
    tokens = PARSER.parse(aside.text)
    for place, token in enumerate(tokens):
        if token.level or not token.map:  # it is inside a block, or closes one
            continue
        text = "\n".join(lines[slice(*token.map)]).rstrip()
        kind = Kind.ASIDE if open_folds > 0 else KIND_OF_TOKEN.get(token.type, Kind.ASIDE)
        if kind is Kind.HEADING:
            pieces.append(Piece(kind, tokens[place + 1].content))
        elif IMAGE.fullmatch(text) and open_folds <= 0:
            pieces.append(Piece(Kind.IMAGE, text))
        elif kind is Kind.PROSE:
            pieces += _paragraph(text)
        else:
            pieces.append(Piece(kind, text))
        if kind is Kind.ASIDE:
            open_folds += text.count("<details") - text.count("</details")
    return [Piece(piece.kind, aside.put_back(piece.text)) for piece in pieces]


def _paragraph(text: str) -> list[Piece]:
    """Its label, and its words and displayed formulas in turn."""
    pieces = []
    label = LABEL.match(text)
    if label:
        pieces.append(Piece(Kind.LABEL, label[0]))
        text = text[label.end() :]
    for part in filter(str.strip, DISPLAYED.split(text)):
        kind = Kind.FORMULA if DISPLAYED.fullmatch(part) else Kind.PROSE
        pieces.append(Piece(kind, part.strip()))
    return pieces


def sentences(paragraph: str) -> list[str]:
    aside = _SetAside(" ".join(paragraph.split()))
    found, start = [], 0
    for end in SENTENCE_END.finditer(aside.text):
        sentence = aside.text[start : end.end()].strip()
        ends_in_bold_or_code = sentence.count("**") % 2 or sentence.count("`") % 2
        if not ends_in_bold_or_code:
            found.append(sentence)
            start = end.end()
    found.append(aside.text[start:])
    return [aside.put_back(sentence) for sentence in found if sentence]
