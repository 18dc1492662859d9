"""Which items have a key that could be found by uploading one answer after another."""

import ast

from ..course.outline import Kind
from ..grade.bundle import Bundle, squeezed

GIVING_A_VALUE = (ast.Assign, ast.AnnAssign, ast.Return)
COMPUTING = (ast.If, ast.For, ast.While, ast.AugAssign)


def items_with_a_key(bundle: Bundle) -> set[str]:
    """Graded questions, and hidden tests of an answer that is a constant, as `answer = "b"` is."""
    found = {item.key for item in bundle.items if item.kind is Kind.QUESTION}
    for master in bundle.masters:
        solutions = {cell.name: cell.source for cell in master.cells if cell.is_slot}
        for cell in master.cells:
            item = cell.item
            if not item or item.kind is not Kind.ASSERTS:
                continue
            has_hidden_tests = squeezed(cell.source) != squeezed(cell.released)
            if has_hidden_tests and any(_is_only_constants(solutions[slot]) for slot in item.slots):
                found.add(item.key)
    return found


def _is_only_constants(solution: str) -> bool:
    """Whether all that it assigns or returns is written out, with nothing to compute."""
    try:
        nodes = list(ast.walk(ast.parse(solution)))
    except (SyntaxError, ValueError):
        return False
    if any(isinstance(node, COMPUTING) for node in nodes):
        return False
    values = [node.value for node in nodes if isinstance(node, GIVING_A_VALUE)]
    return bool(values) and all(map(_is_written_out, values))


def _is_written_out(value: ast.expr | None) -> bool:
    try:
        ast.literal_eval(value or "None")
    except (ValueError, TypeError):
        return False
    return True
