"""One game with its engines, each made when it is first needed and then kept."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from random import Random
from typing import TYPE_CHECKING, Any

from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.execute.python.program import Program
from ruleslawyer.execute.python.replay import PythonFollower
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.survey import Follower
from ruleslawyer.ir.layout import Unsupported
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Game, Position, Question, Settings
from ruleslawyer.parameters.choices import Cube, Setups
from ruleslawyer.search.guide import Guide
from ruleslawyer.search.operators import Operators
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.steps import System

if TYPE_CHECKING:  # a small game never loads wasmtime, or Z3
    from ruleslawyer.execute.wasm import program as wasm
    from ruleslawyer.search.arena import Arena

_FUEL = 3000  # for writing out one loop, at effort 1
_LISTING_WORK = 20_000  # before Z3 is asked instead
_SHORT = 8  # turns, up to which compiling the game just to follow a trace does not pay


class Answers(dict[str, Any]):
    """Z3's answers, those of the last run among them. It notes which are used."""

    def __init__(self, stored: Mapping[str, Any]) -> None:
        super().__init__(stored)
        self._used: dict[str, Any] = {}

    def get(self, key: str, default: Any = None) -> Any:
        return self._used.setdefault(key, self[key]) if key in self else default

    def __setitem__(self, key: str, answer: Any) -> None:
        super().__setitem__(key, answer)
        self._used[key] = answer

    def drained(self) -> dict[str, Any]:
        used, self._used = self._used, {}
        return used


class Bench:
    """`questions` are those that jobs may refer to by their place. `asked` is what is asked of this game."""

    def __init__(
        self,
        game: Game,
        questions: Sequence[Question] = (),
        asked: Sequence[c.Expr] = (),
        answers: Mapping[str, Any] | None = None,
    ) -> None:
        self.game, self.questions, self._asked = game, questions, asked
        self.answers = Answers(answers or {})
        self._systems: dict[tuple[int, bool], System] = {}
        self.of_question, self.addition = cache(self._of_question), cache(self._addition)

    def _of_question(self, place: int) -> "Bench":
        question = self.questions[place]
        bench = Bench(question.game, asked=[question.expr])
        bench.answers = self.answers
        return bench

    @cached_property
    def program(self) -> Program:
        return Program(self.game)

    @cached_property
    def compiled(self) -> "wasm.Program":
        """Raises `Unsupported` if the game is past what WebAssembly can hold."""
        from ruleslawyer.execute.wasm import program as wasm

        return wasm.Program(self.game, self._asked)

    def _addition(self, guide: Guide) -> "wasm.Addition":
        hints = {kind: [hint.expr for hint in self.game.hinted(kind)] for kind in ("milestone", "day")}
        return self.compiled.addition(
            guide.goal, {**hints, "progress": guide.progress, "hopeless": guide.hopeless}
        )

    def arena(self, guide: Guide, work: float, rng: Random) -> "Arena":
        from ruleslawyer.search.arena import Arena

        return Arena(self.compiled, self.addition(guide), work, rng)

    def follower(self, turns: int) -> Follower:
        """The quickest for traces of so many turns."""
        return PythonFollower(self.world) if turns <= _SHORT else self._compiled_follower

    @cached_property
    def _compiled_follower(self) -> Follower:
        from ruleslawyer.execute.wasm.follower import WasmFollower

        try:
            return WasmFollower(self.compiled, PythonFollower(self.world))
        except Unsupported:
            return PythonFollower(self.world)

    @cached_property
    def setups(self) -> Setups:
        return Setups(self.system())

    def system(self, effort: float = 1, relaxed: bool = False) -> System:
        key = int(_FUEL * min(effort, 16)), relaxed
        if key not in self._systems:
            self._systems[key] = System(self.game, *key)
        return self._systems[key]

    @cached_property
    def operators(self) -> Operators:
        return Operators(self.system())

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
