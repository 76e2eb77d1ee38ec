"""The kernel that goes over a finished play again, for the faults that only a comparison shows.

It also makes a lead of each mark that is wanted, since nothing is reported until Python has replayed it.
"""

from ruleslawyer.execute.wasm.function import FIRST_PARAMETER
from ruleslawyer.execute.wasm.kernel import Bytes, Longs, Record, clear, copy
from ruleslawyer.execute.wasm.player import Player
from ruleslawyer.execute.wasm.runtime import are_equal, hashed, here, mixed, registers
from ruleslawyer.execute.wasm.tables import Cells
from ruleslawyer.model.code import WON
from ruleslawyer.simulation.dice import LOG_WORDS, SCRIPTED, desk
from ruleslawyer.simulation.stage import NOBODY, ROUNDS, calmed, owner, winners

_SWAPS = 6  # tries of an order, each of which may pick another occasion or other members


class Audit(Record):
    player: Player
    varied: Cells  # of the readings and unknowns
    marks: Longs  # for each varied cell the mark of its parameter, and then each `order` mark
    count: int  # of those
    due: Bytes
    differs: Bytes  # by mark, in this play
    wanted: Bytes  # by mark, whether a difference is to become a lead
    real: Bytes  # the marks that the play left
    before: Bytes
    after: Bytes
    choosers: int

    def __init__(self, varied: Cells, marks: Longs, count: int) -> None:
        self.player = Player(ROUNDS)
        self.varied = varied
        self.marks = marks
        self.count = count
        self.due = Bytes(count)
        self.differs = Bytes(8 * registers.mark_words)
        self.wanted = Bytes(8 * registers.mark_words)
        self.real = Bytes(8 * registers.mark_words)
        self.before = Bytes(registers.size)
        self.after = Bytes(registers.size)

    def review(self, start: Bytes) -> None:
        """Afterwards the mark of an order or a parameter says that another would have changed the play."""
        player = self.player
        copy(self.real, registers.marks, 8 * registers.mark_words)
        clear(self.differs, 8 * registers.mark_words)
        desk.mode = SCRIPTED
        player.stand(start, 0)
        self._return_to(start)
        at = 0
        while at < desk.length and desk.length < LOG_WORDS:
            turn = desk.log.after(at)
            if not self._move(turn):
                break
            self._look()
            at += 2 + turn[1]
        copy(registers.marks, self.real, 8 * registers.mark_words)
        for n in range(self.count):
            registers.marks[self.marks[n]] = self.differs[self.marks[n]]

    def _return_to(self, record: Bytes) -> None:
        copy(here, record, registers.size)
        registers.epoch += 1
        registers.clash_count = 0
        clear(registers.marks, 8 * registers.mark_words)

    def _note_due(self) -> None:
        for n in range(self.count):
            read = FIRST_PARAMETER + self.varied.number(n) if n < self.varied.count else self.marks[n]
            self.due[n] = registers.marks[read]

    def _is_due(self, n: int) -> int:
        return self.due[n] and not self.differs[self.marks[n]]

    def _report(self, n: int, in_move: int) -> None:
        self.differs[self.marks[n]] = 1
        if self.wanted[self.marks[n]]:
            self.player.lead(self.marks[n], self.varied.number(n) if n < self.varied.count else 0, in_move)

    def _move(self, turn: Longs) -> int:
        copy(self.before, here, registers.size)
        desk.choosers = 0
        goes_on = self.player.make(turn[0], turn.after(2), turn[1])
        self.choosers = desk.choosers
        self.player.notice(1)
        self._note_due()
        copy(self.after, here, registers.size)
        for n in range(self.count):
            if self._is_due(n) and (
                self._reread(n, turn, goes_on) if n < self.varied.count else self._reorder(n, turn)
            ):
                self._report(n, 1)
        self._return_to(self.after)
        return goes_on

    def _vary(self, cell: int, place: int) -> int:
        """Whether that is another value than the play has."""
        self._return_to(self.before)
        self.varied.assign(cell, place)
        return not are_equal(here, self.before, registers.size)

    def _reread(self, cell: int, turn: Longs, went_on: int) -> int:
        row = self.varied.rows.after(5 * cell + 1)
        for place in range(self.varied.size(cell)):
            if self._vary(cell, place):
                desk.choosers = 0
                goes_on = self.player.attempt(turn[0], turn.after(2), turn[1])
                copy(here.after(row[1]), self.after.after(row[1]), row[2])
                is_same = are_equal(here, self.after, registers.size) and desk.choosers == self.choosers
                if goes_on != went_on or goes_on and not is_same:
                    return 1
        return 0

    def _reorder(self, n: int, turn: Longs) -> int:
        registers.trial = self.marks[n]
        ends = 0
        for _ in range(_SWAPS):
            seed = mixed(registers.random, 1)
            for swapping in range(2):
                self._return_to(self.before)
                registers.random = seed
                registers.swapping = swapping
                registers.carried = 0
                goes_on = self.player.attempt(turn[0], turn.after(2), turn[1])
                ends ^= mixed(hashed(here, registers.size), registers.carried) if goes_on else 1
            if ends:
                break
        registers.trial = 0
        return ends != 0

    def _look(self) -> None:
        seen = self._seen(1)
        self.player.notice(0)
        self._note_due()
        copy(self.before, here, registers.size)
        for n in range(self.varied.count):
            for place in range(self.varied.size(n) if self.due[n] else 0):
                if self._is_due(n) and self._vary(n, place) and self._seen(0) != seen:
                    self._report(n, 0)
        self._return_to(self.before)

    def _seen(self, at_claims: int) -> int:
        """Stands for the status, the winners, and the open moves with their owners."""
        status = self.player.look(at_claims)
        if status == WON:
            return -1 - calmed(winners(), 0)
        bits = status
        for n in range(registers.move_count):
            bits = mixed(mixed(bits + 1, registers.moves[n]), calmed(owner(registers.moves[n]), NOBODY))
        return bits
