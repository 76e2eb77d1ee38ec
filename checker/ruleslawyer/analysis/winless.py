"""In exhaustive play: the seats that win in no play of one world."""

from collections.abc import Sequence
from math import ceil

from ruleslawyer.analysis.surveys import Surveyor
from ruleslawyer.execute.python.winners import seated, winners
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.survey import FIRST, Aim, Survey
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Position
from ruleslawyer.model.types import Value

_SAMPLE = 1000  # ends; looking at one in Python costs as much as playing hundreds of positions


def sampled(world: World, survey: Survey) -> tuple[list[Value], bool]:
    """The seats that win at none of the ends that were looked at, and whether those were all."""
    waiting, ends = list(seated(world)), survey.ends()
    for node in ends[:: ceil(len(ends) / _SAMPLE) or 1]:
        won = winners(world, survey.position(node))
        if not (waiting := [seat for seat in waiting if seat not in won]):
            break
    return waiting, len(ends) <= _SAMPLE


def ever_wins(surveyor: Surveyor, world: World, starts: Sequence[Position], seat: Value) -> bool:
    def has_won(position: Position) -> bool:
        return world.status(position) == c.WON and seat in winners(world, position)

    aim, positions = Aim(FIRST, world.game.seat_wins[seat], has_won), surveyor.positions
    try:
        return surveyor.survey(world, starts, lambda survey: survey.best is not None, aim=aim)
    finally:
        surveyor.positions = positions
