"""A machine to search in, with the positions that its searches have kept."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import Self

from ruleslawyer.budget import Budget
from ruleslawyer.execute.trace import Lead, Trace
from ruleslawyer.execute.wasm.function import FIRST_PARAMETER
from ruleslawyer.execute.wasm.kernel import Ints
from ruleslawyer.execute.wasm.machine import Machine
from ruleslawyer.execute.wasm.player import Player
from ruleslawyer.execute.wasm.program import Addition, Program
from ruleslawyer.execute.wasm.transfer import cells_of, decoded, taken_leads, unpacked
from ruleslawyer.model.game import Position, Settings
from ruleslawyer.search.tree import Stepper, Tree

_MEMORY = 64 << 20  # bytes of positions
_MOST_NODES = 1 << 20
_ROUNDS = 2000  # of loops in one move
_MOST_VALUES = 256  # that a free cell is tried with
_STIRS = 8
_GRACE = 1.0  # of work; a search stops between two batches, and the machine only if one batch takes this long


class Arena:
    """`work` is for all that is done in it. Use it in a `with`, which frees its memory."""

    def __init__(self, program: Program, guide: Addition, work: float, rng: Random) -> None:
        self.game, self.layout, self.rng = program.game, program.layout, rng
        self.machine = machine = Machine(
            program, Budget(work + _GRACE), rng.getrandbits(62), {"guide": guide}
        )
        self.player = machine.new(Player, _ROUNDS)
        free = cells_of(machine, self.game.free_cells, most=_MOST_VALUES)
        self.tree = machine.new(
            Tree, self.player, free, max(4, min(_MOST_NODES, _MEMORY // self.layout.size))
        )
        self.stepper = machine.new(Stepper, self.tree, self.layout.most_moves)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.machine.close()

    @property
    def left(self) -> float:
        return self.machine.budget.left - _GRACE

    def limit(self, work: float) -> float:
        """What will be `left` after so much work."""
        return max(0, self.left - work)

    def goes_on(self, limit: float) -> bool:
        return self.left > limit and not self.stepper.found and self.tree.count < self.tree.capacity

    def plant(self, settings: Settings, start: Position) -> int:
        return max(0, self.tree.plant(self.layout.pack(start, settings)))  # type: ignore[arg-type]

    def varied(self, nodes: Sequence[int]) -> list[int]:
        """The nodes and, where the rules leave the start free, some other starts like the first."""
        if not self.game.free_cells or self.tree.parents[nodes[0]] >= 0:
            return list(nodes)
        return [*nodes, *(max(0, self.tree.stirred(nodes[0])) for _ in range(_STIRS))]

    def nodes(self, numbers: Iterable[int]) -> Ints:
        return self.machine.array(Ints, numbers)

    def position(self, node: int) -> tuple[Position, Settings]:
        return unpacked(self.machine, self.tree.records, node)

    def values(self, cells: Iterable[int]) -> dict[int, set[int]]:
        """Those that the cells have in the kept positions. A cell wider than a byte is left out."""
        layout, found = self.layout, {}
        records = memoryview(self.machine.read(self.tree.records.address, self.tree.count * layout.size))
        for cell in cells:
            variable = self.game.cells[cell].variable
            if layout.formats[variable] in ("b", "B"):
                numbers = records.cast("b") if layout.formats[variable] == "b" else records
                found[cell] = set(numbers[layout.offset(variable, cell) :: layout.size])
        return found

    def trace(self, node: int) -> Trace:
        spare, self.machine.budget.left = self.machine.budget.left, float("inf")  # what is found is told
        turns = decoded(self.layout, self.tree.line.read(self.tree.gather(node)))
        self.machine.budget.left = spare
        start, settings = self.position(self.tree.line_root)
        return Trace(settings, start, tuple(turns))

    def take_found(self) -> Trace | None:
        """The trace to the goal, if a search has met it. The next search may then begin."""
        node, self.stepper.found = self.stepper.found, 0
        return self.trace(node) if node else None

    def leads(self) -> Iterator[tuple[int, int, Lead]]:
        """Each with the number of its mark, and its detail."""
        for one in list(taken_leads(self.machine, self.player)):
            line = self.trace(one.node).then(*one.turns)
            if one.in_move:
                yield (
                    one.mark,
                    one.detail,
                    Lead(Trace(line.settings, line.start, line.turns[:-1]), line.turns[-1]),
                )
            else:
                yield one.mark, one.detail, Lead(line)

    def sample(self, count: int) -> list[int]:
        """Some nodes that are positions."""
        nodes = [node for node, parent in enumerate(self.tree.parents.read(self.tree.count)) if parent >= 0]
        return self.rng.sample(nodes, min(len(nodes), count))

    def cells_read(self) -> list[int]:
        """Of the parameters."""
        marks = self.machine.registers.marks.read(len(self.game.parameter_cells), FIRST_PARAMETER)
        return [cell for cell, is_read in enumerate(marks) if is_read]
