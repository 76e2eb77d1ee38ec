"""Where the rules leave the start free, a play need not walk to a situation: it can start there."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from operator import ne

from ruleslawyer.bench import Bench
from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.execute.python.survey import PythonSurvey
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.survey import FIRST, Aim
from ruleslawyer.execute.trace import Trace
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.build import FALSE
from ruleslawyer.model.game import Position, Settings
from ruleslawyer.witness.shrink import Serves

_WORK = 1200
_MOST_SETTINGS = 12
_TRIES = 3


def shortcut(
    bench: Bench, line: Trace, bare: Position, serves_in: Callable[[Settings], Serves]
) -> Trace | None:
    """A play hardly longer than `line`, if that is one, from a start with the free cells of `bare`."""
    starts = {world: _start_like(world, bare) for world in map(bench.world, _openings(bench, line.settings))}
    nearest = sorted(starts, key=lambda world: sum(map(ne, starts[world], bare)))
    for world in nearest[:_TRIES]:
        serves = serves_in(world.settings)
        survey = PythonSurvey(world, Budget(_WORK), Aim(FIRST, FALSE, serves))
        with suppress(OverBudget):
            survey.explore(list(filter(world.allows, [starts[world]])), ())
        found = None if survey.best is None else survey.trace(survey.best)
        if found and (not line.turns or len(found.turns) <= len(line.turns) + 2):
            return found
    return None


def _openings(bench: Bench, settings: Settings) -> Iterator[Settings]:
    """The settings, and then those with another value for one option that the set-up reads."""
    game = bench.game
    read = effects(game.opening, game.setup).reads
    cells = [cell for p in game.parameters if p.role == "option" and p in read for cell in p.cells]
    others = [(*settings[:n], value, *settings[n + 1 :]) for n in cells for value in bench.setups.values(n)]
    return filter(bench.setups.allows, list(dict.fromkeys([settings, *others]))[:_MOST_SETTINGS])


def _start_like(world: World, position: Position) -> Position:
    game = world.game
    whole = list(game.blank)
    for cell in game.free_cells:
        whole[cell] = position[cell]
    if world.allows(whole):
        return tuple(whole)
    start = list(game.blank)
    for cell in game.free_cells:
        start[cell] = position[cell]
        if not world.allows(start):
            start[cell] = game.blank[cell]
    return tuple(start)
