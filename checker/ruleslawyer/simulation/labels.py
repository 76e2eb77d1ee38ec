"""Numbers for all that a player can pick: each action, each value of an argument, each value of a choice."""

from collections.abc import Iterator
from typing import NamedTuple

from ruleslawyer.execute.wasm.kernel import Longs, Record
from ruleslawyer.execute.wasm.machine import Machine
from ruleslawyer.execute.wasm.runtime import place_among
from ruleslawyer.ir.layout import ACTION_SHIFT, Layout
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants
from ruleslawyer.model.game import Game

_MOST_VALUES = 4096  # of a choice whose values are told apart
MOST_PARTS = 256


class Label(NamedTuple):
    """`rule` is an action, or the rule that a choice stands in. Without a `name` it is the action as such."""

    rule: str
    name: str = ""
    value: str = ""


class Labels(Record):
    """A row is a label, a number of parts, and for each part its first label, its size and its values."""

    rows: Longs
    actions: Longs  # where the row of each begins
    choices: Longs  # the same by site
    indices: Longs  # by byte of the position, the first and the last index of its cell
    count: int
    spelt: Longs
    values: Longs

    def __init__(self, rows: Longs, actions: Longs, choices: Longs, indices: Longs, count: int) -> None:
        self.rows = rows
        self.actions = actions
        self.choices = choices
        self.indices = indices
        self.count = count
        self.spelt = Longs(MOST_PARTS)
        self.values = Longs(MOST_PARTS)

    def spell(self, site: int, option: int) -> int:
        """Fills `spelt` with the option's label and those of its parts, and gives how many they are."""
        row = self.rows.after(self.choices[site] if site else self.actions[option >> ACTION_SHIFT])
        self.spelt[0] = row[0]
        rest = option & (1 << ACTION_SHIFT) - 1
        part = row.after(2)
        for n in range(1, 1 + row[1]):
            place = place_among(option, part.after(2), part[1]) if site else rest % part[1]
            rest //= part[1]
            self.spelt[n] = part[0] + place
            self.values[n] = part[2 + place]
            part = part.after(2 + part[1])
        return 1 + row[1]

    def first_index(self, byte: int) -> int:
        return self.indices[2 * byte]

    def last_index(self, byte: int) -> int:
        return self.indices[2 * byte + 1]


def choice_sites(game: Game) -> dict[c.Select, int]:
    """Numbered from 1. A flow holds several copies of one statement, and they share a number."""
    numbers: dict[object, int] = {}
    return {
        node: numbers.setdefault((node.site, node.local.name, node.local.type), len(numbers) + 1)
        for node in descendants([game.setup, *game.actions])
        if isinstance(node, c.Select) and not build.is_const(node.by_players, False)
    }


def _pickings(game: Game) -> Iterator[tuple[str, tuple[c.Local, ...]]]:
    for action in game.actions:
        yield action.routine.name, action.routine.parameters[::-1]  # the last is the lowest digit of a move
    for node in {site: node for node, site in choice_sites(game).items()}.values():
        rule = next(iter(game.sites[node.site].rules), "setup")
        yield rule, (node.local,) if node.local.type.size <= _MOST_VALUES else ()


def labels_of(game: Game) -> list[Label | None]:
    """By their numbers. A choice as such has a number and no label, since nobody can decline it."""
    labels: list[Label | None] = []
    for place, (rule, parts) in enumerate(_pickings(game)):
        labels.append(Label(rule) if place < len(game.actions) else None)
        labels += [Label(rule, x.name, x.type.label(value)) for x in parts for value in x.type.values]
    return labels


def compiled_labels(machine: Machine) -> Labels:
    layout, actions = machine.layout, len(machine.layout.game.actions)
    rows, starts, count = list[int](), [], 0
    for _, parts in _pickings(layout.game):
        starts.append(len(rows))
        rows += [count, len(parts)]
        count += 1
        for part in parts:
            rows += [count, part.type.size, *map(layout.code, part.type.values)]
            count += part.type.size
    return machine.new(Labels, rows, starts[:actions], [0, *starts[actions:]], _indices(layout), count)


def _indices(layout: Layout) -> list[int]:
    indices = [0] * (2 * layout.size)
    for number, cell in enumerate(layout.game.cells):
        if cell.key:
            at = 2 * layout.offset(cell.variable, number)
            indices[at : at + 2] = layout.code(cell.key[0]), layout.code(cell.key[-1])
    return indices
