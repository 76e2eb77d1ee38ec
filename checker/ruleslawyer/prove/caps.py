"""Guesses that a sum is never above what the samples show, for the sums that their moves never raise.

Half of an equation is easier to prove than the whole, and is all that is true if a rare move loses a card.
"""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial

from ruleslawyer.model.parts import Variable
from ruleslawyer.prove import measures
from ruleslawyer.prove.balances import Balances
from ruleslawyer.prove.duties import Cap
from ruleslawyer.prove.samples import Samples
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.steps import System
from ruleslawyer.symbolic.sums import CellSum
from ruleslawyer.symbolic.terms import Term, Valuation

Family = dict[Variable, int]  # tables with like indices, and their factors
_MOST_TABLES, _MOST_OPPOSED = 8, 4  # in a sum that is no coincidence; and in one that also subtracts
_MOST_OFFSET = 4  # cells of one position, for which something that pays for them is sought
_MOST_ALIKE = 30


class Caps:
    """`stages` are further amounts, each of which depends on one cell."""

    def __init__(self, system: System, samples: Samples, stages: Sequence[Term]) -> None:
        self.system, self.samples, self._tables = system, samples, samples.table_of
        self._places = {
            system.cells[n]: n - state.offset for state in system.game.states for n in state.cells
        }
        piles = [measures.counts(system, state) for state in system.game.states[1:]]
        # Whole tables need far fewer samples than their cells do.
        self._coarse = Balances(samples, [*measures.amounts(system, by_cell=False), *stages], piles)
        self._fine = Balances(samples, [*measures.amounts(system, by_cell=True), *stages], piles)
        self._sum, self._support = cache(partial(CellSum, system)), cache(lambda x: frozenset(t.variables(x)))
        self._offsets = cache(lambda cell: list(self._offsets_of(cell)))

    def broken(
        self, position: Valuation, amounts: Sequence[Term], cells: Sequence[Term]
    ) -> Iterator[list[Cap]]:
        """Caps on the cells that the position breaks, the likeliest first, each followed by its like."""
        for sign in (1, -1):
            for group in self._conserved:
                totals = [t.add([total], [sign]) for total in group]
                like = totals if len(totals) <= _MOST_ALIKE else []
                for total in (x for x in totals if not self._support(x).isdisjoint(cells)):
                    if position(total) > self._most(total):
                        yield [Cap(self._sum(x), self._most(x)) for x in dict.fromkeys([total, *like])]
        for total in (total for cell in amounts[:_MOST_OFFSET] for total in self._offsets(cell)):
            if position(total) > self._most(total):
                yield [Cap(self._sum(total), self._most(total))]

    def _most(self, total: Term) -> int:
        return self.samples.seen(total, self.samples.all)[-1]

    def _offsets_of(self, cell: Term) -> Iterator[Term]:
        table = self._tables[cell]
        whole = t.add(measures.cells_of(self.system, table))
        for balances, amount in ((self._fine, cell), (self._coarse, whole)):
            for sign in (1, -1):
                yield from filter(self._is_plausible, balances.never_rising(amount, sign))

    @cached_property
    def _conserved(self) -> list[list[Term]]:
        """In groups of like sums. A card that few moves have touched is conserved as the others are."""
        fine = list(filter(self._is_plausible, self._fine.conserved))
        families: list[Family] = []
        for family in sorted(map(self._family, fine), key=len, reverse=True):
            if family and not any(family.items() <= other.items() for other in families):
                families.append(family)
        groups = []
        for family in families:
            columns = [measures.cells_of(self.system, table) for table in family]
            groups.append([t.add(row, family.values()) for row in zip(*columns, strict=True)])
        others = [
            *filter(self._is_plausible, self._coarse.conserved),
            *(x for x in fine if not self._family(x)),
        ]
        return groups + [[total] for total in dict.fromkeys(others)]

    def _family(self, total: Term) -> Family:
        """Empty, unless it adds up the cells that have one index in several tables."""
        if total.op != "add" or not all(x in self._places for x in total.args):
            return {}
        if len({(self._tables[x].indices, self._places[x]) for x in total.args}) > 1:
            return {}
        return {self._tables[x]: factor for x, factor in zip(total.args, total.data[1], strict=True)}

    def _is_plausible(self, total: Term) -> bool:
        is_opposed = total.op == "add" and min(total.data[1]) < 0 < max(total.data[1])
        tables = {self._tables[x] for x in self._support(total)}
        return 0 < len(tables) <= (_MOST_OPPOSED if is_opposed else _MOST_TABLES)
