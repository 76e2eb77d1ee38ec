"""The kernel that visits every position, breadth first."""

from ruleslawyer.execute.survey import EDGES, FIRST, HIGHEST, MET, NO_AIM, PRUNE, SET_UP_ONLY, START, WHOLE
from ruleslawyer.execute.wasm import runtime
from ruleslawyer.execute.wasm.kernel import Bytes, Ints, Longs, Record, clear
from ruleslawyer.execute.wasm.player import SETUP_MOVE, Player, value
from ruleslawyer.execute.wasm.runtime import PAUSED, RUNNING, UNSUPPORTED, copy_words, here, registers
from ruleslawyer.execute.wasm.tables import Cells, InternTable
from ruleslawyer.execute.wasm.unfolding import SINK, Unfolding
from ruleslawyer.ir.layout import ACTION_SHIFT
from ruleslawyer.model.code import PLAYING, STOPPED, WON

FINISHED, HAS_LEADS, FULL, GAVE_UP, FAULTY_AIM = range(5)  # why `run` returns
_BATCH = 4096  # words of leads
_RECENT = 24  # edges that a new one is compared with


class Edges(Record):
    """The successors of nodes, in the order of the nodes. A weight of 0 is a choice."""

    firsts: Ints
    targets: Ints
    weights: Longs
    nodes: int
    length: int
    room: int

    def __init__(self, nodes: int, room: int, has_weights: int) -> None:
        self.firsts = Ints(nodes + 2)
        self.targets = Ints(room + 1)
        self.weights = Longs(room + 1 if has_weights else 0)
        self.room = room

    def add(self, target: int) -> None:
        self.targets[self.length] = target
        self.length = min(self.length + 1, self.room)

    def add_weighed(self, target: int, weight: int) -> None:
        self.weights[self.length] = weight
        self.add(target)

    def close(self) -> None:
        self.nodes += 1
        self.firsts[self.nodes] = self.length


class Explorer(Record):
    """Starts are the first nodes. In `edges` and `inner`, the inner node n is the target -1 - n."""

    player: Player
    unfolding: Unfolding
    positions: InternTable
    parents: Ints
    flags: Bytes  # as `Survey.statuses` has them
    origin: Bytes
    cursor: int
    is_full: int

    aim: int
    best: int  # a node; 0 while there is none, since that is a start
    best_value: int
    keeps: int
    edges: Edges
    inner: Edges

    clocks: Cells  # that are set at will, and left out of positions
    combinations: int
    is_revisiting: int
    targets: Bytes  # on a second visit, a step into one of these is a lead: one for each action
    target: int  # or a step into this one
    blamed: Bytes

    def __init__(self, player: Player, capacity: int, room: int, keeps: int, aim: int, clocks: Cells) -> None:
        self.player = player
        self.unfolding = Unfolding()
        self.positions = InternTable(registers.size, capacity, capacity * registers.size)
        self.parents = Ints(capacity)
        self.flags = Bytes(capacity)
        self.origin = Bytes(registers.size)
        self.aim = aim
        self.keeps = keeps
        self.edges = Edges(capacity + (room if keeps == WHOLE else 0), 2 * room, keeps == WHOLE)
        self.inner = Edges(room if keeps == WHOLE else 0, room if keeps == WHOLE else 0, 1)
        self.inner.close()  # the sink
        self.clocks = clocks
        self.combinations = 1
        for cell in range(clocks.count):
            self.combinations = min(self.combinations * clocks.size(cell), 1 << 40)
        self.blamed = Bytes(registers.actions + 1)

    def add_starts(self, records: Bytes, count: int) -> None:
        """No position has STOPPED in its first cell, so that tells a start from one."""
        for n in range(count):
            self.player.stand(records.after(n * registers.size), 0)
            here[0] = STOPPED
            self._add(0)

    def adopt(self, other: "Explorer", doubtful: Bytes, toward: Ints) -> Ints:
        """Takes the other's doubtful positions, and its winnable ones as won. Gives their numbers."""
        numbers = Ints(other.positions.count)
        for n in range(other.positions.count):
            if other.flags[n] != START and (doubtful[n] or toward[n] >= 0):
                self.player.stand(other.positions.get(n), 0)
                numbers[n] = self._add(0)
                if toward[n] >= 0:
                    self.flags[numbers[n]] = WON
        return numbers

    def _add(self, parent: int) -> int:
        for cell in range(self.clocks.count):
            self.clocks.assign(cell, 0)
        count = self.positions.count
        number = self.positions.add(here, registers.size)
        if number == count:
            self.parents[number] = parent
        elif number < 0:
            self.is_full = 1
        return max(0, number)

    def run(self, end: int) -> int:
        """Goes on from `cursor`, up to `end` if that is not -1."""
        registers.mode = runtime.PAUSING
        while self.cursor < (self.positions.count if end < 0 else end):
            if self.player.lead_length > _BATCH:
                return HAS_LEADS
            if not self._visit(self.cursor):
                return FAULTY_AIM
            if self.player.gave_up:
                return GAVE_UP
            if self.is_full or self.edges.length == self.edges.room:
                return FULL
            self.cursor += 1
            if not self.is_revisiting:
                self.edges.close()
                if self.aim == FIRST and self.best:
                    break
        return FINISHED

    def revisit(self, node: int, target: int) -> None:
        """Makes a lead of a step from the node to the target."""
        clear(self.blamed, registers.actions + 1)
        self.target = target
        self._visit(node)
        self.target = 0

    def _visit(self, node: int) -> int:
        if self.targets.address and not self._borders(node):
            return 1
        for times in range(self.combinations):
            if self.clocks.count and self.flags[node] == WON:
                break
            self.player.stand(self.positions.get(node), node)
            left = times
            for cell in range(self.clocks.count):
                self.clocks.assign(cell, left % self.clocks.size(cell))
                left //= self.clocks.size(cell)
            if not self._expand(node):
                return 0
        return 1

    def _borders(self, node: int) -> int:
        for n in range(self.edges.firsts[node], self.edges.firsts[node + 1]):
            if self.targets[self.edges.targets[n]]:
                return not self.targets[node]
        return 0

    def _expand(self, node: int) -> int:
        player = self.player
        if here[0] == STOPPED:
            here[0] = PLAYING
            self.flags[node] = START
            registers.moves[0] = SETUP_MOVE
            registers.move_count = 1
        elif self.flags[node] == WON:
            registers.move_count = 0
        else:
            if self.is_revisiting:
                player.serial += 1
            self.flags[node] = player.look(not registers.relaxed)
            player.notice(0)
            if self.aim != NO_AIM and not self._weigh(node):
                return 0
        copy_words(self.origin, here, registers.size)
        for n in range(registers.move_count):
            self._unfold(node, registers.moves[n])
        return 1

    def _weigh(self, node: int) -> int:
        worth = value()
        if self.player.has_stopped():
            return 0
        if (worth > self.best_value or not self.best) if self.aim == HIGHEST else worth and not self.best:
            self.best = node
            self.best_value = worth
        if worth:
            self.flags[node] |= MET
        if self.aim == SET_UP_ONLY or worth and (self.aim == PRUNE or self.aim == FIRST):
            registers.move_count = 0
        return 1

    def _unfold(self, node: int, move: int) -> None:
        player = self.player
        unfolding = self.unfolding
        if self.is_revisiting:
            player.serial += 1
        player.stand(self.origin, node)
        player.begin(registers.taken, 0)
        unfolding.reset()
        root = self._reached(node, move, runtime.make(move), -1)
        at = 0
        while at < unfolding.pauses.count and not player.gave_up:
            for edge in range(unfolding.firsts[at], unfolding.firsts[at + 1]):
                player.begin(registers.taken, 0)
                unfolding.resume(at, edge)
                unfolding.targets[edge] = self._reached(node, move, runtime.make(move), at)
            at += 1
        if unfolding.has_rounds and not player.gave_up:
            unfolding.mark_loops()
            self._notice(move, -1)
        if self.keeps == WHOLE and not self.is_revisiting and not player.gave_up:
            self.edges.add_weighed(self._kept(root) if unfolding.pauses.count else root, 0)

    def _reached(self, node: int, move: int, stop: int, pause: int) -> int:
        """Where a stretch of the move has come to, as a target of `Unfolding`."""
        if self.player.has_news():
            self._notice(move, pause)
        target = SINK
        if stop == PAUSED:
            target = self.unfolding.add(pause)
        elif stop == RUNNING:
            target = self._add(node)
            self._link(move, pause, target)
        if stop == UNSUPPORTED or self.unfolding.is_full:
            self.player.gave_up = 1
        return target

    def _notice(self, move: int, pause: int) -> None:
        self.unfolding.write_turn(self.player, move, pause)
        self.player.notice(1)

    def _link(self, move: int, pause: int, target: int) -> None:
        edges = self.edges
        if self.is_revisiting:
            action = 1 + (move >> ACTION_SHIFT)
            is_wanted = (
                target == self.target if self.target else self.targets.address and self.targets[target]
            )
            if is_wanted and not self.blamed[action]:
                self.blamed[action] = 1
                self.unfolding.write_turn(self.player, move, pause)
                self.player.lead(0, target, 1)
        elif self.keeps == EDGES:
            for n in range(max(edges.firsts[edges.nodes], edges.length - _RECENT), edges.length):
                if edges.targets[n] == target:
                    return
            edges.add(target)

    def _kept(self, root: int) -> int:
        """Copies the move's rolls and choices into `inner`; nothing but rolls become one node."""
        unfolding = self.unfolding
        inner = self.inner
        first = inner.nodes
        if unfolding.merge():
            if unfolding.end_count == 1:
                return unfolding.ends[0]
            for n in range(unfolding.end_count):
                inner.add_weighed(unfolding.ends[n], unfolding.shares[n])
            inner.close()
        else:
            for at in range(unfolding.pauses.count):
                for edge in range(unfolding.firsts[at], unfolding.firsts[at + 1]):
                    target = unfolding.targets[edge]
                    inner.add_weighed(
                        target + 1 - first if target < SINK else target, unfolding.weights[edge]
                    )
                if inner.length < inner.room:
                    inner.close()
        if inner.length == inner.room:
            self.is_full = 1
        return -1 - first

    def join(self) -> None:
        """Makes one graph of `edges` and `inner`, with the inner nodes after the positions."""
        edges = self.edges
        inner = self.inner
        count = edges.nodes
        if edges.length + inner.length >= edges.room:
            self.is_full = 1
            return
        for node in range(inner.nodes):
            for n in range(inner.firsts[node], inner.firsts[node + 1]):
                edges.add_weighed(inner.targets[n], inner.weights[n])
            edges.close()
        for n in range(edges.length):
            if edges.targets[n] < 0:
                edges.targets[n] = count - 1 - edges.targets[n]

    def toward(self, status: int) -> Ints:
        """For each node the next one on a way to that status; itself if it has it, and -1 if there is no way.

        Sweeps to and fro need no list of predecessors, which would double the memory.
        """
        edges = self.edges
        count = edges.nodes
        toward = Ints(count)
        for node in range(count):
            toward[node] = node if self.flags[node] & (MET - 1) == status else -1
        sweeps = 0
        is_settled = 0
        while not is_settled:
            is_settled = 1
            sweeps += 1
            for n in range(count):
                node = count - 1 - n if sweeps & 1 else n
                for edge in range(edges.firsts[node], edges.firsts[node + 1] if toward[node] < 0 else 0):
                    if toward[edges.targets[edge]] >= 0:
                        toward[node] = edges.targets[edge]
                        is_settled = 0
                        break
        return toward

    def hopeless(self, toward: Ints) -> Bytes:
        """The positions at which play goes on, and from which there is no way."""
        flags = Bytes(self.positions.count)
        for node in range(self.positions.count):
            flags[node] = self.flags[node] & (MET - 1) == PLAYING and toward[node] < 0
        return flags

    def sift(self, flags: Bytes, numbers: Ints, toward: Ints) -> None:
        """Takes the flag off each position whose number in the other explorer has a way."""
        for node in range(self.positions.count):
            if flags[node] and toward[numbers[node]] >= 0:
                flags[node] = 0
