"""Replaying traces."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from random import Random
from typing import NamedTuple

from ruleslawyer.execute.python.deciders import Script, Taken
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Move, Trace, Trail, Turn
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Position, Settings


class Frame(NamedTuple):
    turn: Turn
    taken: Sequence[Taken]
    before: Position
    after: Position


class Illegal(Exception):
    """The line cannot be played. `number` counts its turns from 0."""

    def __init__(self, number: int, reason: str) -> None:
        self.number, self.reason = number, reason


def is_open(world: World, position: Position, move: Move) -> bool:
    if move == SETUP:
        return world.allows(position)
    return world.status(position) == c.PLAYING and move in world.moves(position)


def replay(world: World, line: Trace) -> Iterator[Frame]:
    """Plays the line exactly as written."""
    position = line.start
    for number, turn in enumerate(line.turns):
        if not is_open(world, position, turn.move) or (turn.move == SETUP and number):
            raise Illegal(number, "the move is not open")
        script = Script(turn.decisions)
        after = world.play(position, turn.move, script)
        if after is None or len(script.values) != len(turn.decisions):
            raise Illegal(number, "its rolls and choices do not fit, or a fault stops it")
        yield Frame(turn, script.taken, position, after)
        position = after


def end_of(world: World, line: Trace) -> Position | None:
    position = line.start
    try:
        for frame in replay(world, line):
            position = frame.after
    except Illegal:
        return None
    return position


def trails(world: World, line: Trace) -> list[Trail]:
    found = [Trail(line.start)]
    for frame in replay(world, line):
        found.append(Trail(frame.after, frame.turn, found[-1]))
    return found


def follow(world: World, trail: Trail, turns: Sequence[Turn]) -> Trail:
    """Plays as much of the turns as still fits, passing over the others."""
    rng = Random(0)
    for turn in turns:
        if is_open(world, trail.position, turn.move):
            script = Script(turn.decisions, rng, loose=True)
            if (after := world.play(trail.position, turn.move, script)) is not None:
                trail = Trail(after, Turn(turn.move, tuple(script.values)), trail)
    return trail


class PythonFollower:
    def __init__(self, world_for: Callable[[Settings], World]) -> None:
        self._world_for = cache(world_for)

    def follow(self, trace: Trace, serves: Callable[[Position], bool]) -> Trace | None:
        end = follow(self._world_for(trace.settings), Trail(trace.start), trace.turns)
        return end.line(trace.settings) if serves(end.position) else None
