"""The best play of a seat that does not know where it stands, on the graph of what it may come to believe.

A belief is the points that fit all that the seat has seen, each with its weight. That settles what the seat
can force, whoever else chooses, and its chance if nobody else does.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import Any, NamedTuple

from ruleslawyer.explore.duels import MISSED, Fork, Spanned
from ruleslawyer.model.types import Value
from ruleslawyer.opposed.plays import Point
from ruleslawyer.opposed.sights import Sights, Step, is_choice
from ruleslawyer.opposed.strategy import Mix, worths

Belief = tuple[tuple[Point, int], ...]
_FINEST = 2**64  # weights that grow past this are taken to grow for ever
_KEPT = 0.4  # of the budget, for solving the graph and verifying the strategy


class Contested(Exception):
    """Somebody else has a choice, so what the seat should believe depends on their plan."""


class _Decided(NamedTuple):
    belief: Belief
    option: Hashable


class Knowledge:
    """`lows` and `highs` differ where there were too many beliefs to follow them all.

    The seat learns nothing from which options are open, unless `sees_options`: it picks one that is open
    wherever it may stand, or else any. `leaks` has a point at which that made a difference.
    """

    def __init__(
        self, sights: Sights, seat: Value, roots: Sequence[Point], is_sure: bool, sees_options: bool
    ) -> None:
        self.sights, self.plays, self.seat = sights, sights.plays, seat
        self.leaks: list[Point] = []
        self._is_sure, self._sees_options = is_sure, sees_options
        self._beliefs: dict[frozenset[tuple[Point, int]], Belief] = {}
        self._onward: dict[Hashable, dict[Hashable, Belief]] = {}
        budget = self.plays.budget
        self._enough = budget.left * _KEPT
        self._duel = duel = Spanned([((root, 1),) for root in roots], self._fork)
        self.beliefs = len(self._beliefs)
        self.lows, self._choices = worths(duel, is_sure, budget)
        self.highs = worths(duel, is_sure, budget, duel.frontier)[0] if duel.frontier else self.lows

    def _common(self, belief: Belief) -> list[Hashable]:
        """The options among which the seat picks."""
        point = belief[0][0]
        if point.chooser != self.seat:
            return []
        others = [other.options for other, _ in belief if other.options != point.options]
        if others and not self.leaks:
            self.leaks.append(point)
        return [option for option in point.options if all(option in options for options in others)]

    def _fork(self, key: Belief | _Decided) -> Fork | None:
        if self.plays.budget.left < self._enough:
            return None
        if isinstance(key, _Decided):
            ways = ((x, x.options.index(key.option), Fraction(weight)) for x, weight in key.belief)
            return self._seen(key, ways)
        if max(weight for _, weight in key) > _FINEST:
            return None
        if options := self._common(key):
            return Fork([_Decided(key, option) for option in options])
        if not self._is_sure and any(is_choice(x) and x.chooser != self.seat for x, _ in key):
            raise Contested
        shares = ((x, weight, x.weights or [1] * len(x.options)) for x, weight in key)
        ways = (
            (x, n, Fraction(weight * w, sum(its))) for x, weight, its in shares for n, w in enumerate(its)
        )
        return self._seen(key, ways)

    def _seen(self, key: Hashable, ways: Iterable[tuple[Point, int, Fraction]]) -> Fork:
        """Sorts all that may come next by how it looks to the seat."""
        ends, alike = defaultdict[int, Fraction](Fraction), dict[Hashable, dict[Point, Fraction]]()
        for point, place, weight in ways:
            ahead = self.sights.ahead(point, place, self._is_sure)
            self.plays.budget.spend(3 * len(ahead))
            for step, chance in ahead.items():
                if isinstance(step, int):
                    ends[step] += weight * chance
                else:
                    points = alike.setdefault(self._sight(step), {})
                    points[step.point] = points.get(step.point, 0) + weight * chance
        if self._is_sure and MISSED in ends:
            return Fork([MISSED])
        onward = self._onward[key] = {sight: self._belief(points) for sight, points in alike.items()}
        chances = [*ends.values(), *(sum(points.values(), Fraction()) for points in alike.values())]
        return Fork([*ends, *onward.values()], _whole(chances))

    def _sight(self, step: Step) -> Hashable:
        sight, point = self.sights.sight(self.seat, step), step.point
        return (sight, tuple(point.options)) if self._sees_options and point.chooser == self.seat else sight

    def _belief(self, points: dict[Point, Fraction]) -> Belief:
        weights = [1] * len(points) if self._is_sure else _whole(list(points.values()))
        belief = tuple(zip(points, weights, strict=True))
        return self._beliefs.setdefault(frozenset(belief), belief)

    def first(self, root: Point) -> Hashable:
        return self._planned(((root, 1),))

    def _planned(self, belief: Belief | None) -> Hashable:
        """The memory is the node that follows the seat's own choice, if it has one."""
        node = self._duel.nodes.get(belief, MISSED)
        if node not in self._choices:
            return None
        return node if node in self._duel.weights else self._choices[node]

    def after(self, memory: Any, point: Point, place: int) -> Hashable:
        if not (step := self.sights.step(point, place)).is_noticed:
            return int(memory)
        return self._planned(self._onward.get(self._duel.keys[memory], {}).get(self._sight(step)))

    def mix(self, memory: Any, point: Point) -> Mix | None:
        if isinstance(key := self._duel.keys[memory], _Decided):
            return {point.options.index(key.option): 1} if key.option in point.options else None
        return dict.fromkeys(range(len(point.options)), 1)


def _whole(fractions: Sequence[Fraction]) -> list[int]:
    """In the same ratio, and as small as can be."""
    bottom = lcm(*(x.denominator for x in fractions))
    tops = [x.numerator * (bottom // x.denominator) for x in fractions]
    common = gcd(*tops)
    return [top // common for top in tops]
