"""Edits of what happens when: each is a new list of statements, with the line that it concerns."""

import ast
import copy
from collections.abc import Iterator

from .trees import changed

BLOCKS = ast.For | ast.While | ast.If
FURTHEST_MOVE = 4  # statements that one may pass
MOST_TAKEN_IN = 3  # statements that a block may take in at once


def rearranged(body: list[ast.stmt]) -> Iterator[tuple[int, list[ast.stmt]]]:
    """A statement moved into a block or out of it, or to another place in its own."""
    for i, statement in enumerate(body):
        before, after = body[:i], body[i + 1 :]
        if isinstance(statement, BLOCKS):
            yield from _across_the_edge(before, statement, after)
            for line, inner in rearranged(statement.body):
                yield line, [*before, changed(statement, body=inner), *after]
        yield from _untangled(before, statement, after)
        others = before + after
        for place in range(len(body)):
            if 0 < abs(place - i) <= FURTHEST_MOVE and not isinstance(statement, ast.Return):
                yield statement.lineno, [*others[:place], statement, *others[place:]]


def _untangled(
    before: list[ast.stmt], statement: ast.stmt, after: list[ast.stmt]
) -> Iterator[tuple[int, list[ast.stmt]]]:
    match statement:
        case ast.If(_, _, [*rest, last]):  # it belongs to both branches
            yield last.lineno, [*before, changed(statement, orelse=rest), last, *after]
        case ast.For():
            yield from _as_two_loops(before, statement, after)
        case ast.Assign() if after:
            yield from _under_a_new_name(before, statement, after)


def _across_the_edge(
    before: list[ast.stmt], block: BLOCKS, after: list[ast.stmt]
) -> Iterator[tuple[int, list[ast.stmt]]]:
    inner = block.body
    for i, statement in enumerate(inner if len(inner) > 1 else []):
        without = changed(block, body=inner[:i] + inner[i + 1 :])
        yield statement.lineno, [*before, without, statement, *after]
        yield statement.lineno, [*before, statement, without, *after]
        if 0 < i < len(inner) - 1:
            yield statement.lineno, [*before, changed(block, body=inner[:i]), *inner[i:], *after]
    for count in range(1, min(MOST_TAKEN_IN, len(after)) + 1):
        longer = changed(block, body=inner + after[:count])
        yield after[0].lineno, [*before, longer, *after[count:]]
    for count in range(1, min(MOST_TAKEN_IN, len(before)) + 1):
        longer = changed(block, body=before[-count:] + inner)
        yield before[-count].lineno, [*before[:-count], longer, *after]
        longer = changed(block, body=[before[-count], *inner])
        yield before[-count].lineno, [*before, longer, *after]


def _as_two_loops(
    before: list[ast.stmt], loop: ast.For, after: list[ast.stmt]
) -> Iterator[tuple[int, list[ast.stmt]]]:
    """For a total that is used before it is complete."""
    for i in reversed(range(1, len(loop.body))):
        first, second = changed(loop, body=loop.body[:i]), changed(loop, body=loop.body[i:])
        yield loop.body[i].lineno, [*before, first, second, *after]


def _under_a_new_name(
    before: list[ast.stmt], statement: ast.Assign, after: list[ast.stmt]
) -> Iterator[tuple[int, list[ast.stmt]]]:
    """For `a = f(a)`, where the next turn of a loop needs the old `a`."""
    name = getattr(statement.targets[0], "id", None)
    if not any(getattr(node, "id", "") == name for node in ast.walk(statement.value)):
        return
    target, rest = copy.deepcopy(statement.targets[0]), copy.deepcopy(after)
    for node in (node for tree in (target, *rest) for node in ast.walk(tree)):
        if isinstance(node, ast.Name) and node.id == name:
            node.id = f"new_{name}_"
    yield statement.lineno, [*before, changed(statement, targets=[target]), *rest]
