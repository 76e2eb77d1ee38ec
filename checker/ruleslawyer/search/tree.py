"""The kernels that every search shares: the positions kept, and the ones that follow a position."""

from ruleslawyer.execute.wasm import runtime
from ruleslawyer.execute.wasm.kernel import Bytes, Ints, Longs, Record, clear, copy, imported
from ruleslawyer.execute.wasm.player import SETUP_MOVE, Player, value
from ruleslawyer.execute.wasm.runtime import LISTED, here, random_below, registers
from ruleslawyer.execute.wasm.tables import Cells
from ruleslawyer.model.code import PLAYING

_LOG_WORDS = 1 << 23
_SAMPLED = 6  # outcomes of a move that has too many to list
_SCRIPT_WORDS = 64
_SAMPLED_PLAY = 24  # moves
_MOST_STIRRED = 400  # cells


@imported("guide")
def progress() -> int:
    raise NotImplementedError


@imported("guide")
def hopeless() -> int:
    raise NotImplementedError


@imported("guide")
def milestone() -> int:
    raise NotImplementedError


@imported("guide")
def day() -> int:
    raise NotImplementedError


@imported("heuristic")
def estimate() -> int:
    """How far the position is from the goal."""
    raise NotImplementedError


@imported("heuristic")
def clock() -> int:
    """Stands in for the day, where no hint gives that."""
    raise NotImplementedError


@imported("heuristic")
def landmarks() -> int:
    """Stands for the landmarks that the last `estimate` found met."""
    raise NotImplementedError


class Tree(Record):
    """Each node is a position, with the turns that lead to it from its parent. A root is a start."""

    player: Player
    free: Cells  # that a start may have at any value
    records: Bytes
    parents: Ints
    depths: Ints
    ends: Ints  # of each node's turns in `log`
    log: Longs
    count: int
    capacity: int
    line: Longs
    line_root: int
    sampled: int

    def __init__(self, player: Player, free: Cells, capacity: int) -> None:
        self.player = player
        self.free = free
        self.capacity = capacity
        self.records = Bytes((capacity + 1) * registers.size)
        self.parents = Ints(capacity + 1)
        self.depths = Ints(capacity + 1)
        self.ends = Ints(capacity + 2)
        self.log = Longs(_LOG_WORDS)
        self.line = Longs(_LOG_WORDS)

    def get(self, node: int) -> Bytes:
        return self.records.after(node * registers.size)

    def visit(self, node: int) -> None:
        self.player.stand(self.get(node), node)

    def is_full(self) -> int:
        return self.count >= self.capacity or self.ends[self.count] + self.player.length > _LOG_WORDS

    def keep(self) -> int:
        """Makes a node of where the player stands, and gives it; -1 if there is no room."""
        player = self.player
        if player.length == 0 and player.node >= 0:
            return player.node
        if self.is_full():
            return -1
        node = self.count
        copy(self.get(node), here, registers.size)
        copy(self.log.after(self.ends[node]), player.turns, 8 * player.length)
        self.ends[node + 1] = self.ends[node] + player.length
        self.parents[node] = player.node
        self.depths[node] = self.depth()
        self.count += 1
        player.node = node
        player.length = 0
        return node

    def depth(self) -> int:
        """The turns that lead to where the player stands."""
        turns = self.depths[self.player.node] if self.player.node >= 0 else 0
        at = 0
        while at < self.player.length:
            at += 2 + self.player.turns[at + 1]
            turns += 1
        return turns

    def plant(self, start: Bytes) -> int:
        self.player.stand(start, -1)
        return self.keep()

    def stirred(self, root: int) -> int:
        """Another start, reached from an allowed one by random changes that keep it allowed."""
        free = self.free
        if free.count == 0 or self.is_full():
            return root
        start = self.get(self.count)
        trial = self.get(self.count + 1) if self.count + 1 < self.capacity else self.get(self.capacity)
        copy(start, self.get(root), registers.size)
        for _ in range(min(_MOST_STIRRED, 1 + random_below(2 * free.count))):
            self.player.stand(start, -1)
            cell = random_below(free.count)
            # The last value is none if there is one, and an empty board is often the only legal one.
            free.assign(cell, random_below(free.size(cell)) if random_below(5) else free.size(cell) - 1)
            copy(trial, here, registers.size)
            if runtime.allows():
                copy(start, trial, registers.size)
        return self.plant(start)

    def sample(self, nodes: Ints, count: int, pairs: int) -> Bytes:
        """So many positions of random play from some of the nodes, each with the one after it."""
        player = self.player
        size = registers.size
        records = Bytes(2 * pairs * size)
        clashes = registers.clash_count
        registers.mode = runtime.FAIR
        self.sampled = 0
        for _ in range(4 * pairs):
            node = nodes[random_below(count)]
            self.visit(node)
            goes_on = self.parents[node] >= 0 or player.attempt(SETUP_MOVE, registers.taken, 0)
            for _ in range(_SAMPLED_PLAY):
                player.look(0)
                if not goes_on or registers.move_count == 0 or self.sampled == pairs:
                    break
                # Each open action is as likely, or one with many arguments would crowd out the rest.
                registers.move_count = 0
                while registers.move_count == 0:
                    runtime.list_moves(random_below(registers.actions))
                move = registers.moves[random_below(registers.move_count)]
                copy(records.after(2 * self.sampled * size), here, size)
                goes_on = player.attempt(move, registers.taken, 0)
                copy(records.after((2 * self.sampled + 1) * size), here, size)
                if goes_on and random_below(8) == 0:
                    self.sampled += 1
        registers.clash_count = clashes
        clear(registers.marks, 8 * registers.mark_words)
        return records

    def prune(self, kept: int, node: int) -> int:
        """Drops all nodes from `kept` on but for the path to this one, and gives its new number."""
        length = 0
        while node >= kept:
            self.line[length] = node
            length += 1
            node = self.parents[node]
        self.count = kept
        while length:
            length -= 1
            old = self.line[length]
            first = self.ends[old]
            words = self.ends[old + 1] - first
            copy(self.get(self.count), self.get(old), registers.size)
            copy(self.log.after(self.ends[self.count]), self.log.after(first), 8 * words)
            self.ends[self.count + 1] = self.ends[self.count] + words
            self.depths[self.count] = self.depths[old]
            self.parents[self.count] = node
            node = self.count
            self.count += 1
        return node

    def gather(self, node: int) -> int:
        """Fills `line` with the turns from `line_root` to the node, and gives their length."""
        length = 0
        at = node
        while at >= 0:
            length += self.ends[at + 1] - self.ends[at]
            self.line_root = at
            at = self.parents[at]
        end = length
        while node >= 0:
            own = self.ends[node + 1] - self.ends[node]
            end -= own
            copy(self.line.after(end), self.log.after(self.ends[node]), 8 * own)
            node = self.parents[node]
        return length


class Stepper(Record):
    """Gives the outcomes of each open move: all of a few, and of many some lucky and unlucky ones."""

    tree: Tree
    player: Player
    node: int
    moves: Longs
    move: int
    scripts: Longs  # that are waiting: each its length and its decisions
    waiting: int
    script: Longs
    tries: int
    positions: int  # that have been made
    is_strict: int  # whether a fault in the goal ends the search, for Python to explain
    found: int  # the first node that meets the goal, or 0

    def __init__(self, tree: Tree, most_moves: int) -> None:
        self.tree = tree
        self.player = tree.player
        self.moves = Longs(most_moves + 1)
        self.scripts = Longs((LISTED + 1) * _SCRIPT_WORDS)
        self.script = Longs(_SCRIPT_WORDS)

    def open(self, node: int) -> int:
        """Gives the number of open moves."""
        self.node = node
        self.tree.visit(node)
        registers.mode = runtime.LUCKY
        if self.tree.parents[node] < 0:
            self.moves[0] = SETUP_MOVE
            return 1
        self.player.look(1)
        self.player.notice(0)
        copy(self.moves, registers.moves, 8 * registers.move_count)
        return registers.move_count

    def begin(self, number: int) -> None:
        self.move = self.moves[number]
        self.scripts[0] = 0
        self.waiting = 1
        self.tries = 0

    def next(self) -> int:
        """Leaves the player at the next outcome that a search could go on from, if there is one."""
        player = self.player
        script = self.script
        while self.waiting and not self.found:
            self.waiting -= 1
            slot = self.scripts.after(self.waiting * _SCRIPT_WORDS)
            for n in range(slot[0] + 1):
                script[n] = slot[n]
            self.tree.visit(self.node)
            goes_on = player.make(self.move, script.after(1), script[0])
            self.tries += 1
            self.positions += 1
            self._queue_others()
            player.notice(1)
            if goes_on and self.is_alive():
                return 1
        return 0

    def is_alive(self) -> int:
        player = self.player
        is_goal = value()
        if self.is_strict if player.has_stopped() else is_goal:
            self.found = max(0, self.tree.keep())
            return 0
        status = runtime.status()
        player.notice(0)
        return not player.has_stopped() and status == PLAYING and not hopeless()

    def _queue_others(self) -> None:
        place = registers.fork_place
        is_listed = registers.fork_count + self.waiting + self.tries <= LISTED and place < _SCRIPT_WORDS - 1
        if registers.forks == 1 and is_listed:
            for n in range(registers.fork_count):
                if registers.fork_options[n] != registers.taken[place]:
                    slot = self.scripts.after(self.waiting * _SCRIPT_WORDS)
                    slot[0] = place + 1
                    for earlier in range(place):
                        slot[1 + earlier] = registers.taken[earlier]
                    slot[1 + place] = registers.fork_options[n]
                    self.waiting += 1
        elif registers.forks and self.tries + self.waiting < _SAMPLED:
            copy(self.scripts.after(self.waiting * _SCRIPT_WORDS), self.script, 8 * self.script[0] + 8)
            self.waiting += 1


def credit(moods: Bytes) -> None:
    """Makes these moods of the rolls likelier. Old merit fades, and no mood dies out."""
    for roll in range(1, registers.rolls):
        for mood in range(3 if moods[roll] else 0):
            merit = 9 * registers.merits[3 * roll + mood] // 10 + 100
            registers.merits[3 * roll + mood] = merit + 400 if mood == moods[roll] - 1 else merit
