"""Random games between seats: open ones over the whole language, and short ones with secrets."""

from random_games.blocks import indented
from random_games.folders import Folder
from random_games.generator import Game
from random_games.phrases import span


class Seated(Game):
    """The usual game, with owners on its moves and choices and with winners in its endings."""

    def __init__(self, seed):
        super().__init__(seed)
        self.seats = span(1, self.pick(2, 2, 3))
        self.is_optional = len(self.seats.values) == 3 and self.maybe(0.5)

    def states(self):
        super().states()
        if self.is_optional:
            self.declare("option players: 2..3")
        self.declare(f"seats p in {self.seats.text}{' where p <= players' if self.is_optional else ''}")

    def seat(self):
        sure = span(1, 2) if self.is_optional and not self.maybe(self.daring) else self.seats
        return self.pick(self.into(sure, 1), "(turn % 2 + 1)" if self.has_turns else self.literal(sure))

    def by(self, chance):
        return self.sometimes(chance, f" by {self.seat()}")

    def end(self, *words):
        word = super().end(*words)
        return f"win for {self.seat()}" if word == "win" else word

    def ending(self, rule, end):
        if end == "lose":
            return super().ending(rule, end)
        goal, seat = super().ending(rule, end)[0].partition(" when ")[2], self.seat()
        winner = self.bind(self.seats)
        who = self.pick(
            f"{winner} == {seat}", f"{winner} == {seat}", f"{winner} != {seat}", self.condition(1)
        )
        return [f"{rule}: win for {winner}{self.sometimes(0.3, ' shared')} when {goal} and {who}"]

    def aim(self, kind, about):
        about = (
            self.pick(about, f"wins({self.pick(1, 2)})")
            if kind not in ("highest", "lowest", "terminates")
            else about
        )
        return f"{about} for {self.pick(1, 2)}" if kind in ("chance", "guaranteed") else about

    def odds(self):
        for kind in ("chance", "chance", "guaranteed"):
            with self.risking(0):
                self.ask(f"{kind} {self.aim(kind, self.goal())}")


class Secretive(Game):
    """Two seats take a few turns. Each has a secret, and one more may be hidden from both."""

    def folder(self, seed, in_one_file):
        self.daring = 0
        for line in (
            "type Seat = 1..2",
            "seats p in Seat",
            "state own[Seat]: 0..2 = 0",
            "secret own[p] to p",
        ):
            self.declare(line)
        for line in ("state pot: 0..2 = 0", "secret pot", "state open: 0..2 = 0", "state turn: 0..4 = 0"):
            self.declare(line)
        cells = self.rng.sample(["own[1]", "own[2]", "pot"], self.pick(1, 2, 2))
        turns = self.pick(2, 2, 3)
        self.course(turns, cells)
        test = f"({self.mix([*cells, 'open'])} {self.pick('==', '==', '>')} {self.pick('open', 0, 1)})"
        self.declare(f"rule over: win for p when turn == {turns} and (p == 1) == {test}")
        for seat in (1, 2):
            self.ask(f"chance wins({seat}) for {seat}")
        self.ask(f"guaranteed wins({(seat := self.pick(1, 2))}) for {seat}")
        self.ask(f"chance turn == {turns} and open == {self.pick(*cells)} for {self.pick(1, 2)}")
        return Folder(tuple(self.declarations), questions=tuple(self.questions))

    def course(self, turns, cells):
        dealing = [line for cell in cells for line in self.rolled(cell)]
        self.declare("rule dealing on setup:", *indented(dealing))
        for turn in range(turns):
            for lines in self.actions(turn, self.pick(1, 2), cells):
                self.declare(*lines)

    def rolled(self, cell):
        face = self.fresh("v")
        return [f"roll {face}: {self.pick('0..1', '0..2', '{0, 0, 1}', '{0, 1, 1, 2}')}", f"{cell} = {face}"]

    def mix(self, cells):
        one, other = self.pick(*cells), self.pick(*cells, 1)
        return self.pick(one, f"({one} + {other}) % {self.pick(2, 3)}", f"max({one}, {other})", f"{one} / 2")

    def actions(self, turn, seat, cells):
        for nth in range(self.pick(1, 1, 2)):
            pick, reply = self.fresh("v"), self.fresh("v")
            lines = self.pick(
                [f"open = {pick}"],
                [f"open = {pick}"],
                [f"open = {self.mix([*cells, pick])}"],
                [f"open = 1 if {self.pick(*cells)} == {pick} else 0"],
                [f"own[{seat}] = {self.mix([*cells, pick])}"],
                [f"if {pick} == 1:", *indented(self.rolled(self.pick("own[1]", "own[2]", "pot", "open")))],
                [f"choose {reply} in 0..1 by {3 - seat}", f"open = {pick} + {reply}"],
                [f"choose {reply} in 0..2 where {reply} != own[{seat}]", f"open = {reply}"],
                [f"if {pick} == 1: win for {seat} if {self.mix(cells)} == open else {3 - seat}"],
            )
            when = f" and own[{seat}] != {pick}" if nth and self.maybe(0.6) else ""
            head = f"action {self.fresh('a')}({pick}: 0..1) by {seat} when turn == {turn}{when}:"
            yield [head, *indented([*lines, "turn += 1"])]


class SecretFlow(Secretive):
    """The same in a flow, which keeps rolls and values from secrets over its steps."""

    def course(self, turns, cells):
        lines, kept = [], []
        for cell in cells:
            lines += self.rolled(cell)
            kept.append(lines[-1].split()[-1])
        for turn in range(turns):
            name = self.fresh("v")
            if turn and self.maybe(0.5):
                lines.append(f"let {name} = {self.mix([*cells, *kept])}")
                kept.append(name)
            options = [
                line for lines in self.actions(turn, self.pick(1, 2), [*cells, *kept]) for line in lines
            ]
            lines += [f"step {self.fresh('a')}:", *indented(options)]
        self.declare("flow play:", *indented([*lines, f"pot = {self.mix(kept)}"]))
        self.declare("start play")


class Duel(Game):
    """An open race that may go in circles, so that most chances are neither 0 nor 1."""

    def folder(self, seed, in_one_file):
        seats = span(1, self.pick(2, 2, 3))
        self.declare(f"seats p in {seats.text}")
        self.declare("state spot: 0..5 = 0")
        for spot in range(4):
            owner = self.literal(seats)
            for _ in range(self.pick(1, 2, 2)):
                by = self.sometimes(0.95, f" by {owner if self.maybe(0.85) else self.literal(seats)}")
                self.declare(
                    f"action {self.fresh('a')}{by} when spot == {spot}:", *indented(self.leap(seats))
                )
        self.declare("rule home: win for p when spot == 3 + p")
        for seat in (1, 2):
            self.ask(f"chance wins({seat}) for {seat}")
            self.ask(f"guaranteed spot > {self.pick(1, 2, 3)} for {seat}")
        self.ask(f"chance spot == 3 or lost for {self.literal(seats)}")
        return Folder(tuple(self.declarations), questions=tuple(self.questions))

    def leap(self, seats):
        one, other = self.rng.sample(range(6), 2)
        face, way = self.fresh("v"), self.fresh("v")
        luck = f"roll {face}: {{{one}, {other}, {self.pick(0, 4, 5)}}}"
        pick = self.pick(
            [f"choose {way} in bool{self.sometimes(0.6, f' by {self.literal(seats)}')}"],
            [f"select {way} in bool"],
            [f"select {way} in bool: players choose"],
        )
        end = self.pick("lose", f"win for {self.literal(seats)}")
        return self.pick(
            [luck, f"spot = {face}"],
            [luck, f"spot = {face}", f"if {face} == {one}: {end}"],
            [*pick, luck, f"spot = {face} if {way} else {self.pick(0, 1, 2, 3)}"],
            [luck, *pick, f"spot = {face} if {way} else ({face} + 1) % 6"],
        )
