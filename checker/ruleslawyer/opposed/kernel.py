"""The kernel that plays one seat against the others, where all see everything.

It goes depth first, makes a position's moves only when it gets there, and leaves a choice as soon as one
option decides it. Each node gets a lower and an upper bound on the seat's chance, in fixed point and rounded
outwards. They are improved in turn within each strongly connected component (Tarjan's method).
"""

from ruleslawyer.execute.wasm import runtime
from ruleslawyer.execute.wasm.explorer import Edges
from ruleslawyer.execute.wasm.kernel import Bytes, Ints, Longs, Record, imported
from ruleslawyer.execute.wasm.player import SETUP_MOVE, Player, value
from ruleslawyer.execute.wasm.runtime import PAUSED, RUNNING, UNSUPPORTED, copy_words, here, registers
from ruleslawyer.execute.wasm.tables import InternTable
from ruleslawyer.execute.wasm.unfolding import SINK, Unfolding
from ruleslawyer.explore.duels import MET, MISSED
from ruleslawyer.model.code import PLAYING, STOPPED

ONE = 1 << 60
NO_SEAT = -1
FINE, FULL, GAVE_UP, FAULTY_GOAL = range(4)  # how it stands
# The kinds of node. A position is UNSEEN until its moves are made, and a move of nothing but rolls is MERGED.
_UNSEEN, _OURS, _THEIRS, _LUCK, _MERGED = range(5)
_FINISHED = (1 << 31) - 1
_CALM = 1 << 10  # a smaller change is not worth another sweep
_SWEEPS = 2000
_NODE, _RANK, _PASSED, _STEP = range(4)  # the words of a step on the path, and their number
_NODE_BYTES, _EDGE_BYTES, _BYTES_BESIDE = 49, 12, 20


@imported("guide")
def owner(move: int) -> int:
    """Our seat is 0, and the others have numbers above."""
    raise NotImplementedError


@imported("guide")
def mover() -> int:
    raise NotImplementedError


class Bounds(Record):
    lows: Longs
    gaps: Longs  # between the upper bound and ONE
    links: Ints  # for an unsettled node, the lowest rank that it leads to; 0 until it is visited

    def __init__(self, nodes: int) -> None:
        self.lows = Longs(nodes)
        self.gaps = Longs(nodes)
        self.links = Ints(nodes)
        self.lows[MET] = ONE
        self.gaps[MISSED] = ONE
        self.links[MET] = _FINISHED
        self.links[MISSED] = _FINISHED

    def is_decided(self, node: int) -> int:
        return self.lows[node] == ONE or self.gaps[node] == ONE


class Duellist(Record):
    """With `is_sure` the dice are against the seat too, so that every bound is 0 or ONE."""

    player: Player
    unfolding: Unfolding
    positions: InternTable
    nodes_of: Ints  # by position
    origin: Bytes
    owners: Ints  # by open move
    choosers: Bytes  # by pause, its kind
    ties: Longs  # the marks of each `select`
    tie_count: int
    is_sure: int
    memory: int
    standing: int
    has_races: int
    has_free_choices: int

    count: int
    kinds: Bytes
    firsts: Ints  # of an unseen position, its number
    sizes: Ints
    choices: Ints  # the place of the option that last raised the lower bound
    edge_count: int
    targets: Ints
    weights: Longs

    bounds: Bounds
    claimed: Bounds  # while the choices are verified, the bounds that they were found with
    visited: int
    stack: Ints  # the nodes that have been left and are not settled, in that order
    path: Ints  # for each node under way, its rank among the unsettled and how many successors it is past

    kept: Edges
    origins: Ints  # by kept node; negative if the choice is theirs
    places: Ints  # by kept edge
    numbers: Ints

    def __init__(self, player: Player, memory: int, most_moves: int, ties: Longs, tie_count: int) -> None:
        self.player = player
        self.unfolding = Unfolding()
        self.memory = memory
        capacity = memory // (registers.size + _BYTES_BESIDE)
        self.positions = InternTable(registers.size, capacity, capacity * registers.size)
        self.nodes_of = Ints(capacity)
        self.origin = Bytes(registers.size)
        self.owners = Ints(most_moves + 1)
        self.choosers = Bytes(self.unfolding.pauses.capacity)
        self.ties = ties
        self.tie_count = tie_count
        nodes = self._most_nodes()
        self.count = 2
        self.kinds = Bytes(nodes)
        self.firsts = Ints(nodes)
        self.sizes = Ints(nodes)
        self.choices = Ints(nodes)
        self.targets = Ints(memory // _EDGE_BYTES)
        self.weights = Longs(memory // _EDGE_BYTES)
        self.bounds = Bounds(nodes)
        self.stack = Ints(nodes)
        self.path = Ints(_STEP * nodes)

    def _most_nodes(self) -> int:
        return self.memory // _NODE_BYTES + 4

    # The graph

    def find(self, record: Bytes, is_start: int) -> int:
        """No position has STOPPED in its first cell, so that tells a start from one."""
        self.player.stand(record, 0)
        if is_start:
            here[0] = STOPPED
        return self._position()

    def follow(self, node: int, place: int) -> int:
        """Nodes without a real choice or roll are passed over. Merged rolls are not followed."""
        node = self.branching(node)
        if self.kinds[node] == _MERGED or place >= self.sizes[node]:
            return node
        return self.targets[self.firsts[node] + place]

    def branching(self, node: int) -> int:
        for _ in range(self.count):
            if self.sizes[node] != 1 or self.kinds[node] == _MERGED:
                break
            node = self.targets[self.firsts[node]]
        return node

    def choice(self, node: int) -> int:
        """The place of the option to take, or -1 where there is no hope."""
        node = self.branching(node)
        return -1 if self.bounds.gaps[node] == ONE else self.choices[node]

    def _has_room(self, nodes: int, edges: int) -> int:
        used = (self.count + nodes) * _NODE_BYTES + (self.edge_count + edges) * _EDGE_BYTES
        if used + (self.positions.count + 1) * (registers.size + _BYTES_BESIDE) > self.memory:
            self.standing = FULL
        return self.standing == FINE

    def _new(self, kind: int, size: int) -> int:
        self.count += 1
        self._open(self.count - 1, kind, size)
        return self.count - 1

    def _open(self, node: int, kind: int, size: int) -> None:
        self.kinds[node] = kind
        self.firsts[node] = self.edge_count
        self.sizes[node] = size
        self.edge_count += size

    def _position(self) -> int:
        """The node of the position that the rules stand at."""
        if not self._has_room(1, 0):
            return MISSED
        count = self.positions.count
        number = self.positions.add(here, registers.size)
        if number == count:
            status = PLAYING if here[0] == STOPPED else runtime.status()
            if self.player.has_stopped():
                self.standing = GAVE_UP
            elif here[0] != STOPPED and value():
                self.nodes_of[number] = MET
            elif status == PLAYING:
                self.nodes_of[number] = self._new(_UNSEEN, 0)
                self.firsts[self.count - 1] = number
            if self.player.has_stopped():
                self.standing = FAULTY_GOAL
                copy_words(self.origin, here, registers.size)
        return self.nodes_of[number]

    def _expand(self, node: int) -> None:
        """Where several may move, the others pick who does; the owners stand in the order of their moves."""
        self.player.stand(self.positions.get(self.firsts[node]), 0)
        registers.move_count = 0
        if here[0] == STOPPED:
            here[0] = PLAYING
            registers.moves[0] = SETUP_MOVE
            registers.move_count = 1
        else:
            runtime.list_moves(-1)
        if self.player.has_stopped():
            self.standing = GAVE_UP
        copy_words(self.origin, here, registers.size)
        moves = registers.move_count
        groups = 0
        for n in range(moves):
            self.owners[n] = owner(registers.moves[n])
            if self.player.has_stopped():
                self.owners[n] = NO_SEAT
            groups += self._is_first(n)
        if not self._has_room(0, max(groups, moves)):
            return
        if groups == 1:
            self._offer(node, 0)
            return
        self.has_races |= groups > 1
        self._open(node, _THEIRS, groups)
        edge = self.firsts[node]
        for n in range(moves):
            if self._is_first(n) and self._has_room(1, moves):
                self.targets[edge] = self._new(_THEIRS, 0)
                self._offer(self.targets[edge], n)
                edge += 1

    def _is_first(self, move: int) -> int:
        for n in range(move):
            if self.owners[n] == self.owners[move]:
                return 0
        return 1

    def _offer(self, node: int, first: int) -> None:
        """All the moves that have the same owner as that one."""
        seat = self.owners[first]
        size = 0
        for n in range(first, registers.move_count):
            size += self.owners[n] == seat
        self.has_free_choices |= seat == NO_SEAT and size > 1
        self._open(node, _THEIRS if seat else _OURS, size)
        edge = self.firsts[node]
        for n in range(first, registers.move_count):
            if self.owners[n] == seat and self.standing == FINE:
                self.targets[edge] = self._unfolded(registers.moves[n])
                edge += 1

    def _unfolded(self, move: int) -> int:
        player = self.player
        unfolding = self.unfolding
        player.stand(self.origin, 0)
        player.begin(registers.taken, 0)
        unfolding.reset()
        root = self._reached(runtime.make(move), -1)
        at = 0
        while at < unfolding.pauses.count:
            for edge in range(unfolding.firsts[at], unfolding.firsts[at + 1]):
                if self.standing != FINE:
                    return MISSED
                player.begin(registers.taken, 0)
                unfolding.resume(at, edge)
                unfolding.targets[edge] = self._reached(runtime.make(move), at)
            at += 1
        if at == 0:
            return max(root, MISSED)
        if unfolding.has_rounds:
            unfolding.mark_loops()
        return self._inner() if self._has_room(at, unfolding.firsts[at]) else MISSED

    def _reached(self, stop: int, pause: int) -> int:
        """Where a stretch of the move has come to, as a target of `Unfolding`."""
        target = SINK
        if stop == PAUSED:
            target = self.unfolding.add(pause)
            if target < SINK:
                self.choosers[-2 - target] = self._chooser()
        elif stop == RUNNING:
            target = self._position()
        if stop == UNSUPPORTED or self.unfolding.is_full:
            self.standing = GAVE_UP
        return target

    def _chooser(self) -> int:
        if registers.option_count == 0:
            return _THEIRS
        if registers.weights.address:
            return _LUCK
        for n in range(self.tie_count):
            if registers.marks[self.ties[n]] == 1:  # it has only just been left
                registers.marks[self.ties[n]] = 2
                return _THEIRS
        self.has_free_choices |= mover() == NO_SEAT
        return _THEIRS if mover() else _OURS

    def _inner(self) -> int:
        """Copies the move's rolls and choices, and gives the first."""
        unfolding = self.unfolding
        first = self.count
        if unfolding.merge():
            self._new(_MERGED, unfolding.end_count)
            for n in range(unfolding.end_count):
                self.targets[self.firsts[first] + n] = max(unfolding.ends[n], MISSED)
                self.weights[self.firsts[first] + n] = unfolding.shares[n]
            return first
        start = self.edge_count
        for at in range(unfolding.pauses.count):
            self._new(self.choosers[at], unfolding.firsts[at + 1] - unfolding.firsts[at])
        for edge in range(self.edge_count - start):
            target = unfolding.targets[edge]
            self.targets[start + edge] = first - 2 - target if target < SINK else max(target, MISSED)
            self.weights[start + edge] = unfolding.weights[edge]
        return first

    # The bounds

    def _kind(self, node: int) -> int:
        kind = min(self.kinds[node], _LUCK)
        return _THEIRS if kind == _LUCK and self.is_sure else kind

    def _first(self, node: int) -> int:
        is_bound = self.claimed.address and self.kinds[node] == _OURS
        return self.firsts[node] + (self.choices[node] if is_bound else 0)

    def _end(self, node: int) -> int:
        is_bound = self.claimed.address and self.kinds[node] == _OURS
        return self.firsts[node] + (self.choices[node] + 1 if is_bound else self.sizes[node])

    def solve(self, root: int) -> None:
        registers.mode = runtime.PAUSING
        links = self.bounds.links
        step = self.path
        entered = MISSED if links[root] else root
        unsettled = 0
        left = 0
        depth = 0
        while self.standing == FINE and (entered or depth):
            if entered:
                unsettled += 1
                depth += 1
                step = self.path.after(_STEP * depth)
                step[_NODE] = entered
                step[_RANK] = unsettled
                step[_PASSED] = 0
                links[entered] = unsettled
                self._enter(entered)
            node = step[_NODE]
            entered = self._next(node, step.after(_PASSED))
            if not entered and self.standing == FINE:
                self._improve(node)
                self.stack[left] = node
                left += 1
                if links[node] == step[_RANK]:
                    count = unsettled + 1 - step[_RANK]
                    left -= count
                    unsettled -= count
                    self._settle(self.stack.after(left), count)
                depth -= 1
                step = self.path.after(_STEP * depth)

    def _enter(self, node: int) -> None:
        self.visited += 1
        if self.claimed.address and self.claimed.lows[node] == 0:
            self.bounds.gaps[node] = ONE
        elif self.kinds[node] == _UNSEEN:
            self._expand(node)
        if self.standing == FINE and self._kind(node) != _LUCK:
            self._improve(node)

    def _next(self, node: int, passed: Ints) -> int:
        """The successor to visit next, or MISSED if there is none or no need."""
        bounds = self.bounds
        kind = self._kind(node)
        while not bounds.is_decided(node) and self._first(node) + passed[0] < self._end(node):
            target = self.targets[self._first(node) + passed[0]]
            if not bounds.links[target]:
                return target
            bounds.links[node] = min(bounds.links[node], bounds.links[target])
            passed[0] += 1
            if kind == _OURS and bounds.lows[target] == ONE or kind == _THEIRS and bounds.gaps[target] == ONE:
                self._improve(node)
        return MISSED

    def _improve(self, node: int) -> int:
        """Tightens the node's bounds by those of its successors, and says by how much."""
        lows = self.bounds.lows
        gaps = self.bounds.gaps
        kind = self._kind(node)
        if kind == _LUCK:
            low = self._mean(node, lows)
            gap = self._mean(node, gaps)
        else:
            ours = lows if kind == _OURS else gaps
            theirs = gaps if kind == _OURS else lows
            best = self._first(node)
            most = 0
            least = ONE
            for edge in range(best, self._end(node)):
                least = min(least, theirs[self.targets[edge]])
                if ours[self.targets[edge]] > most:
                    most = ours[self.targets[edge]]
                    best = edge
            low = most if kind == _OURS else least
            gap = least if kind == _OURS else most
            if self.sizes[node] == 0:
                low = 0
                gap = ONE
            if kind == _OURS and low > lows[node]:
                self.choices[node] = best - self.firsts[node]
        change = max(low - lows[node], gap - gaps[node])
        lows[node] = max(low, lows[node])
        gaps[node] = max(gap, gaps[node])
        return change

    def _mean(self, node: int, values: Longs) -> int:
        """Rounded down, but never below the least."""
        first = self.firsts[node]
        total = 0
        for edge in range(first, first + self.sizes[node]):
            total = min(total + self.weights[edge], 2 * ONE)
        mean = 0
        least = ONE
        for edge in range(first, first + self.sizes[node]):
            mean += values[self.targets[edge]] // total * self.weights[edge]
            least = min(least, values[self.targets[edge]])
        return max(mean, least)

    def _settle(self, members: Ints, count: int) -> None:
        """Bounds alone cannot show that going round in circles gets nowhere, so `_give_up` does."""
        is_cycle = count > 1 or self._has_loop(members[0])
        if is_cycle:
            self._give_up(members, count)
        sweeps = 0
        while is_cycle and (self.is_sure or sweeps < _SWEEPS):
            sweeps += 1
            change = 0
            for n in range(count):
                member = members[n if sweeps & 7 else count - 1 - n]
                if not self.bounds.is_decided(member):
                    change = max(change, self._improve(member))
            is_cycle = change > _CALM
        for n in range(count):
            self.bounds.links[members[n]] = _FINISHED

    def _has_loop(self, node: int) -> int:
        for edge in range(self._first(node), self._end(node)):
            if self.targets[edge] == node:
                return 1
        return 0

    def _give_up(self, members: Ints, count: int) -> None:
        """Decides the members from which the others can keep play away from the goal for good."""
        bounds = self.bounds
        for n in range(count):  # from here on, a link of 1 means that no hope has been found yet
            is_doubtful = bounds.lows[members[n]] == 0 and bounds.gaps[members[n]] < ONE
            bounds.links[members[n]] = 1 if is_doubtful else _FINISHED
        sweeps = 0
        has_changed = 1
        while has_changed:
            has_changed = 0
            sweeps += 1
            for n in range(count):
                member = members[n if sweeps & 1 else count - 1 - n]
                if bounds.links[member] == 1 and self._has_hope(member):
                    bounds.links[member] = _FINISHED
                    has_changed = 1
        for n in range(count):
            if bounds.links[members[n]] == 1:
                bounds.gaps[members[n]] = ONE

    def _has_hope(self, node: int) -> int:
        needs_all = self._kind(node) == _THEIRS
        for edge in range(self._first(node), self._end(node)):
            target = self.targets[edge]
            is_hopeful = self.bounds.links[target] != 1 and self.bounds.gaps[target] < ONE
            if is_hopeful != needs_all:
                if self.kinds[node] == _OURS:
                    self.choices[node] = edge - self.firsts[node]
                return is_hopeful
        return needs_all

    def hold(self) -> None:
        """Until `release`, the bounds are worked out afresh, with the seat held to its choices."""
        self.claimed = self.bounds
        self.bounds = Bounds(self.count)
        self.visited = 0

    def release(self) -> None:
        self.bounds = self.claimed
        self.claimed = Bounds.at(0)

    # What is left to work out exactly

    def begin_keeping(self) -> None:
        self.kept = Edges(self.count, self.edge_count + 1, 1)
        self.origins = Ints(self.count)
        self.places = Ints(self.edge_count + 1)
        self.numbers = Ints(self.count)
        self.kept.close()
        self.kept.close()
        self.visited = 2

    def keep(self, root: int) -> int:
        """Adds to `kept` all that the root leads to by options that may be best, and gives its number."""
        kept = self.kept
        number = self._kept(root)
        while kept.nodes < self.visited:
            node = abs(self.origins[kept.nodes])
            for edge in range(self._first(node), self._end(node)):
                if self._may_be_best(node, edge):
                    self.places[kept.length] = edge - self.firsts[node]
                    weight = self.weights[edge] if self._kind(node) == _LUCK else 0
                    kept.add_weighed(self._kept(self.targets[edge]), weight)
            kept.close()
        return number

    def _may_be_best(self, node: int, edge: int) -> int:
        bounds = self.bounds
        if self._kind(node) == _OURS:
            return bounds.gaps[self.targets[edge]] + bounds.lows[node] <= ONE
        return self._kind(node) == _LUCK or bounds.lows[self.targets[edge]] + bounds.gaps[node] <= ONE

    def _kept(self, node: int) -> int:
        """A node with one option that may be best is passed over."""
        while not self.bounds.is_decided(node):
            options = 0
            only = 0
            for edge in range(self._first(node), self._end(node)):
                if self._may_be_best(node, edge):
                    options += 1
                    only = edge
            if options > 1:
                if not self.numbers[node]:
                    self.numbers[node] = self.visited
                    self.origins[self.visited] = -node if self._kind(node) == _THEIRS else node
                    self.visited += 1
                return self.numbers[node]
            if self.kinds[node] == _OURS:
                self.choices[node] = only - self.firsts[node]
            node = self.targets[only]
        return MET if self.bounds.lows[node] else MISSED
