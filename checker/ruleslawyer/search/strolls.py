"""The kernel that keeps the positions of some short plays, as a sample of what moves can do."""

from ruleslawyer.execute.wasm import runtime
from ruleslawyer.execute.wasm.kernel import Bytes, Record
from ruleslawyer.execute.wasm.player import SETUP_MOVE
from ruleslawyer.execute.wasm.runtime import here, mixed, random_below, registers
from ruleslawyer.execute.wasm.tables import Tally
from ruleslawyer.ir.layout import ACTION_SHIFT
from ruleslawyer.search.tree import Tree

_LENGTH = 5  # moves
_HIGHEST = 12  # values above it count as alike


class Strolls(Record):
    """Each node that it adds is one move from its parent."""

    tree: Tree
    changes: Tally

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.changes = Tally(17)

    def run(self, count: int, is_choosy: int) -> None:
        """If it `is_choosy`, a play is kept only up to the last move that did something new."""
        tree = self.tree
        registers.mode = runtime.FAIR
        for _ in range(count):
            kept = self._stroll(random_below(tree.count))
            if is_choosy:
                tree.count = kept

    def _stroll(self, node: int) -> int:
        tree = self.tree
        kept = tree.count
        tree.visit(node)
        move = SETUP_MOVE
        for _ in range(_LENGTH):
            if tree.parents[node] >= 0:
                tree.player.look(1)
                if registers.move_count == 0:
                    break
                move = registers.moves[random_below(registers.move_count)]
            if not tree.player.make(move, registers.taken, 0):
                break
            is_new = self._is_new(tree.get(node), move >> ACTION_SHIFT)
            node = tree.keep()
            if node < 0:
                break
            if is_new:
                kept = tree.count
        return kept

    def _is_new(self, before: Bytes, action: int) -> int:
        is_new = 0
        for at in range(registers.size):
            if here[at] != before[at]:
                change = at << 16 | min(before[at], _HIGHEST) << 8 | min(here[at], _HIGHEST)
                if self.changes.raised(mixed(change, action + 2)) == 1:
                    is_new = 1
        return is_new
