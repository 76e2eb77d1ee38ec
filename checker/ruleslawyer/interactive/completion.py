"""Completing a situation: to a position that play reaches, or else to one that fits what is proved."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, product
from random import Random

from ruleslawyer.analysis.reach import Reach
from ruleslawyer.bench import Bench
from ruleslawyer.errors import RulesError
from ruleslawyer.execute.python.deciders import Dice
from ruleslawyer.execute.python.replay import end_of, replay
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Trace, Turn
from ruleslawyer.interactive.positions import Match, NotFound, fits, nearest
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Position
from ruleslawyer.model.types import BOOL, Value
from ruleslawyer.prove.solver import Unknown
from ruleslawyer.schedule.effort import Effort
from ruleslawyer.symbolic.expressions import TooLarge
from ruleslawyer.witness.shrink import shrunk

_SHARE, _SMALL_SHARE = 0.5, 0.05  # of the work of one round of `ask`


class Completion:
    """`plain` is a position that fits the condition and the claims alone."""

    def __init__(
        self, bench: Bench, condition: c.Expr, locals_: tuple[c.Local, ...], plain: Match, seed: int
    ) -> None:
        self.bench, self.condition, self.locals, self.plain, self.seed = (
            bench,
            condition,
            locals_,
            plain,
            seed,
        )

    def at_setup(self) -> Match | None:
        world, dice = self.bench.world(self.plain.settings), Dice(Random(self.seed))
        if (start := self.bench.start(world)) is None or world.play(start, SETUP, dice) is None:
            return None
        return self._played(Trace(world.settings, start, (Turn(SETUP, tuple(dice.values)),)))

    def best(self, effort: Effort) -> Match:
        binders = tuple(c.Binder(local, build.every(local.type), build.TRUE) for local in self.locals)
        goal = c.Fold(BOOL, "any", self.condition, binders) if binders else self.condition
        bench = Bench(self.bench.game, asked=[goal])
        is_small = not bench.game.is_heavy
        engines = [x for x in effort.engines if x == "search" or x == "z3" and is_small]
        reach = Reach(bench, engines, (_SMALL_SHARE if is_small else _SHARE) * effort.scale, self.seed)
        with suppress(RulesError):  # the condition has a fault in some position on the way
            for cube in [dict(enumerate(self.plain.settings)), {}] if self.plain.settings else [{}]:
                answers = set()
                for case in reach.cases(goal, [cube]):
                    if case.line and (found := self._played(case.line)):
                        return self._shortened(case.line) or found
                    answers.add(case.answer)
                if not cube and answers == {"no"}:
                    return replace(self.plain, basis="unreachable")
        with suppress(NotFound, Unknown, TooLarge):
            proved = [*bench.system().invariants, *reach.facts]
            if fitting := nearest(bench, self.condition, self.locals, self.seed, proved):
                return replace(fitting, basis="invariants")
            return replace(self.plain, basis="unreachable")
        return self.plain

    def _arguments(self, world: World, position: Position) -> Sequence[Value] | None:
        tried = chain([self.plain.arguments], product(*(local.type.values for local in self.locals)))
        return next((x for x in tried if fits(world, position, self.condition, self.locals, x)), None)

    def _shortened(self, line: Trace) -> Match | None:
        world = self.bench.world(line.settings)
        return self._played(shrunk(self.bench, line, lambda end: self._arguments(world, end) is not None))

    def _played(self, line: Trace) -> Match | None:
        """The end of the line, if it replays and fits."""
        world = self.bench.world(line.settings)
        if (end := end_of(world, line)) is None or end[0] != c.PLAYING:
            return None
        if (arguments := self._arguments(world, end)) is None:
            return None
        usual = next(replay(world, line)).after
        return Match(line.settings, end, usual, tuple(arguments), "played", line)
