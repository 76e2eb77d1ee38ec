"""Searching for a position that meets a goal."""

from collections.abc import Callable, Iterable, Sequence
from math import inf
from random import Random

from ruleslawyer.execute.trace import SETUP, Trail
from ruleslawyer.model.game import Position
from ruleslawyer.parameters.choices import Setups
from ruleslawyer.search.beam import Beam
from ruleslawyer.search.errands import Errands
from ruleslawyer.search.novelty import by_novelty
from ruleslawyer.search.quest import Guide, Quest, Result
from ruleslawyer.search.successors import Stepper

__all__ = ["Guide", "Result", "after_setup", "race", "seek"]

_HEATS = 0.35  # the part of a race's work that goes into picking the best


def seek(
    stepper: Stepper,
    roots: Callable[[], Sequence[Trail]],
    guide: Guide,
    work: float,
    rng: Random,
    passes: float = inf,
) -> Result:
    """`roots` gives positions to start from, and may give others each time. `passes` limits the beam."""
    quest, limit = Quest(stepper, guide), stepper.work + work
    if guide.progress is None:
        Errands(quest, rng).run(roots(), limit - 0.4 * work)
        by_novelty(quest, roots(), limit - 0.15 * work)
    Beam(quest, roots, rng).run(limit, passes)
    return quest.result


def race(beams: Iterable[Beam], work: float) -> tuple[Quest, int]:
    """Gives the beams one pass each, for part of the work, and the best of them the rest.

    Returns that one's quest, and the positions that all have looked at.
    """
    tried, left = [], work
    for beam in beams:
        tried.append(beam)
        beam.run(left, 1)
        left -= beam.quest.stepper.work
        if beam.quest.result.found or left < (1 - _HEATS) * work:
            break
    best = max(tried, key=lambda beam: (bool(beam.quest.result.found), beam.quest.result.peak))
    best.run(best.quest.stepper.work + left, inf)
    return best.quest, sum(beam.quest.result.positions for beam in tried)


def after_setup(stepper: Stepper, setups: Setups, start: Position) -> list[Trail]:
    """Some positions right after set-up, from this start and from others like it."""
    stirred = [
        setups.stirred(stepper.world, start, stepper.luck.rng)
        for _ in range(8 * bool(setups.game.free_cells))
    ]
    return [
        trail for one in dict.fromkeys([start, *stirred]) for trail in stepper.outcomes(Trail(one), SETUP)
    ]
