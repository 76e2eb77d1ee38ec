"""In a game with seats: who takes part, who has won, and whose move it is. Asking leaves no mark."""

from ruleslawyer.execute.python.runtime import Stop
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Move
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Position
from ruleslawyer.model.types import Value


def _value(
    world: World, expr: c.Expr, parameters: tuple[c.Local, ...], position: Position, *values: Value
) -> Value:
    known = len(world.marks)
    try:
        value: Value = world.function(expr, parameters)(position, *values)
    except Stop:
        value = None
    while len(world.marks) > known:
        world.marks.popitem()
    return value


def _meeting(world: World, test: c.Routine, position: Position) -> tuple[Value, ...]:
    assert test.result is not None
    seats = test.parameters[0].type.values
    return tuple(seat for seat in seats if _value(world, test.result, test.parameters, position, seat))


def seated(world: World) -> tuple[Value, ...]:
    seats = world.game.seats
    return _meeting(world, seats.seated, world.game.blank) if seats else ()


def winners(world: World, position: Position) -> tuple[Value, ...]:
    """Of a position at which the game has ended. A draw has none."""
    seats = world.game.seats
    return _meeting(world, seats.winner, position) if seats and seats.winner else ()


def named_by(world: World, ending: str, position: Position) -> tuple[Value, ...]:
    """The seats that win by that rule alone."""
    test = world.game.seats.tests.get(ending) if world.game.seats else None
    return _meeting(world, test, position) if test else ()


def owner(world: World, position: Position, move: Move) -> Value:
    if move == SETUP or (action := world.game.actions[move[0]]).owner is None:
        return None
    return _value(world, action.owner, action.routine.parameters, position, *move[1])
