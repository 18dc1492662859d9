"""Name each item as a reader would, by the heading that it stands under in the handout."""

import re
from collections import Counter

from markdown_it import MarkdownIt

from ..course.outline import FOR_A_MARKER, Item, Kind, in_words
from ..grade.bundle import Master

POINTS = re.compile(r"\s*[(\[][\d.]+ *(?:points?|pts?|marks?)[)\]]", re.IGNORECASE)
DEFINITION = re.compile(r"(?m)^(?:def|class) (\w+)")


def give_titles(master: Master) -> None:
    headings, heading = {}, in_words(master.name).capitalize()
    for cell in master.cells:
        if cell.kind == "markdown" and not cell.is_slot:
            heading = _last_heading(cell.released) or heading
        if cell.item:
            headings[cell.item.key] = heading
    items_under = Counter(headings.values())
    for item in master.items:
        heading = headings[item.key]
        description = _description(item, master)
        is_plain = items_under[heading] == 1 and item.kind not in {Kind.OPINION, *FOR_A_MARKER}
        if item.concept:
            item.title = description.capitalize()
        elif is_plain or description.lower() in heading.lower():
            item.title = heading
        else:
            item.title = f"{heading}: {description}"
    _number_repeats(master.items)


def _last_heading(markdown: str) -> str:
    """As plain text."""
    tokens, heading = MarkdownIt().parse(markdown), ""
    for token, content in zip(tokens, tokens[1:], strict=False):
        if token.type == "heading_open":
            words = [part.content for part in content.children or () if part.type != "html_inline"]
            heading = "".join(words)
    return re.sub(r"[$\\]", "", POINTS.sub("", heading)).strip(" :.")


def _description(item: Item, master: Master) -> str:
    """An ordinary test is known by the function that it tests, if the handout names one."""
    if item.kind is Kind.ASSERTS:
        for cell in master.cells:
            if cell.name in item.slots and (defined := DEFINITION.search(cell.released)):
                return f"{in_words(defined[1])}, test"
    return item.description


def _number_repeats(items: list[Item]) -> None:
    uses, so_far = Counter(item.title for item in items), Counter[str]()
    for item in items:
        if uses[item.title] > 1:
            so_far[item.title] += 1
            after_a_number = item.title[-1].isdigit()
            item.title += f"{', part' if after_a_number else ''} {so_far[item.title]}"
