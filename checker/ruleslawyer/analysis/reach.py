"""Whether some play reaches a goal in a game too large to play out: a trace, a proof, or neither."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from itertools import chain, count, islice
from random import Random

from ruleslawyer.analysis.cases import Case
from ruleslawyer.analysis.ceilings import Ceilings
from ruleslawyer.analysis.ladder import Ladder
from ruleslawyer.bench import Bench
from ruleslawyer.budget import RUNS_PER_WORK, Budget, OverBudget
from ruleslawyer.execute.python.replay import end_of, trails
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Trace
from ruleslawyer.explain import narration, reasons
from ruleslawyer.explain.caveats import asking, caveats
from ruleslawyer.ir.layout import Unsupported
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Position, Settings
from ruleslawyer.parameters.choices import Cube
from ruleslawyer.parameters.classes import classes
from ruleslawyer.parameters.venues import has_few_settings, plain_settings
from ruleslawyer.prove import candidates
from ruleslawyer.prove.houdini import invariants
from ruleslawyer.prove.ic3 import Proof
from ruleslawyer.prove.prover import QUESTION_WORK, Prover
from ruleslawyer.prove.targets import at_position
from ruleslawyer.results import UNKNOWN, Attempt
from ruleslawyer.search.arena import Arena
from ruleslawyer.search.directed import Directed
from ruleslawyer.search.guide import Guide, hints_lead, is_about_winning
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.expressions import TooLarge

_WORK = 2.0  # at effort 1
_GLANCE = 1 / 16  # of that, for the search that goes before the proofs
_TRACES_KEPT = 6
_BY_HINTS = 0.75  # of a search, where they lead the way
_THOROUGH, _MOST_THOROUGH = 3, 8  # times the work, and at most, to win a legend under each of a few settings
_VENUES = 2
_SAMPLES = 100  # from one search
_QUICK_PROOF = 0.1  # hard questions
_CAUTION = "Plays that a fault stops count as neither won nor lost; `check` lists such faults."


@dataclass
class _Searched:
    """`read` are the settings that it rests on. `best` lead to the best positions that it got to."""

    found: Trace | None = None
    read: dict[int, int | None] = field(default_factory=dict)
    positions: int = 0
    best: Sequence[Trace] = ()


class Reach:
    """`hunches` are conditions that may hold in every position. `traces` are tried before any search."""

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
        self.work = effort * _WORK
        self.budget = Budget(0)
        self._ceilings = cache(partial(Ceilings, bench, effort))  # by goal
        self._has_failed = False  # a search for a win
        self.traces: list[Trace] = []
        self.is_thorough = True  # or else one win of a legend is enough, however few its settings
        self.hopeless: Sequence[Cube] = ()  # settings that a legend's win is not looked for under
        self.nearest: list[Trace] = []  # of the last search that failed
        self.samples: list[candidates.Sample] = []

    def _charge(self, work: float) -> None:
        self.budget.left -= work * RUNS_PER_WORK

    def _is_legend(self, goal: c.Expr) -> bool:
        """Whether the goal is a win in a heavy game."""
        return self.bench.game.is_heavy and is_about_winning(goal)

    def cases(self, goal: c.Expr, within: Sequence[Cube]) -> Iterator[Case]:
        found = self._cases(goal, within)
        return self._ceilings(goal).applied(within, found, (_CAUTION,)) if self.proving else found

    def _cases(self, goal: c.Expr, within: Sequence[Cube]) -> Iterator[Case]:
        is_thorough = self.is_thorough and self._is_legend(goal) and has_few_settings(self.bench.setups)
        work = max(self.work, min(_THOROUGH * self.work, _MOST_THOROUGH)) if is_thorough else self.work
        self.budget.left = max(1.2 * work, 0.05) * RUNS_PER_WORK
        for cube, case in classes(self.bench.setups, partial(self._settle, goal), self.budget, within):
            if case is None:
                yield Case(cube, reason="The work allowed did not reach these settings.")
            elif case.answer:
                if case.line and self._is_legend(goal) and not is_thorough:
                    self.budget.left = 0  # one win has to do
                yield replace(case, cube=cube)

    def _settle(self, goal: c.Expr, cube: Cube, settings: Settings) -> tuple[Cube, Case]:
        world, is_legend = self.bench.world(settings), self._is_legend(goal)
        if (start := self.bench.start(world)) is None:
            self.bench.setups.requirements(world)
            return world.parameters_read, Case(cube, "")  # these settings have no start
        for trace in self.traces[::-1]:
            fits = is_legend and all(trace.settings[cell] == value for cell, value in cube.items())
            if found := self._replayed(goal, trace if fits else replace(trace, settings=settings)):
                return found
        self.budget.spend(1)
        if self.proving and not self.bench.game.is_heavy and (case := self._prove(goal, cube, is_quick=True)):
            return self._outcome(goal, cube, case) or self._try_harder(goal, cube, world, start)
        return self._try_harder(goal, cube, world, start)

    def _try_harder(self, goal: c.Expr, cube: Cube, world: World, start: Position) -> tuple[Cube, Case]:
        search = _Searched()
        if self.proving and not (self.searching and self._is_legend(goal)):
            # Most games can be won, so a proof of the opposite waits until one real search has failed.
            is_first = (
                is_about_winning(goal) and not self._has_failed and not self._ceilings(goal).rule_out(cube)
            )
            search = self._search(goal, cube, world, start, self.work if is_first else _GLANCE * self.work)
            if is_first and not search.found:
                self._has_failed = True
                self._charge(-self.work)
            if not search.found and (settled := self._outcome(goal, cube, self._prove(goal, cube))):
                return settled
        if not search.found:
            if (
                self._is_legend(goal)
                and self._has_failed
                and self.budget.left < self.work * RUNS_PER_WORK / 2
            ):
                raise OverBudget  # working out the landmarks would take all that is left
            search = self._search(goal, cube, world, start, self.work)
        if search.found and (found := self._replayed(goal, search.found)):
            return found
        read = search.read if search.positions else dict(enumerate(world.settings))
        is_new = bool(read.keys() - cube.keys())
        if self._is_legend(goal):  # induction is dear there, and seldom helps where a win is known or hinted
            is_hopeful = self.traces or (self.searching and hints_lead(self.bench.game, goal))
            is_new, self._has_failed = self.effort <= 1 and not is_hopeful and not self._has_failed, True
        if self.proving and is_new and (settled := self._outcome(goal, read, self._prove(goal, read))):
            return settled
        failures = [f"a search of {search.positions:,} positions found no line"] if self.searching else []
        failures += ["it could not be proved that no play gets there"] if self.proving else []
        attempts = tuple(self._attempt(goal, trace) for trace in search.best if trace.turns)
        return read, Case(cube, UNKNOWN, f"It is open: {', and '.join(failures)}.", attempts=attempts)

    def _outcome(self, goal: c.Expr, cube: Cube, proved: Case | Trace | None) -> tuple[Cube, Case] | None:
        if isinstance(proved, Case):
            return cube, proved
        return self._replayed(goal, proved) if proved else None

    def _replayed(self, goal: c.Expr, trace: Trace) -> tuple[Cube, Case] | None:
        """The trace, as far as it fits its settings, if that is enough to reach the goal."""
        bench = self.bench
        self.budget.left -= len(trace.turns) * bench.game.weight + 50
        played = bench.follower(len(trace.turns)).follow(trace, asking(bench.world(trace.settings), goal))
        if not played or not played.turns or played.turns[0].move != SETUP:
            return None
        self.budget.left -= 4 * len(played.turns) * bench.game.weight
        world = bench.world(played.settings)
        if (end := end_of(world, played)) is None or not asking(world, goal)(end):
            return None
        self.traces = [*(kept for kept in self.traces if kept.turns != played.turns), played][-_TRACES_KEPT:]
        ties = caveats(bench.game, (mark for mark in world.marks if mark.kind == "tie"))
        return world.parameters_read, Case({}, "yes", "This line gets there.", played, notes=ties)

    def _search(self, goal: c.Expr, cube: Cube, world: World, start: Position, work: float) -> _Searched:
        """Searches in the world or, for the win of a legend, in the most promising of several."""
        bench, guide = self.bench, Guide.to(self.bench.game, goal)
        if not self.searching:
            return _Searched()
        with suppress(Unsupported), bench.arena(guide, work, self.rng) as arena:
            directed, root = Directed(arena, bench.operators), arena.plant(world.settings, start)
            arena.stepper.is_strict, best = 1, list[Trace]()
            with suppress(OverBudget):
                if guide.is_leading(bench.game):
                    venues = self._venues(arena, cube) if self._is_legend(goal) else [root]
                    root = directed.by_hints(venues, _BY_HINTS * work)
                best = directed.best
                is_free = self._is_legend(goal) and not guide.is_leading(bench.game)
                roots = self._some_venues(arena, cube) if is_free else [root]
                for place, root in enumerate(roots):
                    if arena.goes_on(0):
                        directed.aim(bench.operators.condition(goal), [root], arena.position(root)[1])
                        directed.by_rules([root], arena.left / (len(roots) - place))
            self._charge(work - arena.left + 0.01)
            settings, nodes = arena.position(root)[1], arena.sample(_SAMPLES)
            self.samples += [bench.system().numbered(*arena.position(node)) for node in nodes]
            read = {cell: settings[cell] for cell in arena.cells_read()} | dict(
                world.parameters_read if settings == world.settings else {}
            )
            found = arena.take_found()
            self.nearest = [] if found else directed.best[-_TRACES_KEPT:]
            return _Searched(
                found,
                read,
                arena.stepper.positions,
                [] if found else best[-20:] or directed.best[-1:],
            )
        return _Searched()

    def _some_venues(self, arena: Arena, cube: Cube) -> list[int]:
        """The plainest settings and some with other options, since only those may have a win."""
        bench, found = self.bench, dict[tuple[object, ...], int]()
        cells = bench.game.parameter_cells
        options = [n for n, cell in enumerate(cells) if cell.variable.role == "option" and not cell.key]
        others = (bench.any_world(self.rng, cube) for _ in range(4 * _VENUES))
        planted = (arena.plant(one[0].settings, one[1]) for one in others if one)
        for root in chain(islice(self._venues(arena, cube), 1), planted):
            settings = arena.position(root)[1]
            if not any(lost.items() <= dict(enumerate(settings)).items() for lost in self.hopeless):
                found.setdefault(tuple(settings[n] for n in options), root)
        return list(found.values())[:_VENUES]

    def _venues(self, arena: Arena, cube: Cube) -> Iterator[int]:
        for number in count():
            arena.machine.budget.spend(0.005)
            settings = plain_settings(self.bench.setups, cube, self.rng, options_only=number % 2 == 1)
            if settings is not None and (start := self.bench.start(self.bench.world(settings))) is not None:
                yield arena.plant(settings, start)

    @cached_property
    def facts(self) -> list[t.Term]:
        system = self.bench.system(self.effort)
        prover = Prover(system, self.effort, store=self.bench.answers)
        prover.allow(12)
        hunches = [part for hunch in self.hunches for part in system.parts(hunch)]
        return invariants(
            prover, [*candidates.stated(system), *hunches, *candidates.inferred(system, self.samples)]
        )

    def _prove(self, goal: c.Expr, cube: Cube, is_quick: bool = False) -> Case | Trace | None:
        """That no settings in the cube reach the goal; or a trace under some that do.

        A proof that `is_quick` costs less than a search, and needs no guessed facts.
        """
        if not (is_quick or self.bench.game.is_heavy) and (reason := self._ceilings(goal).rule_out(cube)):
            return Case(cube, "no", reason, notes=(_CAUTION,))
        system, questions = self.bench.system(self.effort), _QUICK_PROOF if is_quick else 2
        ladder = Ladder(system, self.effort, among=self.bench.setups.matches(cube), store=self.bench.answers)
        with suppress(TooLarge):
            value, defined = system.evaluate(goal)
            if not (open_ := ladder.screen([at_position(t.or_(value, t.not_(defined)))], questions)):
                return Case(cube, "no", "No position at all is like that, as has been proved.")
            ladder.prover.facts += [] if is_quick else self.facts
            outcome = next(ladder.climb(open_, questions, unrolls=not is_quick), None)
            self._charge(0.01 + (questions * self.effort - ladder.prover.budget.left / QUESTION_WORK) / 2)
            if isinstance(outcome, Proof):
                return Case(cube, "no", reasons.NO_PLAY_GETS_THERE, notes=(_CAUTION,))
            return outcome.line if outcome else None
        return None

    def _attempt(self, goal: c.Expr, trace: Trace) -> Attempt:
        bench, system, world = self.bench, self.bench.system(), self.bench.world(trace.settings)
        steps = trails(world, trace)
        first, position = steps[1].position, steps[-1].position
        changed = narration.facts(bench.game, position, (n for n, x in enumerate(position) if x != first[n]))
        holds = t.Valuation(system.numbered(position, trace.settings))
        pin = bench.setups.pinning(world)
        parts = t.conjuncts(pin(bench.operators.condition(goal)))
        unmet = filter(None, (narration.phrase(system, part) for part in parts if not holds(part)))
        return Attempt(narration.hinted(world, "day", position), len(trace.turns) - 1, changed, tuple(unmet))
