"""The two amounts to blame where bounds rule a goal out: one of them never passes the other."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import permutations
from typing import NamedTuple, assert_never

from ruleslawyer.bounds import masks as m
from ruleslawyer.bounds.expressions import Valued
from ruleslawyer.bounds.horizon import Horizon
from ruleslawyer.bounds.narrowing import Narrow
from ruleslawyer.bounds.statements import Interpreter, Precision
from ruleslawyer.bounds.store import Store
from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.game import Game
from ruleslawyer.model.types import NUMBER

_Modes = tuple[tuple[int, int], ...]  # the controls that it reads and that have names for values, with those
_Contest = tuple[c.Expr, _Modes]


class Shortfall(NamedTuple):
    """The sum of the amounts named `less` is at `most` so much, and that of `more` at `least` so much."""

    less: Sequence[str]
    most: int
    more: Sequence[str]
    least: int
    modes: Sequence[tuple[str, str]]


class Gauge(Interpreter):
    """Notes the two sides of each comparison and difference. The one that is `freed` may come out any way."""

    def __init__(
        self, game: Game, budget: Budget, precision: Precision, freed: _Contest | None = None
    ) -> None:
        super().__init__(game, budget, False, precision)
        self.freed = freed
        self.seen: dict[_Contest, tuple[int, int]] = {}

    def compiled(self, expr: c.Expr) -> Valued:
        inner, sides = super().compiled(expr), _sides(expr)
        if sides is None or any(x.is_hidden for x in effects(expr).reads):
            return inner
        left, right = (self.total(side) for side in sides)
        read = effects(expr).reads
        states = ((n, self.variables[n]) for n, _ in self.precision.controls)
        modes = [n for n, state in states if state in read and state.type.sort != NUMBER]

        def value(s: Store) -> int:
            contest = expr, tuple([(n, s.rows[n][0]) for n in modes])
            if contest == self.freed:
                return m.of_type(expr.type)
            a, b = self.seen.get(contest, (0, 0))
            self.seen[contest] = a | left(s), b | right(s)
            return inner(s)

        return value

    def total(self, terms: Sequence[c.Expr]) -> Valued:
        return self.chain(["+"] * len(terms), terms)

    def into_parts(self, expr: c.Expr) -> Narrow | None:
        return None if self.freed and expr is self.freed[0] else super().into_parts(expr)

    def shortfall(self, horizon: Horizon) -> Shortfall | None:
        """The first that would let the goal in if it were freed. Those that more states bear on go first."""
        with suppress(OverBudget):
            for contest, found in sorted(self._one_sided(), key=lambda x: -len(effects(x[0][0]).reads)):
                freed = Gauge(self.game, self.budget, self.precision, contest)
                if not Horizon(freed, horizon.goal).excludes_goal(horizon.parts.values()):
                    return found
        return None

    def _one_sided(self) -> Iterator[tuple[_Contest, Shortfall]]:
        for (expr, modes), masks in self.seen.items():
            if not all(mask & m.NUMBERS for mask in masks) or not all(m.is_exact(x) for _, x in modes):
                continue
            sides = _sides(expr) or ()
            for (less, small), (more, large) in permutations(zip(sides, masks, strict=True)):
                names = _names(less), _names(more)
                if m.high(small) <= m.low(large) and any(names) and self._is_settled(expr, masks):
                    states = ((self.variables[n], int(m.low(one))) for n, one in modes)
                    named = [(state.name, state.type.label(value)) for state, value in states]
                    yield (
                        (expr, modes),
                        Shortfall(names[0], int(m.high(small)), names[1], int(m.low(large)), named),
                    )
                    break

    def _is_settled(self, expr: c.Expr, masks: tuple[int, int]) -> bool:
        if not isinstance(expr, c.Compare):
            return True
        operators = expr.operator, m.NEGATED[expr.operator]
        return not all(masks[0] & m.satisfying(operator, masks[1]) for operator in operators)


def _sides(expr: c.Expr) -> tuple[list[c.Expr], list[c.Expr]] | None:
    if isinstance(expr, c.Compare) and expr.left.type.sort == NUMBER and not expr.left.type.is_set:
        return None if expr.left.type.optional or expr.right.type.optional else ([expr.left], [expr.right])
    if isinstance(expr, c.Sum) and len(set(expr.signs)) == 2:
        terms = list(zip(expr.operands, expr.signs, strict=True))
        added, taken = [x for x, sign in terms if sign > 0], [x for x, sign in terms if sign < 0]
        return (added, taken) if effects(*added).reads and effects(*taken).reads else None
    return None


def _names(terms: Sequence[c.Expr]) -> list[str]:
    """None for a plain number."""
    return [] if all(isinstance(term, c.Const) for term in terms) else list(map(_name, terms))


def _name(term: c.Expr) -> str:
    match term:
        case c.Fit():
            return _name(term.value)
        case c.Const():
            return str(term.value)
        case c.Local():
            return term.name
        case c.Call():
            return term.routine.name
        case c.Read():
            keys = [
                x.type.label(x.value)
                for x in term.indices
                if isinstance(x, c.Const) and isinstance(x.value, int)
            ]
            is_one_cell = keys and len(keys) == len(term.indices)
            return f"{term.variable.name}[{', '.join(keys)}]" if is_one_cell else term.variable.name
        case c.Fold():
            return f"{term.operator}({_name(term.body)})"
        case c.Extreme():
            return f"{term.operator}({', '.join(map(_name, term.operands))})"
        case c.Arithmetic() | c.Compare():
            return f"({_name(term.left)} {term.operator} {_name(term.right)})"
        case c.Sum():
            signed = (
                f"{'+' if sign > 0 else '-'} {_name(x)}"
                for x, sign in zip(term.operands, term.signs, strict=True)
            )
            return " ".join(signed).removeprefix("+ ")
        case c.Relaxed() | c.Lookup() | c.Not() | c.Logic() | c.Cases():
            return "…"
        case c.SetOf() | c.Interval() | c.Member() | c.Distance() | c.Status():
            return "…"
        case _:
            assert_never(term)
