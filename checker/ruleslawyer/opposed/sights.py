"""What the seats see as play goes on: the table at each position and choice, and what is done in the open."""

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import cache
from operator import itemgetter
from typing import NamedTuple

from ruleslawyer.explore.duels import MET, MISSED, Fork, Spanned
from ruleslawyer.explore.graph import components, is_cycle
from ruleslawyer.explore.odds import outcome_odds
from ruleslawyer.model.game import Position
from ruleslawyer.model.secrecy import seen_cells, unseen_luck
from ruleslawyer.model.types import Value
from ruleslawyer.opposed.plays import Kind, Plays, Point

_CERTAIN = Fraction(1)


class Step(NamedTuple):
    """What was done in the open, if anything, and where that led."""

    deed: Hashable
    point: Point

    @property
    def is_noticed(self) -> bool:
        return self.deed is not None or _is_looked_at(self.point)


Ahead = dict[Step | int, Fraction]  # the numbers are MET and MISSED


class Sights:
    def __init__(self, plays: Plays) -> None:
        self.plays, game = plays, plays.world.game
        self.unseen = unseen_luck(game)
        self._viewer: Callable[[Value], Callable[[Position], Hashable]] = cache(
            lambda seat: itemgetter(*seen_cells(game, seat))
        )
        self._unnoticed: dict[tuple[Point, bool], Ahead] = {}

    def view(self, seat: Value, position: Position) -> Hashable:
        return self._viewer(seat)(position)

    def sight(self, seat: Value, step: Step) -> Hashable:
        """A seat knows when it is up to it. Whether it sees its options is for the caller to say."""
        point = step.point
        if not _is_looked_at(point):
            return step.deed, None
        asked = point.chooser == seat and (point.node.local.name if point.node else True)
        return step.deed, self.view(seat, point.state), asked

    def step(self, point: Point, place: int) -> Step:
        return Step(self._deed(point, place), self.plays.after(point, place))

    def _deed(self, point: Point, place: int) -> Hashable:
        if point.kind == Kind.MOVES:
            return point.chooser, point.options[place]
        if point.node and point.kind != Kind.RULING and point.node not in self.unseen:
            return point.chooser, point.node.local.name, point.options[place]
        return None

    def ahead(self, point: Point, place: int, is_sure: bool) -> Ahead:
        """What the table notices next, each with its chance.

        With `is_sure` the chances mean nothing, and a choice that nobody notices is passed like a roll.
        Otherwise it is a step of its own.
        """
        if isinstance(next_ := self._next(point, place, is_sure), Step | int):
            return {next_: _CERTAIN}
        if (next_, is_sure) not in self._unnoticed:
            self._unnoticed[next_, is_sure] = self._passed(next_, is_sure)
        return self._unnoticed[next_, is_sure]

    def _next(self, point: Point, place: int, is_sure: bool) -> Step | int | Point:
        _, following = step = self.step(point, place)
        if not following.options:
            return MET if following.is_met else MISSED
        return step if step.is_noticed or is_choice(following) and not is_sure else following

    def _passed(self, first: Point, is_sure: bool) -> Ahead:
        def fork(key: Point | Step) -> Fork | None:
            if isinstance(key, Step):
                return None
            self.plays.budget.spend(1 + len(key.options))
            return Fork([self._next(key, place, is_sure) for place in range(len(key.options))], key.weights)

        duel = Spanned([first], fork)
        ends: dict[Step | int, int] = {
            key: n for n, key in enumerate(duel.keys) if isinstance(key, Step | int)
        }
        if not is_sure:
            odds = outcome_odds(duel, duel.roots[0], ends)
            odds[MISSED] += 1 - sum(odds.values())  # it may never end
            return {end: chance for end, chance in odds.items() if chance}
        parts = list(components(duel.successors, range(len(duel.keys)), duel.roots))
        reached = {node for part in parts for node in part}
        if any(is_cycle(duel.successors, part) for part in parts):
            reached.add(MISSED)
        return {end: _CERTAIN for end, node in ends.items() if node in reached}

    def are_open(self, seats: Sequence[Value], roots: Sequence[Point]) -> bool:
        """Whether each seat can always work out where play stands, secrets and all."""
        queue, known = list(roots), set(roots)
        for point in queue:
            aheads = (self.ahead(point, place, is_sure=True) for place in range(len(point.options)))
            steps = dict.fromkeys(step for ahead in aheads for step in ahead if isinstance(step, Step))
            self.plays.budget.spend(len(steps) * len(seats) / 2)
            if any(len({self.sight(seat, step) for step in steps}) < len(steps) for seat in seats):
                return False
            queue += (new := [x for x in dict.fromkeys(step.point for step in steps) if x not in known])
            known.update(new)
        return True


def _is_looked_at(point: Point) -> bool:
    return point.kind in (Kind.MOVES, Kind.CHOICE)


def is_choice(point: Point) -> bool:
    """Whether there is something to choose, for a seat or for none."""
    return point.weights is None and len(point.options) > 1
