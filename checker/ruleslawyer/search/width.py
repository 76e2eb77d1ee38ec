"""The kernel for best-first width search.

A position is kept only if it is the best so far to have one of its facts, among those of its day with the
same landmarks. That finds the shortest way to every space and every token without knowing what a board is.
The days take turns to be expanded, so that the search keeps looking for the same deeds done sooner.
"""

from ruleslawyer.execute.wasm.kernel import Bytes, Ints, Longs, Record, lowest_bit
from ruleslawyer.execute.wasm.runtime import here, mixed, random_below, registers
from ruleslawyer.execute.wasm.tables import Tally
from ruleslawyer.search.tree import Stepper, Tree, clock, estimate, landmarks

_FARTHEST = 1 << 40
_MOST_SHELVES = 1 << 12
_STREAK = 4  # expansions from one shelf
_OUTCOMES = 3  # of one move, beyond which only a better one is kept
_MOST_RETRIES = 6  # of a position whose moves have more outcomes than are listed


class Shelves(Record):
    """A skew heap of nodes for each label, cheapest first. Node 0 is held as 1, and so on."""

    costs: Longs
    left: Ints
    right: Ints
    tops: Ints
    numbers: Tally
    count: int

    def __init__(self, capacity: int) -> None:
        self.costs = Longs(capacity + 2)
        self.left = Ints(capacity + 2)
        self.right = Ints(capacity + 2)
        self.tops = Ints(_MOST_SHELVES)
        self.numbers = Tally(14)

    def reset(self) -> None:
        self.numbers.reset()
        self.count = 0

    def number(self, label: int) -> int:
        slot = self.numbers.place(label)
        if self.numbers.values[slot] == 0 and self.count < _MOST_SHELVES:
            self.tops[self.count] = 0
            self.count += 1
            self.numbers.values[slot] = self.count
        return max(0, self.numbers.values[slot] - 1)

    def push(self, shelf: int, node: int, cost: int) -> None:
        self.costs[node + 1] = cost
        self.left[node + 1] = 0
        self.right[node + 1] = 0
        self.tops[shelf] = self._merged(self.tops[shelf], node + 1)

    def least(self, shelf: int) -> int:
        return self.costs[self.tops[shelf]] if self.tops[shelf] else _FARTHEST << 20

    def pop(self, shelf: int) -> int:
        """Gives -1 if the shelf is empty."""
        top = self.tops[shelf]
        if top:
            self.tops[shelf] = self._merged(self.left[top], self.right[top])
        return top - 1

    def _merged(self, one: int, other: int) -> int:
        last = 0
        while one and other:
            cheaper = one if self.costs[one] <= self.costs[other] else other
            other = one + other - cheaper
            one = self.right[cheaper]
            self.right[cheaper] = self.left[cheaper]
            self.left[last] = cheaper
            last = cheaper
        self.left[last] = one + other
        return self.left[0]


class Width(Record):
    stepper: Stepper
    tree: Tree
    counted: Bytes  # 255 for each byte of the position whose values are facts
    by_day: Shelves
    by_landmarks: Shelves
    expanded: Bytes  # by node, how often
    qualities: Tally  # by day, landmarks and fact
    context: int  # a byte that is paired with each fact, once single facts have run out; or -1
    first: int  # the first node that this search has made
    roots: Ints
    root_count: int
    haste: int  # what each move adds to a distance
    patience: int  # and what it adds that a position has been expanded
    turn: int
    outcomes: int  # of the present move that have been kept
    luckiest: int  # and the least distance among them
    best: int
    best_node: int

    def __init__(self, stepper: Stepper, counted: Bytes, patience: int) -> None:
        self.stepper = stepper
        self.tree = stepper.tree
        self.counted = counted
        self.patience = patience
        self.by_day = Shelves(self.tree.capacity)
        self.by_landmarks = Shelves(self.tree.capacity)
        self.expanded = Bytes(self.tree.capacity)
        self.qualities = Tally(20)

    def begin(self, roots: Ints, count: int) -> None:
        self.roots = roots
        self.root_count = count
        self.first = self.tree.count
        self.best = _FARTHEST
        self.best_node = roots[0]
        self.context = -1
        self._requeue()

    def _requeue(self) -> None:
        self.by_day.reset()
        self.by_landmarks.reset()
        self.qualities.reset()
        for n in range(self.root_count + self.tree.count - self.first):
            node = self.roots[n] if n < self.root_count else self.first + n - self.root_count
            self.tree.visit(node)
            distance = estimate()
            self._queue(node, _FARTHEST - 1 if self.tree.parents[node] < 0 else distance)

    def _queue(self, node: int, distance: int) -> None:
        self.expanded[node] = 0
        depth = min(self.tree.depths[node], 4000)
        hasty = min(_FARTHEST - 1, distance + self.haste * depth) << 20
        self.by_day.push(self.by_day.number(clock()), node, hasty + depth * 256 + random_below(256))
        # Here the deeper of two goes first, which is the quickest way across a stretch without a gradient.
        deep = (min(_FARTHEST - 1, distance) << 20) + (4000 - depth) * 4 + random_below(32)
        self.by_landmarks.push(self.by_landmarks.number(landmarks()), node, deep)
        if distance < self.best:
            self.best = distance
            self.best_node = node

    def run(self, expansions: int) -> None:
        for _ in range(expansions // _STREAK):
            self.turn += 1
            shelves = self.by_landmarks if self.turn & 1 else self.by_day
            shelf = self._pick(shelves)
            if shelves.tops[shelf] == 0:
                self._widen()
                continue
            for _ in range(_STREAK):
                self._expand_best(shelves, shelf)
                if self.stepper.found or self.tree.player.lead_length or self.tree.is_full():
                    return

    def _pick(self, shelves: Shelves) -> int:
        """The best of a few shelves, or now and then of all. It is empty only if all are."""
        best = random_below(shelves.count)
        for _ in range(random_below(4) if self.turn & 1 else 0):
            other = random_below(shelves.count)
            best = other if shelves.least(other) < shelves.least(best) else best
        for other in range(shelves.count if self.turn & 3 == 3 or shelves.tops[best] == 0 else 0):
            best = other if shelves.least(other) < shelves.least(best) else best
        return best

    def _expand_best(self, shelves: Shelves, shelf: int) -> None:
        stepper = self.stepper
        node = shelves.pop(shelf)
        while node >= 0 and self.expanded[node] > _MOST_RETRIES:
            node = shelves.pop(shelf)
        if node < 0:
            return
        is_sampled = False
        for move in range(stepper.open(node)):
            stepper.begin(move)
            self.luckiest = _FARTHEST
            self.outcomes = 0
            while stepper.next():
                is_sampled = is_sampled or registers.forks > 1 or self.outcomes == _OUTCOMES
                self._consider(node)
        self.expanded[node] += 1 if is_sampled else 1 + _MOST_RETRIES
        shelves.push(shelf, node, shelves.costs[node + 1] + (self.patience << 20))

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
        if self.outcomes == _OUTCOMES and distance >= self.luckiest:
            return
        quality = _FARTHEST - distance - self.haste * self.tree.depth()
        group = mixed(mixed(landmarks(), clock()), here[self.context] if self.context >= 0 else 0)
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
            self.luckiest = min(self.luckiest, distance)
            self.outcomes = min(_OUTCOMES, self.outcomes + 1)
            self._queue(node, distance)
