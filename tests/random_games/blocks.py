"""Random blocks of statements, as lists of lines."""

from dataclasses import replace

from random_games.phrases import ANY_NUMBER, HEROES, NUMBER, ODD, PAIR, Domain, Name, Phrases, span

SKEWED = Domain("skewed", NUMBER, (0, 1, 3))
DICE = (SKEWED, span(1, 2), replace(PAIR, text="lot"), Domain("{1, 2, 2}", NUMBER, (1, 2)))
DIE_ALIASES = tuple(
    replace(SKEWED, text=text) for text in ("lucky", "cups[ann]", "cups[cy]", "thrown", "Cube")
)


def indented(lines):
    return [f"    {line}" for line in lines]


def is_count(domain):
    return domain.sort == NUMBER and not domain.optional and domain.values != ODD.values


class Blocks(Phrases):
    def __init__(self, seed):
        super().__init__(seed)
        self.events = []
        self.bags = []
        self.decisions_left = 0  # in the declaration at hand, which keeps every move cheap to play out

    def body(self, head, depth=2):
        self.decisions_left = 2
        return [f"{head}:", *self.block(depth)]

    def block(self, depth):
        with self.scope():
            lines = [line for _ in range(self.pick(1, 1, 2)) for line in self.statement(depth)]
            return indented(lines + self.sometimes(0.5, self.assignment()))

    def by(self, chance):
        """Whose move or choice it is, in a game with seats."""
        return ""

    def end(self, *words):
        return self.pick(*words)

    def target(self):
        return self.pick(*[name for name in self.names if name.assignable])

    def assignment(self):
        name = self.target()
        target, domain = self.read(name, 1), name.domain
        if domain.sort == NUMBER and (not domain.optional or self.maybe(self.daring)) and self.maybe(0.3):
            sign, limit = self.pick(("+=", domain.values[-1]), ("-=", domain.values[0]))
            return [self.sometimes(1 - 2 * self.daring, f"if {target} != {limit}: ") + f"{target} {sign} 1"]
        return [f"{target} = {self.into(domain, self.pick(1, 1, 2))}"]

    def jostle(self, name):
        """One short line about `name`. Several of them often commute in pairs, but not in every order."""
        target, other = self.read(name, 0), self.target()
        value, test = self.into(name.domain, 0), f"{target} == {self.literal(name.domain)}"
        return self.pick(
            f"{target} = {value}",
            f"if {test}: {target} = {value}",
            f"if {test}: {target} = {value}",
            f"if {test}: {self.read(other, 0)} = {self.literal(other.domain)}",
            f"if {self.condition(0)}: {target} = {value}",
            f"if {test}: {self.end('win', 'lose', 'pass')}",
        )

    def statement(self, depth):
        match self.rng.randrange(18):
            case 0 | 1 if depth:
                lines = [f"if {self.condition(1)}:", *self.block(depth - 1)]
                if self.maybe(0.3):
                    lines += [f"elif {self.condition(1)}:", *self.block(0)]
                return lines + self.sometimes(0.4, ["else:", *self.block(0)])
            case 2 if depth:
                members, domain = self.members(1)
                with self.scope():
                    self.decisions_left -= 2
                    head = f"for {self.bind(domain)} in {members}{self.sometimes(0.5, ' unordered')}:"
                    return [head, *self.block(0)]
            case 3 if depth:
                return self.pick(self.loop, self.countdown, self.countdown)()
            case 4 if self.maybe(0.5):
                domain = self.pick(ANY_NUMBER, self.value_domain())
                value = self.into(domain, 1) if domain.values else self.number(2)
                # A `let` takes its type from its value, and `none` alone has none.
                value = (
                    f"({value} if {self.condition(0)} else {domain.values[0]})" if domain.optional else value
                )
                return [f"let {self.bind(replace(domain, text=''))} = {value}"]
            case 4:
                value = self.into(domain := self.value_domain(), 1)
                return [f"var {self.bind(domain, assignable=True)}: {domain.text} = {value}"]
            case 5 | 6 if self.events and self.decisions_left > 0:
                self.decisions_left -= 1
                return [f"do {self.read(self.pick(*self.events), 1)}"]
            case 7 if self.maybe(0.4):
                return [f"if {self.condition(1)}: {self.end('win', 'lose', 'pass')}"]
            case 8 | 9 | 10 | 11 | 12 | 13 if self.decisions_left > 0:
                self.decisions_left -= 1
                return self.pick(self.chance, self.choice)() + self.sometimes(0.7, self.consequence())
            case 14 if depth:
                return self.unordered_rounds()
            case 15 if depth and self.maybe(0.7):
                return self.growing_loop()
        return self.assignment()

    def consequence(self):
        """Makes the last roll or choice matter."""
        name = self.names[-1]
        return [f"if {self.read(name, 0)} == {self.literal(name.domain)}:", *indented(self.assignment())]

    def unordered_rounds(self):
        """Three or four rounds that each do something else to one state or `var`."""
        lines, shared = [], self.target()
        if self.maybe(0.3):
            lines = [f"var {self.bind(span(0, 2), assignable=True)}: 0..2 = 0"]
            shared = self.names[-1]
        domain = self.pick(HEROES, ODD, span(0, 2), span(0, 3), PAIR.or_none)
        with self.scope():
            lines.append(f"for {(each := self.bind(domain))} in {domain.text} unordered:")
            for member in self.rng.sample(domain.members, self.pick(2, 3)):
                lines += indented([f"if {each} == {member}:", *indented([self.jostle(shared)])])
        return lines

    def loop(self):
        self.decisions_left -= 1
        return [f"while {self.pick(self.condition, self.about_optional)(1)}:", *self.block(0)]

    def countdown(self):
        body, domain = self.sometimes(0.5, self.block(0)), self.perhaps_optional(span(0, 2))
        left = self.bind(domain)
        steps = [
            [f"{left} -= 1"],
            [f"roll {left}_: 0..1", f"{left} -= {left}_"],
            [f"roll {left}_: 0..2", f"{left} = {left}_"],
        ]
        test = f"{left} > 0"
        if domain.optional:
            test = self.pick(test, f"{left} != none", f"{left} != 0", f"{left} != none and {test}")
            steps = [
                [f"{left} = none if {left} == {self.literal(domain)} else {self.into(domain, 0)}"],
                [f"{left} = {left} - 1 if {left} != none and {left} > 0 else none"],
                [f"choose {left}_ in 0..1?", f"{left} = {left}_"],
            ]
        head = [f"var {left}: {domain.text} = {self.pick(1, 2)}", f"while {test}:"]
        return [*head, *body, *indented(self.pick(*steps))]

    def growing_loop(self):
        """A pile overflows: in a loop that cannot end, or in one that a cap or more room would end."""
        lines, piles = [], [name for name in self.names if name.assignable and is_count(name.domain)]
        if not piles or self.maybe(0.2):
            lines = [f"var {self.bind(span(0, 2), assignable=True)}: 0..2 = 1"]
            piles = self.names[-1:]
        pile = self.read(name := self.pick(*piles), 0)
        low, high = name.domain.values[0], name.domain.values[-1]
        tests = (f"{pile} > {low}", f"{pile} < {high + 2}", f"{pile} != {high}", f"{pile} < {high}")
        face = self.fresh("v")
        body = self.pick(
            [f"{pile} += {self.pick(1, 2)}"],
            [f"{pile} -= 1"],
            [f"{pile} = {pile} + 1"],
            [f"roll {face}: 0..1", f"{pile} += {face}"],
            [f"while {self.pick(*tests)}:", *indented([f"{pile} += 1"])],
        )
        body += self.sometimes(0.3, [self.jostle(self.target())])
        return [*lines, f"while {self.pick(*tests, self.condition(0), self.condition(1))}:", *indented(body)]

    def chance(self):
        die, count = self.pick(*DICE, *self.rng.sample(DIE_ALIASES, 3)), self.into(span(0, 2), 0)
        face = replace(die, text="")
        match self.rng.randrange(6):
            case 0 if die.sort == NUMBER:
                pooling = self.pick("highest", "lowest", "sum")
                return [f"roll {self.bind(ANY_NUMBER)}: {pooling} min(2, {count}) of {die.text}"]
            case 1:
                self.names.append(Name((tally := self.fresh("v")) + "[{}]", span(0, 2), (face,)))
                return [f"roll {tally}: min(2, {count}) of {die.text}"]
            case 2 | 3 if self.bags:
                bag = self.read(self.pick(*self.bags), 1)
                return [f"draw {self.bind(span(0, 1))} from {bag}"]
        return [f"roll {self.bind(face)}: {die.text}"]

    def choice(self):
        members, domain = self.members(1)
        if not domain.optional and self.maybe(0.25):
            members, domain = f"{members}?", domain.or_none
        by_players = f"players choose when {self.condition(0)}"
        by = self.by(0.5)
        head = first = f"{(picked := self.bind(domain))} in {members}"
        if domain.optional and self.maybe(0.7):
            sure = f"{picked} != none and {self.condition(1)}"
            head += f" where {self.pick(sure, self.about(self.names[-1], 1), self.condition(1))}"
        elif self.maybe(0.2 + self.daring):
            head += f" where {self.condition(1)}"
        if self.maybe(0.4):
            return [f"choose {first}{by}{head.removeprefix(first)}"]
        criteria = [
            self.pick(f"lowest {self.number(1)}", f"highest {self.number(1)}", f"prefer {self.condition(1)}")
            for _ in range(self.pick(0, 1, 1, 2))
        ]
        criteria += self.sometimes(0.6, [self.pick("players choose", by_players, f"lowest {picked}")])
        return [f"select {head}:", *indented(criteria)] if criteria else [f"select {head}"]
