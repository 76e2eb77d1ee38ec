"""The kernel that imagines positions which agree with all that one seat has seen.

It keeps a diary of what the seat saw at each stop of the play, and one guess at the hidden luck so far. A
guess counts only if replaying it from the set-up gives the whole diary again, so no card is ever lost or
doubled. Local search mends a guess that the diary has overtaken, and a random walk varies a good one.

`observe` alone reads the real position, and only through the seat's mask.
"""

from ruleslawyer.execute.wasm.kernel import Bytes, Ints, Longs, Record, copy
from ruleslawyer.execute.wasm.runtime import copy_words, here, place_among, random_below, registers
from ruleslawyer.execute.wasm.tables import Cells
from ruleslawyer.model.code import PLAYING
from ruleslawyer.simulation.dice import AFRESH, FREE, MOST_LUCK, REPLAYING, desk, hidden_luck
from ruleslawyer.simulation.labels import Labels
from ruleslawyer.simulation.stage import Stage

MOST_VALUES = 4096  # that a cell without a starting value is tried with
_STOP = 1 << 24  # of rank, for each stop that a guess gets to
_MENDING, _MENDING_AGAIN = 20_000, 1000  # tries for one decision, and after those have failed
_MOST_CLUES = 96


class Guess(Record):
    luck: Longs
    ends: Ints  # by stop, how much luck came before it
    positions: Bytes  # by stop, unless that lies within a move
    reached: int  # the last stop that it got to
    rank: int
    clues: Longs  # values that have to do with where it went wrong
    clue_count: int

    def __init__(self, stops: int) -> None:
        self.luck = Longs(MOST_LUCK)
        self.ends = Ints(stops + 1)
        self.positions = Bytes(stops * registers.size)
        self.clues = Longs(_MOST_CLUES)

    def position(self, stop: int) -> Bytes:
        return self.positions.after(stop * registers.size)

    def add_clue(self, value: int) -> None:
        if self.clue_count < _MOST_CLUES:
            self.clues[self.clue_count] = value
            self.clue_count += 1

    def take(self, other: "Guess", first: int) -> None:
        """Becomes the other, which differs from that stop on."""
        start = self.ends[first]
        stops = other.reached + 1 - first
        copy(self.luck.after(start), other.luck.after(start), 8 * (other.ends[other.reached] - start))
        copy(self.ends.after(first), other.ends.after(first), 4 * stops)
        copy(self.position(first), other.position(first), stops * registers.size)
        copy(self.clues, other.clues, 8 * other.clue_count)
        self.clue_count = other.clue_count
        self.reached = other.reached
        self.rank = other.rank


class Belief(Record):
    stage: Stage
    labels: Labels
    seat: int
    mask: Longs  # all ones where the seat sees the position
    unseen: Cells  # those with no starting value that it does not see
    places: Longs  # 0, 1, 2 and so on
    blank: Longs  # the state before set-up, as far as the settings give it

    capacity: int
    stops: int
    views: Longs  # the diary: this and the next four go by stop
    sites: Longs
    menus: Longs  # the seat's own options, where it had to decide
    rolls: Longs  # how many had been shown
    taken: Longs

    kept: Guess
    trial: Guess
    wishes: Longs
    is_lost: int
    snapshot: Longs  # of where `kept` ends

    def __init__(
        self, stage: Stage, labels: Labels, seat: int, mask: Longs, unseen: Cells, stops: int
    ) -> None:
        self.stage = stage
        self.labels = labels
        self.seat = seat
        self.mask = mask
        self.unseen = unseen
        self.places = Longs(MOST_VALUES + 1)
        for n in range(MOST_VALUES + 1):
            self.places[n] = n
        self.capacity = stops
        self.views = Longs(stops * (registers.size >> 3))
        self.sites = Longs(stops)
        self.menus = Longs(stops)
        self.rolls = Longs(stops)
        self.taken = Longs(stops)
        self.kept = Guess(stops)
        self.trial = Guess(stops)
        self.wishes = Longs(MOST_LUCK)
        self.snapshot = Longs(stage.width >> 3)

    def forget(self, blank: Bytes) -> None:
        self.blank = Longs.at(blank.address)
        self.stops = 0
        self.kept.reached = 0
        self.is_lost = 0

    def _view(self, stop: int) -> Longs:
        return self.views.after(stop * (registers.size >> 3))

    def observe(self, menu: int) -> None:
        stop = self.stops
        self.stops += 1
        if stop < self.capacity:
            for n in range(registers.size >> 3):
                self._view(stop)[n] = Longs.at(here.address)[n] & self.mask[n]
            self.sites[stop] = self.stage.site
            self.menus[stop] = menu
            self.rolls[stop] = desk.shown_at

    def hear(self, option: int) -> None:
        if self.stops <= self.capacity:
            self.taken[self.stops - 1] = option

    def catch_up(self) -> int:
        """Whether it has found a guess that fits the whole diary."""
        if self.stops > self.capacity:
            return 0
        self._wish_the_same()
        self._try(self.kept.reached, -_STOP)
        for _ in range(_MENDING_AGAIN if self.is_lost else _MENDING):
            if self.kept.rank == self._full_rank():
                break
            self._mend()
        self.is_lost = self.kept.rank != self._full_rank()
        return not self.is_lost

    def imagine(self, changes: int) -> None:
        """Puts a position that fits on the stage, after trying so many changes to the guess."""
        for _ in range(changes if self._luck_count() else 0):
            self._wish_the_same()
            first = self._wish(random_below(self._luck_count()), AFRESH)
            while random_below(4) == 0:  # some luck can only change together, such as dice with a known sum
                first = min(first, self._wish(random_below(self._luck_count()), AFRESH))
            self._try(self._stop_before(first), self.kept.rank)
        self.stage.load(self.snapshot)

    def _full_rank(self) -> int:
        return (self.stops - 1) * _STOP

    def _luck_count(self) -> int:
        return self.kept.ends[self.kept.reached]

    def _wish_the_same(self) -> None:
        copy(self.wishes, self.kept.luck, 8 * self._luck_count())
        desk.spare = AFRESH

    def _wish(self, place: int, value: int) -> int:
        desk.spare = self.kept.luck[place]
        self.wishes[place] = value
        return place

    def _stop_before(self, place: int) -> int:
        stop = self.kept.reached
        while stop and self.kept.ends[stop] > place:
            stop -= 1
        return stop

    def _mend(self) -> None:
        """Changes some luck, mostly the latest, to a clue or to anything."""
        kept = self.kept
        count = self._luck_count()
        if count == 0:
            return
        latest = kept.ends[kept.reached - 1]
        low = latest if latest < count and random_below(3) else 0
        value = kept.clues[random_below(kept.clue_count)] if kept.clue_count and random_below(4) else AFRESH
        self._wish_the_same()
        first = self._wish(low + random_below(count - low), value)
        holder = place_among(value, kept.luck, first)
        if holder >= 0 and random_below(2):  # the card may have been dealt to somebody else before
            self.wishes[holder] = desk.spare
            first = holder
        while random_below(4) == 0:
            first = min(first, self._wish(low + random_below(count - low), AFRESH))
        self._try(self._stop_before(first), kept.rank)

    def _try(self, first: int, least: int) -> None:
        """Replays the wishes from the move that this stop lies in, and keeps a result of that rank."""
        while self.sites[first]:
            first -= 1
        desk.mode = REPLAYING
        desk.wishes = self.wishes
        desk.luck = self.trial.luck
        desk.luck_count = self.kept.ends[first]
        desk.shown_at = self.rolls[first]
        self.trial.rank = self._replay(first)
        desk.mode = FREE
        if self.trial.rank >= least:
            self.kept.take(self.trial, first)
            if self.kept.rank == self._full_rank():
                self.stage.save(self.snapshot)

    def _replay(self, stop: int) -> int:
        stage = self.stage
        trial = self.trial
        trial.clue_count = 0
        if stop:
            stage.stand(self.kept.position(stop))
            stage.look()
        while True:
            trial.reached = stop
            trial.ends[stop] = desk.luck_count
            copy_words(trial.position(stop), here, registers.size)
            desk.wish_at = self.kept.ends[stop]
            desk.wish_end = self.kept.ends[stop + 1] if stop < self.kept.reached else 0
            if stop == 0:
                self._lay_out()
            else:
                misses = self._misses(stop)
                if misses:
                    self._add_clues(stop - 1)
                    return stop * _STOP - 1 - misses
                if stop == self.stops - 1:
                    return stop * _STOP
                if place_among(self.taken[stop], stage.options, stage.count) < 0:
                    self._add_clues(stop)
                    return stop * _STOP - 1
            stage.act(self.taken[stop])
            stop += 1

    def _lay_out(self) -> None:
        self.stage.stand(Bytes.at(self.blank.address))
        for n in range(registers.size >> 3):
            Longs.at(here.address)[n] = self.views[n] | self.blank[n] & (self.mask[n] ^ -1)
        for cell in range(self.unseen.count):
            self.unseen.assign(cell, hidden_luck(self.places, Longs.at(0), self.unseen.size(cell)))

    def _misses(self, stop: int) -> int:
        """In how many ways the stage is not what the seat saw."""
        stage = self.stage
        view = self._view(stop)
        misses = 0
        for word in range(registers.size >> 3):
            differing = Longs.at(here.address)[word] & self.mask[word] ^ view[word]
            for byte in range(8 if differing else 0):
                if differing >> 8 * byte & 255:
                    misses += 1
                    self.trial.add_clue(view[word] >> 8 * byte & 255)
                    self.trial.add_clue(self.labels.first_index(8 * word + byte))
                    self.trial.add_clue(self.labels.last_index(8 * word + byte))
        if stage.status != PLAYING or stage.site != self.sites[stop] or desk.shown_at != self.rolls[stop]:
            return misses + 1
        if self.menus[stop] and stage.menu(stage.gather(self.seat)) != self.menus[stop]:
            return misses + 1
        return misses

    def _add_clues(self, stop: int) -> None:
        for n in range(1, self.labels.spell(self.sites[stop], self.taken[stop]) if stop else 0):
            self.trial.add_clue(self.labels.values[n])
