"""The kernel that takes a play from one decision to the next: a move, or a choice within a move."""

from ruleslawyer.execute.wasm import runtime
from ruleslawyer.execute.wasm.kernel import Bytes, Longs, Record, imported
from ruleslawyer.execute.wasm.runtime import PAUSED, RUNNING, copy_words, here, mixed, random_below, registers
from ruleslawyer.model.code import PLAYING, STOPPED, WON
from ruleslawyer.simulation.dice import RECORDING, begin_turn, desk, logged

# Beside the endings' own: no move is left in a game that has no ending, a limit is passed, `assume` fails.
SPENT, TOO_LONG, EXCLUDED = range(STOPPED + 1, STOPPED + 4)
NOBODY = -1
WIN = 1000  # what a win is worth; a draw is worth half
ROUNDS = 10_000  # of loops in one move
_HEAD = 32  # bytes of a snapshot before the position


@imported("game")
def owner(move: int) -> int:
    """Seats are counted from 0. The players of a game without seats are seat 0 together."""
    raise NotImplementedError


@imported("game")
def mover() -> int:
    raise NotImplementedError


@imported("game")
def winners() -> int:
    """One bit for each seat."""
    raise NotImplementedError


def calmed(value: int, otherwise: int) -> int:
    """The value of one of the game's functions, unless that has met a fault."""
    stop = registers.stop
    registers.stop = RUNNING
    return otherwise if stop else value


class Stage(Record):
    status: int
    move: int  # the last one that was begun
    site: int  # of the choice that waits, or 0 at a position
    options: Longs
    count: int
    own: Longs  # the options that `gather` has found
    most_options: int
    seats: int
    is_opposed: int
    checks_claims: int
    width: int  # of a snapshot

    def __init__(self, seats: int, is_opposed: int, most_options: int, most_saved: int) -> None:
        self.seats = seats
        self.is_opposed = is_opposed
        self.most_options = most_options
        self.own = Longs(most_options)
        self.width = _HEAD + registers.size + 8 * most_saved

    def stand(self, position: Bytes) -> None:
        copy_words(here, position, registers.size)
        registers.epoch += 1
        registers.saved = 0
        self.site = 0

    def save(self, snapshot: Longs) -> None:
        """All that `act` needs. The options are not kept."""
        snapshot[0] = registers.saved
        snapshot[1] = registers.rounds
        snapshot[2] = self.move
        snapshot[3] = self.site
        copy_words(Bytes.at(snapshot.address + _HEAD), here, registers.size + 8 * registers.saved)

    def load(self, snapshot: Longs) -> None:
        registers.saved = snapshot[0]
        registers.rounds = snapshot[1]
        self.move = snapshot[2]
        self.site = snapshot[3]
        copy_words(here, Bytes.at(snapshot.address + _HEAD), registers.size + 8 * registers.saved)
        registers.epoch += 1

    def act(self, option: int) -> None:
        if self.site:
            registers.answer = logged(option) if desk.mode == RECORDING else option
            registers.resuming = 1
        else:
            if desk.mode == RECORDING:
                begin_turn(option)
            self.move = option
            registers.rounds = ROUNDS
        stop = runtime.make(self.move)
        while stop == PAUSED and registers.option_count == 0:  # at the head of a round
            registers.resuming = 1
            stop = runtime.make(self.move)
        self.site = 0
        if stop == RUNNING:
            self.look()
        elif stop == PAUSED:
            self.status = PLAYING
            self.site = desk.site
            self.options = registers.options
            self.count = registers.option_count
        elif stop == runtime.FAULT:
            self.status = STOPPED
        else:
            self.status = EXCLUDED if stop == runtime.EXCLUDED else TOO_LONG

    def look(self) -> None:
        if self.checks_claims:
            runtime.check_claims()
        status = runtime.status()
        if status == PLAYING and not registers.stop:
            registers.move_count = 0
            runtime.list_moves(-1)
            self.options = registers.moves
            self.count = registers.move_count
            if self.count == 0 and not registers.stop:
                registers.marks[registers.stuck] = 1
                status = STOPPED if registers.stuck else SPENT
        self.status = TOO_LONG if registers.stop else status
        registers.stop = RUNNING

    def any_option(self) -> int:
        return self.options[random_below(self.count)]

    def play_out(self, longest: int) -> int:
        """Goes on at random, and gives the number of moves."""
        pauses = desk.pauses
        desk.pauses = 0
        moves = 0
        while self.status == PLAYING and moves < longest:
            self.act(self.any_option())
            moves += 1
        desk.pauses = pauses
        return moves

    def decider(self, option: int) -> int:
        if self.site:
            return NOBODY if desk.is_tied else mover()
        return calmed(owner(option), NOBODY)

    def gather(self, seat: int) -> int:
        """Lists the seat's options in `own`, and gives their number."""
        count = 0
        for n in range(self.count):
            if self.decider(self.options[n]) == seat:
                self.own[count] = self.options[n]
                count += 1
        return count

    def menu(self, count: int) -> int:
        """Stands for the options that were gathered, and is never 0."""
        bits = self.site
        for n in range(count):
            bits = mixed(bits + 1, self.own[n])
        return bits | 1

    def won_by(self) -> int:
        return calmed(winners(), 0) if self.status == WON else 0

    def worth(self, seat: int, won_by: int) -> int:
        """Of the play as it stands. Where seats are opposed, one that nobody has won is worth a draw."""
        if won_by >> seat & 1:
            return WIN
        return WIN // 2 if self.is_opposed and won_by == 0 else 0
