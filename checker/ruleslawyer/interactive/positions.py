"""Finding a position that fits a condition and otherwise looks like the game just after its set-up."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from ruleslawyer.bench import Bench
from ruleslawyer.budget import Budget
from ruleslawyer.execute.python.deciders import Dice
from ruleslawyer.execute.python.runtime import Stop
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Trace
from ruleslawyer.interactive.settings import settings_like
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Position, Settings
from ruleslawyer.model.types import Value
from ruleslawyer.prove.prover import QUESTION_WORK
from ruleslawyer.prove.solver import Refuted, Solver, Unknown
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic import values as v
from ruleslawyer.symbolic.expressions import TooLarge


class NotFound(Exception):
    """No position was found, and none was ruled out."""


@dataclass(frozen=True)
class Match:
    """`usual` is the position after one set-up under the same settings.

    `basis` is `played` with a `line` that gets there, `invariants` if it fits all that is proved of play,
    `unreachable` if no position does, and otherwise `claims`.
    """

    settings: Settings
    position: Position
    usual: Position
    arguments: tuple[Value, ...]
    basis: str = "claims"
    line: Trace | None = None


def fits(
    world: World, position: Position, condition: c.Expr, locals_: tuple[c.Local, ...], values: Sequence[Value]
) -> bool:
    """Whether the claims and the condition hold when the compiled rules work them out."""
    claims = (world.function(claim.condition)(position) for claim in world.game.claims)
    try:
        return all(claims) and bool(world.function(condition, locals_)(position, *values))
    except Stop:
        return False


def nearest(
    bench: Bench,
    condition: c.Expr,
    locals_: tuple[c.Local, ...] = (),
    seed: int = 0,
    facts: Sequence[t.Term] = (),
) -> Match | None:
    """A position, and values for the `locals_` of the condition; none if there is provably none."""
    game, system = bench.game, bench.system()
    arguments = [t.variable(f"w{n}", v.codes(local.type)) for n, local in enumerate(locals_)]
    solver = Solver(10 * QUESTION_WORK, Budget(float("inf")))
    try:
        run = system.executor(system.cells)
        run.locals = dict(zip(locals_, arguments, strict=True))
        holds = run.value(condition)
        claims = (system.holds(claim.condition) for claim in game.claims)
        not_ended = t.eq(system.cells[0], t.const(c.PLAYING))
        needed = t.and_(system.allowed, not_ended, run.path, holds, *claims, *facts)
        wishes = [
            t.eq(term, t.const(n)) for term, n in bench.setups.valuation(settings_like(bench, {})).items()
        ]
        if (model := _granting(solver, needed, wishes)) is None:
            return None
        settings = system.settings(model)
        world, needed = bench.world(settings), t.and_(needed, bench.setups.matches(dict(enumerate(settings))))
        usual, linked = _after_setup(bench, world, seed), set(t.variables(needed, system.playing))
        kept = {x: n for x, n in system.numbered(usual, settings).items() if x in linked}
        model = _granting(solver, needed, [system.playing, *(t.eq(x, t.const(n)) for x, n in kept.items())])
    except (Unknown, TooLarge):
        raise NotFound from None
    assert model is not None
    solved = zip(system.cells, system.position(model), usual, strict=True)
    position = tuple(value if cell in linked else plain for cell, value, plain in solved)
    values = tuple(v.decode(model(x), local.type) for x, local in zip(arguments, locals_, strict=True))
    if not fits(world, position, condition, locals_, values):
        raise NotFound
    return Match(settings, position, usual, values)


def _after_setup(bench: Bench, world: World, seed: int) -> Position:
    start = bench.start(world) or bench.game.blank
    return (c.PLAYING, *(world.play(start, SETUP, Dice(Random(seed))) or start)[1:])


def _granting(solver: Solver, needed: t.Term, wishes: list[t.Term]) -> t.Valuation | None:
    """A model of `needed` that grants so many wishes that no further one can be. Earlier ones come first."""
    granted, dropped = [wish for wish in wishes if wish is not t.FALSE], list[t.Term]()
    while isinstance(model := solver.check(needed, *granted), Refuted):
        clashing = [wish for wish in granted if wish in model.core and wish is not needed]
        if not clashing:
            return None
        granted.remove(clashing[-1])
        dropped.append(clashing[-1])
    for wish in sorted(dropped, key=wishes.index):
        if better := solver.model(needed, *granted, wish):
            model, granted = better, [*granted, wish]
    return model
