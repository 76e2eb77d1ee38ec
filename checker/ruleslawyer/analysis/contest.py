"""What a goal is worth to one seat when all others play against it, by whichever method fits the game."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from ruleslawyer.analysis.surveys import python_budget, tiny_budget
from ruleslawyer.bench import Bench
from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.execute.python.winners import seated
from ruleslawyer.execute.python.world import World
from ruleslawyer.explain import strategies as said
from ruleslawyer.explain.caveats import asking
from ruleslawyer.ir.layout import Unsupported
from ruleslawyer.model.game import Question
from ruleslawyer.opposed import equilibrium
from ruleslawyer.opposed.goals import against_ties
from ruleslawyer.opposed.knowledge import Contested, Knowledge
from ruleslawyer.opposed.plays import Plays, Point
from ruleslawyer.opposed.sights import Sights
from ruleslawyer.opposed.strategy import Positional, Strategy, verify
from ruleslawyer.opposed.tree import Mixed, Tree

if TYPE_CHECKING:
    from ruleslawyer.execute.wasm.program import Addition
    from ruleslawyer.opposed.compiled import Compiled

_MOST_REPLAYED = 30_000  # nodes of a compiled strategy; a larger one is verified where it was found
_FOR_TREE = 0.6  # of the work; the rest is for its strategies
_CLOSE = Fraction(1, 10**9)


@dataclass(frozen=True)
class Worth:
    """Bounds on a chance; of `guaranteed`, 1 is yes and 0 is no. The strategy gets `low`."""

    low: Fraction = Fraction(0)
    high: Fraction = Fraction(1)
    how: str = said.TOO_LARGE
    strategy: Strategy | None = None


class Contest(ExitStack):
    """`work` is for all that it solves. Its strategies can be played until it is closed."""

    def __init__(
        self, bench: Bench, question: Question, work: float, backend: str | None = None, has_z3: bool = True
    ) -> None:
        super().__init__()
        self.bench, self.question, self.seat, self.backend = bench, question, question.seat, backend
        self.is_sure, self.has_z3 = question.kind == "guaranteed", has_z3
        self.goal = against_ties(bench.game, question.expr)
        self.runs, self.fuel = python_budget(bench.game, work), Budget(work)
        self._tiny = tiny_budget(bench.game, backend)

    def plays(self, world: World) -> Plays:
        return Plays(world, asking(world, self.goal, self.question.span), self.runs)

    def worths(self, plays: Plays, roots: Sequence[Point]) -> list[Worth]:
        """Raises `OverBudget` if not even bounds were found."""
        if not plays.world.game.secrets:
            return self._in_the_open(plays, roots)
        sights = Sights(plays)
        if self.is_sure:  # what cannot be forced with open cards cannot be forced at all
            with suppress(OverBudget):
                if not any(worth.high for worth in self._in_the_open(plays, roots)):
                    return [Worth(high=Fraction(0), how=said.NOT_EVEN_SEEING)] * len(roots)
        with suppress(Contested):
            return self._by_knowledge(sights, roots)
        seats = list(dict.fromkeys([self.seat, *seated(plays.world)]))
        if sights.are_open(seats, roots):
            return [replace(x, how=f"{said.NOTHING_HIDDEN} {x.how}") for x in self._in_the_open(plays, roots)]
        worths = []
        for left, root in zip(range(len(roots), 0, -1), roots, strict=True):
            tree = Tree(sights, seats, root, _FOR_TREE * self.runs.left / left)
            low, high, weights = equilibrium.bounds(tree, self.has_z3, self.runs.left / left, self.runs)
            worths.append(Worth(low, high, said.by_tree(tree, low == high), Mixed(tree, weights)))
        return worths

    def _by_knowledge(self, sights: Sights, roots: Sequence[Point]) -> list[Worth]:
        known = shown = Knowledge(sights, self.seat, roots, self.is_sure, sees_options=False)
        verify(known, roots, known.lows, self.is_sure, Budget(float("inf")))
        if known.leaks:
            shown = Knowledge(sights, self.seat, roots, self.is_sure, sees_options=True)
        return [
            Worth(low, high, said.by_knowledge(known, self.is_sure, low, high), known)
            for low, high in zip(known.lows, shown.highs, strict=True)
        ]

    def _in_the_open(self, plays: Plays, roots: Sequence[Point]) -> list[Worth]:
        if self._tiny.left > 0:
            with suppress(OverBudget):
                return self._in_python(plays, roots, self._tiny)
        if self.backend != "python":
            with suppress(Unsupported):
                return self._compiled(plays, roots)
        return self._in_python(plays, roots, self.runs)

    def _in_python(self, plays: Plays, roots: Sequence[Point], budget: Budget) -> list[Worth]:
        plays.budget = budget
        try:
            best = Positional(plays, self.seat, roots, self.is_sure)
        finally:
            plays.budget = self.runs
        verify(best, roots, best.worths, self.is_sure, Budget(float("inf")))
        positions = len(plays.positions)
        return [
            Worth(x, x, said.in_the_open(positions, self.is_sure, x, said.REPLAYED), best)
            for x in best.worths
        ]

    @cached_property
    def _addition(self) -> "Addition":
        from ruleslawyer.opposed.compiled import addition

        return addition(self.bench.compiled, self.goal, self.seat)

    def _compiled(self, plays: Plays, roots: Sequence[Point]) -> list[Worth]:
        from ruleslawyer.execute.wasm.machine import Machine  # wasmtime is slow to load
        from ruleslawyer.opposed.compiled import Compiled

        self.fuel.spend(0.003)  # for making the machine
        self.callback(
            (machine := Machine(self.bench.compiled, self.fuel, additions={"guide": self._addition})).close
        )
        best = Compiled(machine, plays, self.seat, self.is_sure)
        bounds = list(map(best.bounds, roots))
        best.report()
        if any(low < high for low, high in bounds):
            with suppress(OverBudget):
                exact = best.exact(roots, self.runs)
                if not all(low <= x <= high for x, (low, high) in zip(exact, bounds, strict=True)):
                    raise AssertionError("an exact chance lies outside its bounds")
                bounds = [(x, x) for x in exact]
        return self._verified(best, roots, bounds)

    def _verified(
        self, best: "Compiled", roots: Sequence[Point], bounds: Sequence[tuple[Fraction, Fraction]]
    ) -> list[Worth]:
        secured, size = best.secured(roots)
        lows, verified = [low for low, _ in bounds], said.REWORKED if self.is_sure else said.REWORKED_CLOSELY
        if size <= _MOST_REPLAYED and all(low == high for low, high in bounds):
            with suppress(OverBudget):
                verify(best, roots, lows, self.is_sure, self.runs)
                secured, verified = lows, said.REPLAYED
        return [
            Worth(low, high, said.in_the_open(best.positions, self.is_sure, low, verified), best)
            if low == high and got >= low - _CLOSE
            else Worth(got, high, said.rounded(best.positions), best)
            for got, (low, high) in zip(secured, bounds, strict=True)
        ]
