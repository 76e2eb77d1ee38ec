"""Whether some play reaches a goal in a game too large to play out: a line, a proof, or neither."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import count
from random import Random

from ruleslawyer.bench import Bench
from ruleslawyer.budget import Budget
from ruleslawyer.execute.python.replay import end_of, follow, trails
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Trace, Trail
from ruleslawyer.explain import narration
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Position, Settings
from ruleslawyer.parameters.choices import Cube
from ruleslawyer.parameters.classes import classes
from ruleslawyer.parameters.venues import plain_settings
from ruleslawyer.prove import candidates
from ruleslawyer.prove.bmc import BMC
from ruleslawyer.prove.houdini import invariants
from ruleslawyer.prove.ic3 import IC3, Proof
from ruleslawyer.prove.prover import QUESTION_WORK, Prover
from ruleslawyer.prove.solver import Unknown
from ruleslawyer.prove.targets import at_position, played
from ruleslawyer.questions.goals import asking, caveats
from ruleslawyer.questions.tables import Case
from ruleslawyer.results import UNKNOWN, Attempt
from ruleslawyer.search import seek
from ruleslawyer.search.beam import Beam
from ruleslawyer.search.guides import guide_to, is_legend
from ruleslawyer.search.quest import Quest
from ruleslawyer.search.successors import Stepper
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.expressions import TooLarge
from ruleslawyer.symbolic.steps import START

_SEARCH_WORK = 600_000  # moves of a toy game, at effort 1
_MOVES_PER_QUESTION = 100_000  # what a hard question to Z3 costs, in those
_LINES_KEPT = 6
_QUICK_PROOF = 0.1  # hard questions
_BY_INDUCTION = "Z3 has proved by induction that no play gets there."
_CAUTION = "Plays that a fault stops count as neither won nor lost; `check` lists such faults."


class Reach:
    """`hunches` are conditions that may hold in every position."""

    def __init__(
        self,
        bench: Bench,
        engines: Sequence[str],
        effort: float,
        seed: int = 0,
        hunches: Sequence[c.Expr] = (),
    ) -> None:
        self.bench, self.effort, self.hunches = bench, effort, hunches
        self.searching, self.proving = "search" in engines, "z3" in engines
        self.rng = Random(f"{seed} {effort}")
        self.work = effort * _SEARCH_WORK
        self.budget = Budget(0)
        self.lines: list[Trace] = []
        self.samples: list[candidates.Sample] = []

    def cases(self, goal: c.Expr, within: Sequence[Cube]) -> Iterator[Case]:
        self.budget.left = 1.2 * self.work
        for cube, case in classes(self.bench.setups, partial(self._settle, goal), self.budget, within):
            if case and case.line and is_legend(self.bench.game, goal):
                self.budget.left = 0  # one win has to do
            if case is None or case.answer:
                yield (
                    replace(case, cube=cube)
                    if case
                    else Case(cube, reason="The time allowed did not reach these settings.")
                )

    def _settle(self, goal: c.Expr, cube: Cube, settings: Settings) -> tuple[Cube, Case]:
        world = self.bench.world(settings)
        if (start := self.bench.start(world)) is None:
            self.bench.setups.requirements(world)
            return world.parameters_read, Case(cube, "")  # these settings have no start
        for line in self.lines[::-1]:
            if found := self._replayed(goal, replace(line, settings=settings)):
                return found
        self.budget.spend(1)
        if self.proving and (proved := self._proved_quickly(goal, cube)):
            return cube, proved
        search = self._search(goal, world, start, self.work / 6) if self.proving else seek.Result()
        if not search.found and self.proving:
            if isinstance(outcome := self._prove(goal, cube), Case):
                return cube, outcome
            if outcome and (found := self._replayed(goal, outcome)):
                return found
        venue = world
        if not search.found:
            venue, search = self._search_about(goal, cube, world, start)
        if search.found and (found := self._replayed(goal, search.found.line(venue.settings))):
            return found
        read = dict(venue.parameters_read) if self.searching else dict(enumerate(settings))
        if (
            self.proving
            and read.keys() - cube.keys()
            and isinstance(outcome := self._prove(goal, read), Case)
        ):
            return read, outcome
        failures = [f"a search of {search.positions:,} positions found no line"] * self.searching
        failures += ["Z3 could not prove that no play gets there"] * self.proving
        reason = f"It is open: {', and '.join(failures)}."
        return read, Case(cube, UNKNOWN, reason, attempts=self._attempts(goal, venue, search))

    def _replayed(self, goal: c.Expr, line: Trace) -> tuple[Cube, Case] | None:
        """The line, as far as it fits its settings, if that is enough to reach the goal."""
        self.budget.left -= 4 * len(line.turns) * self.bench.game.weight
        loose = self.bench.world(line.settings)
        line = follow(loose, Trail(line.start), line.turns).line(line.settings)
        world = self.bench.world(line.settings)
        end = end_of(world, line) if line.turns and line.turns[0].move == SETUP else None
        if end is None or not asking(world, goal)(end):
            return None
        self.lines = [*(kept for kept in self.lines if kept.turns != line.turns), line][-_LINES_KEPT:]
        ties = caveats(world, (mark for mark in world.marks if mark.kind == "tie"))
        return world.parameters_read, Case({}, "yes", "This line gets there.", line, notes=ties)

    def _search_about(
        self, goal: c.Expr, cube: Cube, world: World, start: Position
    ) -> tuple[World, seek.Result]:
        """Searches in the world or, for the win of a legend, in the most promising of several."""
        if not (self.searching and is_legend(world.game, goal)):
            return world, self._search(goal, world, start, self.work)
        quest, positions = seek.race(self._beams(goal, cube, world, start), self.work / world.game.weight)
        self.budget.left = 0
        return quest.stepper.world, replace(quest.result, positions=positions)

    def _beams(self, goal: c.Expr, cube: Cube, world: World, start: Position) -> Iterator[Beam]:
        setups = self.bench.setups
        for number in count():
            settings = plain_settings(setups, cube, self.rng, options_only=number % 2 == 1)
            other = self.bench.world(settings or world.settings)
            venue, first = (world, start) if (its := self.bench.start(other)) is None else (other, its)
            stepper = Stepper(venue, self.rng)
            quest = Quest(stepper, guide_to(setups, venue, goal, asking(venue, goal)))
            yield Beam(quest, partial(seek.after_setup, stepper, setups, first), self.rng)

    def _search(self, goal: c.Expr, world: World, start: Position, work: float) -> seek.Result:
        if not self.searching:
            return seek.Result()
        setups, weight, stepper = self.bench.setups, world.game.weight, Stepper(world, self.rng)
        guide = guide_to(setups, world, goal, asking(world, goal))
        result = seek.seek(
            stepper, partial(seek.after_setup, stepper, setups, start), guide, work / weight, self.rng
        )
        self.budget.left -= stepper.work * weight
        self.samples += [self.bench.system().numbered(position, world.settings) for position in result.sample]
        return result

    @cached_property
    def facts(self) -> list[t.Term]:
        system = self.bench.system(self.effort)
        prover = Prover(system, self.effort)
        prover.allow(8)
        hunches = [part for hunch in self.hunches for part in system.parts(hunch)]
        return invariants(
            prover, [*candidates.stated(system), *hunches, *candidates.inferred(system, self.samples)]
        )

    def _proved_quickly(self, goal: c.Expr, cube: Cube) -> Case | None:
        """A proof that costs less than a search goes first, and needs no guessed facts."""
        if self.bench.game.is_heavy:
            return None
        system = self.bench.system(self.effort)
        prover = Prover(system, self.effort, among=self.bench.setups.matches(cube))
        prover.allow(_QUICK_PROOF)
        with suppress(Unknown, TooLarge):
            value, defined = system.evaluate(goal)
            target = at_position(t.or_(value, t.not_(defined)))
            if isinstance(IC3(prover, system.step(START)).prove([target]), Proof):
                return Case(cube, "no", _BY_INDUCTION, notes=(_CAUTION,))
        return None

    def _prove(self, goal: c.Expr, cube: Cube) -> Case | Trace | None:
        """That no settings in the cube reach the goal; or a line under some that do."""
        system, among = self.bench.system(self.effort), self.bench.setups.matches(cube)
        allowed = 2 * self.effort * QUESTION_WORK
        with suppress(TooLarge):
            value, defined = system.evaluate(goal)
            target = at_position(t.or_(value, t.not_(defined)))
            prover = Prover(system, self.effort, among=among)
            prover.allow(2)
            try:
                if not prover.model(target.step, target.condition):
                    return Case(cube, "no", "No position at all is like that, as Z3 has proved.")
                prover.facts += self.facts
                outcome = IC3(prover, system.step(START)).prove([target])
            except Unknown:
                lead = BMC(system, self.effort).find([target], among)[0]
                return lead.line if lead else None
            finally:
                self.budget.left -= _MOVES_PER_QUESTION * (
                    0.02 + (allowed - prover.budget.left) / QUESTION_WORK
                )
            if isinstance(outcome, Proof):
                return Case(cube, "no", _BY_INDUCTION, notes=(_CAUTION,))
            return played(system, outcome.steps, outcome.target, outcome.final).line
        return None

    def _attempts(self, goal: c.Expr, world: World, search: seek.Result) -> tuple[Attempt, ...]:
        game, gauge = world.game, guide_to(self.bench.setups, world, goal, bool).gauge
        attempts = []
        for _, trail in list(search.best.values())[:20]:
            line, position = trail.line(world.settings), trail.position
            first = trails(world, replace(line, turns=line.turns[:1]))[-1].position
            changed = narration.facts(
                game, position, (n for n, value in enumerate(position) if value != first[n])
            )
            unmet = (
                narration.phrase(self.bench.system(), p)
                for p, gap in zip(gauge.parts, gauge.gaps(position), strict=True)
                if gap
            )
            attempts.append(
                Attempt(
                    narration.hinted(world, "day", position),
                    len(line.turns) - 1,
                    changed,
                    tuple(filter(None, unmet)),
                )
            )
        return tuple(attempts)
