"""Moves, and the traces that they make up. Users know a trace as a line."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

from ruleslawyer.model.game import Position, Settings
from ruleslawyer.model.types import Value

Move = tuple[int, tuple[Value, ...]]  # an action's number, and its arguments
Decisions = tuple[Value, ...]
SETUP: Move = (-1, ())


class Turn(NamedTuple):
    move: Move
    decisions: Decisions = ()


@dataclass(frozen=True)
class Trace:
    """A play begins with the set-up. Any other line begins at a position that may not be reachable."""

    settings: Settings
    start: Position
    turns: tuple[Turn, ...] = ()

    def then(self, *turns: Turn) -> Trace:
        return replace(self, turns=self.turns + turns)


@dataclass(frozen=True)
class Lead:
    """A line, and the turn after it that is said to show something. It is believed once it is replayed."""

    line: Trace
    last: Turn | None = None
    other: Settings | None = None  # the settings that it goes differently under

    @property
    def is_play(self) -> bool:
        first = self.line.turns[0] if self.line.turns else self.last
        return first is not None and first.move == SETUP


class Trail(NamedTuple):
    """A position and the way there, which it shares with others."""

    position: Position
    turn: Turn | None = None
    before: Trail | None = None

    def line(self, settings: Settings) -> Trace:
        turns, trail = [], self
        while trail.turn and trail.before:
            turns.append(trail.turn)
            trail = trail.before
        return Trace(settings, trail.position, tuple(reversed(turns)))
