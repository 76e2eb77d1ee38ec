"""Whether the order matters, among the rules of an event or the rounds of a loop.

Any two allowed orders are linked by swaps of neighbours, so it is enough to try each pair side by side
after every beginning, and to follow the pairs that differ there to every end.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from ruleslawyer.budget import Budget
from ruleslawyer.execute.python.comparison import Difference, Outcomes
from ruleslawyer.model import code as c
from ruleslawyer.model.types import Value

Order = tuple[Value, ...]
_STEP_WORK = 0.25  # of looking a known round up, in runs


class _Spread(NamedTuple):
    """The ends of some rounds with their odds, which are all 1 once there was a choice on the way."""

    odds: frozenset[tuple[Hashable, Fraction]]
    has_choice: bool = False
    choosers: frozenset[tuple[Value, Value]] = frozenset()  # each member, with each seat that chose in it

    def difference(self, other: "_Spread") -> Difference | None:
        ours, theirs = (dict(sorted(spread.odds, key=repr)) for spread in (self, other))
        if ours.keys() != theirs.keys():
            one = next((end for end in ours if end not in theirs), next(iter(ours)))
            return Difference(one, next((end for end in theirs if end not in ours), next(iter(theirs))))
        if self.has_choice or other.has_choice:
            return self._chooser_difference(other)
        uneven = (end for end in ours if ours[end] != theirs[end])
        return next((Difference(end, end, (ours[end], theirs[end])) for end in uneven), None)

    def _chooser_difference(self, other: "_Spread") -> Difference | None:
        for member in sorted({member for member, _ in self.choosers}, key=str):
            ours, theirs = ({seat for m, seat in x.choosers if m == member} for x in (self, other))
            if ours - theirs and theirs - ours:
                return Difference.between("choice", ours - theirs, theirs - ours)
        return None


class _Point(NamedTuple):
    """Part of an order, or of two. `idle` members changed nothing at some point, so may count as done."""

    done: Order
    idle: frozenset[Value]
    spreads: tuple[_Spread, ...]


class Orders:
    """`outcomes` plays one member from an end of another; it gives none where play is over.

    `mover` is the cell that says which seat is choosing.
    """

    def __init__(
        self,
        node: c.Reorder,
        members: Sequence[Value],
        outcomes: Callable[[Hashable, Value], Outcomes | None],
        budget: Budget,
        mover: int | None,
    ) -> None:
        self.mover = mover
        self.node, self.members, self.outcomes, self.budget = node, members, outcomes, budget
        self.earlier = {member: before.intersection(members) for member, before in node.earlier.items()}
        self._steps: dict[tuple[_Spread, Value], _Spread] = {}

    def differences(
        self, start: Hashable, is_wanted: Callable[[Value, Value], bool]
    ) -> Iterator[tuple[Value, Value, Difference]]:
        first = _Point((), frozenset(), (_Spread(frozenset([(start, Fraction(1))])),))
        for point in self._onwards(first):
            [spread] = point.spreads
            for a, b in combinations(self._ready(point), 2):
                if is_wanted(a, b):
                    both = self._after(self._after(spread, a), b), self._after(self._after(spread, b), a)
                    if found := self._lasting(_Point((*point.done, a, b), point.idle, both)):
                        order, difference = found
                        swapped = (*point.done, b, a, *order[len(point.done) + 2 :])
                        yield a, b, replace(difference, orders=(self._named(order), self._named(swapped)))

    def _named(self, order: Order) -> list[str]:
        return list(map(self.node.local.type.label, order))

    def _lasting(self, twins: _Point) -> tuple[Order, Difference] | None:
        """An order in which the difference lasts to the end."""
        for point in self._onwards(twins):
            is_whole = all(member in point.done or member in point.idle for member in self.members)
            if is_whole and (difference := point.spreads[0].difference(point.spreads[1])):
                return point.done, difference
        return None

    def _onwards(self, first: _Point) -> Iterator[_Point]:
        """Depth first, so that the written order comes first. Twins that have become equal are dropped."""
        stack, seen = [first], set[Hashable]()
        while stack:
            point = stack.pop()
            if len(set(point.spreads)) < len(point.spreads):
                continue
            following = {m: tuple(self._after(one, m) for one in point.spreads) for m in self._ready(point)}
            still = () if self.earlier else [m for m, new in following.items() if new == point.spreads]
            point = point._replace(idle=point.idle.union(still))
            if (key := (frozenset(point.done), point.idle, point.spreads)) not in seen:
                seen.add(key)
                yield point
                moving = [member for member in reversed(following) if member not in still]
                stack += [_Point((*point.done, m), point.idle, following[m]) for m in moving]

    def _ready(self, point: _Point) -> list[Value]:
        done = set(point.done)
        return [m for m in self.members if m not in done and done.issuperset(self.earlier.get(m, ()))]

    def _after(self, spread: _Spread, member: Value) -> _Spread:
        self.budget.spend(_STEP_WORK)
        if (spread, member) not in self._steps:
            odds, has_choice = defaultdict[Hashable, Fraction](Fraction), spread.has_choice
            choosers = set(spread.choosers)
            for end, chance in spread.odds:
                if (outcomes := self.outcomes(end, member)) is None:
                    odds[end] += chance
                    continue
                has_choice = has_choice or outcomes.has_choice
                if self.mover is not None:
                    choosers.update((member, state[self.mover]) for state, _ in outcomes.graph.choices())
                for new, share in outcomes.odds().items():
                    odds[new] += chance * share
            pairs = dict.fromkeys(odds, Fraction(1)) if has_choice else odds
            self._steps[spread, member] = _Spread(frozenset(pairs.items()), has_choice, frozenset(choosers))
        return self._steps[spread, member]
