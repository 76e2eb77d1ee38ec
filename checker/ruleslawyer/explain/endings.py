"""How a game stands, in words. With seats, that says who has won."""

from collections.abc import Iterable

from ruleslawyer.execute.python.winners import winners
from ruleslawyer.execute.python.world import World
from ruleslawyer.explain import words
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Game, Position
from ruleslawyer.model.types import Value

_STATUSES = {c.PLAYING: "playing", c.WON: "won", c.LOST: "lost", c.STOPPED: "stopped"}


def label(game: Game, seat: Value) -> str:
    return game.seats.type.label(seat) if game.seats and seat is not None else ""


def labels(game: Game, seats: Iterable[Value]) -> tuple[str, ...]:
    return tuple(label(game, seat) for seat in seats)


def standing(world: World, position: Position) -> tuple[str, tuple[str, ...] | None]:
    """The status, and the winners if seats have played to an end. A draw is `lost`, as in questions."""
    status = world.status(position)
    if status != c.WON or not world.game.seats:
        return _STATUSES[status], None
    named = labels(world.game, winners(world, position))
    return "won" if named else "lost", named


def told(world: World, position: Position) -> str:
    """What follows "The game is", such as "won by seat 2"."""
    return words.standing(*standing(world, position))


def sentence(world: World, position: Position) -> str:
    return words.ending(*standing(world, position))
