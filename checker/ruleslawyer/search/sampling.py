"""The kernel that plays whole games with fair dice, to estimate a chance."""

from ruleslawyer.execute.wasm import runtime
from ruleslawyer.execute.wasm.kernel import Bytes, Longs, Record, copy
from ruleslawyer.execute.wasm.player import SETUP_MOVE, value
from ruleslawyer.execute.wasm.runtime import hashed, here, random_below, registers
from ruleslawyer.execute.wasm.tables import Tally
from ruleslawyer.model.code import PLAYING
from ruleslawyer.search.tree import Stepper, estimate, hopeless, progress

LONGEST_PLAY = 1500  # moves
_HIGHEST_SCORE = 1 << 40


class Sampler(Record):
    """Tries each open move once on dice of its own, and makes the most promising with fresh dice."""

    stepper: Stepper
    uses_hints: int
    position: Bytes
    visited: Tally
    plays: int
    hits: int

    def __init__(self, stepper: Stepper, uses_hints: int) -> None:
        self.stepper = stepper
        self.uses_hints = uses_hints
        self.position = Bytes(registers.size)
        self.visited = Tally(19)

    def play(self, root: int, times: int) -> None:
        registers.mode = runtime.FAIR
        for _ in range(times):
            self.hits += self._reaches_goal(root)
            self.plays += 1

    def _is_goal(self) -> int:
        holds = value()
        return not self.stepper.player.has_stopped() and holds

    def _reaches_goal(self, root: int) -> int:
        player = self.stepper.player
        self.stepper.tree.visit(root)
        self.visited.reset()
        move = SETUP_MOVE
        for _ in range(LONGEST_PLAY):
            if not player.attempt(move, registers.taken, 0):
                return 0
            if self._is_goal():
                return 1
            player.look(0)
            if registers.move_count == 0:
                return 0
            self.visited.raised(hashed(here, registers.size))
            copy(self.position, here, registers.size)
            move = self._best(registers.moves, registers.move_count)
            player.stand(self.position, 0)
        return 0

    def _best(self, moves: Longs, count: int) -> int:
        best = moves[0]
        most = -1
        for n in range(count):
            self.stepper.player.stand(self.position, 0)
            promise = self._promise() if self.stepper.player.attempt(moves[n], registers.taken, 0) else 0
            if promise > most:
                best = moves[n]
                most = promise
        return best

    def _promise(self) -> int:
        is_alive = runtime.status() == PLAYING and not hopeless()
        is_new = self.visited.values[self.visited.place(hashed(here, registers.size))] == 0
        score = max(-_HIGHEST_SCORE, min(_HIGHEST_SCORE, progress() if self.uses_hints else -estimate()))
        rank = 3 if self._is_goal() else (2 if is_new else 1) if is_alive else 0
        return (rank << 42 | score + _HIGHEST_SCORE) << 16 | 1 + random_below(60_000)
