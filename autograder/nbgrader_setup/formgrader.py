"""Formgrader's marking page, with mathematics that needs no network and names that stay text."""

import html
from typing import Any

from jinja2 import DictLoader, pass_context
from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode

from ..pages.render import markdown

NO_MATHJAX = DictLoader({"mathjax.html.j2": "{% macro mathjax(url='') %}{% endmacro %}"})


@pass_context
def _cell_markdown(context: Any, source: str) -> str:
    for name, bundle in context.get("cell", {}).get("attachments", {}).items():
        for kind, data in bundle.items():
            source = source.replace(f"(attachment:{name})", f"(data:{kind};base64,{data.strip()})")
    return str(markdown(source))


class OfflineAndSafe(Preprocessor):
    def preprocess(self, nb: NotebookNode, resources: dict[str, Any]) -> tuple[NotebookNode, dict[str, Any]]:
        assert self.parent
        environment = self.parent.environment
        if NO_MATHJAX not in environment.loader.loaders:
            environment.loader.loaders.insert(0, NO_MATHJAX)
            environment.filters["markdown2html"] = _cell_markdown
        for key in ("student", "first_name", "last_name", "notebook_path"):
            if resources.get(key):
                resources[key] = html.escape(resources[key])
        return nb, resources
