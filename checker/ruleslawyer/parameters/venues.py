"""Settings to search under. A goal may be far easier under some than under others, such as one team."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle
from random import Random

from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.model.game import Settings
from ruleslawyer.parameters.choices import Cube, Setups
from ruleslawyer.symbolic import terms as t

_LISTING_WORK = 20_000
_DRAWS = 300
_FEW = 6


def plain_settings(setups: Setups, cube: Cube, rng: Random, options_only: bool = True) -> Settings | None:
    """Any settings in the cube that switch on no option which could as well stay at its first value.

    Readings and unknowns are random if `options_only`, and else at their first values too.
    """
    cells, cube = setups.game.parameter_cells, dict(cube)
    options = [n for n, cell in enumerate(cells) if cell.variable.role == "option" and n not in cube]
    with suppress(OverBudget):
        for cell in rng.sample(options, len(options)):
            if (
                setups.settings(plainer := {**cube, cell: setups.values(cell)[0]}, Budget(_LISTING_WORK))
                is not None
            ):
                cube = plainer
        return setups.settings(cube, Budget(_LISTING_WORK), rng if options_only else None)
    return None


def has_few_settings(setups: Setups) -> bool:
    """Whether there are no more than a search for each could get through."""
    waiting, count, budget = list[Cube]([{}]), 0, Budget(_LISTING_WORK)
    with suppress(OverBudget):
        while waiting and count <= _FEW:
            if (settings := setups.settings(cube := waiting.pop(), budget)) is not None:
                count, narrowed = count + 1, dict(cube)
                for cell in range(len(cube), len(settings)):
                    waiting += ({**narrowed, cell: x} for x in setups.values(cell) if x != settings[cell])
                    narrowed[cell] = settings[cell]
        return count <= _FEW
    return False


def settings_allowing(setups: Setups, condition: t.Term, rng: Random) -> Iterator[Settings]:
    """Settings that do not by themselves make the condition false. Two in three are plain."""
    named = set(t.variables(condition))
    cells = [n for n, term in enumerate(setups.system.parameters) if term in named]
    plainness = cycle([True, True, False])
    for _ in range(_DRAWS):
        with suppress(OverBudget):
            if (settings := setups.settings({}, Budget(_LISTING_WORK), rng)) is None:
                return
            values = {term: t.const(value) for term, value in setups.valuation(settings).items()}
            if t.replacing(values)(condition) is not t.FALSE:
                needed = {n: settings[n] for n in cells}
                yield (plain_settings(setups, needed, rng) if next(plainness) else None) or settings
