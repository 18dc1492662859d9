"""A Sphinx extension that writes formulas as MathML, so that the site loads no outside script."""

from typing import Any

from docutils import nodes

from ..pages.formulas import Formula
from ..pages.mathml import typeset


def _write(translator: Any, node: nodes.Element) -> None:
    tex, is_display = node.astext(), isinstance(node, nodes.math_block)
    translator.body += typeset([Formula(tex, tex, is_display)])
    raise nodes.SkipNode


def setup(app: Any) -> None:
    app.add_html_math_renderer("mathml", (_write, None), (_write, None))
