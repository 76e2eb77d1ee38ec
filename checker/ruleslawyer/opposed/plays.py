"""Every way that play can go, and whose choice each is. It is worked out in Python, as far as it is asked."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from ruleslawyer.budget import Budget
from ruleslawyer.execute.python.runtime import State, Stop
from ruleslawyer.execute.python.winners import owner
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Decisions, Move, Turn
from ruleslawyer.model import code as c
from ruleslawyer.model.build import is_const
from ruleslawyer.model.game import Position
from ruleslawyer.model.parts import Check
from ruleslawyer.model.types import Value


class Kind(Enum):
    STARTS = auto()  # its options are states before the set-up
    RACE = auto()  # a position at which several may move; its options are the owners
    MOVES = auto()
    CHOICE = auto()
    RULING = auto()  # a `select` that the rules settle, or leave tied
    LUCK = auto()
    ROUND = auto()  # the head of a `while`


@dataclass(eq=False, slots=True)
class Point:
    """Where play goes one of several ways, or ends. Without weights or a chooser, no seat picks the way."""

    kind: Kind
    state: Position
    options: Sequence[Any] = ()
    chooser: Value = None
    weights: Sequence[int] | None = None
    is_met: bool = False
    is_position: bool = False
    node: c.Decision | None = None
    run: _Run | None = None  # the move that it lies in
    script: Decisions = ()  # the options that lead here, with none for each round
    following: dict[int, Point] = field(default_factory=dict)


@dataclass(eq=False, slots=True)
class _Run:
    position: Position
    move: Move
    points: dict[Hashable, Point] = field(default_factory=dict)


class _Paused(Exception):
    def __init__(self, point: Point) -> None:
        self.point = point


class _Pausing:
    """Follows a script, and stops the move at the first point past it."""

    def __init__(self, world: World, run: _Run, script: Decisions) -> None:
        self._world, self._run, self._script, self._made = world, run, script, 0

    def decide(
        self,
        node: c.Decision,
        options: Sequence[Value],
        weights: Sequence[int] | None,
        state: State,
        rest: Hashable,
    ) -> Value:
        kind = kind_of(self._world, node, options)
        if self._made == len(self._script):
            chooser = mover(self._world, state) if kind == Kind.CHOICE else None
            self._pause(Point(kind, tuple(state), options, chooser, weights, node=node), rest)
        self._made += 1
        return self._script[self._made - 1]

    def begin_round(self, node: c.While, state: State, rest: Hashable) -> None:
        if self._made == len(self._script):
            self._pause(Point(Kind.ROUND, tuple(state), [None]), rest)
        self._made += 1

    def _pause(self, point: Point, rest: Hashable) -> None:
        point.run, point.script = self._run, self._script
        raise _Paused(self._run.points.setdefault((point.kind, point.state, rest), point))


def kind_of(world: World, node: c.Decision, options: Sequence[Value]) -> Kind:
    """Of the decision that the world has just come to."""
    if not isinstance(node, c.Select):
        return Kind.LUCK
    is_open = len(options) > 1 or is_const(node.by_players, True) and not node.criteria
    return Kind.CHOICE if is_open and world.tied is not options else Kind.RULING


def mover(world: World, state: Sequence[Value]) -> Value:
    assert world.game.seats
    return state[world.game.seats.mover.offset]


class Plays:
    """Play ends at a position that meets the goal. `marks` gathers all that the plays leave."""

    def __init__(self, world: World, goal: Callable[[Position], object], budget: Budget) -> None:
        self.world, self.budget, self.goal = world, budget, goal
        self.positions: dict[Position, Point] = {}
        self.marks: dict[Check, None] = {}
        self.has_races = self.has_free_choices = False
        self._stopped = Point(Kind.MOVES, ())

    def root(self, starts: Sequence[Position]) -> Point:
        return Point(Kind.STARTS, starts[0], starts)

    def after(self, point: Point, place: int) -> Point:
        if (found := point.following.get(place)) is None:
            option, marks = point.options[place], self.world.marks
            marks.clear()
            if point.kind == Kind.STARTS:
                found = Point(Kind.MOVES, option, [SETUP])
            elif point.run is None:
                found = self._resumed(_Run(point.state, option), ())
            else:
                found = self._resumed(point.run, (*point.script, option))
            point.following[place] = found
            self.marks |= dict.fromkeys(marks)
        return found

    def successors(self, point: Point) -> list[Point]:
        return [self.after(point, place) for place in range(len(point.options))]

    def along(self, root: Point, start: Position, turns: Sequence[Turn]) -> Iterator[tuple[Point, int]]:
        """Each point that a line passes, and the place of its option. The last turn may be half made."""
        yield root, (place := root.options.index(start))
        point = self.after(root, place)
        for turn in turns:
            race = [owner(self.world, point.state, turn.move)] if point.kind == Kind.RACE else []
            for option in (*race, turn.move, *turn.decisions):
                if option not in point.options:  # the goal has been met
                    return
                yield point, (place := point.options.index(option))
                point = self.after(point, place)
                while point.kind == Kind.ROUND:
                    yield point, 0
                    point = self.after(point, 0)

    def _resumed(self, run: _Run, script: Decisions) -> Point:
        self.budget.spend(2 + len(script) / 4)
        world = self.world
        outer, world.decider = world.decider, _Pausing(world, run, script)
        try:
            position = world.run(run.move, list(run.position))
        except _Paused as pause:
            point = pause.point
            self.has_free_choices |= (
                point.kind == Kind.CHOICE and point.chooser is None and len(point.options) > 1
            )
            return point
        except Stop as stop:
            world.stopped(stop)
            return self._stopped
        finally:
            world.decider = outer
        return self.positions.get(position) or self.positions.setdefault(position, self._at(position))

    def _at(self, position: Position) -> Point:
        self.budget.spend(4)
        _, moves = self.world.look(position, at_claims=False)
        if self.goal(position):
            return Point(Kind.MOVES, position, is_met=True, is_position=True)
        owned: dict[Value, list[Move]] = {}
        for move in moves:
            owned.setdefault(owner(self.world, position, move), []).append(move)
        self.has_free_choices |= len(owned.get(None, ())) > 1
        if len(owned) < 2:
            return Point(Kind.MOVES, position, moves, next(iter(owned), None), is_position=True)
        self.has_races = True
        parts = (Point(Kind.MOVES, position, its, seat) for seat, its in owned.items())
        return Point(Kind.RACE, position, list(owned), is_position=True, following=dict(enumerate(parts)))
