"""Sets, and fixed sets read as types. A very wide one stays a pair of bounds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ruleslawyer import limits
from ruleslawyer.errors import RulesError, refusal
from ruleslawyer.front.constants import is_fixed
from ruleslawyer.front.demands import Demands
from ruleslawyer.front.parser import Syntax
from ruleslawyer.front.size import GiveUp
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.types import NOTHING, Sort, Type, set_union

LISTED = 10_000  # members, above which a range stays a pair of bounds


def every(type_: Type) -> c.Expr:
    if not type_.contiguous or type_.size <= LISTED:
        return build.every(type_)
    whole = replace(type_, is_set=True)
    numbers = c.Interval(whole.required, build.number(type_.low), build.number(type_.high))
    return c.SetOf(whole, (numbers, build.NONE)) if type_.optional else numbers


def set_of(node: Syntax, items: Sequence[c.Expr]) -> c.Expr:
    type_ = replace(build.joint_type([build.constant(NOTHING, ()), *items]), is_set=True)
    if sum(item.type.size for item in items if item.type.is_set) > limits.CELLS:
        raise refusal(node.span, f"This set is past the limit of {limits.CELLS:,} members.")
    values = [item.value for item in items if isinstance(item, c.Const)]
    if len(values) == len(items):
        sets = [value for value in values if isinstance(value, tuple)]
        return build.constant(type_.sort, set_union(sets, (v for v in values if not isinstance(v, tuple))))
    return c.SetOf(type_, tuple(items))


def with_none(node: Syntax, members: c.Expr) -> c.Expr:
    whole = set_of(node, [members, build.NONE])
    return replace(whole, type=replace(whole.type, name=members.type.name))


def between(typer: Demands, node: Syntax, like: Sort | None) -> c.Expr:
    ends = zip(node.parts, typer.ordered(node.parts, like), strict=True)
    low, high = (_bound(typer, *end) for end in ends)
    type_ = Type(low.type.sort, range(low.type.low, high.type.high + 1), is_set=True)
    is_known = isinstance(low, c.Const) and isinstance(high, c.Const)
    return every(type_) if is_known else c.Interval(type_, low, high)


def _bound(typer: Demands, node: Syntax, expr: c.Expr) -> c.Expr:
    """A fault in a fixed bound is left for play to meet. Where a type is needed, it is refused later."""
    try:
        return typer.fixed(node, expr)
    except GiveUp:
        raise
    except RulesError:
        return expr


def as_type(typer: Demands, nodes: Sequence[Syntax]) -> Type:
    first = nodes[0]
    if len(nodes) == 1 and first.kind == "optional":
        return replace(as_type(typer, first.parts), optional=True)
    exprs = typer.alike(nodes)
    whole = exprs[0] if len(exprs) == 1 and exprs[0].type.is_set else set_of(first, exprs)
    if not is_fixed(whole):
        mend = "Give the widest bounds that it can have; a loop or a test may use narrower ones."
        raise refusal(first.span, "A type must be fixed: it cannot use state or parameters.", mend)
    type_ = whole.type if _is_bounds(whole) else typer.fixed(first, whole).type
    if not type_.members:
        raise refusal(first.span, "This type has no values.", "Put the lower bound first.")
    return type_.element


def _is_bounds(expr: c.Expr) -> bool:
    """Whether it is a wide set from `every`, whose type is exact already."""
    if isinstance(expr, c.SetOf) and expr.items[1:] == (build.NONE,):
        return _is_bounds(expr.items[0])
    return isinstance(expr, c.Interval) and isinstance(expr.low, c.Const) and isinstance(expr.high, c.Const)
