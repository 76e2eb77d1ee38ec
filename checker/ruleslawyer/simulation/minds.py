"""The kernel of the thinking players: greedy, and Monte Carlo tree search.

In a game with secrets, a mind gets its positions from its `Belief`, and never reads the real one.
The search is information set MCTS. A node is what the deciding seat sees, so the tree branches on dice too.
"""

from ruleslawyer.execute.wasm.kernel import Bytes, Longs, Record, clear, copy, imported, square_root
from ruleslawyer.execute.wasm.runtime import here, mixed, random_below, registers
from ruleslawyer.execute.wasm.tables import Tally
from ruleslawyer.model.code import LOST, PLAYING, STOPPED, WON
from ruleslawyer.search.tree import hopeless, progress
from ruleslawyer.simulation.belief import Belief
from ruleslawyer.simulation.dice import desk
from ruleslawyer.simulation.stage import NOBODY, WIN, Stage, calmed

RANDOM, GREEDY, MCTS = range(3)  # as in `plan.PLAYERS`
_GLANCES = 8  # that the greedy player gives each option, if luck or secrets bear on it
_DEEPEST = 64
_VISIT = 1 << 36  # an edge's number is its visits times this, plus its rewards
_EXPLORATION = 500_000  # WIN squared, times the square of UCB's constant, times ln 2
_FAR = 1 << 40  # beyond any lead


@imported("game")
def nearness(seat: int) -> int:
    """How much nearer the seat is to winning than its nearest rival."""
    raise NotImplementedError


def _lead(seat: int) -> int:
    return -_FAR if hopeless() else max(-_FAR, min(_FAR, progress() + calmed(nearness(seat), 0)))


def prospect(stage: Stage, seat: int) -> int:
    """The seat's lead, or far more for a win and far less for a loss."""
    if stage.status == WON or stage.status == LOST:
        return (stage.worth(seat, stage.won_by()) - WIN // 2) * _FAR
    return _lead(seat)


class Mind(Record):
    stage: Stage
    kind: int
    seat: int
    playouts: int
    horizon: int  # moves of a playout
    masks: Longs  # of every seat, one after another
    belief: Belief  # only in a game with secrets
    random: int  # its own stream

    root: Longs  # the decision, in a game without secrets
    options: Longs
    count: int
    scores: Longs
    visited: Tally  # what it has seen at its decisions in this play

    edges: Tally
    path: Longs  # for each step an edge's slot, and the seat that took it
    rewards: Longs  # by seat, of this playout
    totals: Longs  # by seat, of all playouts so far
    leads: Longs  # by seat, at the root
    swing: int  # the sum of the changes in lead that were seen
    swings: int

    def __init__(self, stage: Stage, kind: int, seat: int, playouts: int, horizon: int, masks: Longs) -> None:
        self.stage = stage
        self.kind = kind
        self.seat = seat
        self.playouts = playouts
        self.horizon = horizon
        self.masks = masks
        self.options = Longs(stage.most_options)
        self.scores = Longs(stage.most_options)
        self.visited = Tally(14)
        self.edges = Tally(18 if playouts < 5000 else 21)
        self.path = Longs(2 * _DEEPEST)
        self.rewards = Longs(stage.seats)
        self.totals = Longs(stage.seats)
        self.leads = Longs(stage.seats)

    def begin(self, seed: int, blank: Bytes) -> None:
        self.random = mixed(mixed(seed, 1 + self.seat), 0)
        self.visited.reset()
        if self.belief.address:
            self.belief.forget(blank)

    def decide(self, options: Longs, count: int) -> int:
        """One of the options. A mind that can imagine no position that fits picks at random."""
        copy(self.options, options, 8 * count)
        self.count = count
        registers.random = self.random
        if self.belief.address and not self.belief.catch_up():
            self.belief.is_lost = 1
            place = random_below(count)
        else:
            place = self._greedy() if self.kind == GREEDY else self._search()
        self.random = registers.random
        return self.options[place]

    def _imagine(self, changes: int) -> None:
        if self.belief.address:
            self.belief.imagine(changes)
        else:
            self.stage.load(self.root)

    def _seen_by(self, seat: int) -> int:
        words = registers.size >> 3
        mask = self.masks.after(seat * words)
        bits = seat
        for n in range(words):
            bits = mixed(bits + 1, Longs.at(here.address)[n] & mask[n])
        for n in range(0 if self.belief.address else registers.saved):
            bits = mixed(bits + 1, Longs.at(here.address)[words + n])
        return bits

    def _best(self, count: int) -> int:
        """The place of the highest score, with ties broken at random."""
        best = 0
        ties = 1
        for n in range(1, count):
            if self.scores[n] > self.scores[best]:
                best = n
                ties = 1
            elif self.scores[n] == self.scores[best]:
                ties += 1
                if random_below(ties) == 0:
                    best = n
        return best

    # Greedy

    def _greedy(self) -> int:
        """Tries each option on the same imagined dice, with the rest of the move left to chance."""
        clear(self.scores, 8 * self.count)
        self._imagine(0)
        self.visited.raised(self._seen_by(self.seat))
        present = _lead(self.seat)
        for _ in range(_GLANCES):
            self._imagine(_GLANCES)
            seed = mixed(registers.random, 1)
            is_certain = not self.belief.address
            for n in range(self.count):
                self._imagine(0)
                registers.random = seed
                desk.pauses = 0
                self.stage.act(self.options[n])
                desk.pauses = 1
                is_certain = is_certain and registers.random == seed
                self.scores[n] += self._promise(present, registers.random == seed)
            registers.random = mixed(seed, 2)
            if is_certain:
                break
        return self._best(self.count)

    def _promise(self, present: int, is_sure: int) -> int:
        stage = self.stage
        if stage.status == WON or stage.status == LOST:
            return prospect(stage, self.seat)
        if stage.status != PLAYING:
            return present  # a real player neither seeks a fault nor shuns it
        if is_sure and self.visited.values[self.visited.place(self._seen_by(self.seat))]:
            return -2 * _FAR  # or it would go round in circles
        return _lead(self.seat)

    # Tree search

    def _search(self) -> int:
        self.edges.reset()
        clear(self.totals, 8 * self.stage.seats)
        self.swing = 0
        self.swings = 0
        self._imagine(0)
        for seat in range(self.stage.seats):
            self.leads[seat] = _lead(seat)
        for done in range(max(self.playouts, self.count)):
            self._imagine(2)
            depth = self._descend()
            self.stage.play_out(self.horizon)
            self._judge(done)
            for n in range(depth):
                self.edges.values[self.path[2 * n]] += self.rewards[self.path[2 * n + 1]]
        for n in range(self.count):  # the most visited, and among those the most rewarded
            self.scores[n] = self.edges.values[self._edge(0, self.options[n])]
        return self._best(self.count)

    def _edge(self, node: int, option: int) -> int:
        return self.edges.place(mixed(mixed(node, 1), option))

    def _descend(self) -> int:
        """Follows the tree to a node that is new, and gives the length of the path."""
        stage = self.stage
        stage.act(self._select(0, self.options, self.count, self.seat, 0))
        depth = 1
        for _ in range(_DEEPEST - 1):
            if stage.status != PLAYING:
                break
            option = stage.any_option()
            seat = stage.decider(option)
            count = 0 if seat == NOBODY else stage.gather(seat)
            if count > 1:
                node = mixed(self._seen_by(seat), stage.menu(count))
                if self.edges.raised(node) == 1:
                    break
                option = self._select(node, stage.own, count, seat, depth)
                depth += 1
            stage.act(option)
        return depth

    def _select(self, node: int, options: Longs, count: int, seat: int, depth: int) -> int:
        """By UCB1. The visit counts at once, so that a path which comes back here takes another way."""
        edges = self.edges
        visits = 0
        for n in range(count):
            self.scores[n] = edges.values[self._edge(node, options[n])]
            visits += self.scores[n] // _VISIT
        logarithm = 0
        while visits >> logarithm:
            logarithm += 1
        for n in range(count):
            own = self.scores[n] // _VISIT
            if own:
                self.scores[n] = self.scores[n] % _VISIT // own + square_root(_EXPLORATION * logarithm // own)
            else:
                self.scores[n] = _FAR
        option = options[self._best(count)]
        slot = self._edge(node, option)
        edges.values[slot] += _VISIT
        self.path[2 * depth] = slot
        self.path[2 * depth + 1] = seat
        return option

    def _judge(self, done: int) -> None:
        """A playout that a fault stops is worth the average, so faults are neither sought nor shunned."""
        stage = self.stage
        won_by = stage.won_by()
        for seat in range(stage.seats):
            reward = stage.worth(seat, won_by)
            if stage.status == STOPPED and done:
                reward = self.totals[seat] // done
            elif stage.status != WON:
                reward = reward // 2 + self._gain(seat) // 2
            self.rewards[seat] = reward
            self.totals[seat] += reward

    def _gain(self, seat: int) -> int:
        """From 0 to WIN, for how the seat's lead has changed, measured against the usual change."""
        change = _lead(seat) - self.leads[seat]
        self.swing += min(abs(change), 1 << 30)
        self.swings += 1
        size = WIN // 2 * abs(change) // (abs(change) + self.swing // self.swings + 1)
        return WIN // 2 + size if change > 0 else WIN // 2 - size
