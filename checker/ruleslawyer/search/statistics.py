"""What some steps of random play say about a condition: how often it holds, and how often it flips."""

import operator
from collections.abc import Callable, Sequence
from functools import reduce

from ruleslawyer.model.game import Position, Settings
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic import values as v
from ruleslawyer.symbolic.steps import System
from ruleslawyer.symbolic.terms import Term

Sample = tuple[Position, Settings]
_PAIRWISE: dict[str, Callable[[int, int], int]] = {
    "eq": operator.eq,
    "le": operator.le,
    "and": operator.and_,
    "or": operator.or_,
    "*": operator.mul,
    "/": lambda a, b: a // (b or 1),
    "%": lambda a, b: a % (b or 1),
}


class Statistics:
    """`samples` come in pairs: a position, and the one after a move from it."""

    def __init__(self, system: System, samples: Sequence[Sample]) -> None:
        self._count, self._rows = len(samples), [position + settings for position, settings in samples]
        cells = (*system.game.cells, *system.game.parameter_cells)
        self._places = {
            term: (n, cells[n].type) for n, term in enumerate((*system.cells, *system.parameters))
        }
        self._values: dict[Term, Sequence[int]] = {}

    def values(self, root: Term) -> Sequence[int]:
        for term in t.below([root], self._values):
            self._values[term] = self._worked_out(term, [self._values[arg] for arg in term.args])
        return self._values[root]

    def _worked_out(self, term: Term, args: list[Sequence[int]]) -> Sequence[int]:
        if term.op == "const":
            return [term.low] * self._count
        if term.op == "var":
            place, type_ = self._places[term]
            return [v.code(row[place], type_) for row in self._rows]
        if term.op == "not":
            return [1 - x for x in args[0]]
        if term.op == "ite":
            return [a if test else b for test, a, b in zip(*args, strict=True)]
        if term.op == "add":
            constant, factors = term.data
            return [constant + sum(map(operator.mul, factors, row)) for row in zip(*args, strict=True)]
        return reduce(lambda a, b: list(map(_PAIRWISE[term.op], a, b)), args)

    def rises_and_falls(self, term: Term) -> tuple[float, float]:
        """The shares of steps in which it goes up, and down."""
        values, steps = self.values(term), max(1, self._count // 2)
        before, after = values[::2], values[1::2]
        return sum(map(operator.lt, before, after)) / steps, sum(map(operator.gt, before, after)) / steps

    def share(self, condition: Term) -> float:
        return sum(self.values(condition)) / max(1, self._count)

    def flips(self, term: Term) -> float:
        return sum(self.rises_and_falls(term))
