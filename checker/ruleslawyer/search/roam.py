"""Random play that keeps going back to the positions where something was new."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from ruleslawyer.execute.python.deciders import Dice
from ruleslawyer.execute.python.survey import Watch
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Move, Trail, Turn
from ruleslawyer.model.game import Position
from ruleslawyer.model.types import Value
from ruleslawyer.search.successors import Luck

_EPISODE = 40  # moves


@dataclass(frozen=True, eq=False)
class Table:
    """A world to roam in. `deal` gives a start; `try_out` sees each turn, with its result if play went on."""

    world: World
    watch: Watch
    deal: Callable[[], Position]
    try_out: Callable[[Trail, Turn, Position | None, Dice], None] = lambda *_: None


Place = tuple[Table, Trail]


class Roamer:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.novel: list[Place] = []
        self.entered: dict[tuple[int, Value], Place] = {}  # where each cell first took each value
        self.left: set[tuple[int, Value, bool]] = set()  # values that cells have left, and whether upwards
        self.ends: list[Place] = []  # where episodes stopped
        self.work = 0.0
        self._taken: dict[int, int] = {}

    def roam(self, new_table: Callable[[], Table | None], work: float) -> None:
        limit = self.work + work
        while self.work < limit:
            self.work += 5
            if self.novel and self.rng.random() < 0.75:
                # The latest finds are the least explored.
                self.episode(*self.novel[int(len(self.novel) * (1 - self.rng.random() ** 2)) - 1])
            elif (table := new_table()) and (
                trail := self.step(table, Trail(table.deal()), SETUP, Dice(self.rng))
            ):
                self.episode(table, trail)

    def episode(self, table: Table, trail: Trail | None) -> None:
        rng = self.rng
        dice = Luck(rng) if rng.random() < 0.5 else Dice(rng)
        habit: Move | None = None
        for _ in range(_EPISODE):
            if trail is None:
                return
            _, moves = table.world.look(trail.position)
            table.watch(trail)
            if not moves:
                return
            habit = habit if habit in moves and rng.random() < 0.3 else self._pick(moves)
            trail = self.step(table, trail, habit, dice)
        self.ends += [(table, trail)] if trail else []

    def _pick(self, moves: list[Move]) -> Move:
        """An action first, favouring those seldom taken, and then its arguments."""
        actions = list(dict.fromkeys(action for action, _ in moves))
        [action] = self.rng.choices(actions, [(1 + self._taken.get(a, 0)) ** -0.5 for a in actions])
        self._taken[action] = self._taken.get(action, 0) + 1
        return self.rng.choice([move for move in moves if move[0] == action])

    def step(self, table: Table, trail: Trail, move: Move, dice: Dice) -> Trail | None:
        self.work += 5
        dice.begin()
        after = table.world.play(trail.position, move, dice)
        self.work += len(dice.rounds)
        turn = Turn(move, tuple(dice.values))
        table.watch(trail, move, turn.decisions)
        table.try_out(trail, turn, after, dice)
        return None if after is None else self.keep(table, Trail(after, turn, trail))

    def keep(self, table: Table, trail: Trail) -> Trail:
        assert trail.before and trail.turn
        known, is_setup = len(self.entered), trail.turn.move == SETUP
        for cell, (old, new) in enumerate(zip(trail.before.position, trail.position, strict=True)):
            if old != new or is_setup:
                self.entered.setdefault((cell, new), (table, trail))
                if not is_setup:
                    self.left.add((cell, old, old is None or (new is not None and new > old)))
        if len(self.entered) > known:
            self.novel.append((table, trail))
        return trail
