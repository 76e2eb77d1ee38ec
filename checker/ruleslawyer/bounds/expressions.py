"""Expressions as functions from a store to the values that they may have. A fault gives no value."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import assert_never

from ruleslawyer.bounds import masks as m
from ruleslawyer.bounds.store import Store
from ruleslawyer.budget import Budget
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.game import Game
from ruleslawyer.model.parts import Variable

Valued = Callable[[Store], int]
Entries = Sequence[tuple[int, tuple[int, ...]]]  # each a place in a row or a table's value, and its key
_SMALL = 25  # nodes, up to which working a def out again is cheaper than looking it up


class Evaluator:
    """`budget` is spent by the node. With `is_relaxed`, nothing can lose the game."""

    def __init__(self, game: Game, budget: Budget, is_relaxed: bool) -> None:
        self.game, self.budget, self.is_relaxed = game, budget, is_relaxed
        self.variables = (*game.states, *game.parameters)
        self.numbers = {variable: n for n, variable in enumerate(self.variables)}
        self.value, self.places = cache(self._value), cache(self._places)
        self.entries, self._function = cache(self._entries), cache(self._new_function)

    def result(self, routine: c.Routine) -> Valued:
        """Of a ruling, from a store that has its arguments."""
        raise NotImplementedError

    def touched(self, *nodes: c.Node) -> list[int]:
        found = effects(*nodes)
        return sorted({0, *(self.numbers[x] for x in found.reads | found.writes)})

    def _places(self, variable: Variable, indices: tuple[int, ...]) -> Entries:
        """Where the indices may lead. If they are too few, to the start of a row."""
        options = [
            [(place * stride, m.bit(x)) for place, x in enumerate(type_.members) if m.bit(x) & mask]
            for type_, stride, mask in zip(variable.indices, variable.strides, indices, strict=False)
        ]
        found = [(sum(x[0] for x in key), tuple(x[1] for x in key)) for key in product(*options)]
        self.budget.spend(len(found))
        return found

    def _entries(self, lookup: c.Lookup, indices: tuple[int, ...]) -> tuple[int, Entries]:
        """All values that the indices may look up, and each with its key."""
        table = lookup.entries
        if any(mask & m.EDGES for mask in indices):
            keys = [key for key in table if all(m.bit(x) & y for x, y in zip(key, indices, strict=True))]
        else:
            options = ([int(m.low(one)) for one in m.bits(mask & m.NUMBERS)] for mask in indices)
            keys = [key for key in product(*options) if key in table]
        self.budget.spend(4 * len(keys))
        found = [(m.of_constant(table[key]), tuple(map(m.bit, key))) for key in keys]
        return m.joined(mask for mask, _ in found), found

    def _value(self, expr: c.Expr) -> Valued:
        self.budget.spend(20)
        return self.compiled(expr)

    def compiled(self, expr: c.Expr) -> Valued:
        match expr:
            case c.Const():
                return _fixed(m.of_constant(expr.value))
            case c.Relaxed():
                return _fixed(m.bit(self.is_relaxed))
            case c.Distance():
                return _fixed(m.of_type(expr.type) | m.NONE)
            case c.Local():
                return lambda s: s.names[expr]
            case c.Read():
                return self._read(expr)
            case c.Lookup():
                indices = list(map(self.value, expr.indices))
                return lambda s: self.entries(expr, tuple([index(s) for index in indices]))[0]
            case c.Fit():
                inner, wanted = self.value(expr.value), m.of_type(expr.wanted)
                return inner if expr.value.type.is_set else lambda s: inner(s) & wanted
            case c.Sum():
                return self.chain(["+" if sign > 0 else "-" for sign in expr.signs], expr.operands)
            case c.Arithmetic():
                left, right, whole = self.value(expr.left), self.value(expr.right), m.of_type(expr.type)
                return lambda s: m.combined(expr.operator, left(s), right(s)) & whole
            case c.Extreme(operator="abs"):
                inner = self.value(expr.operands[0])
                return lambda s: (inner(s) | m.combined("-", m.FALSE, inner(s))) & m.satisfying(">=", m.FALSE)
            case c.Extreme(operands=operands):
                return self.chain(["+", *[expr.operator] * (len(operands) - 1)], operands)
            case c.Compare():
                return self._compare(expr)
            case c.Not():
                inner = self.value(expr.operand)
                return lambda s: m.negated(inner(s))
            case c.Logic():
                return self._logic(expr)
            case c.Cases():
                return self._cases(expr)
            case c.SetOf():
                return self._set(expr)
            case c.Interval():
                left, right = self.value(expr.low), self.value(expr.high)
                return lambda s: _interval(left(s), right(s))
            case c.Member():
                left, right = self.value(expr.value), self.value(expr.among)
                return lambda s: m.truth((x := left(s)) & m.may_have(y := right(s)), x & m.may_lack(y))
            case c.Fold():
                found = effects(expr)
                return self._remembering(self._fold(expr), expr, list(found.uses - found.binds))
            case c.Call(routine=routine):
                function = self._function(routine)
                given = list(zip(routine.parameters, map(self.value, expr.arguments), strict=True))
                return lambda s: function(Store(s.rows, {local: value(s) for local, value in given}))
            case c.Status():
                function = self._function(expr.endings)
                return lambda s: function(Store(s.rows, {})) | m.bit(c.STOPPED)
            case _:
                assert_never(expr)

    def _new_function(self, routine: c.Routine) -> Valued:
        assert routine.result is not None
        inner = self.result(routine) if routine.body else self.value(routine.result)
        if not routine.body and effects(routine.result).size <= _SMALL:
            return inner
        return self._remembering(inner, routine, routine.parameters)

    def _remembering(self, inner: Valued, node: c.Node, uses: Sequence[c.Local]) -> Valued:
        known: dict[object, int] = {}
        read, budget = self.touched(node), self.budget

        def value(s: Store) -> int:
            key = (*[s.rows[n] for n in read], *[s.names[local] for local in uses])
            budget.left -= 8
            if (mask := known.get(key)) is None:
                mask = known[key] = inner(s)
            return mask

        return value

    def _read(self, expr: c.Read) -> Valued:
        variable, number, places = expr.variable, self.numbers[expr.variable], self.places
        indices = list(map(self.value, expr.indices))
        if not indices:
            return lambda s: s.rows[number][0]

        def value(s: Store) -> int:
            row, mask = s.rows[number], 0
            for place, _ in places(variable, tuple([index(s) for index in indices])):
                mask |= row[place]
            return mask

        return value

    def chain(self, operators: Sequence[str], operands: Sequence[c.Expr]) -> Valued:
        """Applies each operator with its operand, starting from 0."""
        steps = list(zip(operators, map(self.value, operands), strict=True))

        def value(s: Store) -> int:
            mask = m.FALSE
            for operator, operand in steps:
                mask = m.combined(operator, mask, operand(s))
            return mask

        return value

    def _compare(self, expr: c.Compare) -> Valued:
        if expr.left.type.is_set or expr.right.type.is_set:
            return _fixed(m.EITHER)
        left, right = self.value(expr.left), self.value(expr.right)
        holds, fails = expr.operator, m.NEGATED[expr.operator]

        def value(s: Store) -> int:
            a, b = left(s), right(s)
            return m.truth(a & m.satisfying(holds, b), a & m.satisfying(fails, b))

        return value

    def _logic(self, expr: c.Logic) -> Valued:
        operands = list(map(self.value, expr.operands))
        goes_on, stops = (m.TRUE, m.FALSE) if expr.operator == "and" else (m.FALSE, m.TRUE)

        def value(s: Store) -> int:
            mask = 0
            for operand in operands:
                one = operand(s)
                mask |= one & stops
                if not one & goes_on:
                    return mask
            return mask | goes_on

        return value

    def _cases(self, expr: c.Cases) -> Valued:
        *results, otherwise = map(self.value, expr.results)
        arms = list(zip(map(self.value, expr.conditions), results, strict=True))

        def value(s: Store) -> int:
            mask = 0
            for condition, result in arms:
                if (test := condition(s)) & m.TRUE:
                    mask |= result(s)
                if not test & m.FALSE:
                    return mask
            return mask | otherwise(s)

        return value

    def _set(self, expr: c.SetOf) -> Valued:
        items = [(self.value(item), item.type.is_set) for item in expr.items]

        def value(s: Store) -> int:
            may = must = 0
            for item, is_set in items:
                may |= m.may_have(mask := item(s))
                if is_set:
                    must |= m.may_have(mask) & ~m.may_lack(mask)
                elif m.is_exact(mask):
                    must |= mask
            return m.as_set(may, must)

        return value

    def _fold(self, fold: c.Fold) -> Valued:
        binders = [(x.local, self.value(x.among), self.value(x.filter)) for x in fold.binders]
        body, cost = self.value(fold.body), effects(fold).size
        operator = {"all": "min", "any": "max", "count": "+", "sum": "+"}.get(fold.operator, fold.operator)
        # None stands for a `min` or `max` that has looked at nothing yet.
        first = {"all": m.TRUE, "min": m.NONE, "max": m.NONE}.get(fold.operator, m.FALSE)

        def rounds(s: Store, level: int, is_sure: bool) -> Iterator[bool | None]:
            """Binds each member, and says whether it surely counts. None is for members past counting."""
            if level == len(binders):
                yield is_sure
                return
            local, among, passes = binders[level]
            if (members := among(s)) & m.EDGES:
                yield None
            for one in m.bits(m.may_have(members)):
                self.budget.spend(cost)
                s.names[local] = one
                if (test := passes(s)) & m.TRUE:
                    is_in = test == m.TRUE and not one & m.may_lack(members)
                    yield from rounds(s, level + 1, is_sure and is_in)

        def value(s: Store) -> int:
            mask, inner = first, Store(s.rows, s.names.copy())
            for is_sure in rounds(inner, 0, True):
                if is_sure is None:
                    return m.of_type(fold.type)
                one = body(inner)
                further = m.combined(operator, mask, one) | (one if mask & m.NONE else 0)
                mask = further if is_sure else mask | further
            return mask & m.NUMBERS

        return value


def _fixed(mask: int) -> Valued:
    return lambda _: mask


def _interval(first: int, last: int) -> int:
    if not first & m.NUMBERS or not last & m.NUMBERS:
        return 0
    return m.as_set(m.span(m.low(first), m.high(last)), m.span(m.high(first), m.low(last)))
