"""Proving one position locked: by bounds on what follows it, or by playing all of that out."""

from contextlib import suppress
from typing import NamedTuple

from ruleslawyer.bench import Bench
from ruleslawyer.bounds import masks as m
from ruleslawyer.bounds.horizon import Horizon, rows_of
from ruleslawyer.bounds.precisions import NODES_PER_WORK, ladder
from ruleslawyer.bounds.statements import Interpreter
from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.execute.wasm.sequel import can_be_won
from ruleslawyer.ir.layout import Unsupported
from ruleslawyer.model.game import Position, Settings
from ruleslawyer.search.guide import Guide

_GLANCE, _EARNEST = 0.01, 0.1  # of the work, for one try in a light game
_MOST_LOSSES = 10  # that are tried as the reason


class Lock(NamedTuple):
    horizon: Horizon | None  # none if all that follows was played

    def never_again(self, before: Position) -> list[int]:
        """The cells that cannot get back the values that they had."""
        reached = [mask for row in self.horizon.whole() for mask in row] if self.horizon else []
        return [n for n, mask in enumerate(reached[: len(before)]) if not mask & m.bit(before[n])]


class Locks:
    """No one try takes more than `work`. `spent` adds them up."""

    def __init__(self, bench: Bench, work: float) -> None:
        self.bench, self.game, self.work, self.spent = bench, bench.game, work, 0.0
        self._nodes = Budget(0)
        precisions = ladder(self.game, self.game.won, True)
        # In a light game the modes cost little, so there is no call to try without them.
        self._interpreters = [Interpreter(self.game, self._nodes, True, x) for x in precisions[-2:]]
        self._known: dict[tuple[Position, Settings, bool], Lock | None] = {}

    def proof(self, position: Position, settings: Settings, is_earnest: bool = False) -> Lock | None:
        if lock := self._known.get((position, settings, not is_earnest)):
            return lock
        if (key := (position, settings, is_earnest)) not in self._known:
            self._known[key] = self._proof(position, settings, is_earnest)
        return self._known[key]

    def _proof(self, position: Position, settings: Settings, is_earnest: bool) -> Lock | None:
        usual, *finer = self._interpreters
        if lock := self._bounded(usual, position, settings, self.work):
            return lock
        work = self.work * (_EARNEST if is_earnest else _GLANCE)
        if self.game.is_heavy:
            work = self.work
        elif (is_open := self._played(position, settings, work)) is not None:
            return None if is_open else Lock(None)
        return self._bounded(finer[0], position, settings, work) if finer and is_earnest else None

    def _bounded(
        self, interpreter: Interpreter, position: Position, settings: Settings, work: float
    ) -> Lock | None:
        self._nodes.left = allowed = work * NODES_PER_WORK
        horizon, is_locked = Horizon(interpreter, self.game.won), False
        with suppress(OverBudget):
            is_locked = horizon.excludes_goal([rows_of(interpreter, position, settings)])
        self.spent += (allowed - self._nodes.left) / NODES_PER_WORK
        self._nodes.left = float("inf")  # what is proved is told
        return Lock(horizon) if is_locked else None

    def _played(self, position: Position, settings: Settings, work: float) -> bool | None:
        budget, answer = Budget(work / 2), None  # filling a new table is slow for what it counts
        with suppress(Unsupported):
            won = self.bench.addition(Guide(self.game.won))
            answer = can_be_won(self.bench.compiled, won, position, settings, budget)
        self.spent += work - 2 * budget.left + 0.005  # for making the machine
        return answer

    def losses(self, before: Position, after: Position, settings: Settings) -> list[int]:
        """Of the cells that never get their values back, those without which the proof fails."""
        lock = self.proof(after, settings, True)
        if not lock or not lock.horizon:
            return []
        needed, cells = list[int](), lock.never_again(before)
        for n in cells if 1 < len(cells) <= _MOST_LOSSES else ():
            restored = (*after[:n], before[n], *after[n + 1 :])
            if self._bounded(lock.horizon.interpreter, restored, settings, self.work):
                after = restored
            else:
                needed.append(n)
        return needed or cells
