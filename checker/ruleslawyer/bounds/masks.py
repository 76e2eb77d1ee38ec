"""A set of values as the bits of one number. Two such sets are joined by `|`, and 0 is the empty one.

One bit stands for none, one for each number of a window, and one each for all numbers below and above it.
A value that is itself a set has two halves: what may be a member, and what may be no member.
"""

import operator
from collections.abc import Callable, Iterable
from functools import lru_cache, reduce
from math import inf

from ruleslawyer.model.types import Type, Value

_LOW, _HIGH = -128, 895
_WIDTH = _HIGH - _LOW + 4
NONE, _BELOW, _ABOVE = 1, 2, 1 << _WIDTH - 1
EDGES = _BELOW | _ABOVE
ANY = (1 << _WIDTH) - 1
NUMBERS = ANY & ~NONE
_MOST_PAIRS = 400  # that are worked out one by one
_KEPT = 1 << 16
_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
    "min": min,
    "max": max,
}
NEGATED = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
MIRRORED = {"==": "==", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}


def bit(value: float | None) -> int:
    return NONE if value is None else 1 << int(min(max(value, _LOW - 1), _HIGH + 1)) - _LOW + 2


FALSE, TRUE = bit(0), bit(1)
EITHER = FALSE | TRUE


def joined(masks: Iterable[int]) -> int:
    return reduce(operator.or_, masks, 0)


def span(low: float, high: float) -> int:
    return 2 * bit(high) - bit(low) if low <= high else 0


@lru_cache(_KEPT)
def of_type(type_: Type) -> int:
    is_whole = type_.contiguous and type_.members
    mask = span(type_.low, type_.high) if is_whole else joined(map(bit, type_.members))
    mask |= NONE if type_.optional else 0
    return as_set(mask, 0) if type_.is_set else mask


def is_exact(mask: int) -> bool:
    return mask.bit_count() == 1 and not mask & EDGES


@lru_cache(_KEPT)
def bits(mask: int) -> tuple[int, ...]:
    """Ascending, with none last."""
    found, rest = [], mask & NUMBERS
    while rest:
        found.append(rest & -rest)
        rest ^= found[-1]
    return (*found, NONE) if mask & NONE else tuple(found)


def _number(one: int) -> int:
    return one.bit_length() + _LOW - 3


def low(mask: int) -> float:
    mask &= NUMBERS
    return -inf if mask & _BELOW else _number(mask & -mask)


def high(mask: int) -> float:
    return inf if mask & _ABOVE else _number(mask)


def truth(may_hold: int, may_fail: int) -> int:
    return (TRUE if may_hold else 0) | (FALSE if may_fail else 0)


def negated(mask: int) -> int:
    return truth(mask & FALSE, mask & TRUE)


@lru_cache(_KEPT)
def satisfying(comparison: str, right: int) -> int:
    """Every value that compares so with some value on the right."""
    if comparison == "==" or not right:
        return right
    if comparison == "!=":
        return ANY & ~right if is_exact(right) else ANY
    if not right & NUMBERS:
        return 0
    if comparison in ("<", "<="):
        return span(-inf, high(right) - 1 if comparison == "<" else high(right))
    return span(low(right) + 1 if comparison == ">" else low(right), inf)


@lru_cache(_KEPT)
def combined(name: str, left: int, right: int) -> int:
    """The results of an operator. A division by zero has none."""
    left, right = left & NUMBERS, right & NUMBERS & ~(FALSE if name in "/%" else 0)
    if not left or not right:
        return 0
    if not (left | right) & EDGES and left.bit_count() * right.bit_count() <= _MOST_PAIRS:
        apply = _OPERATORS[name]
        return joined(bit(apply(_number(a), _number(b))) for a in bits(left) for b in bits(right))
    a, b, x, y = low(left), high(left), low(right), high(right)
    if name in ("+", "-"):
        return span(a + x, b + y) if name == "+" else span(a - y, b - x)
    if name in ("min", "max"):
        return span(min(a, x), min(b, y)) if name == "min" else span(max(a, x), max(b, y))
    if (left | right) & EDGES or name == "%" or name == "/" and x < 0:
        return NUMBERS
    corners = [_OPERATORS[name](int(p), int(q)) for p in (a, b) for q in (x, y)]
    return span(min(corners), max(corners))


def as_set(may: int, must: int) -> int:
    return may | (ANY & ~must | EDGES) << _WIDTH


def may_have(members: int) -> int:
    return members & ANY


def may_lack(members: int) -> int:
    return members >> _WIDTH


def of_constant(value: Value | tuple[Value, ...]) -> int:
    if isinstance(value, tuple):
        return as_set(mask := joined(map(bit, value)), mask)
    return bit(value)
