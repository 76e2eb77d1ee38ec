"""Which cells of a position decide how a move goes, and who has won after it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from ruleslawyer.budget import OverBudget
from ruleslawyer.execute.python.deciders import Script
from ruleslawyer.execute.python.winners import seated
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import Move, Turn
from ruleslawyer.explain.moments import Over, Tracer
from ruleslawyer.explain.phrasebook import Phrasebook
from ruleslawyer.explain.provenance import Fault, Scope, Traced
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Position
from ruleslawyer.model.parts import Check
from ruleslawyer.model.types import Value


class _Reader(Tracer):
    """Notes each cell that is read while it has its first value. A finding tells fewer."""

    def __init__(self, world: World, position: Position, script: Sequence[Value] = ()) -> None:
        super().__init__(Phrasebook(world.game), world.settings, position, Check("dead"), script)
        self.first, self.read = position, list[int]()

    def _saw(self, cells: Iterable[int]) -> None:
        self.read += (n for n in cells if self.state[n] == self.first[n])

    def value(self, expr: c.Expr, scope: Scope) -> Traced:
        if isinstance(expr, c.Logic):
            start = len(self.read)
            for operand in expr.operands:
                own = len(self.read)
                if bool(value := self.value(operand, scope)[0]) == (expr.operator == "or"):
                    del self.read[start:own]  # this operand settles it alone
                    break
            return value, ()
        value, why = super().value(expr, scope)
        if isinstance(expr, c.Read) and not expr.variable.is_parameter:
            self._saw([expr.variable.cell([index for _, index in why[-1].key if index is not None])])
        return value, ()

    def statement(self, node: c.Statement, scope: Scope) -> None:
        if isinstance(node, c.Draw):
            row = [self.at(node.site, x, scope)[0] for x in node.row]
            self._saw(node.bag.cell([*row, token]) for token in node.bag.indices[-1].members)
        super().statement(node, scope)

    def ending(self, world: World, position: Position) -> None:
        self.state, seats = list(position), self.game.seats
        if (status := world.status(position)) != c.PLAYING:
            with suppress(Over, Fault):
                self.result(self.game.endings, Scope())
        if status == c.WON and seats and seats.winner:
            for seat in seated(world):
                with suppress(Over, Fault):
                    self.result(seats.winner, Scope({seats.winner.parameters[0]: (seat, ())}))


def in_move(world: World, position: Position, turns: Iterable[Turn]) -> tuple[set[int], bool]:
    """Also whether every turn could be followed to its end."""
    cells, is_whole = set[int](), True
    for turn in turns:
        reader = _Reader(world, position, turn.decisions)
        try:
            with suppress(Over):
                reader.play(turn)
            if after := world.play(position, turn.move, Script(turn.decisions)):
                reader.ending(world, after)
        except OverBudget:
            is_whole = False
        cells.update(reader.read)
    return cells, is_whole


def in_guard(world: World, position: Position, move: Move) -> set[int]:
    """Those that open or close the move."""
    reader, action = _Reader(world, position), world.game.actions[move[0]]
    given = {local: (x, ()) for local, x in zip(action.routine.parameters, move[1], strict=True)}
    with suppress(Over, Fault, OverBudget):
        reader.ending(world, position)
        reader.value(action.guard, Scope(dict(given)))
    return set(reader.read)
