"""The game under one setting of its parameters: positions, moves and the marks that they leave."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache, partial
from random import Random
from typing import Any

from ruleslawyer.budget import Budget
from ruleslawyer.execute.python import runtime
from ruleslawyer.execute.python.comparison import Outcomes
from ruleslawyer.execute.python.deciders import Dice
from ruleslawyer.execute.python.program import Program
from ruleslawyer.execute.python.runtime import (
    Abandoned,
    Decider,
    Ended,
    Excluded,
    Overflow,
    Runtime,
    State,
    Stop,
)
from ruleslawyer.execute.python.trials import Trials
from ruleslawyer.execute.trace import Move
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Position, Settings
from ruleslawyer.model.parts import Check
from ruleslawyer.model.types import Value, in_order

STUCK = Check("stuck")


class _Parameters(dict[int, Value]):
    """Holds the parameters that have been read. What a world has shown holds wherever those agree."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def __missing__(self, cell: int) -> Value:
        return self.setdefault(cell, self.settings[cell])


class World(Runtime):
    def __init__(self, program: Program, settings: Settings) -> None:
        super().__init__(Dice(Random(0)))
        self.program, self.game, self.settings = program, program.game, settings
        self.parameters_read: dict[int, Value] = _Parameters(settings)
        self.trials = Trials(self, self.game)
        helpers = (
            runtime.fail,
            runtime.halt,
            runtime.miss,
            runtime.watch,
            runtime.narrow,
            runtime.distance,
            in_order,
            cache,
        )
        self._names: dict[str, Any] = {
            helper.__name__: helper for helper in (*helpers, Stop, Overflow, Ended, Excluded)
        }
        self._names |= {"R": self, "P": self.parameters_read, "MARKS": self.marks, "MODES": self.modes}
        self._names |= {"status": self.status, "stopped": self.stopped, "TRIALS": self.trials}
        self._loaded = 0
        self.moves: Callable[[Sequence[Value]], list[Move]] = self._named("moves")
        self._endings = self._named(program.endings)
        self._actions = [*map(self._named, program.actions), self._set_up]
        self._taken = [*(Check("dead", action.site) for action in self.game.actions), Check("dead")]
        self._claims = list(zip(self.game.claims, map(self._named, program.claims), strict=True))

    def _named(self, name: str) -> Any:
        if self._loaded < len(self.program.chunks):
            self._names |= self.program.objects
            for chunk in self.program.chunks[self._loaded :]:
                exec(chunk, self._names)
            self._loaded = len(self.program.chunks)
        return self._names[name]

    def function(self, expr: c.Expr, parameters: tuple[c.Local, ...] = ()) -> Callable[..., Any]:
        """`expr` as a function of a position and `parameters`. A fault in it raises `Stop`."""
        function: Callable[..., Any] = self._named(self.program.function(expr, parameters))
        return function

    def holds(self, hint: c.Expr, position: Position) -> bool:
        """A fault in a hint is no fault of the game; the hint then does not hold."""
        try:
            return bool(self.function(hint)(position))
        except Stop:
            return False

    def stopped(self, stop: Stop) -> None:
        self.marks.setdefault(stop.check, stop.detail)

    def allows(self, start: Sequence[Value]) -> bool:
        """Whether the state before set-up meets every `assume` about state."""
        try:
            self._named(self.program.opening)(list(start), None)
        except Excluded:
            return False
        except Stop:
            pass  # it exists, and its set-up will stop
        return True

    def _set_up(self, state: State, rest: Hashable) -> None:
        self._named(self.program.opening)(state, rest)
        self._named(self.program.setup)(state, rest)

    def run(self, move: Move, state: State) -> Position:
        """Makes the move on `state` with the present decider. A fault raises `Stop`."""
        self.marks[self._taken[move[0]]] = None
        try:  # noqa: SIM105 (the hottest path)
            self._actions[move[0]](state, None, *move[1])
        except Ended:
            pass
        return tuple(state)

    def play(self, position: Sequence[Value], move: Move, decider: Decider) -> Position | None:
        """The position after the move, or none if play stops or the decider gives up."""
        self.decider = decider
        try:
            return self.run(move, list(position))
        except Stop as stop:
            self.stopped(stop)
        except (Abandoned, Excluded):
            pass
        return None

    def outcomes(self, position: Sequence[Value], move: Move, budget: Budget) -> Outcomes:
        return Outcomes(self, position, partial(self.run, move), budget)

    def status(self, position: Sequence[Value]) -> int:
        try:
            status: int = self._endings(position)
        except Stop as stop:
            self.stopped(stop)
            return c.STOPPED
        return status

    def check_claims(self, position: Position) -> None:
        for claim, holds in self._claims:
            try:
                if not holds(position):
                    self.marks.setdefault(Check("violation", claim.site))
            except Stop as stop:
                self.stopped(stop)

    def look(self, position: Position, at_claims: bool = True) -> tuple[int, list[Move]]:
        """All that happens at a position: the claims, then the endings, then the moves that are open."""
        if at_claims:
            self.check_claims(position)
        if (status := self.status(position)) != c.PLAYING:
            return status, []
        moves = self.moves(position)
        if not moves and self.game.can_end:
            self.marks.setdefault(STUCK)
        return status, moves
