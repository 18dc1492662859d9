"""Name each item as a reader would, by the heading that it stands under in the handout."""

import re
from collections import Counter
from itertools import pairwise

from markdown_it import MarkdownIt

from ..course.outline import FOR_A_MARKER, Item, Kind, in_words
from ..grade.bundle import Master

POINTS = re.compile(r"\s*[(\[][\d.]+ *(?:points?|pts?|marks?)[)\]]", re.IGNORECASE)
MARKDOWN = MarkdownIt()
DEFINITION = re.compile(r"(?m)^(?:def|class) (\w+)")


def give_titles(master: Master) -> None:
    headings = _headings_above_items(master)
    items_under = Counter(headings.values())
    for item in master.items:
        heading = headings[item.key]
        description = _description(item, master)
        is_alone = items_under[heading] == 1
        needs_describing = item.kind is Kind.OPINION or item.kind in FOR_A_MARKER
        if item.concept:
            item.title = description.capitalize()
        elif (is_alone and not needs_describing) or description.lower() in heading.lower():
            item.title = heading
        else:
            item.title = f"{heading}: {description}"
    _number_repeats(master.items)


def _headings_above_items(master: Master) -> dict[str, str]:
    """By each item's key. Above the first heading, the notebook's name stands in."""
    headings = {}
    heading = in_words(master.name).capitalize()
    for cell in master.cells:
        if cell.kind == "markdown" and not cell.is_slot:
            heading = _last_heading(cell.released) or heading
        if cell.item:
            headings[cell.item.key] = heading
    return headings


def _last_heading(markdown: str) -> str:
    """As plain text."""
    heading = ""
    for token, content in pairwise(MARKDOWN.parse(markdown)):
        if token.type == "heading_open":
            words = [part.content for part in content.children or () if part.type != "html_inline"]
            heading = "".join(words)
    return re.sub(r"[$\\]", "", POINTS.sub("", heading)).strip(" :.")


def _description(item: Item, master: Master) -> str:
    """An ordinary test is known by the function that it tests, if the handout names one."""
    if item.kind is Kind.ASSERTS:
        for cell in master.cells:
            defined = DEFINITION.search(cell.released)
            if defined and cell.name in item.slots:
                return f"{in_words(defined[1])}, test"
    return item.description


def _number_repeats(items: list[Item]) -> None:
    uses = Counter(item.title for item in items)
    so_far: Counter[str] = Counter()
    for item in items:
        if uses[item.title] > 1:
            so_far[item.title] += 1
            before_the_number = ", part " if item.title[-1].isdigit() else " "
            item.title += f"{before_the_number}{so_far[item.title]}"
