"""Following traces in WebAssembly, for a shrinker that tries hundreds of them."""

from array import array
from collections.abc import Callable
from functools import cache

from ruleslawyer.budget import Budget
from ruleslawyer.execute.survey import Follower
from ruleslawyer.execute.trace import Trace, Turn
from ruleslawyer.execute.wasm import runtime
from ruleslawyer.execute.wasm.kernel import Bytes, Longs
from ruleslawyer.execute.wasm.machine import Machine
from ruleslawyer.execute.wasm.player import Player
from ruleslawyer.execute.wasm.program import Program
from ruleslawyer.execute.wasm.transfer import decoded, encoded, unpacked
from ruleslawyer.ir.layout import Unsupported
from ruleslawyer.model.game import Position

_ROUNDS = 100_000


class WasmFollower:
    """`fallback` takes the traces that are past what compiled code can hold."""

    def __init__(self, program: Program, fallback: Follower) -> None:
        self._fallback = fallback
        self._machine = Machine(program, Budget(float("inf")))
        self._player = self._machine.new(Player, _ROUNDS)
        self._start = self._machine.array(Bytes, bytes(program.layout.size))
        self._script, self._room = self._machine.array(Longs, ()), 0
        self._packed, self._encoded = cache(program.layout.pack), cache(self._encode)

    def _encode(self, turn: Turn) -> bytes:
        return array("q", encoded(self._machine.layout, turn)).tobytes()

    def follow(self, trace: Trace, serves: Callable[[Position], bool]) -> Trace | None:
        try:
            return self._follow(trace, serves)
        except Unsupported:
            return self._fallback.follow(trace, serves)

    def _follow(self, trace: Trace, serves: Callable[[Position], bool]) -> Trace | None:
        machine, player, words = self._machine, self._player, b"".join(map(self._encoded, trace.turns))
        if len(words) > self._room:
            self._script, self._room = machine.array(Longs, [0] * len(words)), 8 * len(words)
        machine.write(self._script.address, words)
        machine.write(self._start.address, self._packed(trace.start, trace.settings))
        player.follow(self._start, self._script, len(words) // 8)
        if player.outgrown:
            raise Unsupported
        if not serves(unpacked(machine, runtime.here)[0]):
            return None
        return Trace(
            trace.settings, trace.start, tuple(decoded(machine.layout, player.turns.read(player.length)))
        )
