"""The kernel for random play, which keeps going back to the positions where something is seldom so.

A fact is one byte of the position with one value. For each fact that has come about, a position is kept.
"""

from ruleslawyer.execute.wasm import runtime
from ruleslawyer.execute.wasm.function import FIRST_PARAMETER
from ruleslawyer.execute.wasm.kernel import Bytes, Ints, Longs, Record, clear, copy, lowest_bit, square_root
from ruleslawyer.execute.wasm.player import SETUP_MOVE, Player
from ruleslawyer.execute.wasm.runtime import are_equal, hashed, here, mixed, random_below, registers
from ruleslawyer.execute.wasm.tables import Cells
from ruleslawyer.ir.layout import ACTION_SHIFT
from ruleslawyer.search.tree import Tree

LEFT_UPWARDS, LEFT_DOWNWARDS = 1, 2
_EPISODE = 40  # moves
_ENOUGH_LEADS = 1 << 12  # words, after which Python has a look
_MOST_FOCUS = 1 << 12
_MOVE_MORE, _MOVE_LESS, _OTHER_LUCK = 0, 1, 2
_EAGER = 200  # comparisons for one check, after which only some chances are taken


class RandomWalk(Record):
    tree: Tree
    player: Player
    before: Bytes
    after: Bytes
    moves: int  # made so far

    hits: Ints  # by fact
    holders: Ints  # by fact, a node
    left: Bytes  # by fact, which ways it has been left
    facts: Ints
    fact_count: int
    taken: Ints  # by action
    weights: Longs
    firsts: Ints

    roots: Ints
    root_count: int
    focus: Ints  # nodes that half of all episodes start from
    focus_count: int

    varied: Cells  # of the settings; what a step does is compared with what it would under another value
    orders: Longs  # how many `order` marks there are, and then those
    due: Ints
    unvaried: Bytes
    is_thorough: int  # whether every chance to compare is taken
    compared: Ints  # by mark; -1 while it is not to be compared

    def __init__(self, tree: Tree, varied: Cells, orders: Longs) -> None:
        self.tree = tree
        self.player = tree.player
        self.before = Bytes(registers.size)
        self.after = Bytes(registers.size)
        self.hits = Ints(256 * registers.size)
        self.holders = Ints(256 * registers.size)
        self.left = Bytes(256 * registers.size)
        self.facts = Ints(256 * registers.size)
        self.taken = Ints(registers.actions)
        self.weights = Longs(registers.actions)
        self.firsts = Ints(registers.actions + 1)
        self.roots = Ints(_MOST_FOCUS)
        self.focus = Ints(_MOST_FOCUS)
        self.varied = varied
        self.orders = orders
        self.due = Ints(varied.count + orders[0])
        self.unvaried = Bytes(registers.size)
        self.compared = Ints(8 * registers.mark_words)

    def add_root(self, root: int) -> None:
        self.roots[self.root_count] = root
        self.root_count = min(self.root_count + 1, _MOST_FOCUS - 1)

    def add_focus(self, node: int) -> None:
        self.focus[self.focus_count] = node
        self.focus_count = min(self.focus_count + 1, _MOST_FOCUS - 1)

    def retrace(self, root: int, turns: Longs, length: int) -> int:
        """Plays a known line, keeps each of its positions, and gives the last."""
        self.tree.visit(root)
        registers.mode = runtime.FAIR
        self.is_thorough = 1
        at = 0
        while at < length and self._step(turns[at], turns.after(at + 2), turns[at + 1]):
            self.tree.keep()
            self._look()
            at += 2 + turns[at + 1]
        self.is_thorough = 0
        return self.player.node

    def vary(self, root: int, turns: Longs, length: int, count: int) -> None:
        """Plays a known line of so many turns with a few changes, leaving out what is then not open."""
        self.tree.visit(root)
        registers.mode = runtime.FAIR
        odds = 1 + count // (1 + random_below(3))
        at = 2 + turns[1]
        goes_on = self._step(SETUP_MOVE, turns.after(2), turns[1])
        while goes_on and at < length:
            self._look()
            change = random_below(3 * odds)
            if registers.move_count == 0:
                return
            if change == _MOVE_MORE:
                goes_on = self._step(self._pick(), registers.taken, 0)
                continue
            if (
                change != _MOVE_LESS
                and runtime.place_among(turns[at], registers.moves, registers.move_count) >= 0
            ):
                goes_on = self._step(
                    turns[at], turns.after(at + 2), 0 if change == _OTHER_LUCK else turns[at + 1]
                )
            at += 2 + turns[at + 1]
        if goes_on:
            self._look()

    def try_moves(self, node: int, times: int) -> None:
        """Makes so many moves from the one position."""
        for _ in range(times):
            self._episode(node, 2)

    def run(self, moves: int) -> None:
        end = self.moves + moves
        while self.moves < end and self.player.lead_length < _ENOUGH_LEADS:
            node = self._origin()
            self._episode(node if node < self.tree.count else 0, _EPISODE)  # a search may have dropped it

    def play(self, moves: int, longest: int) -> None:
        """Plain random play: every open move is as likely, and nothing is kept."""
        player = self.player
        registers.mode = runtime.FAIR
        while self.moves < moves:
            self.tree.visit(self.roots[random_below(self.root_count)])
            move = SETUP_MOVE
            for _ in range(longest):
                self.moves += 1
                if not player.attempt(move, registers.taken, 0):
                    break
                player.look(1)
                if registers.move_count == 0:
                    break
                move = registers.moves[random_below(registers.move_count)]

    def wander(self, root: int, moves: int) -> int:
        """One long play. Gives a late node at which the game goes on, or -1."""
        self.tree.visit(root)
        registers.mode = runtime.FAIR
        node = -1
        move = SETUP_MOVE
        for n in range(moves):
            if not self._step(move, registers.taken, 0):
                break
            self._look()
            if registers.move_count == 0:
                break
            if n % _EPISODE == 0:
                node = self.tree.keep()
            move = self._pick()
        return node

    def _origin(self) -> int:
        if self.focus_count and (random_below(2) or self.root_count == 0):
            return self.focus[random_below(self.focus_count)]
        if self.fact_count == 0 or random_below(8) == 0:
            root = self.roots[random_below(self.root_count)]
            return self.tree.stirred(root) if 2 * self.tree.count < self.tree.capacity else root
        rarest = self.facts[random_below(self.fact_count)]
        for _ in range(random_below(12)):
            other = self.facts[random_below(self.fact_count)]
            if self.hits[other] < self.hits[rarest]:
                rarest = other
        self.hits[rarest] += 1
        return self.holders[rarest]

    def _episode(self, node: int, length: int) -> None:
        self.tree.visit(node)
        registers.mode = runtime.LUCKY if random_below(2) else runtime.FAIR
        if self.tree.parents[node] < 0 and not self._step(SETUP_MOVE, registers.taken, 0):
            return
        move = SETUP_MOVE
        for n in range(length):
            self._look()
            if registers.move_count == 0 or n == length - 1:
                return
            is_habit = runtime.place_among(move, registers.moves, registers.move_count) >= 0
            if not is_habit or random_below(10) >= 3:
                move = self._pick()
            if not self._step(move, registers.taken, 0):
                return

    def _pick(self) -> int:
        """An action first, favouring those seldom taken, and then its arguments."""
        actions = 0
        for n in range(registers.move_count):
            action = registers.moves[n] >> ACTION_SHIFT
            if n == 0 or action != registers.moves[n - 1] >> ACTION_SHIFT:
                self.firsts[actions] = n
                self.weights[actions] = (1 << 20) // square_root(16 + self.taken[action])
                actions += 1
        self.firsts[actions] = registers.move_count
        place = runtime.weighted_place(self.weights, actions)
        move = registers.moves[self.firsts[place] + random_below(self.firsts[place + 1] - self.firsts[place])]
        self.taken[move >> ACTION_SHIFT] += 1
        return move

    def _look(self) -> None:
        player = self.player
        self.moves += 1
        status = player.look(1)
        player.notice(0)
        count = self._list_due()
        if count:
            self._relook(status, count)

    def _step(self, move: int, script: Longs, length: int) -> int:
        player = self.player
        copy(self.before, here, registers.size)
        goes_on = player.make(move, script, length)
        player.notice(1)
        for n in range(self._list_due()):
            if self.due[n] < self.varied.count:
                self._reread(self.due[n], goes_on)
            else:
                self._reorder(self.orders[1 + self.due[n] - self.varied.count])
        if goes_on:
            self._note_facts(move == SETUP_MOVE)
        return goes_on

    def _note_facts(self, is_setup: int) -> None:
        old = Longs.at(self.before.address)
        new = Longs.at(here.address)
        for word in range(registers.size >> 3):
            changed = -1 if is_setup else old[word] ^ new[word]
            while changed:
                byte = lowest_bit(changed) >> 3
                changed &= -1 ^ 255 << 8 * byte
                offset = 8 * word + byte
                if not is_setup:
                    way = LEFT_UPWARDS if here[offset] ^ 128 > self.before[offset] ^ 128 else LEFT_DOWNWARDS
                    self.left[256 * offset + self.before[offset]] |= way
                self._note(256 * offset + here[offset])

    def _note(self, fact: int) -> None:
        """A holder gives way to one that comes sooner and, ever more seldom, to any other."""
        tree = self.tree
        hits = self.hits[fact]
        is_sooner = hits < 1000 and tree.depth() < tree.depths[self.holders[fact]]
        is_better = hits == 0 or 2 * tree.count < tree.capacity and (is_sooner or random_below(2 * hits) == 0)
        node = tree.keep() if is_better else -1
        if node >= 0:
            self.holders[fact] = node
            if hits == 0:
                self.facts[self.fact_count] = fact
                self.fact_count += 1
        if hits or node >= 0:
            self.hits[fact] = hits + 1

    # Comparisons. They only suggest: Python decides whether the two runs really differ.

    def _list_due(self) -> int:
        """Fills `due` with the varied cells that have just been read, and then the orders met."""
        count = 0
        for n in range(self.varied.count + self.orders[0]):
            is_cell = n < self.varied.count
            mark = (
                FIRST_PARAMETER + self.varied.number(n) if is_cell else self.orders[1 + n - self.varied.count]
            )
            if registers.marks[mark]:
                registers.marks[mark] = 0
                times = self.compared[mark]
                if times >= 0 and (self.is_thorough or random_below(min(16, 1 + times // _EAGER)) == 0):
                    self.compared[mark] = times + 1
                    self.due[count] = n
                    count += 1
        return count

    def _vary(self, cell: int) -> None:
        """Gives it another value."""
        copy(self.unvaried, here, registers.size)
        place = random_below(self.varied.size(cell))
        self.varied.assign(cell, place)
        if are_equal(here, self.unvaried, registers.size):
            self.varied.assign(cell, (place + 1) % self.varied.size(cell))

    def _seen(self, status: int) -> int:
        return mixed(hashed(Bytes.at(registers.moves.address), 8 * registers.move_count), status)

    def _relook(self, status: int, count: int) -> None:
        seen = self._seen(status)
        clashes = registers.clash_count
        copy(self.before, here, registers.size)
        for n in range(count):
            if self.due[n] >= self.varied.count:
                break  # an order that some search has met
            self._vary(self.due[n])
            if self._seen(self.player.look(0)) != seen:
                self._report(FIRST_PARAMETER + self.varied.number(self.due[n]), 0)
            self._return_to(self.before, clashes)
        self.player.look(0)
        self._return_to(self.before, clashes)

    def _report(self, mark: int, in_move: int) -> None:
        self.compared[mark] = -1
        self.player.lead(mark, 1, in_move)

    def _return_to(self, record: Bytes, clashes: int) -> None:
        """And forgets all marks since, which no real play has left."""
        copy(here, record, registers.size)
        registers.epoch += 1
        registers.clash_count = clashes
        clear(registers.marks, 8 * registers.mark_words)

    def _again(self) -> int:
        """Makes the last move once more from `here`, with the same decisions as far as they fit."""
        turn = self.player.turns.after(self.player.last)
        return self.player.attempt(turn[0], turn.after(2), turn[1])

    def _reread(self, cell: int, went_on: int) -> None:
        clashes = registers.clash_count
        row = self.varied.rows.after(5 * cell + 1)
        copy(self.after, here, registers.size)
        self._return_to(self.before, clashes)
        self._vary(cell)
        goes_on = self._again()
        copy(here.after(row[1]), self.after.after(row[1]), row[2])
        if goes_on != went_on or goes_on and not are_equal(here, self.after, registers.size):
            self._report(FIRST_PARAMETER + self.varied.number(cell), 1)
        self._return_to(self.after, clashes)

    def _reorder(self, mark: int) -> None:
        clashes = registers.clash_count
        seed = registers.random
        copy(self.after, here, registers.size)
        registers.trial = mark
        ends = 0
        for swapping in range(2):
            self._return_to(self.before, clashes)
            registers.random = seed
            registers.swapping = swapping
            registers.carried = 0
            ends ^= mixed(hashed(here, registers.size), registers.carried) if self._again() else 1
        registers.trial = 0
        if ends:
            self._report(mark, 1)
        self._return_to(self.after, clashes)
