"""The game's WebAssembly module for a page, which is also told what is decided, who moves and who wins."""

from collections.abc import Sequence

from ruleslawyer.execute.wasm.expressions import Context
from ruleslawyer.execute.wasm.function import put
from ruleslawyer.execute.wasm.moves import MoveWriter
from ruleslawyer.execute.wasm.program import Program
from ruleslawyer.execute.wasm.text import pushed
from ruleslawyer.ir.layout import ACTION_SHIFT, Layout, Unsupported
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Game
from ruleslawyer.model.types import Type

_EXACT = 2**53  # JavaScript rounds larger numbers
ASKING = "fork_place"  # a register that is idle while moves pause at their decisions


class _Writer(MoveWriter):
    def __init__(self, layout: Layout, marks: int, first_free: int, is_game: bool) -> None:
        super().__init__(layout, marks, first_free, is_game)
        self.decisions: dict[c.Decision, int] = {}

    def decision(self, node: c.Decision, cx: Context) -> str:
        number = self.decisions.setdefault(node, len(self.decisions))
        return f"{put(ASKING, number)} {super().decision(node, cx)}"


class PageProgram(Program):
    """Raises `Unsupported` if the game is past what a page can hold."""

    writer_type = _Writer

    def __init__(self, game: Game) -> None:
        winner = game.seats and game.seats.winner and game.seats.winner.result
        super().__init__(game, [x for x in (winner, *(action.owner for action in game.actions)) if x])
        assert isinstance(self._writer, _Writer)
        self.decisions = list(self._writer.decisions)
        parameters = [x for action in game.actions for x in action.routine.parameters]
        _require_exact([x.type for x in (*game.states, *game.parameters)])
        _require_exact([x.type for x in (*parameters, *(node.local for node in self.decisions))])

    def _moving(self) -> None:
        super()._moving()
        game, writer, none = self.game, self._writer, self.layout.none
        cx, cases = self._export("owner", "$move"), []
        place = f"local.get $move i64.const {(1 << ACTION_SHIFT) - 1} i64.and"
        for action in game.actions:
            if action.owner is None:
                cases.append("")
                continue
            asked = c.Routine("owner", action.routine.parameters, (), action.owner)
            cases.append(f"{pushed(writer.call(asked, writer.arguments(action, place), cx))} return")
        body = writer.switch(f"local.get $move i64.const {ACTION_SHIFT} i64.shr_u", cases)
        writer.define(cx.function, body, none, export="owner")

        cx, body = self._export("has_won", "$seat"), ""
        if game.seats and game.seats.winner:
            body = f"{pushed(writer.call(game.seats.winner, ['local.get $seat'], cx))} return"
        writer.define(cx.function, body, 0, export="has_won")


def _require_exact(types: Sequence[Type]) -> None:
    if any(max(-type_.low, type_.high) >= _EXACT for type_ in types):
        raise Unsupported
