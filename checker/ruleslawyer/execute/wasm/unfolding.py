"""The kernel that keeps the pauses of one move, each once, and what follows from how they are linked."""

from ruleslawyer.execute.wasm.kernel import Bytes, Ints, Longs, Record, clear, copy
from ruleslawyer.execute.wasm.player import Player
from ruleslawyer.execute.wasm.runtime import MOST_DECISIONS, copy_words, here, registers
from ruleslawyer.execute.wasm.tables import InternTable

SINK = -1  # the target of a play that stops; a position is its number, and pause n is -2 - n
ENDLESS_MARK = 2  # left by a move that can come to a point from which it cannot end
_PAUSES, _EDGES, _BYTES = 1 << 20, 1 << 22, 1 << 27
_MOST_ENDS = 512  # of a move whose rolls are merged
_FINEST = 1 << 30  # the largest denominator of those


def _common(a: int, b: int) -> int:
    while b:
        rest = a % b
        a = b
        b = rest
    return a


class Unfolding(Record):
    pauses: InternTable
    parents: Ints
    loops: Ints  # the mark of the loop, at the head of a round
    firsts: Ints
    targets: Ints
    values: Longs
    weights: Longs  # 0 for a choice
    decision_ends: Ints  # the decisions since the parent
    decisions: Longs
    has_rounds: int
    is_full: int

    order: Ints  # the pauses that are on no cycle and after none, each after all that lead to it
    waiting: Ints
    masses: Longs
    ends: Ints
    shares: Longs
    end_count: int

    def __init__(self) -> None:
        self.pauses = InternTable(0, _PAUSES, _BYTES)
        self.parents = Ints(_PAUSES)
        self.loops = Ints(_PAUSES)
        self.firsts = Ints(_PAUSES + 1)
        self.targets = Ints(_EDGES)
        self.values = Longs(_EDGES)
        self.weights = Longs(_EDGES)
        self.decision_ends = Ints(_PAUSES + 1)
        self.decisions = Longs(_EDGES)
        self.order = Ints(_PAUSES)
        self.waiting = Ints(_PAUSES)
        self.masses = Longs(_PAUSES)
        self.ends = Ints(_MOST_ENDS)
        self.shares = Longs(_MOST_ENDS)

    def reset(self) -> None:
        if self.pauses.count:
            self.pauses.reset()
            self.has_rounds = 0

    def add(self, parent: int) -> int:
        """The move as it has just paused, as a target."""
        count = self.pauses.count
        size = registers.size + 8 * registers.saved
        number = self.pauses.add(here, size)
        first = self.firsts[count]
        options = registers.option_count
        taken = self.decision_ends[count]
        if number < 0 or max(first + options + 1, taken + registers.taken_count) > _EDGES:
            self.is_full = 1
        elif number == count:
            self.parents[number] = parent
            self.loops[number] = 0 if options else registers.loop
            self.has_rounds |= not options
            self.firsts[number + 1] = first + max(1, options)
            self.weights[first] = 0
            for n in range(options):
                self.values[first + n] = registers.options[n]
                self.weights[first + n] = registers.weights[n] if registers.weights.address else 0
            for n in range(registers.taken_count):
                self.decisions[taken + n] = registers.taken[n]
            self.decision_ends[number + 1] = taken + registers.taken_count
        return -2 - number

    def resume(self, pause: int, edge: int) -> None:
        size = self.pauses.size(pause)
        copy_words(here, self.pauses.get(pause), size)
        registers.epoch += 1
        registers.saved = (size - registers.size) >> 3
        registers.resuming = 1
        if not self.loops[pause]:
            registers.answer = self.values[edge]
            registers.taken[0] = self.values[edge]
            registers.taken_count = 1

    def write_turn(self, player: Player, move: int, pause: int) -> None:
        """Gives the player the turn that led to the pause and on to here."""
        count = registers.taken_count
        at = pause
        while at >= 0:
            count += self.decision_ends[at + 1] - self.decision_ends[at]
            at = self.parents[at]
        if count > MOST_DECISIONS:
            player.gave_up = 1
            return
        player.turns[0] = move
        player.turns[1] = count
        player.length = 2 + count
        count -= registers.taken_count
        copy(player.turns.after(2 + count), registers.taken, 8 * registers.taken_count)
        while pause >= 0:
            own = self.decision_ends[pause + 1] - self.decision_ends[pause]
            count -= own
            copy(player.turns.after(2 + count), self.decisions.after(self.decision_ends[pause]), 8 * own)
            pause = self.parents[pause]

    def _sort(self) -> int:
        """Fills `order` (Kahn's method), and gives its length. The pauses left out are still `waiting`."""
        count = self.pauses.count
        clear(self.waiting, 4 * count)
        for edge in range(self.firsts[count]):
            if self.targets[edge] < SINK:
                self.waiting[-2 - self.targets[edge]] += 1
        self.order[0] = 0
        length = 0 if self.waiting[0] else 1
        done = 0
        while done < length:
            for edge in range(self.firsts[self.order[done]], self.firsts[self.order[done] + 1]):
                following = -2 - self.targets[edge]
                if following >= 0:
                    self.waiting[following] -= 1
                    if self.waiting[following] == 0:
                        self.order[length] = following
                        length += 1
            done += 1
        return length

    def mark_loops(self) -> None:
        """Leaves the mark of each loop that may go in circles, for Python to judge."""
        count = self.pauses.count
        if self._sort() == count:
            return
        for pause in range(count):
            if self.waiting[pause]:
                registers.marks[self.loops[pause]] = 1
        can_end = Bytes.at(self.masses.address)
        clear(can_end, count)
        left = count
        before = 0
        while left and left != before:
            before = left
            for pause in range(count - 1, -1, -1):
                for edge in range(self.firsts[pause], self.firsts[pause + 1]):
                    if not can_end[pause] and (
                        self.targets[edge] >= SINK or can_end[-2 - self.targets[edge]]
                    ):
                        can_end[pause] = 1
                        left -= 1
        if left:
            registers.marks[ENDLESS_MARK] = 1

    def merge(self) -> int:
        """If the move is all rolls and has no cycle, fills `ends` and their `shares`, and says so."""
        count = self.pauses.count
        if self._sort() < count:
            return 0
        for n in range(count - 1, -1, -1):  # the denominator of each pause's chances
            pause = self.order[n]
            whole = 1
            for edge in range(self.firsts[pause], self.firsts[pause + 1]):
                if self.targets[edge] < SINK:
                    own = self.masses[-2 - self.targets[edge]]
                    whole = min(whole // _common(whole, own) * own, _FINEST)
            self.masses[pause] = whole * min(self._total(pause), _FINEST)
            if self.masses[pause] == 0 or self.masses[pause] >= _FINEST:
                return 0
        clear(self.masses.after(1), 8 * count - 8)
        self.end_count = 0
        for n in range(count):
            pause = self.order[n]
            unit = self.masses[pause] // self._total(pause)
            for edge in range(self.firsts[pause], self.firsts[pause + 1]):
                if not self._pass_on(self.targets[edge], unit * max(1, self.weights[edge])):
                    return 0
        common = 0
        for n in range(self.end_count):
            common = _common(common, self.shares[n])
        for n in range(self.end_count):
            self.shares[n] //= common
        return 1

    def _total(self, pause: int) -> int:
        """Of its weights: 0 for a choice, and 1 at the head of a round."""
        total = 1 if self.loops[pause] else 0
        for edge in range(self.firsts[pause], self.firsts[pause + 1]):
            total += min(self.weights[edge], _FINEST)
        return total

    def _pass_on(self, target: int, mass: int) -> int:
        if target < SINK:
            self.masses[-2 - target] += mass
            return 1
        for n in range(self.end_count):
            if self.ends[n] == target:
                self.shares[n] += mass
                return 1
        if self.end_count == _MOST_ENDS:
            return 0
        self.ends[self.end_count] = target
        self.shares[self.end_count] = mass
        self.end_count += 1
        return 1
