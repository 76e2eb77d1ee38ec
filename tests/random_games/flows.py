"""Random games whose moves stand in flows, which call and interrupt one another."""

from random_games.blocks import indented
from random_games.generator import Game
from random_games.phrases import BOOL, Name, span
from random_games.seats import Seated


class Flowing(Game):
    # The reference keeps names that a flow no longer needs, so it tells more positions apart.
    parameter_kinds = ("option",)
    asks_from_the_start = True

    def __init__(self, seed):
        super().__init__(seed)
        self.flows, self.alarms, self.places = [], [], []
        self.steps_left = 0

    def action(self):
        if self.flows:
            return super().action() if self.maybe(0.5) else None
        if self.maybe(0.5):
            self.alarm()
        for _ in range(self.pick(1, 2, 2)):
            self.flows.append(self.flow(self.pick(1, 2)))
        with self.risking(0):
            start = self.flows[-1].form.format(*map(self.literal, self.flows[-1].indices))
        self.declare(f"start {start}")
        return None

    def alarm(self):
        """Flows that interrupt: from an event, and from an action outside every flow."""
        flows, event = [self.flow(1) for _ in range(self.pick(1, 1, 2))], self.fresh("e")
        self.declare(f"event {event} ordered")
        for flow in flows:
            lines = [f"start {self.read(flow, 0)}", *self.sometimes(0.4, self.assignment())]
            self.declare(f"rule {self.fresh('r')} on {event}{self.when(0.4)}:", *indented(lines))
        if self.maybe(0.4):
            calm = self.sometimes(
                0.8, "".join(f" and {flow.form.partition('(')[0]} == none" for flow in flows)
            )
            self.declare(f"action {self.fresh('a')}{self.by(0.8)} when {self.goal()}{calm}: do {event}")
        self.alarms.append(f"do {event}")

    def flow(self, steps):
        name, indices = self.fresh("f"), self.sometimes(0.5, (self.pick(BOOL, span(1, 2)),))
        flow = Name(f"{name}({{}})" if indices else name, BOOL, indices)
        self.name, self.steps_left = name, steps
        with self.scope():
            head = f"flow {self.head(flow)}"
            if indices:
                self.places.append(f"{name}.{self.names[-1].form} == {self.literal(indices[0])}")
            head += self.sometimes(0.6, f" by {self.pick(1, 2)}") if isinstance(self, Seated) else ""
            self.declare(f"{head}:", *self.passage(2, sure=True))
        self.places.append(f"{name} == none")
        return flow

    def plain(self):
        self.decisions_left = 1
        return self.statement(self.pick(0, 0, 1))

    def passage(self, depth, sure=False):
        """A block with steps. A `sure` one always comes to a step."""
        with self.scope():
            lines = self.plain() if self.maybe(0.5) else []
            lines += self.step(depth, sure=True) if sure and self.maybe(0.5) else []
            for _ in range(self.pick(1, 1, 2)):
                lines += self.stretch(depth)
            lines += self.step(0, sure=True) if sure and not any("step" in line for line in lines) else []
            return indented(lines + self.sometimes(0.5, self.assignment()))

    def stretch(self, depth):
        match self.rng.randrange(9) if depth and self.steps_left > 0 else self.pick(4, 5, 6, 8):
            case 0:
                lines = [f"if {self.condition(1)}:", *self.passage(depth - 1)]
                return lines + (["else:", *self.passage(0)] if self.maybe(0.4) else [])
            case 1:
                with self.scope():
                    members = self.pick("1..2", f"{self.into(span(1, 2), 1)}..2")
                    return [f"for {self.bind(span(1, 2))} in {members}:", *self.passage(depth - 1)]
            case 2:
                head = f"while {self.pick('true', self.condition(1))}:"
                return [head, *indented(self.step(depth - 1, sure=True)), *self.passage(0)]
            case 3 | 4 if self.flows:
                return [f"{self.pick('do', 'start')} {self.read(self.pick(*self.flows), 0)}"]
            case 5 if self.alarms:
                return [self.pick(*self.alarms)]
            case 6:
                return [f"if {self.goal()}: {self.pick('done', self.end('win', 'lose'))}"]
        return self.step(depth)

    def step(self, depth, sure=False):
        self.steps_left -= 1
        name = self.fresh("a")
        self.places.append(f"{self.name} == {name}")
        head = f"step {name}{self.by(0.6)}"
        if not sure and self.maybe(0.25):
            head += f" while {self.condition(1)}"
        match self.rng.randrange(6):
            case 0:
                return [head]
            case 1:
                return self.option(name, depth)
            case 2:
                with self.scope():
                    return [f"{head}:", *indented(self.assignment()), *self.outcome(depth)]
        options = [self.option(self.fresh("a"), depth) for _ in range(self.pick(1, 2, 2))]
        return [f"{head}:", *indented(line for lines in options for line in lines)]

    def option(self, name, depth):
        with self.scope():
            parameter = f"({self.bind(span(0, 1))}: 0..1)" if self.maybe(0.3) else ""
            return [f"action {name}{parameter}{self.by(0.3)}{self.when(0.25)}:", *self.outcome(depth)]

    def outcome(self, depth):
        lines = self.plain()
        if self.alarms and self.maybe(0.25):
            lines += [self.pick(*self.alarms)]
        elif depth and self.maybe(0.2):
            lines += self.step(0)
        if self.has_turns and self.maybe(0.4):
            lines += ["turn = min(3, turn + 1)"]
        leave = self.pick("again", "again", "done")
        return indented(lines + self.sometimes(0.35, [self.pick(leave, f"if {self.condition(1)}: {leave}")]))

    def claim(self):
        self.declare(f"rule {self.fresh('r')}: always not ({self.pick(*self.places)} and {self.goal()})")

    def question(self):
        super().question()
        with self.risking(0):
            kind = self.pick("possible", "chance", "guaranteed")
            self.ask(f"{kind} {self.aim(kind, f'{self.pick(*self.places)} and {self.goal()}')}")

    def odds(self):
        self.question()


class SeatedFlowing(Flowing, Seated):
    pass
