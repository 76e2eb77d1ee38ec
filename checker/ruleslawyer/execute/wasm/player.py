"""The kernel that makes moves, keeps the turns, and notices the marks that they leave.

A turn is kept as its move, its number of decisions and those decisions.
"""

from ruleslawyer.execute.wasm import runtime
from ruleslawyer.execute.wasm.kernel import Bytes, Longs, Record, clear, copy, imported, lowest_bit
from ruleslawyer.execute.wasm.runtime import (
    MOST_DECISIONS,
    PAUSED,
    RUNNING,
    UNSUPPORTED,
    copy_words,
    hashed,
    here,
    registers,
)
from ruleslawyer.ir.layout import ACTION_SHIFT
from ruleslawyer.model.code import PLAYING, STOPPED

SETUP_MOVE = -1
LEAD_HEAD = (
    5  # words before a lead's turns: its mark, node and detail, whether a move left it, and their length
)
_TURN_WORDS = 1 << 21
_LEAD_WORDS = 1 << 23
_ROUNDS_KEPT = 64


@imported("guide")
def value() -> int:
    """That of the question or the goal."""
    raise NotImplementedError


class Player(Record):
    node: int  # whose position the turns began at
    turns: Longs
    length: int
    last: int  # where the last turn begins
    rounds: int  # of `while` loops, after which a move is given up
    gave_up: int
    outgrown: int  # whether it has met something that only Python can work out
    recent: Longs  # stand for the latest rounds

    wanted: Bytes  # by mark; noticing one takes it off, unless it is `sticky`
    sticky: Bytes
    serial: int  # a mark is noticed once for each value of this
    noticed: Longs
    leads: Longs
    lead_length: int

    def __init__(self, rounds: int) -> None:
        self.rounds = rounds
        self.turns = Longs(_TURN_WORDS + MOST_DECISIONS + 2)
        self.recent = Longs(_ROUNDS_KEPT)
        self.wanted = Bytes(8 * registers.mark_words)
        self.sticky = Bytes(8 * registers.mark_words)
        self.noticed = Longs(8 * registers.mark_words)
        self.leads = Longs(_LEAD_WORDS)

    def stand(self, record: Bytes, node: int) -> None:
        copy_words(here, record, registers.size)
        registers.epoch += 1
        self.node = node
        self.length = 0

    def look(self, at_claims: int) -> int:
        """All that happens at a position: the claims, then the endings, then the moves that are open."""
        if at_claims:
            runtime.check_claims()
        status = runtime.status()
        registers.move_count = 0
        if status == PLAYING and not registers.stop:
            runtime.list_moves(-1)
            if registers.move_count == 0 and not registers.stop:
                registers.marks[registers.stuck] = 1
        if self.has_stopped():
            self.gave_up = 1
            registers.move_count = 0
            return STOPPED
        return status

    def has_stopped(self) -> int:
        """Whether what was just worked out is void. Play can go on afterwards."""
        stop = registers.stop
        registers.stop = RUNNING
        self.outgrown |= stop == UNSUPPORTED
        return stop

    def is_open(self, move: int) -> int:
        registers.move_count = 0
        if runtime.status() == PLAYING:
            runtime.list_moves(move >> ACTION_SHIFT)
        return (
            not self.has_stopped() and runtime.place_among(move, registers.moves, registers.move_count) >= 0
        )

    def begin(self, script: Longs, length: int) -> None:
        registers.script = script
        registers.script_length = length
        registers.taken_count = 0
        registers.saved = 0
        registers.rounds = self.rounds

    def attempt(self, move: int, script: Longs, length: int) -> int:
        """Makes a move without keeping the turn, and says whether play goes on."""
        self.begin(script, length)
        if registers.mode == runtime.LUCKY:
            registers.forks = 0
            clear(registers.moods, registers.rolls)
        stop = runtime.make(move)
        rounds = 0
        while stop == PAUSED:
            bits = hashed(here, registers.size + 8 * registers.saved)
            if runtime.place_among(bits, self.recent, min(rounds, _ROUNDS_KEPT)) >= 0:
                registers.marks[registers.loop] = 1  # it has come back to an earlier round
            self.recent[rounds % _ROUNDS_KEPT] = bits
            rounds += 1
            registers.resuming = 1
            stop = runtime.make(move)
        self.outgrown |= stop == UNSUPPORTED
        return stop == RUNNING

    def make(self, move: int, script: Longs, length: int) -> int:
        goes_on = self.attempt(move, script, length)
        self.last = self.length
        turn = self.turns.after(self.length)
        turn[0] = move
        turn[1] = registers.taken_count
        copy(turn.after(2), registers.taken, 8 * turn[1])
        self.length += 2 + turn[1]
        return goes_on and self.length < _TURN_WORDS

    def follow(self, record: Bytes, turns: Longs, length: int) -> None:
        """Plays as much of the turns as still fits, passing over the others."""
        self.stand(record, 0)
        self.outgrown = 0
        registers.mode = runtime.FAIR
        registers.random = 0
        before = self.leads
        at = 0
        while at < length:
            copy(before, here, registers.size)
            kept = self.length
            is_open = runtime.allows() if turns[at] == SETUP_MOVE else self.is_open(turns[at])
            self._return_to(before)
            if not (is_open and self.make(turns[at], turns.after(at + 2), turns[at + 1])):
                self._return_to(before)
                self.length = kept
            at += 2 + turns[at + 1]

    def _return_to(self, record: Longs) -> None:
        copy(here, record, registers.size)
        registers.epoch += 1

    def has_news(self) -> int:
        marks = Longs.at(registers.marks.address)
        wanted = Longs.at(self.wanted.address)
        for word in range(registers.mark_words):
            if marks[word] & wanted[word]:
                return 1
        return 0

    def notice(self, in_move: int) -> None:
        """Makes a lead of each wanted mark that has been left."""
        marks = Longs.at(registers.marks.address)
        wanted = Longs.at(self.wanted.address)
        for word in range(registers.mark_words):
            while marks[word] & wanted[word]:
                mark = 8 * word + (lowest_bit(marks[word] & wanted[word]) >> 3)
                self.wanted[mark] = self.sticky[mark]
                registers.marks[mark] = not self.sticky[mark]
                if not self.serial or self.noticed[mark] != self.serial:
                    self.noticed[mark] = self.serial
                    self.lead(mark, 0, in_move)

    def lead(self, mark: int, detail: int, in_move: int) -> None:
        if self.lead_length + LEAD_HEAD + self.length > _LEAD_WORDS:
            self.gave_up = 1
            return
        lead = self.leads.after(self.lead_length)
        lead[0] = mark
        lead[1] = self.node
        lead[2] = detail
        lead[3] = in_move
        lead[4] = self.length
        copy(lead.after(LEAD_HEAD), self.turns, 8 * self.length)
        self.lead_length += LEAD_HEAD + self.length
