"""The eight ways to damage a declaration. Each gives edits to its text, and knows nothing of its meaning."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ruleslawyer.front.parser import Syntax

_CONDITION_OF = {  # the part of each kind of node that guards it
    "action": 2,
    "case": 5,
    "ending": 3,
    "reaction": 4,
    "choose": 2,
    "select": 2,
    "branch": 0,
    "while": 0,
    "filter": 0,
}
_OTHER_COMPARISON = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "=="}


class Edit(NamedTuple):
    """Puts `text` in place of what lies between two offsets of the file."""

    start: int
    end: int
    text: str


def offset(node: Syntax) -> int:
    line, column = node.start
    return sum(len(text) + 1 for text in node.source.lines[: line - 1]) + column - 1


def _end(node: Syntax) -> int:
    return offset(node) + len(node.written)


def _text(node: Syntax) -> str:
    return "\n".join(node.source.lines)


def _replaced(node: Syntax, text: str) -> Edit:
    return Edit(offset(node), _end(node), text)


def _nodes(declaration: Syntax, *kinds: str) -> Iterator[Syntax]:
    return (node for node in declaration.walk() if node.kind in kinds)


def _without_each(items: list[Syntax]) -> Iterator[Edit]:
    """Takes one of several items out, with the comma or the line break next to it."""
    for item, following in pairwise(items):
        yield Edit(offset(item), offset(following), "")
    yield Edit(_end(items[-2]), _end(items[-1]), "")


def drop_tie_break(declaration: Syntax) -> Iterator[Edit]:
    """A line of a `select`, an `after` or `before`, or an `ordered`."""
    for node in _nodes(declaration, "criteria"):
        if len(node.parts) > 1:
            yield from _without_each(list(node.parts))
        else:
            yield Edit(_text(node).rindex(":", 0, offset(node.parts[0])), _end(node.parts[0]), "")
    for node in _nodes(declaration, "after", "before", "ordered"):
        yield Edit(offset(node) - 1, _end(node), "")


def drop_override(declaration: Syntax) -> Iterator[Edit]:
    if declaration.kind in ("case", "ending", "reaction") and (names := declaration.parts[1]):
        if len(names.parts) > 1:
            yield from _without_each(list(names.parts))
        else:
            yield Edit(_end(declaration.parts[0]), _end(names.parts[0]), "")


def drop_case(declaration: Syntax) -> Iterator[Edit]:
    """An entry of a table, a case of a ruling or an ending. Rules stay, as others may name them."""
    if declaration.kind in ("case", "ending"):
        if when := declaration.parts[_CONDITION_OF[declaration.kind]]:
            yield _replaced(when, "false")
        else:
            yield Edit(_end(declaration), _end(declaration), " when false")
    for table in _nodes(declaration, "table") if declaration.kind == "const" else ():
        if len(table.parts) > 1:
            yield from _without_each(list(table.parts))


def drop_guard(declaration: Syntax) -> Iterator[Edit]:
    """One of the conditions that a `when`, `where`, `if` or `while` joins with `and`."""
    for node in _nodes(declaration, *_CONDITION_OF):
        if guard := node.parts[_CONDITION_OF[node.kind]]:
            for condition in guard.parts if guard.kind == "conjunction" else [guard]:
                yield _replaced(condition, "true")


def _bounds(declaration: Syntax) -> Iterator[tuple[Syntax, int]]:
    """Each number that is a bound, with the step that tightens a range or loosens a cap."""
    for node in _nodes(declaration, "range", "call"):
        if node.kind == "range":
            pairs = list(zip(node.parts, (1, -1), strict=True))
        else:
            step = {"min": 1, "max": -1}.get(node.parts[0].written)
            pairs = [(argument, step) for argument in node.parts[1].parts if step]
        yield from ((part, step) for part, step in pairs if part.kind == "number")


def _moved(number: Syntax, step: int) -> Edit:
    value = int(number.word) + step
    return _replaced(number, str(value))


def change_bound(declaration: Syntax) -> Iterator[Edit]:
    return (_moved(number, step) for number, step in _bounds(declaration))


def change_count(declaration: Syntax) -> Iterator[Edit]:
    """Any other number, by one either way."""
    bounds = {number for number, _ in _bounds(declaration)}
    for number in _nodes(declaration, "number"):
        if number not in bounds:
            yield from (_moved(number, step) for step in (1, -1) if int(number.word) + step >= 0)


def change_comparison(declaration: Syntax) -> Iterator[Edit]:
    for sign in _nodes(declaration, "comparing"):
        if sign.word in _OTHER_COMPARISON:
            yield _replaced(sign, _OTHER_COMPARISON[sign.word])


def swap_steps(declaration: Syntax) -> Iterator[Edit]:
    for block in _nodes(declaration, "block"):
        for one, other in pairwise(block.parts):
            between = _text(block)[_end(one) : offset(other)]
            yield Edit(offset(one), _end(other), other.written + between + one.written)


OPERATORS: dict[str, Callable[[Syntax], Iterator[Edit]]] = {
    "tie-break": drop_tie_break,
    "override": drop_override,
    "case": drop_case,
    "guard": drop_guard,
    "count": change_count,
    "bound": change_bound,
    "comparison": change_comparison,
    "swap": swap_steps,
}
