"""Answers from sampled plays: an estimate of a chance, and a play that goes in circles."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from math import sqrt
from random import Random

from ruleslawyer.analysis.cases import Case
from ruleslawyer.bench import Bench
from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.execute.python.deciders import Script
from ruleslawyer.execute.python.replay import end_of
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Move, Trail, Turn
from ruleslawyer.explain.narration import named_settings
from ruleslawyer.ir.layout import Unsupported
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Position, Settings
from ruleslawyer.parameters.choices import Cube
from ruleslawyer.parameters.classes import classes
from ruleslawyer.results import Estimate
from ruleslawyer.search.directed import Directed
from ruleslawyer.search.guide import Guide
from ruleslawyer.search.sampling import LONGEST_PLAY, Sampler

_SAMPLING_WORK = 400_000
_AIMING = 0.06  # of work
_FEWEST_PLAYS, _MOST_PLAYS = 20, 100_000
Z95 = 1.959964
_POLICY = (
    "Each open move is tried once with dice of its own, and the one that comes nearest to the goal is "
    f"made with fresh dice. Choices within a move are random, and a play is given up after "
    f"{LONGEST_PLAY} moves."
)


def estimate(bench: Bench, goal: c.Expr, case: Case, effort: float) -> Estimate | None:
    rng = Random(0)
    found = (
        (bench.world(case.line.settings), case.line.start) if case.line else bench.any_world(rng, case.cube)
    )
    if found is None:
        return None
    (world, start), guide = found, Guide.to(bench.game, goal)
    with suppress(Unsupported, OverBudget), bench.arena(guide, 2 * effort + _AIMING, rng) as arena:
        root, plays = arena.plant(world.settings, start), _FEWEST_PLAYS
        directed = Directed(arena, bench.operators)
        if not guide.is_leading(bench.game):
            directed.aim(bench.operators.condition(goal), [root], world.settings)
            arena.take_found()  # aiming may have come upon the goal
        sampler = arena.machine.new(Sampler, arena.stepper, guide.is_leading(bench.game))
        while plays and sampler.plays < _MOST_PLAYS:
            before = arena.left
            sampler.play(root, plays)
            plays = (
                min(4 * plays, int(plays * arena.left / (before - arena.left) / 2)) if arena.left > 0 else 0
            )
        hits, plays = sampler.hits, sampler.plays
        return Estimate(
            hits / plays, *wilson(hits, plays), plays, _POLICY, named_settings(bench.game, world.settings)
        )
    return None


def wilson(hits: int, plays: int) -> tuple[float, float]:
    middle = (hits + Z95**2 / 2) / (plays + Z95**2)
    half = Z95 * sqrt(hits * (plays - hits) / plays + Z95**2 / 4) / (plays + Z95**2)
    return max(0.0, middle - half), min(1.0, middle + half)


def endless_line(bench: Bench, unsettled: Case, rng: Random, effort: float) -> Iterator[Case]:
    """`no` for the settings in which a play comes back to a position with no roll in between."""
    budget = Budget(effort * _SAMPLING_WORK / 4 / bench.game.weight)

    def settle(cube: Cube, settings: Settings) -> tuple[Cube, Case | None]:
        world = bench.world(settings)
        if (start := bench.start(world)) is None:
            bench.setups.requirements(world)
            return world.parameters_read, replace(unsettled, answer="")
        while not (trail := _circle(world, bench.setups.stirred(world, start, rng), rng, budget)):
            budget.spend(5)
        line, fresh = trail.line(settings), bench.world(settings)
        assert end_of(fresh, line) == trail.position
        return fresh.parameters_read, Case(
            cube, "no", "This line comes back to an earlier position, with no roll in between.", line
        )

    for cube, case in classes(bench.setups, settle, budget, [unsettled.cube]):
        if case is None or case.answer:
            yield replace(case or unsettled, cube=cube)


class _Habits:
    """Players with a taste for some actions and a favourite way to take each. They soon repeat themselves."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._taste: dict[int | Move, float] = defaultdict(rng.random)

    def pick(self, moves: Sequence[Move]) -> Move:
        actions = sorted({action for action, _ in moves})
        [action] = self._rng.choices(actions, [self._taste[action] for action in actions])
        return max((move for move in moves if move[0] == action), key=self._taste.__getitem__)


def _circle(world: World, start: Position, rng: Random, budget: Budget) -> Trail | None:
    trail, move, since_roll = Trail(start), SETUP, set[Position]()
    habits = _Habits(rng) if rng.random() < 0.5 else None
    for _ in range(LONGEST_PLAY):
        budget.spend(3)
        script = Script((), rng)
        if (after := world.play(trail.position, move, script)) is None:
            return None
        trail = Trail(after, Turn(move, tuple(script.values)), trail)
        if any(len(taken.weights or ()) > 1 for taken in script.taken):
            since_roll.clear()
        if after in since_roll:
            return trail
        since_roll.add(after)
        if not (moves := world.look(after)[1]):
            return None
        move = habits.pick(moves) if habits else rng.choice(moves)
    return None
