"""Playing out all that follows one position, with nothing able to lose and the clocks set at will."""

from contextlib import closing, suppress

from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.execute.survey import FIRST, NOTHING
from ruleslawyer.execute.wasm.explorer import FINISHED, Explorer
from ruleslawyer.execute.wasm.machine import Machine
from ruleslawyer.execute.wasm.player import Player
from ruleslawyer.execute.wasm.program import Addition, Program
from ruleslawyer.execute.wasm.transfer import cells_of
from ruleslawyer.model.code import WON
from ruleslawyer.model.game import Position, Settings

_MEMORY = 64 << 20  # bytes of positions
_MOST_POSITIONS = 1 << 18
_ROUNDS = 100_000  # of loops, between two pauses


def can_be_won(
    program: Program, won: Addition, position: Position, settings: Settings, budget: Budget
) -> bool | None:
    """None if too much follows. `won` is the guide whose goal is a win."""
    size = program.layout.size
    with closing(Machine(program, budget, additions={"guide": won})) as machine, suppress(OverBudget):
        player, clocks = machine.new(Player, _ROUNDS), cells_of(machine, program.game.clock_cells)
        kernel = machine.new(
            Explorer, player, min(_MOST_POSITIONS, _MEMORY // size), 1, NOTHING, FIRST, clocks
        )
        for record in (b"\xff" * size, program.layout.pack(position, settings)):  # node 0 stands for no node
            kernel.positions.add(record, size)  # type: ignore[arg-type]
        kernel.cursor = machine.registers.relaxed = 1
        cause = kernel.run(-1)
        if kernel.best or cause == FINISHED:
            return bool(kernel.best) or WON in kernel.flags.read(kernel.positions.count)
    return None
