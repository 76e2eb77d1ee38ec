"""The kernel that counts what was open and what was taken, and keeps some decisions to try out."""

from ruleslawyer.execute.wasm.kernel import Bytes, Longs, Record, copy
from ruleslawyer.execute.wasm.runtime import mixed, random_below, registers
from ruleslawyer.model.code import LOST, WON
from ruleslawyer.simulation.dice import FREE, desk
from ruleslawyer.simulation.labels import MOST_PARTS, Labels
from ruleslawyer.simulation.minds import prospect
from ruleslawyer.simulation.stage import WIN, Stage
from ruleslawyer.simulation.worth import TRIALS, VOID

KEPT = 256  # decisions
MOST_OPTIONS = 256  # of a decision that is kept
_LONGEST_TRIAL = 1000  # moves


class Kept(Record):
    seat: int
    site: int
    count: int
    options: Longs
    snapshot: Longs

    def __init__(self, width: int) -> None:
        self.options = Longs(MOST_OPTIONS)
        self.snapshot = Longs(width >> 3)


class Study(Record):
    stage: Stage
    labels: Labels
    opened: Longs  # by label, the decisions at which it was one of several options
    taken: Longs
    last_opened: Longs
    decisions: int

    kept: Longs  # a fair sample of those
    sampled: int
    spelt: Longs  # by part and option
    prospects: Longs  # by option, added up over its trials
    results: Bytes  # by option and trial

    def __init__(self, stage: Stage, labels: Labels) -> None:
        self.stage = stage
        self.labels = labels
        self.opened = Longs(labels.count)
        self.taken = Longs(labels.count)
        self.last_opened = Longs(labels.count)
        self.kept = Longs(KEPT)
        for n in range(KEPT):
            self.kept[n] = Kept(stage.width).address
        self.spelt = Longs(MOST_PARTS * MOST_OPTIONS)
        self.prospects = Longs(MOST_OPTIONS)
        self.results = Bytes(MOST_OPTIONS * TRIALS)

    def note_open(self, seat: int, count: int) -> None:
        """The seat's options have been gathered."""
        stage = self.stage
        self.decisions += 1
        for n in range(count):
            for part in range(self.labels.spell(stage.site, stage.own[n])):
                label = self.labels.spelt[part]
                if self.last_opened[label] != self.decisions:
                    self.last_opened[label] = self.decisions
                    self.opened[label] += 1
        if count <= MOST_OPTIONS:
            self._sample(seat, count)

    def _sample(self, seat: int, count: int) -> None:
        """By a reservoir, which takes nothing from the dice."""
        random = registers.random
        registers.random = mixed(random, self.sampled + 1)
        self.sampled += 1
        place = random_below(self.sampled)
        registers.random = random
        if place < KEPT:
            if self.sampled <= KEPT:  # so that they also lie in a random order
                spare = self.kept[self.sampled - 1]
                self.kept[self.sampled - 1] = self.kept[place]
                self.kept[place] = spare
            kept = Kept.at(self.kept[place])
            kept.seat = seat
            kept.site = self.stage.site
            kept.count = count
            copy(kept.options, self.stage.own, 8 * count)
            self.stage.save(kept.snapshot)

    def note_taken(self, option: int) -> None:
        for part in range(self.labels.spell(self.stage.site, option)):
            self.taken[self.labels.spelt[part]] += 1

    def spell(self, kept: Kept) -> int:
        """Fills `spelt` with the labels of its options, and -1 where one has fewer. Gives the length."""
        most = 0
        for n in range(kept.count):
            most = max(most, self.labels.spell(kept.site, kept.options[n]))
        for n in range(kept.count):
            parts = self.labels.spell(kept.site, kept.options[n])
            for part in range(most):
                self.spelt[part * kept.count + n] = self.labels.spelt[part] if part < parts else -1
        return most * kept.count

    def try_out(self, kept: Kept, seed: int) -> None:
        """Plays each option out at random, on the same dice. No player learns of it."""
        stage = self.stage
        desk.mode = FREE
        desk.pauses = 0
        stage.checks_claims = 0
        for n in range(kept.count):
            self.prospects[n] = 0
            for trial in range(TRIALS):
                registers.random = mixed(mixed(seed, 1), trial)
                stage.load(kept.snapshot)
                stage.act(kept.options[n])
                self.prospects[n] += prospect(stage, kept.seat)
                stage.play_out(_LONGEST_TRIAL)
                has_ended = stage.status == WON or stage.status == LOST
                halves = 2 * stage.worth(kept.seat, stage.won_by()) // WIN
                self.results[n * TRIALS + trial] = halves if has_ended else VOID
