"""The packed position: every cell and then every parameter as a few bytes, and every move as one number."""

import struct
from collections.abc import Sequence
from math import prod

from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants
from ruleslawyer.model.game import Game, Position, Settings
from ruleslawyer.model.parts import Variable
from ruleslawyer.model.types import TRUTH, Type, Value

LARGEST = 2**61  # a compiled move gives up on a number beyond this, so a sum of two never wraps
ACTION_SHIFT = 32  # a move is its action's number, and below that the place of its arguments


class Unsupported(Exception):
    """A number, a set or a loop is too large for compiled code. The Python back end has no such limits."""


def format_for(low: int, high: int) -> str:
    """The narrowest format of `struct` that holds these numbers."""
    if low >= 0 and high < 2**8:
        return "B"
    for letter, bits in (("b", 7), ("h", 15), ("i", 31)):
        if -(2**bits) <= low and high < 2**bits:
            return letter
    return "q"


class Layout:
    """`none` is one number for the whole game: just below all that an optional value or a pick can be."""

    def __init__(self, game: Game, more: Sequence[c.Node] = ()) -> None:
        self.game = game
        variables = (*game.states, *game.parameters)
        hints = [expr for hint in game.hints for expr in (hint.expr, hint.by) if expr]
        code = list(descendants([game.opening, game.setup, game.endings, *game.actions, *game.claims]))
        code += descendants([*hints, *more])
        types = [variable.type for variable in variables if variable.type.optional]
        types += [node.type for node in code if isinstance(node, c.Expr) and node.type.optional]
        types += [node.local.type for node in code if isinstance(node, c.Decision)]
        self.none = max(-LARGEST, min([0, *(type_.low for type_ in types)])) - 1
        self.formats = {variable: self.format_of(variable.type) for variable in variables}
        self.offsets: dict[Variable, int] = {}
        size = 0
        for variable, letter in self.formats.items():
            self.offsets[variable] = size
            size += struct.calcsize(letter) * len(variable.cells)
        self.size = -(-size // 8) * 8
        runs = (f"{len(x.cells)}{'?' if _is_flag(x.type) else self.formats[x]}" for x in variables)
        self._struct = struct.Struct(f"<{''.join(runs)}{self.size - size}x")
        self._cells = (*game.cells, *game.parameter_cells)
        self._optional = [n for n, cell in enumerate(self._cells) if cell.type.optional]
        self.settings_offset = min((self.offsets[x] for x in game.parameters), default=size)

    def format_of(self, type_: Type) -> str:
        return format_for(self.none if type_.optional else type_.low, type_.high)

    def offset(self, variable: Variable, cell: int) -> int:
        return self.offsets[variable] + (cell - variable.offset) * struct.calcsize(self.formats[variable])

    def code(self, value: Value) -> int:
        if value is None:
            return self.none
        if abs(value) > LARGEST:
            raise Unsupported
        return int(value)

    def pack(self, position: Position, settings: Settings) -> bytes:
        values = [*position, *settings]
        if "q" in self._struct.format:
            return self._struct.pack(*map(self.code, values))
        for n in self._optional:
            if values[n] is None:
                values[n] = self.none
        return self._struct.pack(*values)

    def unpack(self, record: bytes) -> tuple[Position, Settings]:
        values = list(self._struct.unpack(record))
        for n in self._optional:
            values[n] = None if values[n] == self.none else self._cells[n].type.typed(values[n])
        cells = len(self.game.cells)
        return tuple(values[:cells]), tuple(values[cells:])

    def move_number(self, action: int, arguments: Sequence[Value]) -> int:
        if action < 0:
            return action
        place = 0
        for parameter, value in zip(self.game.actions[action].routine.parameters, arguments, strict=True):
            type_ = parameter.type
            place = place * type_.size + (type_.size - 1 if value is None else type_.place(value))
        return action << ACTION_SHIFT | place

    def move(self, number: int) -> tuple[int, tuple[Value, ...]]:
        if number < 0:
            return number, ()
        action, place = divmod(number, 1 << ACTION_SHIFT)
        arguments: list[Value] = []
        for parameter in reversed(self.game.actions[action].routine.parameters):
            type_ = parameter.type
            place, own = divmod(place, type_.size)
            is_none = type_.optional and own == type_.size - 1
            arguments.append(None if is_none else type_.typed(type_.members[own]))
        return action, tuple(reversed(arguments))

    @property
    def most_moves(self) -> int:
        return sum(prod(p.type.size for p in action.routine.parameters) for action in self.game.actions)


def _is_flag(type_: Type) -> bool:
    return type_.sort == TRUTH and not type_.optional
