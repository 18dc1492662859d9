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
    for operator in OPERATORS.get(type(node), []):
        yield operator()
    match node:
        case ast.BinOp(left, op, right):
            yield from (left, right)
            if not isinstance(op, ast.Add | ast.Mult):
                yield _with(node, left=right, right=left)
        case ast.Constant(value) if type(value) in (int, float):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
            yield from [ast.Constant(value * 1.01)] * (type(value) is float)
        case ast.Attribute(value, "T"):
            yield value
        case ast.Attribute(_, name):
            yield from (_with(node, attr=other) for other in CALLS.get(name, []))
        case ast.Name(name, ast.Load()) if name in parameters:
            yield from (ast.Name(other, ast.Load()) for other in parameters if other != name)
        case ast.Call(_, arguments, keywords):
            yield from arguments[:1]
            yield from (
                _with(node, keywords=[k for k in keywords if k is not dropped])
                for dropped in keywords
            )
            if len(arguments) >= 2:
                yield _with(node, args=[arguments[1], arguments[0], *arguments[2:]])
                yield _with(node, args=[arguments[0], arguments[0], *arguments[2:]])
        case ast.Tuple([first, second, *rest]):
            yield _with(node, elts=[second, first, *rest])


def _variants(node, parameters):
    yield from _replacements(node, parameters)
    for field, value in ast.iter_fields(node):
        if isinstance(value, ast.AST):
            yield from (_with(node, **{field: new}) for new in _variants(value, parameters))
        for i, item in enumerate(value) if isinstance(value, list) else ():
            for new in _variants(item, parameters) if isinstance(item, ast.AST) else ():
                yield _with(node, **{field: [*value[:i], new, *value[i + 1 :]]})


def mutants(source):
    """Every small change to a `def` with a docstring.

    Operators, constants, reductions and names are changed, and pieces are swapped or cut.
    """
    function = ast.parse(source).body[0]
    del function.body[0]
    found = {
        ast.unparse(variant) for variant in _variants(function, [a.arg for a in function.args.args])
    }
    return sorted(found - {ast.unparse(function)})
