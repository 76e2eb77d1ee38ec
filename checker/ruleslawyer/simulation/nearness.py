"""How near a seat is to winning, read off the win conditions: what greedy players go by without hints."""

from collections.abc import Sequence
from functools import cache

from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.game import Game
from ruleslawyer.model.types import NUMBER, numbers

_FAR = 1 << 30
_DISTANCE = numbers(0, 1 << 50)
_ZERO, _ONE = build.number(0), build.number(1)
_OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def nearness(game: Game, scores: Sequence[c.Expr]) -> list[c.Expr]:
    """For each seat, its nearest rival's distance from a win less its own. `scores` may stand for those."""
    distance, own = _Distances(), [build.total([score], [-1]) for score in scores]
    if not (seats := game.seats) or not seats.winner:
        return [build.total(own or [distance.of(build.either(*game.wins), True)], [-1])]
    each = [build.constant(seats.type.sort, seat) for seat in seats.type.values]
    own = own or [distance.of(c.Call(build.TRUE.type, seats.winner, (seat,)), True) for seat in each]
    seated = [c.Call(build.TRUE.type, seats.seated, (seat,)) for seat in each]
    rivals = [build.cases([plays], [x, build.number(_FAR)]) for plays, x in zip(seated, own, strict=True)]
    return [
        build.plus(build.extreme("min", [build.number(_FAR), *rivals[:n], *rivals[n + 1 :]]), x, -1)
        for n, x in enumerate(own)
    ]


class _Distances:
    """Branch distance, as in search-based testing: 0 where a condition has the wanted value."""

    def __init__(self) -> None:
        self._routine = cache(self._of_routine)

    def of(self, expr: c.Expr, wanted: bool) -> c.Expr:
        if isinstance(expr, c.Not):
            return self.of(expr.operand, not wanted)
        if isinstance(expr, c.Call) and expr.routine.result and not expr.routine.body:
            return c.Call(_DISTANCE, self._routine(expr.routine, wanted), expr.arguments)
        if isinstance(expr, c.Cases):
            return build.cases(expr.conditions, [self.of(result, wanted) for result in expr.results])
        if isinstance(expr, c.Logic):
            return self._joined(expr, wanted)
        if isinstance(expr, c.Fold) and expr.operator in ("all", "any"):
            needs_each = (expr.operator == "all") == wanted
            fold = c.Fold(_DISTANCE, "sum" if needs_each else "min", self.of(expr.body, wanted), expr.binders)
            has_members = c.Fold(build.TRUE.type, "any", build.TRUE, expr.binders)
            return fold if needs_each else build.cases([has_members], [fold, _ONE])
        if isinstance(expr, c.Compare) and _is_number(expr.left) and _is_number(expr.right):
            return _gap(expr.left, expr.operator if wanted else _OPPOSITE[expr.operator], expr.right)
        return build.cases([expr], [_ZERO, _ONE] if wanted else [_ONE, _ZERO])

    def _of_routine(self, routine: c.Routine, wanted: bool) -> c.Routine:
        assert routine.result
        return c.Routine(routine.name, routine.parameters, (), self.of(routine.result, wanted))

    def _joined(self, expr: c.Logic, wanted: bool) -> c.Expr:
        parts = []
        for n, operand in enumerate(expr.operands):
            part = self.of(operand, wanted)
            if n and not effects(operand).quiet:  # those before it may be its guard
                earlier = build.logic(expr.operator, expr.operands[:n])
                is_read = earlier if expr.operator == "and" else build.negate(earlier)
                part = build.cases([is_read], [part, _ONE])
            parts.append(part)
        if (expr.operator == "and") == wanted:
            return build.total(parts, [1] * len(parts))
        return build.extreme("min", parts)


def _is_number(expr: c.Expr) -> bool:
    return expr.type.sort == NUMBER and not expr.type.optional


def _gap(left: c.Expr, operator: str, right: c.Expr) -> c.Expr:
    if operator == "!=":
        return build.cases([build.compare(left, "!=", right)], [_ZERO, _ONE])
    short = build.plus(left, right, -1) if operator in ("<", "<=") else build.plus(right, left, -1)
    if operator == "==":
        return build.extreme("abs", [short])
    return build.extreme("max", [_ZERO, build.plus(short, _ONE) if operator in ("<", ">") else short])
