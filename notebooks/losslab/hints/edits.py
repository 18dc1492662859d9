"""Small edits of a function's code, one at a time.

The search for the line to look at tries them on a student's code. The course's mutation tests try
them on each reference.
"""

import ast
import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

Node = TypeVar("Node", bound=ast.AST)
Replacements = Callable[[Any], Iterator[Any]]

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
BLOCKS = ast.For | ast.While | ast.If


@dataclass
class Edit:
    line: int
    function: ast.FunctionDef


def changed(node: Node, **fields: Any) -> Node:
    """A copy that shares everything else with the original, which is left as it is."""
    new = copy.copy(node)
    vars(new).update(fields)
    return new


def _number(value: float) -> ast.expr:
    return ast.Constant(value)


def variants(node: Any, replacements: Replacements, line: int = 0) -> Iterator[tuple[int, Any]]:
    """The node with one replacement made in it, at any depth, and the line of that."""
    line = getattr(node, "lineno", line)
    for new in replacements(node):
        is_placed = isinstance(new, ast.expr | ast.stmt)
        yield line, ast.fix_missing_locations(changed(new, **_place_of(node))) if is_placed else new
    for field, value in ast.iter_fields(node):
        if isinstance(value, ast.AST):
            for where, new in variants(value, replacements, line):
                yield where, changed(node, **{field: new})
        elif isinstance(value, list):
            for where, new in _variants_of_list(value, replacements, line):
                yield where, changed(node, **{field: new})


def _variants_of_list(
    items: list[Any], replacements: Replacements, line: int
) -> Iterator[tuple[int, list[Any]]]:
    """The last first: where several lines would do, the last is nearest to what went wrong."""
    for i in reversed(range(len(items))):
        if isinstance(items[i], ast.AST):
            for where, new in variants(items[i], replacements, line):
                yield where, [*items[:i], new, *items[i + 1 :]]


def _place_of(node: ast.AST) -> dict[str, int]:
    return {name: getattr(node, name) for name in node._attributes}


def variables_of(function: ast.FunctionDef) -> list[str]:
    """Its parameters, and then the names that it assigns."""
    found = [argument.arg for argument in function.args.args]
    for node in ast.walk(function):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id != "_":
            found.append(node.id)
    return list(dict.fromkeys(found))


def small_edits(function: ast.FunctionDef) -> Iterator[Edit]:
    """Every small edit, those that mend the commonest slips first."""
    variables = variables_of(function)

    def other_variables(node: Any) -> Iterator[Any]:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in variables:
            yield from (ast.Name(name, ast.Load()) for name in variables if name != node.id)
        elif isinstance(node, ast.Slice) and node.lower is None:
            yield from (changed(node, lower=ast.Name(name, ast.Load())) for name in variables)

    likeliest = (_other_operators, _other_symbols, _other_arguments, _other_brackets)
    for replacements in (*likeliest, _other_statements, _other_exits):
        for line, edited in variants(function, replacements):
            yield Edit(line, edited)
    yield from _moved_statements(function)
    for replacements in (_other_indices, other_variables, _shortened):
        for line, edited in variants(function, replacements):
            yield Edit(line, edited)


def _other_operators(node: Any) -> Iterator[Any]:
    yield from (operator() for operator in OPERATORS.get(type(node), []))


def _other_symbols(node: Any) -> Iterator[Any]:
    """Another number or function in one place."""
    match node:
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            others = [value + 1, value - 1, 0, 1, 2, 0.5, -value, 2 * value]
            yield from (_number(other) for other in dict.fromkeys(others) if other != value)
        case ast.Attribute(_, name):
            yield from (changed(node, attr=other) for other in OTHER_NAMES.get(name, []))
        case ast.Call(ast.Name(name)) if name in ("max", "min", "sum"):
            for other in OTHER_NAMES[name]:
                yield changed(
                    node, func=ast.Attribute(ast.Name("np", ast.Load()), other, ast.Load())
                )
            yield changed(node, func=ast.Name("min" if name == "max" else "max", ast.Load()))
        case ast.BinOp(left, ast.Mult() | ast.BitXor(), ast.Constant() as right):
            yield ast.BinOp(left, ast.Pow(), right)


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
    if function in ("choice",):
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
        first, rest = node.args[0], node.args[1:]
        if isinstance(first, ast.BinOp):  # f(a + b) as f(a) + b, or a + f(b)
            yield changed(first, left=changed(node, args=[first.left, *rest]))
            yield changed(first, right=changed(node, args=[first.right, *rest]))
        elif isinstance(first, ast.Call) and first.args:  # f(g(a)) as g(f(a))
            inside = changed(node, args=[first.args[0], *rest])
            yield changed(first, args=[inside, *first.args[1:]])


def _regrouped(node: ast.BinOp) -> Iterator[Any]:
    left, right = node.left, node.right
    if isinstance(left, ast.BinOp):  # (a + b) * c as a + (b * c)
        yield changed(left, right=changed(node, left=left.right))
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
        case ast.If():
            yield changed(node, orelse=[])
        case ast.Break() | ast.Continue():
            yield ast.Continue() if isinstance(node, ast.Break) else ast.Break()


def _other_indices(node: Any) -> Iterator[Any]:
    match node:
        case ast.Slice(lower, upper, step):
            yield ast.Slice(upper, lower, step)
            yield from (ast.Slice(None, upper, step), ast.Slice(lower, None, step))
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
            yield _number(0)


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
        case ast.Assign() | ast.AugAssign() | ast.Expr() | ast.Break() | ast.If():
            yield ast.Pass()


def _moved_statements(function: ast.FunctionDef) -> Iterator[Edit]:
    for line, body in _rearranged(function.body):
        yield Edit(line, changed(function, body=body))


def _rearranged(body: list[ast.stmt]) -> Iterator[tuple[int, list[ast.stmt]]]:
    """A statement moved into a block or out of it, or to another place in its own."""
    for i, statement in enumerate(body):
        before, after = body[:i], body[i + 1 :]
        if isinstance(statement, BLOCKS):
            yield from _across_the_edge(before, statement, after)
            for line, inner in _rearranged(statement.body):
                yield line, [*before, changed(statement, body=inner), *after]
        others = before + after
        for place in range(len(body)):
            if place != i and abs(place - i) <= 4 and not isinstance(statement, ast.Return):
                yield statement.lineno, [*others[:place], statement, *others[place:]]


def _across_the_edge(
    before: list[ast.stmt], block: ast.For | ast.While | ast.If, after: list[ast.stmt]
) -> Iterator[tuple[int, list[ast.stmt]]]:
    inner = block.body
    for i, statement in enumerate(inner if len(inner) > 1 else []):
        without = changed(block, body=inner[:i] + inner[i + 1 :])
        yield statement.lineno, [*before, without, statement, *after]
        yield statement.lineno, [*before, statement, without, *after]
        if 0 < i < len(inner) - 1:
            yield statement.lineno, [*before, changed(block, body=inner[:i]), *inner[i:], *after]
    for count in range(1, min(3, len(after)) + 1):
        longer = changed(block, body=inner + after[:count])
        yield after[0].lineno, [*before, longer, *after[count:]]
    for count in range(1, min(3, len(before)) + 1):
        longer = changed(block, body=before[-count:] + inner)
        yield before[-count].lineno, [*before[:-count], longer, *after]
        longer = changed(block, body=[before[-count], *inner])
        yield before[-count].lineno, [*before, longer, *after]
