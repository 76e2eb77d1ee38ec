"""Whether a play opens as the rulebook says, or in a way that the file has made up."""

from functools import lru_cache

from ruleslawyer.execute.python.deciders import Script
from ruleslawyer.execute.python.program import Program
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Trace, Turn
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.game import Game, Settings
from ruleslawyer.parameters.choices import Setups
from ruleslawyer.results import ASSUMED, INVENTED
from ruleslawyer.symbolic.expressions import TooLarge
from ruleslawyer.symbolic.steps import System

_FUEL = 3000


def opening(program: Program, line: Trace, last: Turn | None = None) -> str:
    """Empty for the printed set-up, and for a line that is no play. `last` is the turn after the line."""
    first = line.turns[0] if line.turns else last
    if first is None or first.move != SETUP:
        return ""
    if _is_free(program, line.settings):
        return INVENTED
    game, world = program.game, World(program, line.settings)
    world.play(line.start, SETUP, Script(first.decisions, loose=True))
    used = (name for mark in world.marks if mark.kind == "dead" for name in game.sites[mark.site].rules[:1])
    is_stood_in = any(_is_assumed(game, name) and game.origins[name].kind == "rule" for name in used)
    return ASSUMED if is_stood_in or _has_assumed_values(game) else ""


@lru_cache(maxsize=256)
def _is_free(program: Program, settings: Settings) -> bool:
    """Whether the file may leave a choice of starting values under these settings."""
    try:
        return bool(program.game.free_cells) and not _setups(program).has_one_start(World(program, settings))
    except TooLarge:
        return True


@lru_cache(maxsize=2)
def _setups(program: Program) -> Setups:
    return Setups(System(program.game, _FUEL))


def _has_assumed_values(game: Game) -> bool:
    """A state that starts at none, false or 0 only says that nothing has happened yet."""
    worked_out = effects(game.opening).writes
    return any(
        state in worked_out or any(value != state.type.plainest for value in state.start or ())
        for state in game.states
        if _is_assumed(game, state.name)
    )


def _is_assumed(game: Game, name: str) -> bool:
    return name in game.origins and game.origins[name].assumed
