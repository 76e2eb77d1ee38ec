"""Constructors that work out an expression's type and fold away what is fixed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import reduce
from operator import eq, floordiv, ge, gt, le, lt, mod, mul, ne
from typing import Any

from ruleslawyer.model import code as c
from ruleslawyer.model.parts import Variable
from ruleslawyer.model.types import BOOL, NOTHING, NUMBER, Sort, Type, Value, numbers, type_of

OPERATORS: dict[str, Callable[..., Any]] = {
    "*": mul, "/": floordiv, "%": mod,
    "==": eq, "!=": ne, "<": lt, "<=": le,
    ">": gt, ">=": ge, "min": min, "max": max, "abs": abs,
    "and": all, "or": any, "all": all, "any": any, "sum": sum, "count": sum,
}  # fmt: skip


def constant(sort: Sort, value: c.Constant) -> c.Const:
    if isinstance(value, tuple):
        return c.Const(type_of(sort, value, is_set=True), value)
    return c.Const(type_of(sort, [value]), value)


def number(value: int) -> c.Const:
    return c.Const(numbers(value, value), value)


def every(type_: Type) -> c.Const:
    return c.Const(replace(type_, is_set=True), type_.values)


TRUE, FALSE = constant(BOOL.sort, True), constant(BOOL.sort, False)
NONE = constant(NOTHING, None)


def is_const(expr: c.Expr, value: Value) -> bool:
    return isinstance(expr, c.Const) and expr.value == value


def joint_type(exprs: Iterable[c.Expr]) -> Type:
    return reduce(Type.union, dict.fromkeys(expr.type for expr in exprs))


def negate(operand: c.Expr) -> c.Expr:
    if isinstance(operand, c.Const):
        return FALSE if operand.value else TRUE
    return c.Not(BOOL, operand)


def logic(operator: str, operands: Iterable[c.Expr]) -> c.Expr:
    neutral = TRUE if operator == "and" else FALSE
    kept: list[c.Expr] = []
    for operand in operands:
        if isinstance(operand, c.Logic) and operand.operator == operator:
            kept += operand.operands
        elif not (isinstance(operand, c.Const) and operand.value == neutral.value):
            kept.append(operand)
    return c.Logic(BOOL, operator, tuple(kept)) if len(kept) > 1 else kept[0] if kept else neutral


def both(*operands: c.Expr) -> c.Expr:
    return logic("and", operands)


def either(*operands: c.Expr) -> c.Expr:
    return logic("or", operands)


def compare(left: c.Expr, operator: str, right: c.Expr) -> c.Expr:
    return c.Compare(BOOL, operator, left, right)


def cases(conditions: Sequence[c.Expr], results: Sequence[c.Expr]) -> c.Expr:
    return c.Cases(joint_type(results), tuple(conditions), tuple(results)) if conditions else results[0]


def total(operands: Sequence[c.Expr], signs: Sequence[int]) -> c.Expr:
    ends = [sorted((s * e.type.low, s * e.type.high)) for e, s in zip(operands, signs, strict=True)]
    low, high = sum(end[0] for end in ends), sum(end[1] for end in ends)
    if all(isinstance(operand, c.Const) for operand in operands):
        return number(low)
    return c.Sum(numbers(low, high), tuple(operands), tuple(signs))


def plus(left: c.Expr, right: c.Expr, sign: int = 1) -> c.Expr:
    return total([left, right], [1, sign])


def arithmetic_bounds(operator: str, left: tuple[int, int], right: tuple[int, int]) -> tuple[int, int]:
    """The least and greatest result for operands between these bounds; a zero divisor aside."""
    low, high = right
    if operator == "%":
        top = min(left[1], high - 1) if left[0] >= 0 else high - 1
        return min(0, low + 1), max(0, top)
    if operator == "*":
        corners = [a * b for a in left for b in right]
    else:
        corners = [a // b for a in left for b in (low, high, -1, 1) if b and low <= b <= high] or [0]
    return min(corners), max(corners)


def arithmetic(left: c.Expr, operator: str, right: c.Expr, divisor: c.Hazard) -> c.Expr:
    a, b = left.type, right.type
    hazard = divisor if operator != "*" and b.holds(0) else None
    low, high = arithmetic_bounds(operator, (a.low, a.high), (b.low, b.high))
    if isinstance(left, c.Const) and isinstance(right, c.Const) and not hazard:
        return number(a.low % b.low if operator == "%" else low)
    return c.Arithmetic(numbers(low, high), operator, left, right, hazard)


def extreme(operator: str, operands: Sequence[c.Expr]) -> c.Expr:
    lows, highs = [e.type.low for e in operands], [e.type.high for e in operands]
    if operator == "abs":
        type_ = Type(NUMBER, range(max(0, lows[0], -highs[0]), max(-lows[0], highs[0]) + 1))
    else:
        pick = min if operator == "min" else max
        type_ = Type(operands[0].type.sort, range(pick(lows), pick(highs) + 1))
    return c.Extreme(type_, operator, tuple(operands))


def fit(value: c.Expr, wanted: Type, hazard: c.Hazard) -> c.Expr:
    """`value`, checked against `wanted` unless its type already shows that it fits."""
    have = value.type
    inside = wanted.covers(have)
    if inside and (wanted.optional or not have.optional):
        return value
    members = have.members if inside and have.members else wanted.members
    return c.Fit(Type(wanted.sort, members, wanted.optional and have.optional), value, wanted, hazard)


def read(state: Variable, *indices: c.Expr) -> c.Read:
    return c.Read(state.type, state, indices)


def store(site: int, state: Variable, value: c.Expr) -> c.Assign:
    return c.Assign(site, read(state), value)


def when(site: int, condition: c.Expr, *body: c.Statement) -> c.Block:
    if isinstance(condition, c.Const):
        return body if condition.value else ()
    return (c.If(site, (c.Branch(site, condition, body),)),)
