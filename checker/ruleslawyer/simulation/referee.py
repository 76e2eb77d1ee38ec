"""The kernel that runs the real plays: it asks the players, tells each what it sees, and keeps the score."""

from ruleslawyer.execute.wasm import runtime
from ruleslawyer.execute.wasm.kernel import Bytes, Longs, Record, clear, copy, imported, lowest_bit
from ruleslawyer.execute.wasm.player import SETUP_MOVE
from ruleslawyer.execute.wasm.runtime import copy_words, here, mixed, random_below, registers
from ruleslawyer.execute.wasm.tables import Cells, InternTable
from ruleslawyer.model.code import LOST, PLAYING, WON
from ruleslawyer.simulation.audit import Audit
from ruleslawyer.simulation.belief import Belief
from ruleslawyer.simulation.dice import FREE, LOG_WORDS, MOST_LUCK, RECORDING, desk
from ruleslawyer.simulation.labels import Labels
from ruleslawyer.simulation.minds import RANDOM, Mind
from ruleslawyer.simulation.stage import EXCLUDED, NOBODY, TOO_LONG, Stage, calmed
from ruleslawyer.simulation.study import Kept, Study

MOST_PLAYS = 1 << 16  # of one call
OUTCOME = 4  # words: the start; the status, seats and winners, at SEAT_BITS each; the teams; moves and date
SEAT_BITS, MOVE_BITS = 16, 24
_DEALS = 100  # tries at a start with every free cell picked at random


@imported("game")
def seated() -> int:
    raise NotImplementedError


@imported("game")
def in_team(team: int) -> int:
    raise NotImplementedError


@imported("game")
def date() -> int:
    raise NotImplementedError


class Counts(Record):
    """How often each row of numbers has come up."""

    rows: InternTable
    counts: Longs
    row: Longs

    def __init__(self, words: int) -> None:
        self.rows = InternTable(8 * words, MOST_PLAYS, 8 * words * MOST_PLAYS)
        self.counts = Longs(MOST_PLAYS + 1)
        self.row = Longs(words)

    def add(self) -> int:
        """Counts `row` once more, and gives its count."""
        number = self.rows.add(Bytes.at(self.row.address), self.rows.width)
        place = MOST_PLAYS if number < 0 else number
        self.counts[place] += 1
        return self.counts[place]

    def reset(self) -> None:
        clear(self.counts, 8 * self.rows.count)
        self.rows.reset()


class Referee(Record):
    """Python sets `longest`, `teams` and `to_study`, and then calls `prepare` and seats the players."""

    stage: Stage
    study: Study
    audit: Audit
    minds: Longs  # by seat
    free: Cells
    longest: int  # moves of a play
    teams: int
    to_study: int  # plays
    has_thinkers: int
    has_secrets: int  # that a thinking player has to guess at

    root: Longs
    marks: Bytes  # of the real play, while somebody thinks
    start: Bytes  # of the last play

    outcomes: Counts  # of the last call; the others add up over all calls
    clashes: Counts
    met: Longs  # by mark, the plays that left it
    met_unended: Longs  # those of them that came to no ending
    thoughts: int
    blind_thoughts: int  # those for which no position was found that fits

    def __init__(self, seats: int, is_opposed: int, most_options: int, most_saved: int) -> None:
        self.stage = Stage(seats, is_opposed, most_options, most_saved)
        self.minds = Longs(seats)
        self.root = Longs(self.stage.width >> 3)
        self.marks = Bytes(8 * registers.mark_words)
        self.start = Bytes(registers.size)
        self.outcomes = Counts(OUTCOME)
        self.clashes = Counts(2)
        self.met = Longs(8 * registers.mark_words)
        self.met_unended = Longs(8 * registers.mark_words)
        desk.shown = Longs(MOST_LUCK + 1)
        desk.log = Longs(LOG_WORDS + 2)

    def prepare(self, labels: Labels, free: Cells, varied: Cells, compared: Longs, count: int) -> None:
        self.study = Study(self.stage, labels)
        self.audit = Audit(varied, compared, count)
        self.free = free

    def seat(self, seat: int, kind: int, playouts: int, horizon: int, masks: Longs) -> None:
        self.minds[seat] = Mind(self.stage, kind, seat, playouts, horizon, masks).address
        self._mind(seat).root = self.root
        self.has_thinkers |= kind != RANDOM

    def screen(self, seat: int, unseen: Cells, stops: int) -> None:
        """From now on the seat's player has only its diary, of so many stops, to go by."""
        mind = self._mind(seat)
        mask = mind.masks.after(seat * (registers.size >> 3))
        mind.belief = Belief(self.stage, self.study.labels, seat, mask, unseen, stops)
        mind.root = Longs.at(0)
        self.has_secrets = 1

    def spell(self, kept: Kept) -> int:
        return self.study.spell(kept)

    def try_out(self, kept: Kept, seed: int) -> None:
        self.study.try_out(kept, seed)

    def _mind(self, seat: int) -> Mind:
        return Mind.at(self.minds[seat])

    def play(self, seed: int, first: int, count: int, starts: Bytes, choices: int) -> int:
        """Each play takes one of so many starts at random; with no `choices`, each has its own.

        It stops after a play that has left leads, and gives the number of plays begun.
        """
        self.outcomes.reset()
        for n in range(count):
            registers.random = mixed(mixed(mixed(seed, 1), first + n), 0)
            start = random_below(choices) if choices else n
            self._play(starts.after(start * registers.size), start)
            if self.audit.player.lead_length:
                return n + 1
        return count

    def _play(self, blank: Bytes, start: int) -> None:
        stage = self.stage
        self._deal(blank)
        dice = registers.random
        is_logged = self.has_thinkers or self.to_study or self.audit.count
        moves = self._play_slowly(blank) if is_logged else self._play_quickly()
        if stage.status == EXCLUDED:
            return
        self._count_clashes()
        if self.audit.count or self.audit.player.has_news():
            if not is_logged:
                stage.stand(self.start)
                registers.random = dice
                self._play_slowly(blank)
            stage.save(self.root)
            self.audit.review(self.start)
            stage.load(self.root)
        self._score(start, moves)

    def _deal(self, blank: Bytes) -> None:
        self.stage.stand(blank)
        if self.free.count:
            desk.mode = FREE
            self._stir(blank)
        copy_words(self.start, here, registers.size)

    def _stir(self, blank: Bytes) -> None:
        """Gives random values to the cells that the rules leave free: all at once, or else one by one."""
        free = self.free
        for _ in range(_DEALS):
            for cell in range(free.count):
                free.assign(cell, random_below(free.size(cell)))
            if self._is_allowed():
                return
        self.stage.stand(blank)
        for _ in range(4 * free.count):
            copy_words(Bytes.at(self.root.address), here, registers.size)
            cell = random_below(free.count)
            free.assign(cell, random_below(free.size(cell)))
            if not self._is_allowed():
                self.stage.stand(Bytes.at(self.root.address))

    def _is_allowed(self) -> int:
        copy_words(self.start, here, registers.size)
        is_allowed = runtime.allows()
        self.stage.stand(self.start)
        return is_allowed

    def _begin(self, mode: int) -> None:
        for word in range(registers.mark_words):
            Longs.at(registers.marks.address)[word] = 0
        registers.clash_count = 0
        self.stage.checks_claims = 1
        desk.mode = mode
        desk.pauses = mode == RECORDING

    def _play_quickly(self) -> int:
        self._begin(FREE)
        self.stage.act(SETUP_MOVE)
        return self.stage.play_out(self.longest)

    def _play_slowly(self, blank: Bytes) -> int:
        """Stops at every decision. It uses the dice just as `_play_quickly` does."""
        stage = self.stage
        for seat in range(stage.seats):
            self._mind(seat).begin(registers.random, blank)
        self._begin(RECORDING)
        desk.length = 0
        desk.shown_at = 0
        desk.shown_count = 0
        self._show(NOBODY, 0)
        self._tell(SETUP_MOVE)
        moves = 0
        while stage.status == PLAYING and (stage.site or moves < self.longest):
            if not stage.site:
                moves += 1
            self._tell(self._decided())
        if self.to_study and stage.status != EXCLUDED:
            self.to_study -= 1
        return moves

    def _show(self, decider: int, menu: int) -> None:
        for seat in range(self.stage.seats if self.has_secrets else 0):
            if self._mind(seat).belief.address:
                self._mind(seat).belief.observe(menu if seat == decider else 0)

    def _tell(self, option: int) -> None:
        for seat in range(self.stage.seats if self.has_secrets else 0):
            if self._mind(seat).belief.address:
                self._mind(seat).belief.hear(option)
        self.stage.act(option)

    def _decided(self) -> int:
        """A random option stands, unless it is a thinking player's: that one picks among all of its own."""
        stage = self.stage
        option = stage.any_option()
        seat = stage.decider(option)
        count = 0 if seat == NOBODY else stage.gather(seat)
        self._show(seat, stage.menu(count) if self.has_secrets else 0)
        if count < 2:
            return option
        if self.to_study:
            self.study.note_open(seat, count)
        if self._mind(seat).kind != RANDOM:
            option = self._thought(self._mind(seat), count)
        if self.to_study:
            self.study.note_taken(option)
        return option

    def _thought(self, mind: Mind, count: int) -> int:
        """All that is only imagined leaves no mark, and takes nothing from the real dice."""
        stage = self.stage
        stage.save(self.root)
        copy(self.marks, registers.marks, 8 * registers.mark_words)
        clashes = registers.clash_count
        random = registers.random
        desk.mode = FREE
        stage.checks_claims = 0
        clear(here, registers.size + 8 * registers.saved)  # so that no secret is left lying about
        option = mind.decide(stage.own, count)
        self.thoughts += 1
        if mind.belief.address and mind.belief.is_lost:
            self.blind_thoughts += 1
        stage.load(self.root)
        copy(registers.marks, self.marks, 8 * registers.mark_words)
        registers.clash_count = clashes
        registers.random = random
        desk.mode = RECORDING
        desk.shown_at = desk.shown_count
        stage.checks_claims = 1
        return option

    def _count_clashes(self) -> None:
        """Each new set of clashing rules is a finding of its own, and needs a lead."""
        for n in range(registers.clash_count):
            copy(self.clashes.row, registers.clashes.after(2 * n), 16)
            if self.clashes.add() == 1:
                self.audit.player.wanted[self.clashes.row[0]] = 1

    def _score(self, start: int, moves: int) -> None:
        stage = self.stage
        for word in range(registers.mark_words):
            marks = Longs.at(registers.marks.address)[word]
            while marks:
                mark = 8 * word + (lowest_bit(marks) >> 3)
                self.met[mark] += 1
                if stage.status != WON and stage.status != LOST:
                    self.met_unended[mark] += 1
                marks &= marks - 1
        status = TOO_LONG if stage.status == PLAYING else stage.status
        row = self.outcomes.row
        row[0] = start
        row[1] = (status << SEAT_BITS | seated()) << SEAT_BITS | stage.won_by()
        row[2] = 0
        for team in range(self.teams):
            row[2] |= calmed(in_team(team), 0) << team
        row[3] = calmed(date(), 0) << MOVE_BITS | moves
        self.outcomes.add()
