"""Positions, turns and leads on their way into a machine and out of it."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ruleslawyer.execute.trace import Turn
from ruleslawyer.execute.wasm.kernel import Bytes
from ruleslawyer.execute.wasm.machine import Machine
from ruleslawyer.execute.wasm.player import LEAD_HEAD, Player
from ruleslawyer.execute.wasm.tables import Cells
from ruleslawyer.ir.layout import LARGEST, Layout
from ruleslawyer.model.game import Position, Settings


class Noticed(NamedTuple):
    """A mark, and the turns from a node that left it: in the last of them if `in_move`, or else after it."""

    mark: int
    node: int
    detail: int
    in_move: bool
    turns: list[Turn]


def encoded(layout: Layout, turn: Turn) -> list[int]:
    return [layout.move_number(*turn.move), len(turn.decisions), *map(layout.code, turn.decisions)]


def decoded(layout: Layout, words: Sequence[int]) -> list[Turn]:
    turns, at = [], 0
    while at < len(words):
        end = at + 2 + words[at + 1]
        decisions = tuple(None if word == layout.none else word for word in words[at + 2 : end])
        turns.append(Turn(layout.move(words[at]), decisions))
        at = end
    return turns


def unpacked(machine: Machine, record: Bytes, number: int = 0) -> tuple[Position, Settings]:
    size = machine.layout.size
    return machine.layout.unpack(machine.read(record.address + number * size, size))


def taken_leads(machine: Machine, player: Player) -> Iterator[Noticed]:
    words, at = player.leads.read(player.lead_length), 0
    player.lead_length = 0
    while at < len(words):
        mark, node, detail, in_move, length = words[at : at + LEAD_HEAD]
        at += LEAD_HEAD + length
        yield Noticed(mark, node, detail, bool(in_move), decoded(machine.layout, words[at - length : at]))


def cells_of(machine: Machine, numbers: Iterable[int], of_settings: bool = False, most: int = 0) -> Cells:
    """With `most`, a cell that has more values gets so many, evenly spread."""
    layout, game = machine.layout, machine.layout.game
    chosen = list(numbers)
    rows, values = [len(chosen)], list[int]()
    for number in chosen:
        variable = (game.parameter_cells if of_settings else game.cells)[number].variable
        members = variable.type.members
        step = -(-variable.type.size // most) if most else 1
        own = [member for member in members[::step] if abs(member) <= LARGEST] or [0]
        if variable.type.optional:
            own.append(layout.none)
        width = struct.calcsize(layout.formats[variable])
        rows += [number, layout.offset(variable, number), width, len(own), 1 + 5 * len(chosen) + len(values)]
        values += own
    return machine.new(Cells, rows + values)
