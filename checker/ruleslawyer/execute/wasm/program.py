"""A game as a WebAssembly module, compiled once for all values of its parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import wasmtime

from ruleslawyer.execute.wasm import runtime
from ruleslawyer.execute.wasm.expressions import Context
from ruleslawyer.execute.wasm.function import FIRST_PARAMETER, Function, added, get, put
from ruleslawyer.execute.wasm.moves import MoveWriter
from ruleslawyer.execute.wasm.text import Code, pushed
from ruleslawyer.ir.layout import ACTION_SHIFT, Layout, Unsupported
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Game
from ruleslawyer.model.parts import ASKED_SITE, Check

_MOST_SAVED = 1 << 15  # words of a paused move


@cache
def engine() -> wasmtime.Engine:
    """Fuel counts the work, and stops whatever would not end."""
    config = wasmtime.Config()
    config.consume_fuel = True
    config.parallel_compilation = False  # the workers have the cores
    config.native_unwind_info = False
    return wasmtime.Engine(config)


def compiled(source: str) -> wasmtime.Module:
    try:
        return wasmtime.Module(engine(), source)
    except wasmtime.WasmtimeError as error:
        if any(word in str(error) for word in ("too large", "too many", "exceed")):
            raise Unsupported from None
        raise


@dataclass(frozen=True)
class Addition:
    """A module that is used beside the game's. Its tables end at `end`."""

    module: wasmtime.Module
    end: int


class Program:
    """`asked` are expressions that additions will be made of. `checks` has the number of each mark."""

    writer_type = MoveWriter

    def __init__(self, game: Game, asked: Sequence[c.Expr] = ()) -> None:
        self.game, self.layout = game, Layout(game, asked)
        self.marks = runtime.here.address + self.layout.size + 8 * _MOST_SAVED
        room = FIRST_PARAMETER + len(game.parameter_cells) + 4 * len(game.sites) + len(game.checks) + 8
        self._writer = writer = self.writer_type(self.layout, self.marks, self.marks, is_game=True)
        writer.reserve(room)
        moves = writer.reserve(8 * self.layout.most_moves + 8)
        self._looking(moves)
        self._moving()
        if writer.most_saved > _MOST_SAVED:
            raise Unsupported
        stuck = writer.number(Check("stuck")) if game.can_end else 0
        self.checks = writer.checks
        self.mark_count = FIRST_PARAMETER + len(game.parameter_cells) + len(self.checks)
        rolls = len(writer.rolls) + 1
        registers = {
            "epoch": 2,
            "size": self.layout.size,
            "marks": self.marks,
            "mark_words": -(-self.mark_count // 8),
            "stuck": stuck,
            "moves": moves,
            "actions": len(game.actions),
            "taken": writer.reserve(8 * runtime.MOST_DECISIONS),
            "fork_options": writer.reserve(8 * runtime.LISTED),
            "rolls": rolls,
            "moods": writer.reserve(rolls),
            "merits": writer.table("i", [1000] * 3 * rolls + [-1]),  # the last keeps it from being shared
        }
        start = Function("$start", [])
        writer.define(start, " ".join(put(name, value) for name, value in registers.items()), export="start")
        self.source, self.end = writer.text(), writer.end
        self.module = compiled(self.source)

    def _export(self, name: str, *parameters: str) -> Context:
        return Context(Function(f"${name}", list(parameters)), ASKED_SITE)

    def _looking(self, moves: int) -> None:
        game, writer = self.game, self._writer
        cx, steps = self._export("check_claims"), []
        for claim in game.claims:
            inner = replace(cx, site=claim.site, exit=writer.fresh("l"))
            # As a call, one that reads nothing is worked out only once.
            called = c.Call(claim.condition.type, c.Routine("claim", (), (), claim.condition), ())
            tested = writer.when(writer.test(called, inner), "", writer.mark(Check("violation", claim.site)))
            steps.append(f"block {inner.exit} {tested} end {writer.unless_stopped(writer.caught(), cx)}")
        writer.define(cx.function, "\n".join(steps), export="check_claims")

        cx = self._export("status")
        writer.define(cx.function, f"{writer.status(game.endings, cx)} return", c.STOPPED, export="status")

        cx = self._export("list_moves", "$action")
        calls = [f"call {writer.open_moves(n, action, moves)}" for n, action in enumerate(game.actions)]
        every = " ".join(writer.unless_stopped(call, cx) for call in calls)
        body = writer.when(
            "local.get $action i64.const 0 i64.lt_s", every, writer.switch("local.get $action", calls)
        )
        writer.define(cx.function, body, export="list_moves")

    def _moving(self) -> None:
        game, writer = self.game, self._writer
        cx, cases = self._export("make", "$move"), []
        place = f"local.get $move i64.const {(1 << ACTION_SHIFT) - 1} i64.and"
        for action in game.actions:
            arguments = " ".join(map(pushed, writer.arguments(action, place)))
            cases.append(
                f"{writer.mark(Check('dead', action.site))} {arguments} call {writer.name(action.routine)}"
            )
        both = tuple(c.Do(ASKED_SITE, routine, ()) for routine in (game.opening, game.setup))
        setup = f"call {writer.name(c.Routine('setup', (), both))}"
        moved = writer.switch(f"local.get $move i64.const {ACTION_SHIFT} i64.shr_u", cases)
        cause = cx.function.temporary()
        has_ended = f"local.get {cause} i64.const {runtime.ENDED} i64.eq"
        body = [
            writer.when("local.get $move i64.const 0 i64.lt_s", setup, moved),
            f"{get('stop')} local.set {cause} {writer.caught()} {put('stop', runtime.RUNNING)}",
            f"i64.const {runtime.RUNNING} local.get {cause} {has_ended} select",
        ]
        writer.define(cx.function, f"{' '.join(body)} return", 0, export="make")

        cx = self._export("allows")
        is_allowed = f"{get('stop')} i64.const {runtime.EXCLUDED} i64.ne i64.extend_i32_u"
        body = [f"call {writer.name(game.opening)}", is_allowed, put("stop", runtime.RUNNING)]
        writer.define(cx.function, f"{' '.join(body)} return", 0, export="allows")

    def addition(self, value: c.Expr, hints: Mapping[str, Sequence[c.Expr]]) -> Addition:
        """`value` gives the expression's, and leaves `stop` set if there is none.

        Each of the others gives the sum of its hints, with 0 for one that meets a fault.
        For `milestone` and `day` it is a sum that tells their values apart.
        """
        writer = MoveWriter(self.layout, self.marks, self.end, is_game=False)
        cx = self._export("value")
        writer.define(cx.function, f"{pushed(writer.value(value, cx))} return", 0, export="value")
        for name in ("progress", "hopeless", "milestone", "day"):
            cx = self._export(name)
            total: Code = 0
            for expr in hints.get(name, ()):
                end, failed = writer.fresh("l"), writer.fresh("l")
                own = pushed(writer.value(expr, replace(cx, exit=failed)))
                forgiven = f"{put('stop', runtime.RUNNING)} i64.const 0"
                own = f"block {end} (result i64) block {failed} {own} br {end} end {forgiven} end"
                total = (
                    writer.helper(runtime.mixed, total, own)
                    if name in ("milestone", "day")
                    else added(total, own)
                )
            writer.define(cx.function, f"{pushed(total)} return", 0, export=name)
        return Addition(compiled(writer.text()), writer.end)
