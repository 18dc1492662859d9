"""Which items have a key that could be found by uploading one answer after another."""

import ast

from ..course.outline import Kind
from ..grade.bundle import Bundle, squeezed


def items_with_a_key(bundle: Bundle) -> set[str]:
    """Graded questions, and hidden tests of an answer that is a constant, as `answer = "b"` is."""
    found = {item.key for item in bundle.items if item.kind is Kind.QUESTION}
    for master in bundle.masters:
        solutions = {cell.name: cell.source for cell in master.cells if cell.is_slot}
        for cell in master.cells:
            item, is_hidden = cell.item, squeezed(cell.source) != squeezed(cell.released)
            if not (item and item.kind is Kind.ASSERTS and is_hidden):
                continue
            if any(_is_only_constants(solutions[slot]) for slot in item.slots):
                found.add(item.key)
    return found


def _is_only_constants(solution: str) -> bool:
    """Whether all that it assigns or returns is written out, with nothing to compute."""
    try:
        nodes = list(ast.walk(ast.parse(solution)))
        giving = [
            node for node in nodes if isinstance(node, ast.Assign | ast.AnnAssign | ast.Return)
        ]
        for node in giving:
            ast.literal_eval(node.value or "None")
    except (SyntaxError, ValueError, TypeError):
        return False
    has_steps = any(
        isinstance(node, ast.If | ast.For | ast.While | ast.AugAssign) for node in nodes
    )
    return bool(giving) and not has_steps
