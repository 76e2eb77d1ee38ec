"""Picking the back end for exhaustive play: Python while the game may be tiny, and WebAssembly after that."""

from collections.abc import Callable, Collection, Sequence
from contextlib import closing, suppress
from typing import TypeVar

from ruleslawyer.bench import Bench
from ruleslawyer.budget import RUNS_PER_WORK, Budget, OverBudget
from ruleslawyer.execute.python.survey import PythonSurvey
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.survey import NOTHING, Aim, Survey
from ruleslawyer.execute.trace import Lead
from ruleslawyer.ir.layout import Unsupported
from ruleslawyer.model.game import Game, Position
from ruleslawyer.model.parts import Check
from ruleslawyer.search.guide import Guide

T = TypeVar("T")
_TINY = 8000  # runs; loading and compiling for WebAssembly takes about as long as twice these
_MOST_RUNS = 3_000_000  # in Python, which keeps far more for a position


def python_budget(game: Game, work: float) -> Budget:
    return Budget(min(work * RUNS_PER_WORK, _MOST_RUNS) / game.weight)


def tiny_budget(game: Game, backend: str | None) -> Budget:
    """For a first try in Python."""
    return Budget(_TINY / game.weight if backend is None else 0)


class Surveyor:
    """`work` is for all its surveys. `leads` has a shortest one for each mark, even from those cut short."""

    def __init__(self, bench: Bench, work: float, backend: str | None = None) -> None:
        self.bench, self.backend = bench, backend
        self.runs = python_budget(bench.game, work)
        self.leads: dict[Check, Lead] = {}
        self.positions = 0
        self._fuel, self._tiny = Budget(work), tiny_budget(bench.game, backend)

    def note(self, mark: Check, lead: Lead) -> None:
        self.leads[mark] = min(self.leads.get(mark, lead), lead, key=lambda one: len(one.line.turns))

    def survey(
        self,
        world: World,
        starts: Sequence[Position],
        use: Callable[[Survey], T],
        watched: Collection[Check] = (),
        aim: Aim | None = None,
        keeps: int = NOTHING,
    ) -> T:
        """What `use` makes of a finished survey. It may be called again, with that of another back end."""

        def run(survey: Survey) -> T:
            world.marks.clear()
            world.modes.clear()
            world.trials.untried.clear()
            with closing(survey):
                try:
                    survey.explore(starts, watched)
                    return use(survey)
                finally:
                    self.positions = before + survey.positions
                    for mark, lead in survey.leads.items():
                        self.note(mark, lead)

        before = self.positions
        if self._tiny.left > 0:
            with suppress(OverBudget):
                return run(PythonSurvey(world, self._tiny, aim))
        if self.backend != "python":
            with suppress(Unsupported):
                return run(self._compiled(world, aim, keeps))
        return run(PythonSurvey(world, self.runs, aim))

    def _compiled(self, world: World, aim: Aim | None, keeps: int) -> Survey:
        from ruleslawyer.execute.wasm.machine import Machine  # wasmtime is slow to load
        from ruleslawyer.execute.wasm.survey import WasmSurvey

        self._fuel.spend(0.003)  # for making the machine
        guide = self.bench.addition(Guide(aim.expr) if aim else Guide())
        machine = Machine(self.bench.compiled, self._fuel, additions={"guide": guide})
        return WasmSurvey(machine, world, self.runs, aim, keeps)
