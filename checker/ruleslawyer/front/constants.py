"""Working out fixed expressions while the file is read: type bounds, constants, table entries."""

from collections.abc import Iterator, Sequence
from typing import Any, assert_never

from ruleslawyer.errors import Span, refusal
from ruleslawyer.front.size import Meter
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.build import OPERATORS
from ruleslawyer.model.types import Value, set_union


def is_fixed(expr: c.Expr) -> bool:
    found = effects(expr)
    return not (found.reads or found.checks or found.uses - found.binds)


def fixed_value(expr: c.Expr, span: Span, meter: Meter) -> c.Constant:
    """The value of an expression for which `is_fixed` holds."""
    if isinstance(expr, c.Const):
        return expr.value
    try:
        evaluation = _Evaluation(span, meter)
        found = evaluation.value(expr, {})
        value: c.Constant = evaluation.listed([found]) if expr.type.is_set else found
    except (ArithmeticError, LookupError, ValueError):
        message = (
            "This fixed value cannot be worked out: it divides by zero, uses `none`, "
            "takes the `min` or `max` of nothing, or leaves a type or a table."
        )
        raise refusal(span, message, "Check its parts.") from None
    return value


class _Evaluation:
    def __init__(self, span: Span, meter: Meter) -> None:
        self.span, self.meter = span, meter

    def listed(self, sets: list[Sequence[Value]], singles: Sequence[Value] = ()) -> tuple[Value, ...]:
        self.meter.step(self.span, 4 * sum(map(len, sets)))
        return set_union(sets, singles)

    def value(self, expr: c.Expr, bound: dict[c.Local, Any]) -> Any:
        self.meter.step(self.span)

        def of(part: c.Expr) -> Any:
            return self.value(part, bound)

        match expr:
            case c.Const():
                return expr.value
            case c.Local():
                return bound[expr]
            case c.Lookup():
                return expr.entries[tuple(map(of, expr.indices))]
            case c.Fit():
                if not expr.wanted.holds(value := of(expr.value)):
                    raise ValueError(expr)
                return value
            case c.Sum():
                return sum(sign * of(part) for sign, part in zip(expr.signs, expr.operands, strict=True))
            case c.Arithmetic() | c.Compare():
                return OPERATORS[expr.operator](of(expr.left), of(expr.right))
            case c.Extreme():
                return OPERATORS[expr.operator](*map(of, expr.operands))
            case c.Not():
                return not of(expr.operand)
            case c.Logic():
                return OPERATORS[expr.operator](map(of, expr.operands))
            case c.Cases():
                taken = next((n for n, condition in enumerate(expr.conditions) if of(condition)), -1)
                return of(expr.results[taken])
            case c.SetOf():
                sets = [of(item) for item in expr.items if item.type.is_set]
                return self.listed(sets, [of(item) for item in expr.items if not item.type.is_set])
            case c.Interval():
                return range(of(expr.low), of(expr.high) + 1)
            case c.Member():
                value, among = of(expr.value), of(expr.among)
                if isinstance(among, range):
                    return value is not None and int(value) in among  # anything else is sought one by one
                self.meter.step(self.span, len(among) // 10)
                return value in among
            case c.Fold():
                members = [self.value(expr.body, inner) for inner in self.bindings(expr.binders, bound)]
                return OPERATORS[expr.operator](members)
            case c.Distance(passable=binder) if expr.cost:
                costs = [self.value(expr.cost, inner) for inner in self.bindings((binder,), bound)]
                return expr.board.cost_between(of(expr.start), of(expr.goal), costs)
            case c.Distance(passable=binder):
                passable = [b[binder.local] for b in self.bindings((binder,), bound)]
                return expr.board.distances(of(expr.start), passable).get(of(expr.goal))
            case c.Call(routine=routine):
                assert routine.result is not None
                arguments = zip(routine.parameters, map(of, expr.arguments), strict=True)
                return self.value(routine.result, dict(arguments))
            case c.Read() | c.Relaxed() | c.Status():
                raise ValueError(expr)  # none of these is fixed
            case _:
                assert_never(expr)

    def bindings(
        self, binders: tuple[c.Binder, ...], bound: dict[c.Local, Any]
    ) -> Iterator[dict[c.Local, Any]]:
        if not binders:
            yield bound
            return
        for member in self.value(binders[0].among, bound):
            inner = bound | {binders[0].local: member}
            if self.value(binders[0].filter, inner):
                yield from self.bindings(binders[1:], inner)
