"""A small random game for each seed, with errata, hints and questions, over the whole language."""

import re

from random_games.blocks import indented
from random_games.declarations import Declarations
from random_games.folders import MAIN, Folder
from random_games.phrases import NUMBER

# Each is declared if it is used, and uses only those below it.
_STOCK = {
    "Cube": "type Cube = skewed",
    "thrown": "def thrown = lucky",
    "lucky": "const lucky = skewed",
    "cups": "const cups[Hero] = {ann: skewed, else: loaded}",
    "loaded": "die loaded = 0, 0, 0, 1, 3",
    "skewed": "die skewed = 0, 1, 1, 3",
    "lot": "die lot = ann, cy, cy",
    "friends": "const friends[Hero] = {ann: {Hero.bo, cy}, cy: {cy}, else: {ann}}",
    "Party": "type Party = Hero",
    "Pair": "type Pair = ann, cy",
    "Few": "type Few = 0..top",
    "top": "const top = 2",
    "Odd": "type Odd = 1, 3..4",
}
_QUESTIONS = "possible always guaranteed chance doomed highest lowest setups terminates".split()  # noqa: SIM905
_HINTS = ("progress", "milestone", "day", "player", "hopeless", "visit", "always", "always", "always")


def random_folder(seed):
    return Game(seed).folder(seed, in_one_file=False)


def random_game(seed):
    """The text of a game that needs no other file."""
    return Game(seed).folder(seed, in_one_file=True).files()[MAIN]


class Game(Declarations):
    asks_from_the_start = False  # and neither with `given` or `after`, nor how many set-ups there are

    def __init__(self, seed):
        super().__init__(seed)
        self.errata, self.questions = [], []

    def folder(self, seed, in_one_file):
        self.declare(f'game "Game {seed}"')
        self.declare("enum Hero = ann, bo, cy")
        self.declare("enum Rival = bo, dee")
        board = self.board if in_one_file or self.maybe(0.3) else self.board_file
        for part, chance in (
            (board, 0.3), (self.parameter, 0.5), (self.parameter, 0.15), (self.table, 0.35), (self.states, 1),
            (self.assumption, 0.15), (self.definition, 0.3), (self.ruling, 0.35), (self.definition, 0.1),
            (self.event, 0.4), (self.event, 0.05), (self.setup, 0.25), (self.claim_about_setup, 0.12),
            (self.action, 1), (self.action, 0.5), (self.action, 0.05), (self.endings, 0.9),
            (self.claim, 0.25), (self.amendment, 0.15), (self.erratum, 0.25), (self.erratum, 0.1),
            (self.hint, 0.3), (self.hint, 0.1), (self.question, 1), (self.question, 0.6), (self.odds, 0.25),
        ):  # fmt: skip
            if self.maybe(chance):
                self.assumed = self.maybe(0.4 if self.assumed else 0.04)
                part()
        hints = tuple(self.hint_text() for _ in range(3))
        self.stock(hints)
        cuts = sorted(self.rng.randrange(len(self.declarations)) for _ in range(4))
        return Folder(
            tuple(self.declarations),
            cuts=(0, 0, 0, 0) if in_one_file or self.maybe(0.6) else tuple(cuts),
            errata=tuple(self.errata),
            settings=dict(self.sometimes(0.15, self.pins[:1])),
            questions=tuple(self.questions),
            locals={name: domain.text for name, domain in self.locals.items() if domain.text},
            spare_hints=hints,
        )

    def stock(self, hints):
        givens = [given or "" for _, given in self.questions]
        types = [domain.text for domain in self.locals.values()]  # for a variant that declares parameters
        text = " ".join([*(declaration.text for declaration in self.declarations), *hints, *givens, *types])
        words = set(re.findall(r"\w+", text))
        for name, declaration in _STOCK.items():
            if name in words:
                self.declare(declaration)
                words.update(re.findall(r"\w+", declaration))

    def reworded(self, head):
        """Two blocks may reword the same declaration."""
        picked = self.rng.sample(self.rewordings, min(len(self.rewordings), self.pick(1, 1, 2)))
        self.declare(head, *indented(line for lines in picked for line in lines), series="errata")

    def amendment(self):
        if self.rewordings:
            self.reworded("amend:")

    def erratum(self):
        if self.rewordings:
            self.reworded(f'erratum {(name := self.fresh("fix"))} "Reworded":')
            self.errata += self.sometimes(0.7, [name])

    def hint(self):
        self.declare(self.hint_text())

    def hint_text(self):
        """Hints are true, false or meet a fault, and must change no verdict."""
        kind, name = self.pick(*_HINTS), self.target()
        with self.risking(self.pick(0.01, 0.4)):
            cell, number = self.read(name, 0), self.number(1)
            true = f"{cell} in {name.domain.text}"
            false = f"{cell} != {self.literal(name.domain)}"
            faulting = f"1 / (0 if {false} else 1) == 1"
            condition = self.pick(true, false, faulting, self.condition(1), self.about_optional(1))
            number = self.pick(number, cell) if name.domain.sort == NUMBER else number
        if kind == "always":
            return f"hint always {condition}"
        if kind in ("hopeless", "visit"):
            return f"hint {kind} {condition}{self.sometimes(0.5, f' by {number}')}"
        return f"hint {kind} {number}"

    def ask(self, question):
        self.declare(f"ask {(name := self.fresh('q'))}: {question}")
        self.questions.append((name, None))

    def aim(self, kind, about):
        """What follows the question's first word."""
        return about

    def question(self):
        kind, name = self.pick("possible", *_QUESTIONS), self.fresh("q")
        # A cell that one question pins is not pinned again, by another or from outside.
        pins = " with {} = {}".format(*self.pins.pop()) if self.pins and self.maybe(0.2) else ""
        with self.risking(self.pick(0, 0, 0, 0.02)):
            about = self.pick(
                "won", "lost", self.goal(), self.goal(), self.condition(1), self.about_optional(1)
            )
            numbers = {"highest": self.number(1), "lowest": self.number(1)}
            about = (numbers | {"terminates": "", "always": f"not ({about})"}).get(kind, about)
            about = self.aim(kind, about)
            if self.asks_from_the_start:
                return self.ask("terminates" if kind == "setups" else f"{kind} {about}")
            head = f"ask {name}{pins}: {kind} {about}{self.sometimes(0.2, f' given {self.goal()}')}"
            self.questions.append((name, self.goal() if self.maybe(0.15) else None))
        if self.maybe(0.25):
            head, *lines = self.body(f"{head} after", 1)
            self.declare(head, *self.sometimes(0.3, indented(["do setup"])), *lines)
        else:
            self.declare(head)
        return None

    def odds(self):
        """A question whose answer is the weight of a face."""
        name, target = self.fresh("q"), self.target()
        cell = target.form.format(*map(self.literal, target.indices))
        hit, miss = self.rng.sample(target.domain.members, 2)
        with self.scope():
            lines = self.chance()
            face = self.names[-1]
            lines.append(f"{cell} = {hit} if {self.read(face, 0)} == {self.literal(face.domain)} else {miss}")
        self.declare(f"ask {name}: chance {cell} == {hit} after:", *indented(lines))
        self.questions.append((name, None))
