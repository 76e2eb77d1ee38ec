"""Strategies, and how one is verified: by playing it against every reply and every roll."""

from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from typing import Any, Protocol

from ruleslawyer.budget import Budget
from ruleslawyer.explore.duels import MET, MISSED, Fork, Spanned
from ruleslawyer.model.types import Value
from ruleslawyer.opposed.plays import Plays, Point

Mix = Mapping[int, int]  # the places of some options, each with its weight


class Strategy(Protocol):
    """It carries a memory along the play. That is none, as is a mix, where it has no plan."""

    plays: Plays
    seat: Value

    def first(self, root: Point) -> Hashable: ...

    def after(self, memory: Any, point: Point, place: int) -> Hashable: ...

    def mix(self, memory: Any, point: Point) -> Mix | None:
        """At a point where the seat has several options."""


def is_up_to(seat: Value, point: Point) -> bool:
    return point.chooser == seat and len(point.options) > 1


class Positional:
    """The best play of a seat that knows where it stands, from all the plays that the roots lead to."""

    def __init__(self, plays: Plays, seat: Value, roots: Sequence[Point], is_sure: bool) -> None:
        self.plays, self.seat = plays, seat
        self._duel = Spanned(roots, self._fork)
        self.worths, self._choices = worths(self._duel, is_sure, plays.budget)

    def _fork(self, point: Point) -> Fork:
        if point.is_met:
            return Fork([MET])
        return Fork(self.plays.successors(point), point.weights, point.chooser != self.seat)

    def first(self, root: Point) -> Hashable:
        return True

    def after(self, memory: Any, point: Point, place: int) -> Hashable:
        return True

    def mix(self, memory: Any, point: Point) -> Mix | None:
        node = self._duel.nodes.get(point, MISSED)
        return {self._duel.successors[node].index(self._choices[node]): 1} if node in self._choices else None


def worths(
    duel: Spanned, is_sure: bool, budget: Budget, also: Sequence[int] = ()
) -> tuple[list[Fraction], dict[int, int]]:
    """Each root's chance, or with `is_sure` 1 if the goal can be forced and else 0; and the choices."""
    if is_sure:
        choices = duel.forced(also)
        return [Fraction(1 if root in choices else 0) for root in duel.roots], choices
    chances, choices = duel.solved(duel.roots, budget, also)
    return [chances[root] for root in duel.roots], choices


def verify(
    strategy: Strategy, roots: Sequence[Point], claimed: Sequence[Fraction], is_sure: bool, budget: Budget
) -> None:
    """The strategy must get what is claimed for it, even against others who see everything."""
    plays = strategy.plays

    def fork(key: tuple[Point, Hashable]) -> Fork:
        point, memory = key
        if point.is_met or memory is None:
            return Fork([MET] if point.is_met else [])
        places: Sequence[int] = range(len(point.options))
        weights = point.weights
        if is_up_to(strategy.seat, point):
            mix = strategy.mix(memory, point) or {}
            places, weights = list(mix), list(mix.values()) or None
        following = [(plays.after(point, place), strategy.after(memory, point, place)) for place in places]
        return Fork(following, weights, is_against=True)

    hopeful = [(root, worth) for root, worth in zip(roots, claimed, strict=True) if worth]
    duel = Spanned([(root, strategy.first(root)) for root, _ in hopeful], fork)
    if worths(duel, is_sure, budget)[0] != [worth for _, worth in hopeful]:
        raise AssertionError("a strategy does not get what was worked out for it")
