"""Find the formulas in Markdown, by JupyterLab's rules.

A formula is between `$`, `$$`, `\\\\(` or `\\\\[` and its partner, or is a bare environment. Spaces
and digits beside a dollar sign make no difference. It never runs over a blank line, and it does
not end inside braces. Code holds no formulas.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

CLOSERS = {"$": "$", "$$": "$$", r"\\(": r"\\)", r"\\[": r"\\]"}
FENCED_CODE = r"^[ ]{0,3}(?P<fence>`{3,}+|~{3,}+)[^`\n]*+\n(?s:.*?)(?:^[ ]{0,3}(?P=fence)|\Z)"
CODE_SPAN = r"(?<!`)(?P<ticks>`++)[^\n]*?[^`\n](?P=ticks)(?!`)"
OPENER = r"(?P<opener>\$\$?|\\\\[(\[]|\\begin\{[A-Za-z]+\*?\})"
IN_PROSE = re.compile(rf"{FENCED_CODE}|{CODE_SPAN}|\\\\?\$|\\`|{OPENER}", re.MULTILINE)
IN_A_FORMULA = re.compile(r"\\\\[)\]]|\\(?:begin|end)\{[A-Za-z]+\*?\}|\\[^\n]|[${}]|\n[ \t]*\n")
LONGEST = 10_000  # characters in a formula
MOST_UNCLOSED = 200  # each costs a search, so the rest of such a text is left as prose
TWICE_ESCAPED_DOLLAR = r"\\$"  # once for Markdown and once for MathJax


@dataclass(frozen=True)
class Formula:
    source: str  # with its delimiters
    tex: str
    is_display: bool


def prose_and_formulas(text: str) -> Iterator[str | Formula]:
    """The whole text, in order."""
    done = 0  # how much of the text has been given out
    position = 0  # how much has been searched
    unclosed = 0
    while unclosed < MOST_UNCLOSED:
        found = IN_PROSE.search(text, position)
        if not found:
            break
        position, opener = found.end(), found["opener"]
        if found[0] == TWICE_ESCAPED_DOLLAR:
            yield text[done : found.start()]
            done = found.start() + 1  # one backslash is dropped
        if not opener:
            continue
        end = _end(text, position, opener)
        if not end:
            unclosed += 1
            continue
        yield text[done : found.start()]
        yield _formula(text[found.start() : end], opener)
        done = position = end
    yield text[done:]


def _end(text: str, start: int, opener: str) -> int | None:
    """Where the formula ends. If its braces never balance, it is still one, and will not parse."""
    closer = CLOSERS.get(opener) or opener.replace("begin", "end", 1)
    depth, unbalanced_end = 0, None
    for found in IN_A_FORMULA.finditer(text, start, start + LONGEST):
        if text.startswith(closer, found.start()):
            if not depth:
                return found.start() + len(closer)
            unbalanced_end = found.start() + len(closer)
            if opener not in CLOSERS:
                depth -= 1  # an environment inside one of the same name
        elif found[0] in ("{", opener):
            depth += 1
        elif found[0] == "}":
            depth = max(depth - 1, 0)
        elif found[0].startswith("\n"):
            break
    return unbalanced_end


def _formula(source: str, opener: str) -> Formula:
    if opener not in CLOSERS:
        return Formula(source, source, is_display=True)
    return Formula(source, source[len(opener) : -len(opener)], opener in ("$$", r"\\["))
