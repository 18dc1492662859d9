"""A reference's mutants: the edits that the hints' search tries, and numbers that are 1% off."""

import ast
import re

from losslab.hints.edits import small_edits
from losslab.hints.trees import variants

# numpy would unfold such a list until no memory is left.
HOLDS_ITSELF = re.compile(r"\b(\w+)\.append\(\1\)")


def _nudged(node):
    if isinstance(node, ast.Constant) and type(node.value) is float:
        yield ast.Constant(node.value * 1.01)


def _compiles(source):
    try:
        compile(source, "<mutant>", "exec")
    except SyntaxError:  # such as a `break` outside a loop
        return False
    return True


def mutants(source):
    """Every small change to a `def` with a docstring."""
    function = ast.parse(source).body[0]
    del function.body[0]
    edits = [*small_edits(function), *variants(function, _nudged)]
    changed = {ast.unparse(edit.function) for edit in edits} - {ast.unparse(function)}
    return sorted(text for text in changed if _compiles(text) and not HOLDS_ITSELF.search(text))
