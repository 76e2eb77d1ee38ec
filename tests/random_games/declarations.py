"""Random declarations of what a game has and how it is played."""

from dataclasses import replace
from math import prod

from random_games import boards
from random_games.blocks import Blocks, indented
from random_games.folders import Declaration
from random_games.phrases import BOOL, HEROES, NUMBER, Name, span

_MOST_POSITIONS = 64  # before the turns are counted


def _subscripted(name, indices):
    """How a table is declared, and how it is read."""
    if not indices:
        return name, name
    return (
        f"{name}[{', '.join(index.text for index in indices)}]",
        f"{name}[{', '.join(['{}'] * len(indices))}]",
    )


class Declarations(Blocks):
    parameter_kinds = ("option", "unknown", "reading")

    def __init__(self, seed):
        super().__init__(seed)
        self.declarations = []
        self.rewordings = []  # declarations that an erratum may bring
        self.pins = []  # each a parameter cell, and a value for it
        self.assumed = False
        self.has_turns = self.maybe(0.7)  # which keeps a game from ending before it has begun
        self.is_timed = self.has_turns and self.maybe(0.4)  # so that a bad roll cannot always be made good

    def declare(self, *lines, series="", data=None):
        number = len(self.declarations)
        self.declarations.append(Declaration(number, "\n".join(lines), series, self.assumed, data or {}))

    def declare_with_rewording(self, write, *arguments, series=""):
        """The rewording is written here and now, so that it cannot reach itself through a later name."""
        with self.scope():
            self.declare(*write(*arguments), series=series)
        if self.maybe(0.3):
            with self.scope():
                self.rewordings.append(write(*arguments))

    def board(self):
        self.spaces = boards.NUMBERED
        self.declare(f"board Space = {self.pick(*boards.IN_PLACE)}")
        self.sets.append(Name("Space.neighbours[{}]", self.spaces, (self.spaces,)))

    def board_file(self):
        self.spaces = spaces = self.pick(boards.NUMBERED, boards.NAMED)
        file, write = self.pick(("map.json", boards.as_json), ("map.csv", boards.as_csv))
        self.declare(f'board Space = "{file}"', data={file: write(boards.rows(self.rng, spaces))})
        self.names += self.rng.sample(boards.columns(spaces), 2)
        self.sets += [Name(f"Space.{title}[{{}}]", spaces, (spaces,)) for title in ("neighbours", "sights")]

    def parameter(self):
        name, kind = self.fresh("p"), self.pick(*self.parameter_kinds)
        if kind == "reading":
            self.facts.append(f"({name} == {name}_a)")
            self.names.append(Name(f"({name} != {name}_b)", BOOL))
            self.pins.append((name, f"{name}_b"))
            self.rewordings.append([f"assume {name} == {name}_b"])
            self.declare(f"reading {name} = {name}_a, {name}_b")
            return
        indices = self.sometimes(0.15, (span(0, 1),))
        domain = BOOL if indices else self.pick(BOOL, span(1, 2), span(0, 1).or_none, HEROES)
        declared, form = _subscripted(name, indices)
        self.names.append(Name(form, domain, indices))
        self.pins.append((form.format(0), str(self.pick(domain.members[0], domain.members[-1]))))
        self.declare(f"{kind} {declared}: {domain.text}")

    def entries(self, domain, indices, complete=True):
        if not indices:
            with self.risking(0):
                return self.into(domain, self.pick(0, 0, 1))
        keys = self.rng.sample(indices[0].values, self.pick(1, 2)) + (["else"] if complete else [])
        return "{" + ", ".join(f"{key}: {self.entries(domain, indices[1:])}" for key in keys) + "}"

    def table(self):
        domain, complete = self.value_domain(), not self.maybe(2 * self.daring)
        indices = tuple(self.index_domain() for _ in range(self.pick(0, 1, 1, 2)))
        declared, form = _subscripted(self.fresh("t"), indices)
        self.declare_with_rewording(lambda: [f"const {declared} = {self.entries(domain, indices, complete)}"])
        self.names.append(Name(form, domain, indices, may_fail=not complete))

    def states(self):
        states, positions = [], 1
        for attempt in range(5):
            is_bag = attempt == 1 and self.maybe(0.4)
            domain, indices = self.value_domain(), self.sometimes(0.3, (self.index_domain(),))
            if is_bag:
                domain, indices = self.pick((span(0, 2), (span(0, 1),)), (span(0, 1), (BOOL, span(0, 1))))
            size = len(domain.members) ** prod(len(index.values) for index in indices)
            if positions * size > _MOST_POSITIONS:
                continue
            positions *= size
            declared, form = _subscripted(name := self.fresh("s"), indices)
            start = self.entries(replace(domain, values=domain.values[1:]) if is_bag else domain, indices)
            start = f" = {start}" if size > 5 or self.maybe(0.85) else ""
            self.declare(f"{'clock' if self.maybe(0.1) else 'state'} {declared}: {domain.text}{start}")
            states.append(Name(form, domain, indices, assignable=True))
            if is_bag:
                self.bags.append(Name(_subscripted(name, indices[:-1])[1], domain, indices[:-1]))
        if not states:
            return self.states()
        self.names += states
        if self.has_turns:
            self.declare(f"{self.pick('clock', 'state')} turn: 0..3 = 0")
            self.names.append(Name("turn", span(0, 3)))
        return None

    def assumption(self):
        self.declare(f"assume {self.condition(1)} or {self.condition(0)} or {self.condition(0)}")

    def signature(self, prefix, domain=BOOL):
        """The name by which a new routine is used."""
        name, count = self.fresh(prefix), self.pick(0, 0, 0, 1, 1, 1, 1, 2)
        indices = tuple(self.perhaps_optional(self.index_domain()) for _ in range(count))
        return Name(f"{name}({', '.join(['{}'] * count)})" if indices else name, domain, indices)

    def head(self, routine):
        """Binds the routine's parameters, as does `subject`."""
        return routine.form.format(*(f"{self.bind(index)}: {index.text}" for index in routine.indices))

    def subject(self, routine):
        return routine.form.format(*map(self.bind, routine.indices))

    def rule(self, earlier, chance):
        """The head of a rule that may override one of its fellows."""
        overrides = f" overrides {self.pick(*earlier)}" if earlier and self.maybe(chance) else ""
        earlier.append(self.fresh("r"))
        return f"rule {earlier[-1]}{overrides}"

    def when(self, chance):
        return self.sometimes(chance, f" when {self.condition(self.pick(0, 1, 1, 2))}")

    def definition(self):
        name = self.signature("d", self.value_domain())
        self.declare_with_rewording(lambda: [f"def {self.head(name)} = {self.into(name.domain, 2)}"])
        self.names.append(replace(name, may_fail=self.daring > 0))
        self.facts += self.uses_of(name)

    def uses_of(self, name):
        literals = name.form.format(*map(self.literal, name.indices))
        return [f"({literals} == {self.literal(name.domain)})"] * 2

    def ruling(self):
        name, rules = self.signature("g", self.value_domain()), []
        with self.scope():
            self.declare(f"ruling {self.head(name)}: {name.domain.text}")
        for nth in range(self.pick(1, 2, 2, 3)):
            self.declare_with_rewording(self.case, self.rule(rules, 0.7), name, nth, series=name.form)
        self.names.append(replace(name, may_fail=True))
        self.facts += self.uses_of(name)

    def case(self, rule, ruling, nth):
        head = f"{rule}: {self.subject(ruling)}"
        if nth and ruling.domain.sort == NUMBER and self.maybe(0.3):
            return [f"{head} {self.pick('+=', '-=')} {self.number(0)}{self.when(0.9)}"]
        return [f"{head} = {self.into(ruling.domain, 1)}{self.when(0.9 if nth else 0.2)}"]

    def event(self):
        name, rules, count = self.signature("e"), [], self.pick(1, 2, 2, 3, 3, 3, 4)
        with self.scope():
            head = f"event {self.head(name)}{self.sometimes(0.15, ' ordered')}"
            self.declare(*self.body(head, 0) if self.maybe(0.25) else [head])
        # `after` and `before` follow a hidden order, so that they never form a circle.
        ranks, shared = self.rng.sample(range(count), count), self.target() if count > 2 else None
        for nth in range(count):
            rule, order = self.rule(rules, 0.15), ""
            for other in (other for other in range(nth) if self.maybe(0.25)):
                order += f" {'after' if ranks[other] < ranks[nth] else 'before'} {rules[other]}"
            self.declare_with_rewording(self.reaction, rule, name, order, shared, series=name.form)
        with self.scope():
            self.rewordings.append(self.reaction(self.rule([], 0), name, "", self.target()))
        self.events.append(name)

    def reaction(self, rule, event, order, shared):
        head = f"{rule} on {self.subject(event)}{order}{self.when(0.3)}"
        return (
            [f"{head}:", *indented([self.jostle(shared)])]
            if shared and self.maybe(0.85)
            else self.body(head, 0)
        )

    def setup(self):
        self.declare_with_rewording(self.body, f"rule {self.fresh('r')} on setup", 1, series="setup")

    def action(self):
        self.declare_with_rewording(self.move, self.signature("a"))

    def move(self, action):
        lines = self.body(f"action {self.head(action)}{self.by(0.9)}{self.when(0.4)}", self.pick(1, 1, 1, 2))
        if self.events and self.maybe(0.6):
            lines += indented([f"do {self.read(self.events[-1], 0)}"])
        if self.is_timed:
            lines += indented(["turn += 1", "if turn == 3: lose"])
        elif self.has_turns and self.maybe(0.8):
            lines += indented([self.pick("turn = min(3, turn + 1)", "turn = (turn + 1) % 4")])
        return lines

    def goal(self):
        """A condition that play has to work for."""
        name = self.target()
        more = self.sometimes(0.5, f" and {self.condition(1)}")
        return f"{self.read(name, 0)} == {self.literal(name.domain)}{more}"

    def endings(self):
        rules = []
        for end in self.pick("win", "win", "win lose", "lose win", "lose", "win lose win").split():
            self.declare_with_rewording(self.ending, self.rule(rules, 0.6), end, series="endings")

    def ending(self, rule, end):
        late = f" and turn > {self.pick(0, 1, 2)}" if self.has_turns else ""
        return [f"{rule}: {end} when {self.goal()}{late}"]

    def claim(self):
        self.declare(
            f"rule {self.fresh('r')}: always {self.pick(f'not ({self.goal()})', self.about_optional(1))}"
        )

    def claim_about_setup(self):
        """The set-up breaks the claim, or is what makes it true; either way it must not be assumed there."""
        name = self.target()
        cell, value = name.form.format(*map(self.literal, name.indices)), self.literal(name.domain)
        head, *lines = self.body(f"rule {self.fresh('r')} on setup", 0)
        store = indented([f"{cell} = {value}"])
        self.declare(head, *self.pick(store + lines, lines + store), series="setup")
        self.declare(f"rule {self.fresh('r')}: always {cell} {self.pick('==', '!=')} {value}")
