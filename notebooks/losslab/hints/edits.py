"""Small edits of a function's code, one at a time.

The search for the line to look at tries them on a student's code. The course's mutation tests try
them on each reference.
"""

import ast
import functools
import math
from collections.abc import Iterator
from typing import Any

from .moves import rearranged
from .trees import Edit, changed, variants

OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult, ast.Div],
    ast.Sub: [ast.Add, ast.Div],
    ast.Mult: [ast.Div, ast.Add, ast.MatMult, ast.Sub],
    ast.Div: [ast.Mult, ast.FloorDiv, ast.Sub],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.FloorDiv: [ast.Mod, ast.Div],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.GtE, ast.LtE, ast.Gt],
    ast.LtE: [ast.Gt, ast.Lt, ast.GtE],
    ast.Gt: [ast.LtE, ast.GtE, ast.Lt],
    ast.GtE: [ast.Lt, ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
# Functions and methods that are taken for one another.
ALIKE = [
    "sum mean max median",
    "sum prod",
    "max min argmax argmin",
    "max maximum",
    "min minimum",
    "maximum minimum",
    "std var",
    "sqrt abs square",
    "log log10 log2 exp",
    "exp exp2",
    "zeros ones",
    "zeros_like ones_like",
    "sort argsort",
    "any all",
    "floor ceil",
    "append extend",
    "dot outer",
    "pi e",
]
OTHER_NAMES: dict[str, list[str]] = {}
for _group in map(str.split, ALIKE):
    for _name in _group:
        OTHER_NAMES.setdefault(_name, []).extend(other for other in _group if other != _name)
TAKE_AN_AXIS = {"sum", "mean", "max", "min", "std", "var", "median", "argmin", "argmax", "prod"}


def variables_of(function: ast.FunctionDef) -> list[str]:
    """Its parameters, and then the names that it assigns."""
    found = [argument.arg for argument in function.args.args]
    for node in ast.walk(function):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id != "_":
            found.append(node.id)
    return list(dict.fromkeys(found))


def small_edits(function: ast.FunctionDef) -> Iterator[Edit]:
    """Every small edit, those that mend the commonest slips first."""
    other_variables = functools.partial(_other_variables, variables_of(function))
    likeliest = (_other_operators, _other_numbers, _other_functions, _other_arguments)
    for replacements in (*likeliest, _other_brackets, _other_statements, _other_exits):
        yield from variants(function, replacements)
    for line, body in rearranged(function.body):
        moved = changed(function, body=body)
        yield Edit(line, function, moved, moved)
    for replacements in (_other_indices, other_variables, _shortened):
        yield from variants(function, replacements)


def _read(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _other_variables(variables: list[str], node: Any) -> Iterator[Any]:
    others = map(_read, variables)
    match node:
        case ast.Name(name, ast.Load()) if name in variables:
            yield from (other for other in others if other.id != name)
        case ast.Slice(None):
            yield from (changed(node, lower=other) for other in others)
        case ast.Subscript(_, ast.Constant(int())):
            yield from (changed(node, slice=other) for other in others)
        case ast.Constant(int(count)) if count > 2:
            yield from (ast.Call(_read("len"), [other], []) for other in others)
        case ast.AugAssign(ast.Name(name)):  # one entry, and not the whole array
            for other in others:
                yield changed(node, target=ast.Subscript(_read(name), other, ast.Store()))


def _other_operators(node: Any) -> Iterator[Any]:
    match node:
        case ast.BinOp(op=used) | ast.BoolOp(op=used) | ast.AugAssign(op=used):
            yield from (changed(node, op=other()) for other in OPERATORS.get(type(used), []))
        case ast.Compare(_, operators):
            for i, comparison in enumerate(operators):
                for other in OPERATORS.get(type(comparison), []):
                    yield changed(node, ops=[*operators[:i], other(), *operators[i + 1 :]])
            if len(operators) > 1:  # both ends of a range at once
                for other in OPERATORS.get(type(operators[0]), []):
                    yield changed(node, ops=[other() for _ in operators])


def _other_numbers(node: Any) -> Iterator[Any]:
    match node:
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            others = [value + 1, value - 1, 0, 1, 2, 0.5, -value, 2 * value]
            yield from (ast.Constant(other) for other in dict.fromkeys(others) if other != value)
        case ast.Assign([ast.Name()], ast.Constant(int() | float())):  # the best so far
            yield from (changed(node, value=ast.Constant(end)) for end in (math.inf, -math.inf))


def _other_functions(node: Any) -> Iterator[Any]:
    match node:
        case ast.Attribute(array, "size"):
            yield ast.Call(_read("len"), [array], [])
        case ast.Attribute(_, name):
            yield from (changed(node, attr=other) for other in OTHER_NAMES.get(name, []))
        case ast.Call(ast.Name(name)) if name in ("max", "min", "sum"):
            for other in OTHER_NAMES[name]:
                yield changed(node, func=ast.Attribute(_read("np"), other, ast.Load()))
            yield changed(node, func=_read("min" if name == "max" else "max"))
        case ast.BinOp(left, ast.Mult() | ast.BitXor(), ast.Constant() as right):
            yield ast.BinOp(left, ast.Pow(), right)
        case ast.BinOp(left, ast.Pow(), ast.Constant(2)):
            yield ast.Call(_read("abs"), [left], [])


def _other_arguments(node: Any) -> Iterator[Any]:
    """A keyword dropped or added, or two things in each other's place."""
    match node:
        case ast.Call(function, arguments, keywords):
            for dropped in keywords:
                yield changed(node, keywords=[kept for kept in keywords if kept is not dropped])
            yield from (changed(node, args=swapped) for swapped in _swaps(arguments))
            for name, value in _keywords_for(getattr(function, "attr", ""), keywords):
                yield changed(node, keywords=[*keywords, ast.keyword(name, ast.Constant(value))])
        case ast.Tuple(parts) | ast.List(parts):
            yield from (changed(node, elts=swapped) for swapped in _swaps(parts))
        case ast.BinOp(left, ast.Sub() | ast.Div() | ast.MatMult() | ast.Mod(), right):
            yield changed(node, left=right, right=left)
        case ast.IfExp(_, chosen, otherwise):
            yield changed(node, body=otherwise, orelse=chosen)


def _swaps(items: list[Any]) -> Iterator[list[Any]]:
    for j in range(len(items)):
        for i in range(j):
            swapped = list(items)
            swapped[i], swapped[j] = items[j], items[i]
            yield swapped


def _keywords_for(function: str, present: list[ast.keyword]) -> list[tuple[str, Any]]:
    options: list[tuple[str, Any]] = []
    if function in TAKE_AN_AXIS:
        options += [("axis", 0), ("axis", 1), ("keepdims", True)]
    if function in ("std", "var"):
        options.append(("ddof", 1))
    if function == "choice":
        options.append(("replace", False))
    taken = {keyword.arg for keyword in present}
    return [(name, value) for name, value in options if name not in taken]


def _other_brackets(node: Any) -> Iterator[Any]:
    """The same pieces, grouped another way."""
    if isinstance(node, ast.BinOp):
        yield from _regrouped(node)
    elif isinstance(node, ast.UnaryOp) and isinstance(inner := node.operand, ast.BinOp):
        yield changed(inner, left=changed(node, operand=inner.left))
    elif isinstance(node, ast.Compare) and isinstance(inner := node.left, ast.BinOp):
        yield changed(inner, right=changed(node, left=inner.right))  # a * b > 0 as a * (b > 0)
    elif isinstance(node, ast.Call) and node.args:
        yield from _taken_out(node, node.args[0])


def _taken_out(call: ast.Call, first: ast.expr) -> Iterator[Any]:
    """A piece of a call's first argument, put outside the call."""

    def called(argument: ast.expr) -> ast.Call:
        return changed(call, args=[argument, *call.args[1:]])

    match first:
        case ast.BinOp(left, _, right):  # f(a + b) as f(a) + b, or a + f(b)
            yield changed(first, left=called(left))
            yield changed(first, right=called(right))
            if isinstance(left, ast.BinOp):  # f(a + b - c) as a + f(b - c)
                yield changed(left, right=called(changed(first, left=left.right)))
        case ast.UnaryOp(_, operand):  # f(-a) as -f(a)
            yield changed(first, operand=called(operand))
        case ast.Call(_, [inner, *rest]):  # f(g(a)) as g(f(a))
            yield changed(first, args=[called(inner), *rest])


def _regrouped(node: ast.BinOp) -> Iterator[Any]:
    left, right = node.left, node.right
    if isinstance(left, ast.BinOp):  # (a + b) * c as a + (b * c), or (a * c) + b
        yield changed(left, right=changed(node, left=left.right))
        yield changed(left, left=changed(node, left=left.left))
        if isinstance(left.left, ast.BinOp):
            yield changed(left.left, right=changed(node, left=changed(left, left=left.left.right)))
    if isinstance(right, ast.BinOp):  # a + (b * c) as (a + b) * c
        yield changed(right, left=changed(node, right=right.left))
    if isinstance(left, ast.UnaryOp):
        yield changed(left, operand=changed(node, left=left.operand))
    if isinstance(left, ast.Call) and left.args:  # f(a) + b as f(a + b)
        yield changed(left, args=[changed(node, left=left.args[0]), *left.args[1:]])
    if isinstance(right, ast.Call) and right.args:
        yield changed(right, args=[changed(node, right=right.args[0]), *right.args[1:]])


def _other_statements(node: Any) -> Iterator[Any]:
    """`=` for `+=`, and the like."""
    match node:
        case ast.Assign([ast.Name() | ast.Subscript() as target], value):
            for operator in (ast.Add, ast.Sub, ast.Mult):
                yield ast.AugAssign(target, operator(), value)
        case ast.Assign([_, _, *_] as targets, value):  # each name gets an array of its own
            names, values = ast.Tuple(targets, ast.Store()), [value] * len(targets)
            yield ast.Assign([names], ast.Tuple(values, ast.Load()))
        case ast.AugAssign(target, operator, value):
            yield ast.Assign([target], value)
            # A new array, where `+=` would change one that has another name too.
            yield ast.Assign([target], ast.BinOp(changed(target, ctx=ast.Load()), operator, value))
        case ast.Expr(ast.Call() as call):
            yield ast.Return(call)
            if call.args and isinstance(call.args[0], ast.Name):  # as if it worked in place
                yield ast.Assign([changed(call.args[0], ctx=ast.Store())], call)


def _other_exits(node: Any) -> Iterator[Any]:
    """A loop left sooner or later."""
    match node:
        case ast.If(_, body, []):
            yield changed(node, body=[*body, ast.Break()])
        case ast.Break() | ast.Continue():
            yield ast.Continue() if isinstance(node, ast.Break) else ast.Break()


def _other_indices(node: Any) -> Iterator[Any]:
    match node:
        case ast.Slice(lower, upper, step):
            yield ast.Slice(upper, lower, step)
            yield from (ast.Slice(None, upper, step), ast.Slice(lower, None, step))
        case ast.Subscript(table, ast.Tuple([ast.Slice(None, None), ast.Name() as columns])):
            rows = ast.parse(f"range(len({ast.unparse(table)}))", mode="eval").body
            yield changed(node, slice=ast.Tuple([rows, columns], ast.Load()))  # one of each row
            yield from (changed(node, slice=part) for part in (ast.Slice(), columns))
        case ast.Subscript(_, ast.Tuple([first, second])):
            yield from (changed(node, slice=part) for part in (first, second))
        case ast.Subscript(ast.Call(_, [mask]), ast.Constant(0), ast.Load()):
            yield mask  # in place of its row numbers
        case ast.Subscript(_, index):
            yield changed(node, slice=ast.Tuple([ast.Slice(), index], ast.Load()))
            if not isinstance(index, ast.Slice):
                yield changed(node, slice=ast.Slice(None, index))
                yield changed(node, slice=ast.Slice(index, None))
        case ast.UnaryOp(ast.USub(), ast.Constant(1)):
            yield ast.Constant(0)


def _shortened(node: Any) -> Iterator[Any]:
    """A step left out."""
    match node:
        case ast.BinOp(left, _, right):
            yield from (left, right)
        case (
            ast.UnaryOp(_, inner) | ast.Attribute(inner, "T") | ast.Subscript(inner, _, ast.Load())
        ):
            yield inner
        case ast.Call(function, arguments):
            yield from arguments[:1]
            if isinstance(function, ast.Attribute) and getattr(function.value, "id", "") != "np":
                yield function.value
            if len(arguments) > 1:
                yield from (changed(node, args=rest) for rest in (arguments[1:], arguments[:-1]))
                yield changed(node, args=[arguments[0], arguments[0], *arguments[2:]])
        case ast.BoolOp(_, values):
            yield from values
        case ast.Assign() | ast.AugAssign() | ast.Expr() | ast.Break() | ast.If() | ast.Return():
            yield ast.Pass()
