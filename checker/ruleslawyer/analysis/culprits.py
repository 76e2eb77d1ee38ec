"""Proving a suspect locked, by bounds or by playing out what follows, and finding the move that did it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ruleslawyer.analysis.ceilings import Ceilings
from ruleslawyer.analysis.exhaustive import lock_by
from ruleslawyer.analysis.verdicts import Found
from ruleslawyer.bench import Bench
from ruleslawyer.bounds import masks as m
from ruleslawyer.bounds.horizon import Horizon, rows_of
from ruleslawyer.bounds.precisions import NODES_PER_WORK, ladder
from ruleslawyer.bounds.statements import Interpreter
from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.execute.python.replay import end_of, follow, trails
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import Lead, Trace, Trail
from ruleslawyer.explain import reasons
from ruleslawyer.ir.layout import Unsupported
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Position, Settings
from ruleslawyer.model.parts import Check, Variable
from ruleslawyer.model.types import Value
from ruleslawyer.search.guide import Guide
from ruleslawyer.witness import shrink

_FOLLOW_UP = 2.5  # times the work, that blaming and shortening may add for all locks together
_GLANCE, _EARNEST = 0.01, 0.15  # of work, for one try in a light game
_MOST_LOSSES = 6  # that are tried as the reason
_REPLAY_COST = 100  # in nodes, of a move of a toy game


class _Proof(NamedTuple):
    horizon: Horizon | None  # none if all that follows was played


class Culprits:
    def __init__(self, bench: Bench, wins: Sequence[Trace], work: float, blamed: Collection[Check]) -> None:
        self.bench, self.game, self.wins, self.blamed = bench, bench.game, wins, set(blamed)
        self.work, self.left, self._spare = work, work, _FOLLOW_UP * work
        self._nodes = Budget(0)
        precisions = ladder(self.game, self.game.won, True)
        self._interpreters = [Interpreter(self.game, self._nodes, True, x) for x in precisions]
        # In a light game the modes cost little, so there is no call to try without them.
        self._usual = 0 if self.game.is_heavy else max(0, len(precisions) - 2)
        self._proofs: dict[tuple[Position, Settings, bool], _Proof | None] = {}
        self._losses: set[tuple[int, Variable, Value]] = set()  # by an action, of the locks so far
        self._unwinnable: set[Settings] = set()

    def among(self, suspects: Iterable[Trace]) -> Iterator[Found]:
        for number, trace in enumerate(suspects):
            if self.left <= 0:
                return
            if found := self.along(trace, is_earnest=not self.game.is_heavy and number % 8 == 0):
                yield found

    def along(self, trace: Trace, is_short: bool = False, is_earnest: bool = True) -> Found | None:
        """With `is_short`, the trace is known to end with the move to blame."""
        world = self.bench.world(trace.settings)
        if trace.settings in self._unwinnable:
            return None
        steps = self._open_part(world, trace)
        if len(steps) < 3 or not self._proof(steps[-1].position, trace.settings, is_earnest):
            return None
        left, self.left = self.left, self._spare
        found = self._blame(world, steps, is_short)
        self.left, self._spare = left, self.left
        if self._spare <= 0:
            self.left = 0
        return found

    def _open_part(self, world: World, trace: Trace) -> list[Trail]:
        """While play goes on, and before it repeats a lock that is known, which would hide any other."""
        steps = trails(world, trace)
        self.left -= len(steps) * self.game.weight * _REPLAY_COST / NODES_PER_WORK + 0.003
        for place, turn in enumerate(trace.turns if self._losses else ()):
            before, after = steps[place].position, steps[place + 1].position
            for action, state, value in self._losses:
                if action == turn.move[0] and any(before[n] == value != after[n] for n in state.cells):
                    return steps[: place + 1]
        return steps if world.status(steps[-1].position) == c.PLAYING else steps[:-1]

    # Proofs

    def _proof(self, position: Position, settings: Settings, is_earnest: bool = False) -> _Proof | None:
        if proof := self._proofs.get((position, settings, not is_earnest)):
            return proof
        if (key := (position, settings, is_earnest)) not in self._proofs:
            self._proofs[key] = self._new_proof(position, settings, is_earnest)
        return self._proofs[key]

    def _new_proof(self, position: Position, settings: Settings, is_earnest: bool) -> _Proof | None:
        usual, *finer = self._interpreters[self._usual :]
        if horizon := self._bounded(usual, position, settings, self.work):
            return _Proof(horizon)
        work = _EARNEST if is_earnest else _GLANCE
        if not self.game.is_heavy and (can_be_won := self._played(position, settings, work)) is not None:
            return None if can_be_won else _Proof(None)
        for interpreter in finer if is_earnest else ():
            if horizon := self._bounded(
                interpreter, position, settings, self.work / 2 if self.game.is_heavy else work
            ):
                return _Proof(horizon)
        return None

    def _bounded(
        self, interpreter: Interpreter, position: Position, settings: Settings, work: float
    ) -> Horizon | None:
        self._nodes.left = allowed = work * NODES_PER_WORK
        horizon, is_locked = Horizon(interpreter, self.game.won), False
        with suppress(OverBudget):
            is_locked = horizon.excludes_goal([rows_of(interpreter, position, settings)])
        self.left -= (allowed - self._nodes.left) / NODES_PER_WORK
        return horizon if is_locked else None

    def _played(self, position: Position, settings: Settings, work: float) -> bool | None:
        from ruleslawyer.execute.wasm.sequel import can_be_won  # wasmtime is slow to load

        budget, answer = Budget(work), None
        with suppress(Unsupported):
            won = self.bench.addition(Guide(self.game.won))
            answer = can_be_won(self.bench.compiled, won, position, settings, budget)
        self.left -= work - budget.left + 0.004  # for making the machine
        return answer

    # Blame

    def _first_locked(self, steps: Sequence[Trail], settings: Settings, is_short: bool) -> int:
        """By halving. Where the earnest proof goes further back than the quick one, it has its turn."""
        last = len(steps) - 1
        for is_earnest in (False, True):
            if is_short or not self._proof(steps[last - 1].position, settings, is_earnest):
                continue
            free, last = 0, last - 1
            while last - free > 1:
                middle = (free + last) // 2
                if self._proof(steps[middle].position, settings, is_earnest):
                    last = middle
                else:
                    free = middle
            if last == 1:
                break
        return last

    def _blame(self, world: World, steps: Sequence[Trail], is_short: bool) -> Found | None:
        settings, game = world.settings, self.game
        start = steps[0].position
        is_won = any(world.status(follow(world, Trail(start), x.turns).position) == c.WON for x in self.wins)
        if not is_won and Ceilings(self.bench, self.work / 2).excludes(settings):
            self._unwinnable.add(settings)
            return None
        if (first := self._first_locked(steps, settings, is_short)) == 1:
            return None
        trace = steps[first].line(settings)
        before, after, move = steps[first - 1].position, steps[first].position, trace.turns[-1].move
        losses = self._lost(before, after, settings)
        if game.is_heavy:
            self._losses.update((move[0], game.cells[n].variable, before[n]) for n in losses)
        if (mark := lock_by(game, move)) in self.blamed:
            return None
        self.blamed.add(mark)
        if not is_short:
            trace = self._shortened(world, trace, {n: before[n] for n in losses})
        *_, previous, end = trails(self.bench.world(settings), trace)
        if (
            not (proof := self._proof(end.position, settings, True))
            or world.status(end.position) != c.PLAYING
        ):
            return None
        reason = reasons.ALL_WAYS_ON
        if proof.horizon:
            losses = self._lost(previous.position, end.position, settings)
            self._nodes.left = float("inf")  # what is proved is told
            reason = reasons.never_again(game, previous.position, losses, proof.horizon.unmet())
        finding = reasons.softlock(world, mark, trace, reason, [] if is_won else [reasons.NO_WIN_BEFORE])
        return Found(mark, finding, Lead(trace))

    def _lost(self, before: Position, after: Position, settings: Settings) -> list[int]:
        """The cells that never get their values back; if one alone would undo the proof, just that one."""
        proof = self._proof(after, settings, True)
        if not proof or not proof.horizon:
            return []
        reached = [mask for row in proof.horizon.whole() for mask in row]
        cells = [n for n, value in enumerate(before) if not reached[n] & m.bit(value)]
        for n in cells[:_MOST_LOSSES] if len(cells) > 1 and self.left > 0 else ():
            restored = (*after[:n], before[n], *after[n + 1 :])
            if not self._bounded(proof.horizon.interpreter, restored, settings, self.work):
                return [n]
        return cells

    def _shortened(self, world: World, trace: Trace, losses: dict[int, Value]) -> Trace:
        """First to any line whose last move loses the same, which is quick to tell and mostly locked too."""
        last, approach = trace.turns[-1], replace(trace, turns=trace.turns[:-1])

        def leads_in(is_proved: bool, before: Position) -> bool:
            if any(before[n] != value for n, value in losses.items()):
                return False
            after = follow(world, Trail(before), [last]).position
            if (
                after == before
                or any(after[n] == before[n] for n in losses)
                or world.status(after) != c.PLAYING
            ):
                return False
            return not is_proved or self.left > 0 and self._is_entered(before, after, world.settings)

        for is_proved in (False, True) if losses else (True,):
            short = shrink.shrunk(self.bench, approach, partial(leads_in, is_proved))
            before = trails(world, short)[-1]
            after = follow(world, before, [last])
            is_sound = after is not before and end_of(world, after.line(world.settings)) is not None
            if (
                is_sound
                and short.start == trace.start
                and self._is_entered(before.position, after.position, world.settings, True)
            ):
                return after.line(world.settings)
        return trace

    def _is_entered(
        self, before: Position, after: Position, settings: Settings, is_sure: bool = False
    ) -> bool:
        is_earnest = is_sure and not self.game.is_heavy
        return bool(self._proof(after, settings, is_earnest)) and not self._proof(
            before, settings, is_earnest
        )
