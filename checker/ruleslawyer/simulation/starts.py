"""The settings that plays are dealt, each with a state before set-up that it allows."""

from collections.abc import Iterator
from itertools import islice, product
from math import prod
from random import Random

from ruleslawyer.bench import Bench
from ruleslawyer.model.game import Position, Settings

Start = tuple[Settings, Position]
_MOST_LISTED = 1024
_TRIES = 50


def every_start(bench: Bench) -> list[Start] | None:
    """One for each of the allowed settings, unless those are too many to list."""
    game = bench.game
    values = [
        [game.pins[n]] if n in game.pins else cell.type.values for n, cell in enumerate(game.parameter_cells)
    ]
    if prod(map(len, values)) > _MOST_LISTED:
        return None
    allowed = (x for x in product(*values) if not game.restrictions or bench.setups.allows(x))
    if not game.opening.body:
        return [(settings, game.blank) for settings in allowed]
    return [(x, start) for x in allowed if (start := bench.start(bench.world(x))) is not None]


def random_starts(bench: Bench, rng: Random) -> Iterator[Start]:
    """It ends if allowed settings are too hard to find."""
    tries = (bench.any_world(rng) for _ in iter(int, 1))
    while found := next(filter(None, islice(tries, _TRIES)), None):
        yield found[0].settings, found[1]
