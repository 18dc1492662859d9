"""Put a lesson's marks back into its lecture, and cut it at each mark and heading.

The lecture's blocks come from the handout, which has passed the gate and holds no marks. So a
slide shows nothing from `lesson.md` itself but its mark.
"""

from dataclasses import dataclass, field
from difflib import SequenceMatcher

from ...course.slide_marks import Mark
from ..lecture import Block, BlockKind
from .pieces import Kind, Piece, pieces_of

Place = tuple[int, int]  # a block, and a line of its source


@dataclass
class Passage:
    heading: str
    mark: Mark | None = None
    pieces: list[Piece] = field(default_factory=list)


def passages(blocks: list[Block], lesson: list[str], marks: list[Mark]) -> list[Passage]:
    """`lesson` is the lines among which the `marks` have their positions."""
    found = [Passage("Lecture")]
    for item in _in_order(blocks, _places(blocks, lesson, marks)):
        last = found[-1]
        if isinstance(item, Mark):
            found.append(Passage(last.heading, item))
        elif item.kind is not Kind.HEADING:
            last.pieces.append(item)
        elif last.pieces:
            found.append(Passage(item.text))
        else:  # so a mark may stand just above its heading
            last.heading = item.text
    return found


def _places(blocks: list[Block], lesson: list[str], marks: list[Mark]) -> dict[Place, list[Mark]]:
    """A mark stands above the first line under it that the handout has too."""
    shown: dict[Place, str] = {}
    for number, block in enumerate(blocks):
        for line, text in enumerate(block.source.split("\n")):
            if text.strip():
                shown[number, line] = text
    places = list(shown)
    matcher = SequenceMatcher(None, lesson, list(shown.values()), autojunk=False)
    place_of: dict[int, Place] = {}
    for in_lesson, in_blocks, length in matcher.get_matching_blocks():
        for offset in range(length):
            place_of[in_lesson + offset] = places[in_blocks + offset]
    found: dict[Place, list[Mark]] = {}
    for mark in marks:
        below = (place for position, place in place_of.items() if position >= mark.position)
        place = next(below, _the_end(blocks))
        found.setdefault(place, []).append(mark)
    return found


def _the_end(blocks: list[Block]) -> Place:
    return len(blocks), 0


def _in_order(blocks: list[Block], marks: dict[Place, list[Mark]]) -> list[Mark | Piece]:
    """The pieces of all blocks, with the marks among them. A mark may cut prose in two."""
    items: list[Mark | Piece] = []
    for number, block in enumerate(blocks):
        lines, done = block.source.split("\n"), 0
        is_prose = block.kind is BlockKind.PROSE
        for line in range(len(lines)):
            if is_prose and (number, line) in marks:
                items += pieces_of("\n".join(lines[done:line]))
                done = line
            items += marks.get((number, line), [])
        if is_prose:
            items += pieces_of("\n".join(lines[done:]))
        elif block.kind is BlockKind.FIGURE:
            items.append(Piece(Kind.FIGURE, block.html))
        elif block.kind is BlockKind.CODE:
            items.append(Piece(Kind.CODE, block.markdown))
    return items + marks.get(_the_end(blocks), [])
