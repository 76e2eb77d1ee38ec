"""Short random games with a few cards, alone or between two seats."""

from random_games.blocks import indented
from random_games.folders import Folder
from random_games.generator import Game

CARDS = ("sun", "moon", "star")
_CONTENTS = (
    "1",
    "{sun: 2, else: 1}",
    "{sun: 2, moon: 2}",
    "2 if c == moon else 1 for c in Card",
    "{star: 3, else: 1}",
)


class Dealt(Game):
    is_seated = False

    def folder(self, seed, in_one_file):
        self.daring, self.seat = self.pick(0, 0.1, 0.3), 1
        self.declare(f"enum Card = {', '.join(CARDS)}")
        self.declare("type Seat = 1..2")
        if self.is_seated:
            self.declare("seats p in Seat")
        self.declare(f"deck stock: Card = {self.pick(*_CONTENTS)}{self.sometimes(0.5, ' refills from heap')}")
        self.declare("deck spare: Card")
        self.declare(f"hand held[Seat]: Card{self.sometimes(0.25, ' = {moon: 1}')}")
        self.declare(f"pile heap: Card{self.sometimes(0.2, ' face down')}")
        self.declare(f"row line: Card{self.sometimes(0.4, ' holds 2')}")
        self.declare("state score: 0..2 = 0")
        self.declare("state turn: 0..4 = 0")
        self.places = [
            "stock",
            "stock",
            "held[1]",
            *self.rng.sample(["held[2]", "heap", "heap", "line", "spare"], 2),
        ]
        opening = [f"deal 1 from stock to {place}" for place in self.places[2:] if self.maybe(0.6)]
        self.declare("rule opening on setup:", *indented(opening or ["pass"]))
        turns = self.pick(2, 3) if self.is_seated else self.pick(2, 3, 3, 4)
        for turn in range(turns):
            self.seat = self.pick(1, 2)
            for _ in range(self.pick(1, 2)):
                lines = [line for _ in range(self.pick(1, 2, 2)) for line in self.handling()]
                head = f"action {self.fresh('a')}{self.by_seat()} when turn == {turn}:"
                self.declare(head, *indented([*lines, "turn += 1"]))
        self.finish(turns)
        return Folder(tuple(self.declarations), questions=tuple(self.questions))

    def finish(self, turns):
        guess, last = self.fresh("v"), self.pick(*self.places)
        lines = self.guarded(
            f"size({last}) > 0", f"draw last from {last} to held[2]", f"score = 2 if last == {guess} else 0"
        )
        self.declare(
            f"action guess({guess}: Card){self.by_seat()} when turn == {turns}:", *indented([*lines, "lose"])
        )
        aim = f" for {self.seat}" if self.is_seated else ""
        self.ask(f"chance lost and score == 2{aim}")
        self.ask(f"chance turn == {turns} and {self.fact()}{aim}")
        self.ask(f"guaranteed turn > 0 and {self.fact()}{aim}")
        self.ask(f"possible {self.fact()} and {self.fact()}")
        self.ask(f"highest sum(2 if c == sun else 1 for c in {self.pick(*self.places)})")

    def by_seat(self, word="by"):
        return f" {word} {self.seat}" if self.is_seated else ""

    def fact(self):
        place, card = self.pick(*self.places), self.pick(*CARDS)
        ordered = (
            [f"top({place}) == {card}", f"{place}.card[2] == {card}"] if place in ("heap", "line") else []
        )
        return self.pick(
            f"{card} in {place}", f"{place}[{card}] == 1", f"score == {self.pick(1, 2)}", *ordered
        )

    def guarded(self, test, *lines):
        return list(lines) if self.maybe(self.daring) else [f"if {test}:", *indented(lines)]

    def towards(self, source):
        place = self.pick(*[place for place in self.places if place != source or place in ("stock", "heap")])
        ways = {"stock": "on beneath into", "spare": "on beneath into", "heap": "to to beneath"}
        return f"{self.pick(*ways.get(place, 'to').split())} {place}"

    def handling(self):
        source, card, other = self.pick(*self.places), self.fresh("v"), self.fresh("v")
        is_hand, named, to = source.startswith("held"), self.pick(*CARDS), self.towards(source)
        side = "" if is_hand else self.sometimes(0.3, "bottom of ")
        some = f"size({source}) > 0" + (" or size(heap) > 0" if source == "stock" and self.maybe(0.3) else "")
        scoring = f"if {card} == {named}: score = min(2, score + 1)"
        match self.rng.randrange(13):
            case 0 | 1:
                return self.guarded(
                    some, f"draw {card} from {side}{source} {to}", *self.sometimes(0.5, [scoring])
                )
            case 2:
                return self.guarded(f"size({source}) > 1", f"deal 2 from {side}{source} {to}")
            case 3:
                return self.guarded(f"{named} in {source}", f"move {named} from {source} {to}")
            case 4:
                source = f"held[{self.seat}]" if self.is_seated else source
                return self.guarded(
                    f"size({source}) > 0",
                    f"choose {card} in {source}",
                    f"put {card} from {source} {self.towards(source)}",
                )
            case 5 if not (self.is_seated and is_hand):
                return [f"move all from {source} {to}"]
            case 6 | 7:
                how = self.pick("into", "onto", "beneath")
                return ["shuffle stock" if source == "stock" else f"shuffle {source} {how} stock"]
            case 8:
                names = self.pick(card, f"{card}, {other}")
                look = self.pick(f"look {names} at {source}{self.by_seat()}", f"reveal {names} from {source}")
                return self.guarded(f"size({source}) > {names.count(',')}", look)
            case 9 if source in ("heap", "line"):
                return self.guarded(f"size({source}) > 1", f"draw {card} from {source} at 2 {to}", scoring)
            case 9:
                return ["swap held[1] with held[2]"]
            case 10 if self.is_seated:
                show = self.guarded(
                    f"{named} in {source}",
                    f"show {named} from {source}{self.sometimes(0.5, self.by_seat('to'))}",
                )
                return self.pick(show, [f"look at {source}{self.by_seat()}"], [f"reveal {source}"])
            case 11 if is_hand:
                return [
                    f"for {card} in {source}:",
                    *indented([self.pick(scoring, f"discard {card} from {source} {to}")]),
                ]
        look = f"look {card} at stock{self.by_seat()}"
        return self.guarded(
            "size(stock) > 0", look, f"choose {other} in bool", f"if {other}: deal 1 from stock beneath stock"
        )


class SeatedDealt(Dealt):
    is_seated = True
