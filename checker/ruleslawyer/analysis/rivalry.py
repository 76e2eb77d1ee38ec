"""Readings and orders that change only who wins, moves or chooses.

The compiled random play compares positions, which are equal here, so these plays run in Python.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from random import Random

from ruleslawyer.analysis.verdicts import Verdict, verdicts_on
from ruleslawyer.bench import Bench
from ruleslawyer.budget import RUNS_PER_WORK, Budget, OverBudget
from ruleslawyer.execute.python.deciders import Dice
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Lead, Move, Trail, Turn
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants, effects
from ruleslawyer.model.game import Game, Position
from ruleslawyer.model.parts import Check
from ruleslawyer.witness.seats import owner_difference, winner_difference
from ruleslawyer.witness.validate import move_difference

_MOST_MOVES = 500  # of one play
_MOST_ALTERNATIVES = 8
_MOVE_WORK = 300  # runs, for comparing all that one move can do


def compare(checks: Sequence[Check], effort: float, bench: Bench) -> Iterator[Verdict]:
    game, rng = bench.game, Random(0)
    budget, open_ = Budget(effort * RUNS_PER_WORK / game.weight), [x for x in checks if _bears(game, x)]
    with suppress(OverBudget):
        while open_ and (found := bench.any_world(rng)):
            for check, lead in _leads(bench, *found, list(open_), rng, budget):
                for verdict in verdicts_on(bench, check, lead) if check in open_ else ():
                    open_.remove(check)
                    yield verdict


def _bears(game: Game, check: Check) -> bool:
    """Whether it could decide which seat wins, moves or chooses."""
    assert game.seats
    code = list(descendants([game.setup, *game.actions]))
    hands_over = [x for x in code if isinstance(x, c.Assign) and x.target.variable is game.seats.mover]
    if check.kind == "order":
        loops = (x for x in code if isinstance(x, c.Reorder) and check in x.pairs.values())
        return any(game.seats.mover in effects(loop).writes for loop in loops)
    owners = (action.owner for action in game.actions if action.owner)
    return game.parameter_at(check.site) in effects(game.endings, *owners, *hands_over).reads


def _leads(
    bench: Bench, world: World, start: Position, checks: Sequence[Check], rng: Random, budget: Budget
) -> Iterator[tuple[Check, Lead]]:
    """From one random play."""
    others = {x: _other(bench, world, x, rng, budget) for x in checks if x.kind != "order"}
    trail, dice, move = Trail(start), Dice(rng), SETUP
    world.modes |= {check for check in checks if check.kind == "order"}
    world.trials.budget = budget
    for _ in range(_MOST_MOVES):
        budget.spend(2 + len(others))
        for check, other in others.items():
            if other and _changes_hands(world, other, trail.position, move, check, budget):
                yield check, Lead(trail.line(world.settings), Turn(move), other.settings)
        dice.begin()
        world.marks.clear()
        after, turn = world.play(trail.position, move, dice), Turn(move, tuple(dice.values))
        yield from ((x, Lead(trail.line(world.settings), turn)) for x in checks if x in world.marks)
        if after is None:
            return
        trail = Trail(after, turn, trail)
        for check, other in others.items():
            if other and winner_difference(world, other, after):
                yield check, Lead(trail.line(world.settings), None, other.settings)
        if not (moves := world.look(after, at_claims=False)[1]):
            return
        move = rng.choice(moves)


def _other(bench: Bench, world: World, check: Check, rng: Random, budget: Budget) -> World | None:
    alternatives = bench.setups.alternatives(world, world.game.parameter_at(check.site), budget)
    listed = list(islice(alternatives, _MOST_ALTERNATIVES))
    return bench.world(rng.choice(listed)) if listed else None


def _changes_hands(
    world: World, other: World, position: Position, move: Move, check: Check, budget: Budget
) -> bool:
    game = world.game
    if (
        game.parameter_at(check.site)
        not in effects(game.setup if move == SETUP else game.actions[move[0]]).reads
    ):
        return False
    if owner_difference(world, other, position, move):
        return True
    allowed = Budget(_MOVE_WORK)
    try:
        return move_difference(world, other, position, move, allowed) is not None
    except OverBudget:
        return False
    finally:
        budget.left -= _MOVE_WORK - allowed.left
