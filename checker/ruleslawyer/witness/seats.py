"""Whether two readings give the win, a move or a choice in it to different seats."""

from collections import defaultdict
from collections.abc import Hashable
from itertools import chain

from ruleslawyer.execute.python.comparison import Difference, Outcomes
from ruleslawyer.execute.python.winners import owner, winners
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import Move
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Game, Position
from ruleslawyer.model.types import Value


def winner_difference(one: World, other: World, position: Position) -> Difference | None:
    """Two statuses, each with the winners if it is an ending."""
    statuses = one.status(position), other.status(position)
    ours, theirs = (
        winners(world, position) if status == c.WON else ()
        for world, status in zip((one, other), statuses, strict=True)
    )
    return (
        Difference(*statuses, seats=(ours, theirs)) if statuses[0] != statuses[1] or ours != theirs else None
    )


def owner_difference(one: World, other: World, position: Position, move: Move) -> Difference | None:
    ours, theirs = owner(one, position, move), owner(other, position, move)
    return Difference.between("move", [ours], [theirs]) if ours != theirs else None


def chooser_difference(game: Game, one: Outcomes, other: Outcomes) -> Difference | None:
    """The same choice falls to different seats, or each run has a chooser that the other lacks."""
    if not game.seats:
        return None
    ours, theirs = (_choosers(game.seats.mover.offset, run) for run in (one, other))
    for choice, seats in ours.items():
        if theirs.get(choice, seats) != seats:
            return Difference.between("choice", seats, theirs[choice])
    all_ours, all_theirs = (set(chain(*side.values())) for side in (ours, theirs))
    if all_ours - all_theirs and all_theirs - all_ours:
        return Difference.between("choice", all_ours - all_theirs, all_theirs - all_ours)
    return None


def _choosers(mover: int, run: Outcomes) -> dict[Hashable, set[Value]]:
    found = defaultdict[Hashable, set[Value]](set)
    for state, rest in run.graph.choices():
        found[state[:mover], state[mover + 1 :], rest].add(state[mover])
    return found
