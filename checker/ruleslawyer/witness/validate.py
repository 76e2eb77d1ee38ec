"""Whether a position, and a last turn from it, really show a fault. Nothing is reported without this."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from random import Random

from ruleslawyer.bench import Bench
from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.execute.python.comparison import Difference
from ruleslawyer.execute.python.deciders import Script, Taken
from ruleslawyer.execute.python.replay import end_of, is_open
from ruleslawyer.execute.python.runtime import Detail
from ruleslawyer.execute.python.unfolding import Unfolding
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Lead, Move, Turn
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Position, Settings
from ruleslawyer.model.parts import Check
from ruleslawyer.witness import seats

REREADINGS = ("wording", "unprinted")
_CONFIRMING_WORK = 40_000


@dataclass(frozen=True)
class Shown:
    """`last` is none where the position itself shows the fault. `after` is none where play stops."""

    check: Check
    position: Position
    last: Turn | None = None
    taken: Sequence[Taken] = ()
    after: Position | None = None
    detail: Detail | None = None
    difference: Difference | None = None


def position_difference(one: World, other: World, position: Position) -> Difference | None:
    """Two statuses, or a move that is open in one world only."""
    if one.game.seats and (difference := seats.winner_difference(one, other, position)):
        return difference
    statuses = one.status(position), other.status(position)
    if statuses[0] != statuses[1]:
        return Difference(*statuses)
    ours, theirs = (world.moves(position) if statuses[0] == c.PLAYING else [] for world in (one, other))
    if ours == theirs:
        return None
    only_ours = next((move for move in ours if move not in theirs), None)
    return Difference(
        only_ours, None if only_ours else next(move for move in theirs if move not in ours), moves=True
    )


def move_difference(
    one: World, other: World, position: Position, move: Move, budget: Budget
) -> Difference | None:
    if move == SETUP and not other.allows(position):
        return Difference(SETUP, None, moves=True)
    ours, theirs = one.outcomes(position, move, budget), other.outcomes(position, move, budget)
    return (
        ours.difference(theirs)
        or seats.owner_difference(one, other, position, move)
        or seats.chooser_difference(one.game, ours, theirs)
    )


class Exhibit:
    """`other` are the settings to compare with, for a reading or an unknown. `budget` bounds all tries."""

    def __init__(
        self, bench: Bench, check: Check, settings: Settings, other: Settings | None, budget: Budget
    ) -> None:
        self.check, self.budget = check, budget
        self.world = bench.world(settings)
        self.world.trials.budget = budget
        self.other = None if other is None else bench.world(other)

    def shown(self, position: Position, last: Turn | None) -> Shown | None:
        try:
            self.budget.spend(4)
            found = None if last and last.move == SETUP else self._at_position(position)
            return found or (
                self._in_turn(position, last) if last and is_open(self.world, position, last.move) else None
            )
        except OverBudget:
            return None

    def _mark(self) -> Check | None:
        """A contradiction that names no rules yet stands for any at its ruling."""
        any_rules = self.check.kind == "contradiction" and not self.check.others
        return next(
            (m for m in self.world.marks if m == self.check or (any_rules and m[:2] == self.check[:2])), None
        )

    def _at_position(self, position: Position) -> Shown | None:
        if self.other:
            difference = position_difference(self.world, self.other, position)
            return Shown(self.check, position, difference=difference) if difference else None
        self.world.marks.clear()
        self.world.look(position)
        return Shown(mark, position, detail=self.world.marks[mark]) if (mark := self._mark()) else None

    def _in_turn(self, position: Position, last: Turn) -> Shown | None:
        world, check = self.world, self.check
        if self.other:
            difference = move_difference(world, self.other, position, last.move, self.budget)
            return Shown(check, position, Turn(last.move), difference=difference) if difference else None
        script = Script(last.decisions, Random(0), loose=True)
        world.marks.clear()
        world.modes.add(check)
        after = world.play(position, last.move, script)
        world.modes.discard(check)
        self.budget.left -= len(script.rounds)
        if mark := self._mark():
            turn = Turn(last.move, tuple(script.values))
            return Shown(
                mark,
                position,
                turn,
                script.taken,
                after,
                world.marks[mark],
                world.trials.differences.get(check),
            )
        return self._in_loop(position, last.move) if check.kind in ("loop", "unbounded") else None

    def _in_loop(self, position: Position, move: Move) -> Shown | None:
        graph = Unfolding(self.world, self.budget)
        with suppress(OverBudget):
            graph.unfold(position, partial(self.world.run, move))
        for check, head in graph.loop_faults():
            if check == self.check:
                script = Script(graph.rounds[head][1])
                self.world.play(position, move, script)
                return Shown(check, position, Turn(move, tuple(script.values)), script.taken)
        return None


def confirmed(bench: Bench, check: Check, lead: Lead, work: float = _CONFIRMING_WORK) -> Shown | None:
    """What the lead shows when it is replayed in a fresh world."""
    if not all(map(bench.setups.allows, (lead.line.settings, lead.other or lead.line.settings))):
        return None
    if _sets_up_again(lead):
        return None
    exhibit = Exhibit(bench, check, lead.line.settings, lead.other, Budget(work))
    if exhibit.other and bench.start(exhibit.other) is None:
        return None
    end = end_of(exhibit.world, lead.line)
    return None if end is None else exhibit.shown(end, lead.last)


def marks_of(bench: Bench, lead: Lead) -> list[Check]:
    """All that a play leaves when it is replayed in a fresh world; nothing if it cannot be."""
    world = bench.world(lead.line.settings)
    end = end_of(world, lead.line) if lead.is_play and bench.setups.allows(world.settings) else None
    if end is None or _sets_up_again(lead):
        return []
    if lead.line.turns:
        world.look(end)
    if lead.last and is_open(world, end, lead.last.move):
        world.play(end, lead.last.move, Script(lead.last.decisions))
    return list(world.marks)


def _sets_up_again(lead: Lead) -> bool:
    """A search that reuses its nodes can give such a lead. A second set-up would find its decks empty."""
    return bool(lead.line.turns and lead.last and lead.last.move == SETUP)


def broken_claims(world: World, position: Position) -> set[Check]:
    world.marks.clear()
    world.check_claims(position)
    return {mark for mark in world.marks if mark.kind == "violation"}
