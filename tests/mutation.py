"""A reference's mutants: the edits that the hints' search tries, and numbers that are 1% off."""

import ast

from losslab.hints.edits import small_edits, variants


def _nudged(node):
    if isinstance(node, ast.Constant) and type(node.value) is float:
        yield ast.Constant(node.value * 1.01)


def mutants(source):
    """Every small change to a `def` with a docstring."""
    function = ast.parse(source).body[0]
    del function.body[0]
    edited = [edit.function for edit in small_edits(function)]
    edited += [variant for _, variant in variants(function, _nudged)]
    return sorted(set(map(ast.unparse, edited)) - {ast.unparse(function)})
