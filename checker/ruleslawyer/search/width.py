"""The kernel for best-first width search.

A position is kept only if it is the best so far to have one of its facts, among those that meet the same
landmarks. That finds the shortest way to every space and every token without knowing what a board is.
"""

from ruleslawyer.execute.wasm.kernel import Bytes, Ints, Longs, Record, lowest_bit
from ruleslawyer.execute.wasm.runtime import here, mixed, random_below, registers
from ruleslawyer.execute.wasm.tables import Heap, Tally
from ruleslawyer.search.tree import Stepper, Tree, estimate, landmarks

_FARTHEST = 1 << 40


class Width(Record):
    stepper: Stepper
    tree: Tree
    counted: Bytes  # 255 for each byte of the position whose values are facts
    nearest: Heap
    any: Heap
    is_done: Bytes  # by node
    qualities: Tally  # by landmarks and fact
    groups: Tally
    context: int  # a byte that is paired with each fact, once single facts have run out; or -1
    first: int  # the first node that this search has made
    roots: Ints
    root_count: int
    haste: int  # what each move adds to a distance
    best: int
    best_node: int

    def __init__(self, stepper: Stepper, counted: Bytes) -> None:
        self.stepper = stepper
        self.tree = stepper.tree
        self.counted = counted
        self.nearest = Heap(self.tree.capacity)
        self.any = Heap(self.tree.capacity)
        self.is_done = Bytes(self.tree.capacity)
        self.qualities = Tally(20)
        self.groups = Tally(16)

    def begin(self, roots: Ints, count: int) -> None:
        self.roots = roots
        self.root_count = count
        self.first = self.tree.count
        self.best = _FARTHEST
        self.best_node = roots[0]
        self.context = -1
        self._requeue()

    def _requeue(self) -> None:
        self.nearest.count = 0
        self.any.count = 0
        self.qualities.reset()
        self.groups.reset()
        for n in range(self.root_count + self.tree.count - self.first):
            node = self.roots[n] if n < self.root_count else self.first + n - self.root_count
            self.tree.visit(node)
            self._queue(node, _FARTHEST - 1 if self.tree.parents[node] < 0 else estimate())

    def _queue(self, node: int, distance: int) -> None:
        self.is_done[node] = 0
        depth = min(self.tree.depths[node], 4000)
        cost = min(_FARTHEST, distance + self.haste * depth)
        self.nearest.push(-(cost << 20) - depth * 256 - random_below(256), node)
        self.any.push(-(self.groups.raised(landmarks()) << 41) - cost, node)
        if distance < self.best:
            self.best = distance
            self.best_node = node

    def run(self, expansions: int) -> None:
        stepper = self.stepper
        for n in range(expansions):
            if self.nearest.count == 0:
                self._widen()
            node = self.any.pop() if n & 1 and self.any.count else self.nearest.pop()
            if self.is_done[node]:
                continue
            self.is_done[node] = 1
            for move in range(stepper.open(node)):
                stepper.begin(move)
                while stepper.next():
                    self._consider(node)
            if stepper.found or self.tree.player.lead_length or self.tree.is_full():
                return

    def _widen(self) -> None:
        """Pairs facts with a byte in which two of the positions differ."""
        one = self.tree.get(random_below(self.tree.count))
        other = self.tree.get(random_below(self.tree.count))
        differing = 0
        for offset in range(registers.size):
            if one[offset] != other[offset] and self.counted[offset]:
                differing += 1
                if random_below(differing) == 0:
                    self.context = offset
        self._requeue()

    def _consider(self, parent: int) -> None:
        distance = estimate()
        quality = _FARTHEST - distance - self.haste * self.tree.depth()
        group = mixed(landmarks(), here[self.context] if self.context >= 0 else 0)
        old = Longs.at(self.tree.get(parent).address)
        new = Longs.at(here.address)
        counted = Longs.at(self.counted.address)
        is_novel = self.tree.parents[parent] < 0
        for word in range(registers.size >> 3):
            changed = (old[word] ^ new[word]) & counted[word]
            while changed:
                byte = lowest_bit(changed) >> 3
                changed &= -1 ^ 255 << 8 * byte
                slot = self.qualities.place(group + 256 * (8 * word + byte) + here[8 * word + byte])
                if quality > self.qualities.values[slot]:
                    self.qualities.values[slot] = quality
                    is_novel = True
        node = self.tree.keep() if is_novel else -1
        if node >= 0:
            self._queue(node, distance)
