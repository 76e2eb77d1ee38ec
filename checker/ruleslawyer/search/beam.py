"""A search that follows a score: a beam within each day, and many passes over the days."""

from collections.abc import Sequence

from ruleslawyer.execute.wasm.kernel import Bytes, Ints, Longs, Record, copy
from ruleslawyer.execute.wasm.runtime import hashed, here, mixed, place_among, random_below, registers
from ruleslawyer.execute.wasm.tables import Heap, Tally
from ruleslawyer.ir.layout import ACTION_SHIFT
from ruleslawyer.search.arena import Arena
from ruleslawyer.search.tree import Stepper, Tree, clock, credit, day, estimate, milestone, progress

_PATIENCE = 14  # layers without a better score, before the day is left
_LEAN_DAYS = 2  # days without a better score, before most passes are given up
_OUTCOMES = 3  # of one move
_NARROWEST, _WIDEST = 6, 256
_GROWTH = 0.4  # the power of the number of passes by which the beam widens
_CANDIDATES, _TURN_WORDS = 1 << 18, 1 << 22
_LOWEST = -(1 << 40)


class Candidates(Record):
    """Positions as a turn from a node. Only the few that are chosen become nodes themselves."""

    count: int
    ranking: Heap
    parents: Ints
    scores: Longs
    plans: Longs
    ends: Ints
    turns: Longs

    def __init__(self) -> None:
        self.ranking = Heap(_CANDIDATES)
        self.parents = Ints(_CANDIDATES)
        self.scores = Longs(_CANDIDATES)
        self.plans = Longs(_CANDIDATES)
        self.ends = Ints(_CANDIDATES + 1)
        self.turns = Longs(_TURN_WORDS)

    def add(self, tree: Tree, score: int) -> int:
        """Where the player stands; -1 if there is no room. It takes part once it is `ranked`."""
        n = self.count
        player = tree.player
        if n == _CANDIDATES or self.ends[n] + player.length > _TURN_WORDS:
            return -1
        self.parents[n] = player.node
        self.scores[n] = score
        self.plans[n] = milestone()
        copy(self.turns.after(self.ends[n]), player.turns, 8 * player.length)
        self.ends[n + 1] = self.ends[n] + player.length
        self.count = n + 1
        return n

    def rank(self, n: int) -> None:
        if n >= 0:
            self.ranking.push(self.scores[n] << 20 | random_below(1 << 20), n)

    def action(self, n: int) -> int:
        return self.turns[self.ends[n]] >> ACTION_SHIFT if self.ends[n + 1] > self.ends[n] else -1

    def node(self, tree: Tree, n: int) -> int:
        tree.visit(self.parents[n])
        turn = self.turns.after(self.ends[n])
        if self.ends[n + 1] > self.ends[n]:
            tree.player.make(turn[0], turn.after(2), turn[1])
        return tree.keep()


class Layers(Record):
    stepper: Stepper
    tree: Tree
    uses_hints: int
    layer: Candidates
    following: Candidates  # that begin the next day
    seen: Tally  # by a 64-bit fingerprint; two positions that share one cost at most a candidate
    used: Tally
    plans: Tally
    chosen: Ints
    spare: Ints
    days: Longs
    outcomes: Heap
    moods: Bytes
    top: int  # the best score among the `chosen`
    top_node: int
    best: int  # and that of the whole day
    best_node: int
    best_day: int

    def __init__(self, stepper: Stepper, uses_hints: int) -> None:
        self.stepper = stepper
        self.tree = stepper.tree
        self.uses_hints = uses_hints
        self.layer = Candidates()
        self.following = Candidates()
        self.seen = Tally(19)
        self.used = Tally(16)
        self.plans = Tally(12)
        self.chosen = Ints(4 * _WIDEST)
        self.spare = Ints(8 * _WIDEST)
        self.days = Longs(4 * _WIDEST)
        self.outcomes = Heap(64)
        self.moods = Bytes(registers.rolls)

    def _score(self) -> int:
        return max(_LOWEST + 1, min(-_LOWEST, progress() if self.uses_hints else -estimate()))

    def _day(self) -> int:
        return day() if self.uses_hints else clock()

    def dawn(self, nodes: Ints, count: int, width: int) -> int:
        """Fills `chosen` with the best of these, each start among them set up, and gives their number."""
        self.seen.reset()
        self.used.reset()
        for n in range(count):
            if self.tree.parents[nodes[n]] < 0:
                self._expand(nodes[n], 0)
            else:
                self.tree.visit(nodes[n])
                self.following.rank(self.following.add(self.tree, self._score()))
        return self._choose(self.following, 3 * width)

    def play_day(self, morning: Ints, count: int, width: int) -> int:
        """Fills `chosen` with the positions that begin the next day, and gives their number."""
        self.seen.reset()
        self.used.reset()
        for n in range(count):
            if random_below(10) < 7 or n == count - 1 and self.layer.count == 0:
                self.tree.visit(morning[n])
                self.layer.rank(self.layer.add(self.tree, self._score()))
        count = self._choose(self.layer, width)
        days = count
        for n in range(count):
            self.tree.visit(self.chosen[n])
            self.days[n] = self._day()
            self.seen.raised(hashed(here, registers.size))
        self.best = _LOWEST
        stale = 0
        while count and stale < _PATIENCE * (1 if self.following.count else 3 + width):
            stale += 1
            if self.top > self.best:
                self.best = self.top
                self.best_node = self.top_node
                self.best_day = self.days[0]
                stale = 0
            for n in range(count):
                self._expand(self.chosen[n], days)
            count = self._choose(self.layer, 0 if self.stepper.found else width)
        self.used.reset()
        return self._choose(self.following, 0 if self.stepper.found else 3 * width)

    def _expand(self, node: int, days: int) -> None:
        stepper = self.stepper
        outcomes = self.outcomes
        for move in range(stepper.open(node)):
            stepper.begin(move)
            highest = _LOWEST
            lowest = -_LOWEST
            while stepper.next():
                if self.seen.raised(hashed(here, registers.size)) > 1:
                    continue
                score = self._score()
                if score > highest and registers.forks:
                    copy(self.moods, registers.moods, registers.rolls)
                highest = max(highest, score)
                lowest = min(lowest, score)
                is_today = place_among(self._day(), self.days, days) >= 0
                n = (self.layer if is_today else self.following).add(self.tree, score)
                if n >= 0:
                    outcomes.push(score << 20 | random_below(1 << 20), 2 * n + is_today)
            if highest > lowest and registers.forks:
                credit(self.moods)
            for _ in range(min(_OUTCOMES, outcomes.count)):
                n = outcomes.pop()
                (self.layer if n & 1 else self.following).rank(n >> 1)
            outcomes.count = 0

    def _choose(self, pool: Candidates, width: int) -> int:
        """The best; last come crowded milestones, and a score that the same action has given before."""
        self.plans.reset()
        repeats = self.spare.after(4 * _WIDEST)
        count = 0
        crowded = 0
        repeated = 0
        while pool.ranking.count and count < width:
            n = pool.ranking.pop()
            if self.used.raised(mixed(pool.scores[n], 1) + pool.action(n)) > 1:
                repeats[repeated] = n
                repeated = min(width, repeated + 1)
            elif pool.plans[n] and self.plans.raised(pool.plans[n]) > max(2, width // 3):
                self.spare[crowded] = n
                crowded = min(width, crowded + 1)
            else:
                self.chosen[count] = n
                count += 1
        kept = 0
        self.top = _LOWEST
        for place in range(min(width, count + crowded + repeated)):
            n = self.chosen[place] if place < count else self.spare[place - count]
            if place >= count + crowded:
                n = repeats[place - count - crowded]
            node = pool.node(self.tree, n)
            if node >= 0:
                self.chosen[kept] = node
                kept += 1
            if node >= 0 and pool.scores[n] > self.top:
                self.top = pool.scores[n]
                self.top_node = node
        pool.count = 0
        pool.ranking.count = 0
        return kept


class Beam:
    """The passes, from some nodes of an arena. `best` has the highest score of each day, with its node."""

    def __init__(self, arena: Arena, layers: Layers, roots: Sequence[int]) -> None:
        self.arena, self.layers, self.roots = arena, layers, roots
        self.peak = _LOWEST  # the best score of all passes
        self.best: dict[int, tuple[int, int]] = {}
        self._passes = 0
        self._mornings: list[Sequence[int]] = []  # of the pass that got to the peak

    def run(self, limit: float, passes: float = float("inf")) -> None:
        while self.arena.goes_on(limit) and self._passes < passes:
            self._pass(limit)

    def _pass(self, limit: float) -> None:
        """From set-up, or from some morning of the best pass so far, while the days bring progress."""
        arena, layers = self.arena, self.layers
        self._passes += 1
        width = min(_WIDEST, int(_NARROWEST * self._passes**_GROWTH))
        lean_days = _LEAN_DAYS if self._passes % 4 else width + _LEAN_DAYS
        if self._mornings and self._passes % 3 != 1:
            mornings = self._mornings[: arena.rng.randint(1, len(self._mornings))]
        else:
            roots = arena.varied(self.roots)
            mornings = [layers.chosen.read(layers.dawn(arena.nodes(roots), len(roots), width))]
        peak, peak_day = _LOWEST, len(mornings)
        while mornings[-1] and arena.goes_on(limit) and len(mornings) - peak_day <= lean_days:
            count = layers.play_day(arena.nodes(mornings[-1]), len(mornings[-1]), width)
            if (top := layers.best) > peak:
                peak, peak_day = top, len(mornings)
            if top > self.best.get(layers.best_day, (_LOWEST,))[0]:
                self.best[layers.best_day] = top, layers.best_node
            mornings.append(layers.chosen.read(count))
        if peak >= self.peak:
            self.peak, self._mornings = peak, mornings[:peak_day]
