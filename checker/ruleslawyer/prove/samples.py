"""Positions that play has reached, by columns. A set of them is a number with one bit for each."""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import compress

from ruleslawyer.model.parts import Variable
from ruleslawyer.model.types import Value
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.steps import System
from ruleslawyer.symbolic.terms import Term

Column = Sequence[int]
_DIGITS, _FLAGS = bytes.maketrans(b"\0\1", b"01"), bytes.maketrans(b"01", b"\0\1")
_OPERATORS: dict[str, Callable[..., int]] = {
    "not": operator.not_,
    "eq": operator.eq,
    "le": operator.le,
    "and": min,
    "or": max,
    "*": operator.mul,
    "/": lambda a, b: a // b if b else 0,
    "%": lambda a, b: a % b if b else 0,
    "ite": lambda condition, then, otherwise: then if condition else otherwise,
    "narrow": int,
}


def computed(term: Term, args: Sequence[Column], count: int) -> Column:
    if not args:
        return [term.low] * count
    if term.op != "add":
        return list(map(_OPERATORS[term.op], *args))
    constant, factors = term.data
    scaled = (x if f == 1 else map(f.__mul__, x) for x, f in zip(args, factors, strict=True))
    return list(map(sum, zip([constant] * count, *scaled, strict=True)))


class Samples:
    """A row is a position and then its settings. Each of the `moves` is two rows, one move apart."""

    def __init__(
        self, system: System, rows: Sequence[Sequence[Value]], moves: Sequence[tuple[int, int]]
    ) -> None:
        self.count, self.moves, self.all = len(rows), moves, (1 << len(rows)) - 1
        self.work = 0  # in columns gone through
        self._columns: dict[Term, Column] = {}
        self.table_of: dict[Term, Variable] = {}
        terms, cells = (*system.cells, *system.parameters), (*system.game.cells, *system.game.parameter_cells)
        for term, cell, column in zip(terms, cells, zip(*rows, strict=True), strict=True):
            if term.op == "var":
                self.table_of[term] = cell.variable
                self._columns[term] = (
                    [term.low if x is None else x for x in column] if cell.type.optional else column
                )
        self.at_most, self.seen = cache(self._at_most), cache(self._seen)

    def column(self, root: Term) -> Column:
        """Only the root is kept, since the parts of a term are many and seldom asked for."""
        if root not in self._columns:
            parts: dict[Term, Column] = {}
            for term in t.below([root], self._columns):
                args = [parts[arg] if arg in parts else self._columns[arg] for arg in term.args]
                parts[term] = computed(term, args, self.count)
                self.work += len(args)
            self._columns[root] = parts[root]
        return self._columns[root]

    def where(self, truths: Iterable[int]) -> int:
        self.work += 1
        return int(b"0" + bytes(truths).translate(_DIGITS), 2)

    def _at_most(self, measure: Term, value: int) -> int:
        return self.where(map(value.__ge__, self.column(measure)))

    def between(self, measure: Term, low: int, high: int) -> int:
        upper = self.all if high >= measure.high else self.at_most(measure, high)
        return upper if low <= measure.low else upper & ~self.at_most(measure, low - 1)

    def _seen(self, measure: Term, among: int) -> list[int]:
        """The values that it has there, ascending."""
        self.work += 1
        flags = format(among, f"0{self.count}b").encode().translate(_FLAGS)
        return sorted(map(int, set(compress(self.column(measure), flags))))
