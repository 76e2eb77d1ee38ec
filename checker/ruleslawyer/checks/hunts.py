"""Steering play towards the condition under which a fault would be met, from the nearest positions known."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from random import Random

from ruleslawyer.bench import Bench
from ruleslawyer.checks.playtest import Tester
from ruleslawyer.checks.verdicts import Learnt, Verdict, listed_as
from ruleslawyer.execute.python.deciders import Dice
from ruleslawyer.execute.python.world import STUCK
from ruleslawyer.execute.trace import Trail
from ruleslawyer.model.game import Position
from ruleslawyer.model.parts import Check
from ruleslawyer.prove import candidates
from ruleslawyer.prove.targets import at_position, targets
from ruleslawyer.search.gauge import Gauge
from ruleslawyer.search.nearness import Nearness
from ruleslawyer.search.outline import outline
from ruleslawyer.search.roam import Place, Table
from ruleslawyer.search.seek import Guide, after_setup, seek
from ruleslawyer.search.successors import Stepper
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.expressions import TooLarge

_ROAMING_WORK = 60_000
_REROLLS = 5  # of each move on a known line
_HUNTING_WORK = 50_000
GLANCE, PURSUIT = (1, 2), (2, 2, 2, 4, 4, 8, 8)  # the work of each try on one check, in units of that
_MOST_UNITS = 60  # in one job, first tries aside
_ROOTS = 4  # positions that one try starts from
_MOST_MET = 40


def hunt(
    checks: Sequence[Check],
    known: Sequence[Check],
    learnt: Learnt,
    tries: Sequence[int],
    effort: float,
    bench: Bench,
) -> Iterator[Verdict]:
    """The tries go round, so that a hopeless check holds up no other."""
    tester = Tester(bench, checks, known, Random(f"{tries} {effort}"))
    places = [place for line in learnt.wins + learnt.visits for place in tester.walk(line)]
    for table, trail in places * _REROLLS:
        if trail.before and trail.turn and trail.turn.decisions:
            tester.roamer.step(table, trail.before, trail.turn.move, Dice(tester.rng))
    tester.roamer.roam(tester.any_table, effort * _ROAMING_WORK / bench.game.weight**0.5)
    yield from tester.drain()
    hunts, left = [_Hunt(tester, check, known, learnt.facts) for check in checks], _MOST_UNITS
    unit = effort**0.5 * _HUNTING_WORK / (2 + bench.game.weight)
    for number, units in enumerate(tries):
        for one in hunts:
            if one.is_open and (number == 0 or (left := left - units) >= 0):
                # A set-up is far from most faults, but has all of the game's time ahead of it.
                near = [*places, *tester.roamer.novel, *tester.roamer.ends] * (number != 1)
                with suppress(TooLarge):
                    one.try_once(near, units * unit)
                yield from tester.drain()


class _Hunt:
    def __init__(self, tester: Tester, check: Check, known: Sequence[Check], facts: Sequence[t.Term]) -> None:
        self.tester, self.bench, self.check, self.known, self.facts = (
            tester,
            tester.bench,
            check,
            known,
            facts,
        )

    @property
    def is_open(self) -> bool:
        return self.check in self.tester.open and self.check not in map(listed_as, self.tester.shown)

    @cached_property
    def _goals(self) -> list[t.Term]:
        """Being stuck is hard to aim at. It often begins where something that should always hold does not."""
        system = self.bench.system()
        doubts = [fact for fact in candidates.stated(system) if fact not in self.facts] * (
            self.check == STUCK
        )
        ways = [at_position(t.not_(fact)) for fact in doubts] or targets(system, self.check, self.known)
        cells = {*system.cells, *system.parameters}
        return list(dict.fromkeys(outline(way.condition, cells, way.step.arguments) for way in ways))

    def try_once(self, places: Sequence[Place], work: float) -> None:
        """Of two goals, the one with more parts has lost less of the condition."""
        if not self._goals:
            return
        rng = self.tester.rng
        goal = max(rng.choices(self._goals, k=2), key=lambda one: len(t.conjuncts(one)))
        tables = dict.fromkeys(table for table, _ in places) or (self.tester.any_table() for _ in range(10))
        fitting = [table for table in tables if table and self._fits(goal, table)]
        if places := [(table, trail) for table, trail in places if table in fitting]:
            self._from_nearest(goal, Nearness(Gauge(self.bench.system(), goal), places, rng), work)
        elif fitting:
            self._search(goal, fitting[0], (), work)

    def _fits(self, goal: t.Term, table: Table) -> bool:
        return self.bench.setups.pinning(table.world)(goal) is not t.FALSE

    def _from_nearest(self, goal: t.Term, nearness: Nearness, work: float) -> None:
        roamer, rng = self.tester.roamer, self.tester.rng
        if nearness.met and rng.random() < 0.7:
            # The rest is luck, or too large to measure: with nothing to steer by, random play does better.
            roamer.novel += nearness.met[:_MOST_MET]
            roamer.roam(lambda: None, 1.5 * work)
            return
        best = nearness.nearest[0][0]
        roots = {trail.position: trail for table, trail in nearness.nearest if table is best}
        progress = partial(nearness.progress, best.world.settings) if rng.random() < 0.4 else None
        self._search(goal, best, list(roots.values())[:_ROOTS], work, progress)

    def _search(
        self,
        goal: t.Term,
        table: Table,
        roots: Sequence[Trail],
        work: float,
        progress: Callable[[Position], float] | None = None,
    ) -> None:
        tester, bench = self.tester, self.bench
        world = bench.world(table.world.settings)
        world.modes.add(self.check)

        def is_goal(position: Position) -> bool:
            if self.check.kind == "violation":
                world.check_claims(position)
            return self.check in world.marks or not self.is_open

        stepper = Stepper(world, tester.rng, partial(tester.watcher, world))
        guide = Guide(is_goal, Gauge(bench.system(), bench.setups.pinning(world)(goal)), progress)
        starts = (lambda: roots) if roots else partial(after_setup, stepper, bench.setups, table.deal())
        result = seek(stepper, starts, guide, work, tester.rng)
        # Readings are compared, and claims looked at, only at a tester's table.
        if self.is_open and (end := result.found or (result.best[()][1] if result.best else None)):
            tester.try_every_move(*tester.walk(end.line(world.settings))[-1])
