"""Small changes to a function's code, one at a time."""

import ast
import copy

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.FloorDiv: [ast.Mod, ast.Div],
    ast.BitAnd: [ast.BitOr],
    ast.USub: [ast.UAdd],
    ast.Invert: [ast.UAdd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.GtE, ast.LtE],
    ast.LtE: [ast.Gt, ast.Lt],
    ast.Gt: [ast.LtE, ast.GtE],
    ast.GtE: [ast.Lt, ast.Gt],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq],
}
CALLS = {
    "sum": ["mean", "max"],
    "mean": ["sum", "median"],
    "median": ["mean"],
    "max": ["min"],
    "min": ["max"],
    "argmin": ["argmax"],
    "argmax": ["argmin"],
    "std": ["var"],
    "var": ["std"],
    "sqrt": ["abs"],
    "log": ["log10"],
    "exp": ["exp2"],
    "prod": ["sum"],
    "maximum": ["minimum"],
    "minimum": ["maximum"],
    "zeros": ["ones"],
    "ones": ["zeros"],
    "pi": ["e"],
}


def _with(node, **fields):
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _replacements(node, parameters):
    """What could stand in the place of this node."""
    for operator in OPERATORS.get(type(node), []):
        yield operator()
    match node:
        case ast.BinOp():
            yield from _other_operands(node)
        case ast.Constant():
            yield from _other_numbers(node.value)
        case ast.Attribute():
            yield from _other_attributes(node)
        case ast.Name(name, ast.Load()) if name in parameters:
            yield from (ast.Name(other, ast.Load()) for other in parameters if other != name)
        case ast.Call():
            yield from _other_arguments(node)
        case ast.Tuple([first, second, *rest]):
            yield _with(node, elts=[second, first, *rest])


def _other_operands(node):
    yield node.left
    yield node.right
    if not isinstance(node.op, ast.Add | ast.Mult):
        yield _with(node, left=node.right, right=node.left)


def _other_numbers(value):
    if type(value) in (int, float):
        yield ast.Constant(value + 1)
        yield ast.Constant(value - 1)
    if type(value) is float:
        yield ast.Constant(value * 1.01)


def _other_attributes(node):
    if node.attr == "T":
        yield node.value
    for other in CALLS.get(node.attr, []):
        yield _with(node, attr=other)


def _other_arguments(node):
    """A call left out, without one of its keywords, or with its first two arguments mixed up."""
    yield from node.args[:1]
    for dropped in node.keywords:
        yield _with(node, keywords=[kept for kept in node.keywords if kept is not dropped])
    if len(node.args) >= 2:
        first, second, *rest = node.args
        yield _with(node, args=[second, first, *rest])
        yield _with(node, args=[first, first, *rest])


def _variants(node, parameters):
    """The node with one replacement made in it, at any depth."""
    if not isinstance(node, ast.AST):
        return
    yield from _replacements(node, parameters)
    for field, value in ast.iter_fields(node):
        if isinstance(value, list):
            for i, item in enumerate(value):
                for new in _variants(item, parameters):
                    yield _with(node, **{field: [*value[:i], new, *value[i + 1 :]]})
        else:
            for new in _variants(value, parameters):
                yield _with(node, **{field: new})


def mutants(source):
    """Every small change to a `def` with a docstring.

    Operators, constants, reductions and names are changed, and pieces are swapped or cut.
    """
    function = ast.parse(source).body[0]
    del function.body[0]
    parameters = [argument.arg for argument in function.args.args]
    found = {ast.unparse(variant) for variant in _variants(function, parameters)}
    return sorted(found - {ast.unparse(function)})
