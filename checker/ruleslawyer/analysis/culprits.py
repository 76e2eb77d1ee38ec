"""From a play that may end in a soft-lock to the move that did it, and a short line to that."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from random import Random

from ruleslawyer.analysis.ceilings import Ceilings
from ruleslawyer.analysis.exhaustive import lock_by
from ruleslawyer.analysis.locks import Locks
from ruleslawyer.analysis.verdicts import Found
from ruleslawyer.bench import Bench
from ruleslawyer.execute.python.deciders import Dice
from ruleslawyer.execute.python.replay import follow, trails
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import Lead, Trace, Trail
from ruleslawyer.explain import reasons
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Position, Settings
from ruleslawyer.model.parts import Variable
from ruleslawyer.model.types import Value
from ruleslawyer.witness import shrink

_FOLLOW_UP = 1.5  # times the work; once blaming and shortening have taken so much, no more suspects are tried
_EARNEST_EVERY = 8  # suspects, in a light game
_MOVE_WORK = 5e-5  # of replaying a move of a toy game
_PLAYS_ON, _MOVES_ON = 10, 60


class Culprits:
    """`known` are the lines of the locks that have been found."""

    def __init__(self, bench: Bench, wins: Sequence[Trace], work: float, known: Collection[Trace]) -> None:
        self.bench, self.game, self.wins, self.work = bench, bench.game, wins, work
        self.blamed = {lock_by(self.game, trace.turns[-1].move) for trace in known}
        self.locks, self._known = Locks(bench, work), known
        self._followed_up = 0.0  # of the work spent
        self._losses: set[tuple[int, Variable, Value]] = set()  # an action, and what it makes of a state
        self._unwinnable: set[Settings] = set()

    def among(self, suspects: Iterable[Trace]) -> Iterator[Found]:
        for trace in self._known if self.game.is_heavy else ():
            self._losses_of(trace)
        self._followed_up = self.locks.spent
        for number, trace in enumerate(suspects):
            if self.locks.spent - self._followed_up > self.work or self._followed_up > _FOLLOW_UP * self.work:
                return
            if found := self.along(trace, is_earnest=not self.game.is_heavy and number % _EARNEST_EVERY == 0):
                yield found

    def along(self, trace: Trace, is_short: bool = False, is_earnest: bool = True) -> Found | None:
        """With `is_short`, the trace is known to end with the move to blame."""
        if trace.settings in self._unwinnable:
            return None
        steps = self._open_part(world := self.bench.world(trace.settings), trace)
        if len(steps) < 3 or not self.locks.proof(steps[-1].position, trace.settings, is_earnest):
            return None
        if not self._goes_on(trace.settings, steps[-1].position):
            return None
        spent, found = self.locks.spent, self._blame(world, steps, is_short)
        self._followed_up += self.locks.spent - spent
        return found

    def _open_part(self, world: World, trace: Trace) -> list[Trail]:
        """While play goes on, and before it repeats a lock that is known, which would hide any other."""
        steps = trails(world, trace)
        self.locks.spent += (len(steps) + 50) * self.game.weight * _MOVE_WORK
        for place, turn in enumerate(trace.turns):
            before, after = steps[place].position, steps[place + 1].position
            for action, state, value in self._losses:
                if action == turn.move[0] and any(before[n] != value == after[n] for n in state.cells):
                    return steps[: place + 1]
        return steps if world.status(steps[-1].position) == c.PLAYING else steps[:-1]

    def _goes_on(self, settings: Settings, start: Position) -> bool:
        """Where every play soon stops at a fault, that fault is the finding."""
        world, rng = self.bench.world(settings), Random(0)
        world.modes.add(c.RELAXED)
        for _ in range(_PLAYS_ON):
            position = start
            for _ in range(_MOVES_ON):
                if not (moves := world.moves(position)):
                    return True
                if (after := world.play(position, rng.choice(moves), Dice(rng))) is None:
                    break
                position = after
            else:
                return True
        return False

    def _first_locked(self, steps: Sequence[Trail], settings: Settings) -> int:
        """By halving. Where the earnest proof goes further back than the quick one, it has its turn."""
        last = len(steps) - 1
        for is_earnest in (False, True):
            if last > 1 and self.locks.proof(steps[last - 1].position, settings, is_earnest):
                free, last = 0, last - 1
                while last - free > 1:
                    middle = (free + last) // 2
                    if self.locks.proof(steps[middle].position, settings, is_earnest):
                        last = middle
                    else:
                        free = middle
        return last

    def _losses_of(self, trace: Trace) -> dict[int, Value]:
        """What the last move takes for good, by cell."""
        *_, before, after = (trail.position for trail in trails(self.bench.world(trace.settings), trace))
        cells, action = self.locks.losses(before, after, trace.settings), trace.turns[-1].move[0]
        if self.game.is_heavy:  # elsewhere it is cheap to blame an action again
            self._losses.update((action, self.game.cells[n].variable, after[n]) for n in cells)
        return {n: before[n] for n in cells}

    def _blame(self, world: World, steps: Sequence[Trail], is_short: bool) -> Found | None:
        settings, start = world.settings, steps[0].position
        if (first := len(steps) - 1 if is_short else self._first_locked(steps, settings)) == 1:
            return None  # it may be that this start never had a win
        losses = self._losses_of(trace := steps[first].line(settings))
        if (mark := lock_by(self.game, trace.turns[-1].move)) in self.blamed:
            return None
        is_won = any(world.status(follow(world, Trail(start), x.turns).position) == c.WON for x in self.wins)
        if not is_won and self._has_no_win(settings):
            return None
        trace = trace if is_short else self._shortened(world, trace, losses)
        *_, before, after = (trail.position for trail in trails(self.bench.world(settings), trace))
        if not (lock := self.locks.proof(after, settings, True)) or world.status(after) != c.PLAYING:
            return None
        reason = reasons.ALL_WAYS_ON
        if lock.horizon:
            cells = lock.never_again(before)
            cells = [n for n in cells if n in losses] or cells
            reason = reasons.never_again(self.game, before, cells, lock.horizon.unmet())
        self.blamed.add(mark)
        finding = reasons.softlock(
            world, mark, trace, reason, [] if is_won else [reasons.no_win_before(self.game)]
        )
        return Found(mark, finding, Lead(trace))

    def _has_no_win(self, settings: Settings) -> bool:
        self.locks.spent += self.work / 2
        if Ceilings(self.bench, self.work / 2).excludes(settings):
            self._unwinnable.add(settings)
        return settings in self._unwinnable

    def _shortened(self, world: World, trace: Trace, losses: Mapping[int, Value]) -> Trace:
        """First to any line whose last move loses the same, which is quick to tell and mostly locked too."""
        last, approach = trace.turns[-1], replace(trace, turns=trace.turns[:-1])
        limit = self.locks.spent + self.work

        def is_entered(before: Position, after: Position, is_earnest: bool) -> bool:
            proof = partial(self.locks.proof, settings=world.settings, is_earnest=is_earnest)
            return bool(proof(after)) and not proof(before)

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
            return not is_proved or self.locks.spent < limit and is_entered(before, after, False)

        for is_proved in (False, True) if losses else (True,):
            short = shrink.shrunk(self.bench, approach, partial(leads_in, is_proved))
            after = follow(world, before := trails(world, short)[-1], [last])
            # Another start might have no win at all.
            if short.start == trace.start and is_entered(
                before.position, after.position, not self.game.is_heavy
            ):
                return after.line(world.settings)
        return trace
