"""A Sphinx extension that writes formulas as MathML, so that the site loads no outside script."""

from typing import Any

from docutils import nodes

from ..pages.render import mathml


def _inline(translator: Any, node: nodes.Element) -> None:
    translator.body.append(mathml(node.astext(), {"display_mode": False}))
    raise nodes.SkipNode


def _block(translator: Any, node: nodes.Element) -> None:
    formula = mathml(node.astext(), {"display_mode": True})
    translator.body.append(
        f'<div style="overflow: auto hidden; padding: .5em 0" tabindex="0">{formula}</div>'
    )
    raise nodes.SkipNode


def setup(app: Any) -> None:
    app.add_html_math_renderer("mathml", (_inline, None), (_block, None))
