"""Stand in for a lecturer where a passage has no mark, or its mark has nothing to show."""

import math
import re

from .pieces import Kind, Piece, sentences

# What is there to be looked up, and not lectured.
FOR_READING = re.compile(r"(?i)optional\b|recall cards|in the libraries|further reading")
# How much of a slide each kind of piece takes. A formula takes this much for each line.
ROOM = 12
SIZES = {
    Kind.PROSE: 2,
    Kind.LABEL: 1,
    Kind.FORMULA: 3,
    Kind.LIST: 9,
    Kind.CODE: 6,
    Kind.TABLE: 9,
    Kind.IMAGE: 9,
    Kind.FIGURE: 10,
}
MOST_ROWS, MOST_SENTENCES, LONGEST_SENTENCE = 8, 5, 200
# Not the words before or after a displayed formula, nor those that announce one.
WHOLE_SENTENCE = re.compile(r"""[^a-z].*[.?!]["')*]*""")


def slidefuls(pieces: list[Piece]) -> list[list[Piece]]:
    """The pieces in runs that fit a slide. What is shown keeps the words that lead to it."""
    runs: list[list[Piece]] = [[]]
    for group in _with_their_lead_ins(_with_short_tables(pieces)):
        is_only_words = not any(piece.is_shown for piece in group)
        comments_on_it = is_only_words and runs[-1] and runs[-1][-1].is_shown
        overflows = _size(group) and _size(runs[-1] + group) > ROOM
        if runs[-1] and overflows and not comments_on_it:
            runs.append([])
        runs[-1] += group
    return [run for run in runs if _size(run)]


def _size(pieces: list[Piece]) -> int:
    size = 0
    for piece in pieces:
        lines = 1 + piece.text.count(r"\\") if piece.kind is Kind.FORMULA else 1
        size += SIZES.get(piece.kind, 0) * lines
    return size


def _with_their_lead_ins(pieces: list[Piece]) -> list[list[Piece]]:
    groups: list[list[Piece]] = []
    for piece in pieces:
        before = groups[-1][-1].kind if groups else None
        follows_its_label = before is Kind.LABEL and piece.kind is not Kind.LABEL
        follows_its_words = before is Kind.PROSE and piece.is_shown and piece.kind is not Kind.LABEL
        if follows_its_label or follows_its_words:
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return groups


def _with_short_tables(pieces: list[Piece]) -> list[Piece]:
    """A long table goes on over further slides, in even shares, under the same head."""
    found = []
    for piece in pieces:
        lines = piece.text.split("\n")
        head, rows = lines[:2], lines[2:]
        if piece.kind is not Kind.TABLE or not rows:
            found.append(piece)
            continue
        slides = math.ceil(len(rows) / MOST_ROWS)
        share = math.ceil(len(rows) / slides)
        for first in range(0, len(rows), share):
            found.append(Piece(Kind.TABLE, "\n".join(head + rows[first : first + share])))
    return found


def with_key_sentences(pieces: list[Piece]) -> list[Piece]:
    """Show whole sentences in the room that is left: those with a bold term, and then openings."""
    room = (ROOM - _size([piece for piece in pieces if piece.is_shown])) // SIZES[Kind.PROSE]
    everything: list[Piece] = []
    candidates: list[tuple[int, int]] = []  # a rank, and a position in everything
    for piece in pieces:
        in_piece = sentences(piece.text) if piece.kind is Kind.PROSE else []
        for place, sentence in enumerate(in_piece):
            if WHOLE_SENTENCE.fullmatch(sentence) and len(sentence) <= LONGEST_SENTENCE:
                rank = 0 if "**" in sentence else 1 + place
                candidates.append((rank, len(everything)))
                everything.append(Piece(Kind.SENTENCE, sentence))
        everything.append(piece)
    wanted = min(max(room, 0), MOST_SENTENCES)
    left_out = {position for _, position in sorted(candidates)[wanted:]}
    return [piece for position, piece in enumerate(everything) if position not in left_out]
