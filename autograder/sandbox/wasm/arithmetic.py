"""Widen the 32-bit integers that arise with no call of numpy's, as in `mask * 50_000`.

A Boolean times one of Python's integers takes numpy's default type. That product cannot overflow,
but the next one could. So the result of each operation in graded code is widened at once.
"""

import ast
import builtins
import functools
from typing import Any

from .integers import widened_number

WIDEN = "__widened__"
MAY_MAKE_AN_INTEGER = (
    ast.Add,
    ast.Sub,
    ast.Mult,
    ast.MatMult,
    ast.FloorDiv,
    ast.Mod,
    ast.Pow,
    ast.LShift,
)


def _widening(value: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(WIDEN, ast.Load()), [value], []), value)


class WideResults(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        return _widening(node) if isinstance(node.op, MAY_MAKE_AN_INTEGER) else node

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        """`count += flag` becomes that, and then `count = widened(count)`."""
        self.generic_visit(node)
        if not (isinstance(node.target, ast.Name) and isinstance(node.op, MAY_MAKE_AN_INTEGER)):
            return node
        value = _widening(ast.copy_location(ast.Name(node.target.id, ast.Load()), node))
        again = ast.Assign([ast.Name(node.target.id, ast.Store())], value)
        return [node, ast.copy_location(again, node)]

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.MatchValue:
        return node  # a pattern may hold a sum, and no call


def install(shell: Any) -> None:
    plain_sum = builtins.sum

    @functools.wraps(plain_sum)
    def wide_sum(*args: Any, **options: Any) -> Any:
        return widened_number(plain_sum(*args, **options))

    vars(builtins).update({WIDEN: widened_number, "sum": wide_sum})
    shell.ast_transformers.append(WideResults())
