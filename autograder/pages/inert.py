"""Make a student's Markdown harmless in any renderer, nbgrader's own included."""

import re

JOINER = "\u2060"  # invisible, and after "<" it turns a tag into plain text, in code spans too
TAG = r"<(?=[A-Za-z/!?])"
STRANGE_LINK = r"\](?=[(:]\s*+(?!https?:|data:image/(?:png|jpeg|gif|webp);|[\w./-]+\)))"


def inert(markdown: str) -> str:
    return re.sub(f"{TAG}|{STRANGE_LINK}", rf"\g<0>{JOINER}", markdown)
