"""Learning from a condition: taking out of a store the values under which it cannot come out as it did."""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import assert_never

from ruleslawyer.bounds import masks as m
from ruleslawyer.bounds.expressions import Evaluator
from ruleslawyer.bounds.store import Store
from ruleslawyer.budget import Budget
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Game
from ruleslawyer.model.parts import Variable

# Given the values that the expression is known to be among, it says whether any is possible.
Narrow = Callable[[Store, int], bool]


class Narrower(Evaluator):
    """Only the states that are `followed` are ever narrowed or written. The others may have any value."""

    def __init__(self, game: Game, budget: Budget, is_relaxed: bool, followed: Collection[Variable]) -> None:
        super().__init__(game, budget, is_relaxed)
        self.followed = frozenset(followed)
        self.narrow = cache(self._narrow)

    def _narrow(self, expr: c.Expr) -> Narrow:
        value, parts, budget = self.value(expr), self.into_parts(expr), self.budget
        if expr.type.is_set:
            return lambda s, wanted: True

        def narrow(s: Store, wanted: int) -> bool:
            budget.left -= 4
            mask = value(s)
            if not mask & wanted:
                return False
            return not mask & ~wanted or parts is None or parts(s, mask & wanted)

        return narrow

    def into_parts(self, expr: c.Expr) -> Narrow | None:
        """It is called with some, and not all, of the values: for a condition, with true or with false."""
        match expr:
            case c.Local():

                def local(s: Store, wanted: int) -> bool:
                    s.names[expr] = wanted
                    return True

                return local
            case c.Fit():
                return self.narrow(expr.value)
            case c.Not():
                inner = self.narrow(expr.operand)
                return lambda s, wanted: inner(s, m.negated(wanted))
            case c.Read():
                return self._cell(expr)
            case c.Lookup():
                return self._entry(expr)
            case c.Sum():
                return self._terms(expr)
            case c.Logic():
                return self._operands(expr)
            case c.Compare() if not expr.left.type.is_set and not expr.right.type.is_set:
                return self._sides(expr)
            case c.Member():
                inner, among = self.narrow(expr.value), self.value(expr.among)
                return lambda s, wanted: inner(s, (m.may_have if wanted == m.TRUE else m.may_lack)(among(s)))
            case c.Call() if not expr.routine.body:
                return self._arguments(expr)
            case c.Const() | c.Relaxed() | c.Arithmetic() | c.Extreme() | c.Compare() | c.Cases():
                return None
            case c.SetOf() | c.Interval() | c.Fold() | c.Distance() | c.Call() | c.Status():
                return None
            case _:
                assert_never(expr)

    def _keys(self, s: Store, indices: Sequence[c.Expr], keys: Sequence[tuple[int, ...]]) -> bool:
        columns = map(m.joined, zip(*keys, strict=True))
        self.budget.left -= len(keys)
        return all(self.narrow(index)(s, column) for index, column in zip(indices, columns, strict=False))

    def _cell(self, expr: c.Read) -> Narrow:
        variable, number = expr.variable, self.numbers[expr.variable]
        indices = list(map(self.value, expr.indices))
        is_followed = variable in self.followed or variable.is_parameter

        def narrow(s: Store, wanted: int) -> bool:
            row, places = s.rows[number], self.places(variable, tuple([index(s) for index in indices]))
            fitting = [one for one in places if row[one[0]] & wanted]
            if len(fitting) == 1 and is_followed:
                s.put(number, fitting[0][0], row[fitting[0][0]] & wanted)
            return len(fitting) == len(places) or self._keys(s, expr.indices, [key for _, key in fitting])

        return narrow

    def _entry(self, expr: c.Lookup) -> Narrow:
        indices = list(map(self.value, expr.indices))

        def narrow(s: Store, wanted: int) -> bool:
            entries = self.entries(expr, tuple([index(s) for index in indices]))[1]
            return self._keys(s, expr.indices, [key for mask, key in entries if mask & wanted])

        return narrow

    def _terms(self, expr: c.Sum) -> Narrow:
        values, narrows = list(map(self.value, expr.operands)), list(map(self.narrow, expr.operands))

        def narrow(s: Store, wanted: int) -> bool:
            masks = [value(s) for value in values]
            self.budget.left -= len(masks) ** 2
            for n, inner in enumerate(narrows):
                rest = wanted
                for other, sign in enumerate(expr.signs):
                    if other != n:
                        rest = m.combined("-" if sign > 0 else "+", rest, masks[other])
                if not inner(s, rest if expr.signs[n] > 0 else m.combined("-", m.FALSE, rest)):
                    return False
            return True

        return narrow

    def _operands(self, expr: c.Logic) -> Narrow:
        parts = [(self.value(operand), self.narrow(operand)) for operand in expr.operands]
        of_all = m.TRUE if expr.operator == "and" else m.FALSE

        def narrow(s: Store, wanted: int) -> bool:
            if wanted == of_all:
                return all(inner(s, wanted) for _, inner in parts)
            causes = [inner for value, inner in parts if value(s) & wanted]
            return len(causes) != 1 or causes[0](s, wanted)

        return narrow

    def _sides(self, expr: c.Compare) -> Narrow:
        left, right = self.value(expr.left), self.value(expr.right)
        to_left, to_right = self.narrow(expr.left), self.narrow(expr.right)

        def narrow(s: Store, wanted: int) -> bool:
            operator = expr.operator if wanted == m.TRUE else m.NEGATED[expr.operator]
            return to_left(s, m.satisfying(operator, right(s))) and to_right(
                s, m.satisfying(m.MIRRORED[operator], left(s))
            )

        return narrow

    def _arguments(self, expr: c.Call) -> Narrow:
        assert expr.routine.result is not None
        inner = self.narrow(expr.routine.result)
        pairs = zip(expr.routine.parameters, expr.arguments, strict=True)
        given = [(local, self.value(argument), self.narrow(argument)) for local, argument in pairs]

        def narrow(s: Store, wanted: int) -> bool:
            frame = Store(s.rows, {local: value(s) for local, value, _ in given})
            return inner(frame, wanted) and all(back(s, frame.names[local]) for local, _, back in given)

        return narrow
