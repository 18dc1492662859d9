"""A Sphinx extension that gives each passage an address, and lists them all for `search.js`."""

import html
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes

from ..pages.formulas import Formula
from ..pages.mathml import typeset

NOT_ON_ONE_LINE = re.compile(r"<(msub|msup|mfrac|msqrt|mroot|mover|munder|mtable)")


def _passages(doctree: nodes.Node) -> Iterator[nodes.Element]:
    """Headings, paragraphs, cells of code and rows of tables, in order."""
    for node in doctree.findall(nodes.Element):
        is_cell = isinstance(node.parent, nodes.entry)
        kinds = nodes.title | nodes.paragraph | nodes.literal_block | nodes.row
        if isinstance(node, kinds) and not is_cell:
            yield node


def _text(node: nodes.Node) -> str:
    if isinstance(node, nodes.math):
        mathml = typeset([Formula(node.astext(), node.astext(), False)])[0]
        if NOT_ON_ONE_LINE.search(mathml):  # as plain text it would be another formula
            return "…"
        return html.unescape(re.sub(r"<[^>]*>", "", mathml.replace("<mspace", " <mspace")))
    if isinstance(node, nodes.raw):
        return ""
    if isinstance(node, nodes.Text):
        return node.astext()
    between = " · " if isinstance(node, nodes.row) else ""
    return between.join(map(_text, node.children))


def _give_addresses(app: Any, doctree: nodes.document) -> None:
    for number, node in enumerate(_passages(doctree)):
        node["ids"].append(f"p{number}")


def _write_index(app: Any, error: Exception | None) -> None:
    if error:
        return
    pages = []
    for name in app.env.toctree_includes["index"]:
        passages = []
        for node in _passages(app.env.get_doctree(name)):
            text = " ".join(_text(node).split())
            passages.append([node["ids"][-1], isinstance(node, nodes.title), text])
        pages.append({"address": f"{name}.html", "passages": passages})
    script = f"const PAGES = {json.dumps(pages, ensure_ascii=False)};\n"
    Path(app.outdir, "passages.js").write_text(script, encoding="utf-8")


def setup(app: Any) -> None:
    app.connect("doctree-read", _give_addresses, priority=900)  # after the menu has its headings
    app.connect("build-finished", _write_index)
