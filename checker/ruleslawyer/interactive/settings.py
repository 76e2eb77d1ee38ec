"""One value for every parameter, where a single game is to be played."""

from ruleslawyer.bench import Bench
from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.errors import Span, refusal
from ruleslawyer.model.game import Settings
from ruleslawyer.parameters.choices import Cube

_WORK = 500_000


def settings_like(bench: Bench, wished: Cube) -> Settings:
    """The first allowed settings that keep the pins, and as many of the wishes as can be kept."""
    cube, budget = dict(bench.game.pins), Budget(_WORK)
    try:
        if (settings := bench.setups.settings({**wished, **cube}, budget)) is None:
            for cell, value in wished.items():
                if bench.setups.settings({cell: value} | cube, budget) is not None:
                    cube.setdefault(cell, value)
            settings = bench.setups.settings(cube, budget)
    except OverBudget:
        settings = None
    if settings is None:
        bench.require_start()
        raise refusal(Span("--set"), "No allowed settings were found in time.", "Pin more of them.")
    return settings
