"""The scripts and styles that are added to Formgrader's pages. They run after its own."""

from pathlib import Path

STATIC = Path(__file__).parent / "static"


def _inline(tag: str, *names: str) -> str:
    texts = [(STATIC / name).read_text(encoding="utf-8") for name in names]
    return "".join(f"<{tag}>\n{text}</{tag}>\n" for text in texts)


def list_head() -> str:
    return _inline("style", "lists.css") + _inline("script", "lists.js", "forms.js")


def marking_head() -> str:
    return _inline("style", "marking.css") + _inline("script", "saving.js", "place.js")
