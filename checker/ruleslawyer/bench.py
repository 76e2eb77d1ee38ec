"""One game with its engines, each made when it is first needed."""

from functools import cached_property
from random import Random

from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.execute.python.program import Program
from ruleslawyer.execute.python.world import World
from ruleslawyer.model.game import Game, Position, Settings
from ruleslawyer.parameters.choices import Cube, Setups
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.steps import System

_FUEL = 3000  # for writing out one loop, at effort 1
_LISTING_WORK = 20_000  # before Z3 is asked instead


class Bench:
    def __init__(self, game: Game) -> None:
        self.game = game
        self._systems: dict[tuple[int, bool], System] = {}

    @cached_property
    def program(self) -> Program:
        return Program(self.game)

    @cached_property
    def setups(self) -> Setups:
        return Setups(self.system())

    def system(self, effort: float = 1, relaxed: bool = False) -> System:
        key = int(_FUEL * min(effort, 16)), relaxed
        if key not in self._systems:
            self._systems[key] = System(self.game, *key)
        return self._systems[key]

    def world(self, settings: Settings) -> World:
        return World(self.program, settings)

    def start(self, world: World) -> Position | None:
        """Some state before set-up that the world allows."""
        if world.allows(self.game.blank):
            return self.game.blank
        try:
            return next(self.setups.starts(world, Budget(_LISTING_WORK)), None)
        except OverBudget:
            from ruleslawyer.prove.starts import some_start  # Z3 is slow to load

            line = some_start(self.system(), self.setups.matches(dict(enumerate(world.settings))))
            return line.start if line else None

    def any_world(self, rng: Random, cube: Cube | None = None) -> tuple[World, Position] | None:
        """A world picked at random, and a start in it."""
        try:
            settings = self.setups.settings(cube or {}, Budget(_LISTING_WORK), rng)
        except OverBudget:
            return None
        start = None if settings is None else self.start(world := self.world(settings))
        return None if start is None else (world, start)

    def has_start(self) -> bool:
        if self.any_world(Random(0)):
            return True
        from ruleslawyer.prove.starts import some_start

        return some_start(self.system(), t.TRUE) is not None

    def require_start(self) -> None:
        """Refuses a game that has no start, since every check of it would pass."""
        if not self.has_start():
            from ruleslawyer.prove.starts import clash

            raise clash(self.system())
