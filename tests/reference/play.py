"""Positions and moves under one setting. A position is an End that has a state."""

from functools import cached_property
from typing import NamedTuple

from .book import STATES, moves_at
from .cards import starting_cards
from .expressions import Reader, bind, parts_of, sign, when_of
from .faults import Fault, Found, found
from .flows import open_step
from .graphs import Step, explore
from .machine import Machine
from .source import name_of
from .statements import End, begin, env_of
from .values import fit

SETUP = ("set_up",)


class Look(NamedTuple):
    """What is seen in a state, and the findings and rules that were met in looking."""

    seen: object
    notes: frozenset
    winners: tuple = ()


class Turn(NamedTuple):
    """A seat is to pick among its own moves, where others could have moved instead."""

    seat: object
    moves: tuple


def is_position(node):
    return isinstance(node, End) and node.state is not None


class Play:
    """In a `lenient` play nothing loses the game."""

    def __init__(self, world, lenient=False):
        self.world = world
        self.book = world.book
        self.machine = Machine(world, lenient=lenient)
        self.endings = [
            rule for rule in self.book.all("ending") if not lenient or sign(rule.parts[2]) == "win"
        ]
        self.claims = self.book.all("claim")
        self.verdicts = {}
        self.open = {}

    def assumptions(self, about_state):
        return [
            assume.parts[0]
            for assume in self.book.all("assume")
            if any(d.kind in STATES for d in self.book.mentions(assume)) == about_state
        ]

    def is_allowed(self):
        """Whether the setting meets each `assume` that reads no state."""
        return self.meets((), self.assumptions(about_state=False), {})

    @cached_property
    def starts(self):
        """The states before `setup`, or the one finding that working them out meets."""
        options, late = [], self.assumptions(about_state=True)
        for (name, keys), domain in self.world.types.items():
            start = self.book.named[name].parts[3]
            try:
                options.append([fit(self.world.fixed.entry(start, keys), domain)] if start else domain)
            except Fault as fault:
                return [self.book.finding(fault, self.book.named[name])]
        options += [[starting_cards(self.world, place)] for place in self.world.places]
        options += [[idle] for idle in self.world.idle_flows.values()]
        return [state for state in self.world.combinations(options) if self.meets(state, late, {})]

    def roots(self, task=SETUP):
        return [begin(("fail", s), ()) if isinstance(s, Found) else begin(task, s) for s in self.starts]

    def meets(self, state, conditions, env):
        """Whether all the conditions hold, with no fault."""
        try:
            return all(Reader(self.world, state).needed(condition, env) for condition in conditions)
        except Fault:
            return False

    @cached_property
    def graph(self):
        return explore(self.roots(), self.step)

    @cached_property
    def positions(self):
        return [node for node in self.graph if is_position(node)]

    def step(self, node):
        if is_position(node) and self.outcome(node) == "on":
            by_owner = {}
            for move in self.moves(node.state).seen:
                by_owner.setdefault(move[3], []).append(begin(move, node.state))
            turns = tuple(Turn(seat, tuple(moves)) for seat, moves in by_owner.items())
            return self.step(turns[0]) if len(turns) == 1 else Step(turns)
        if isinstance(node, Turn):
            return Step(node.moves, owner=node.seat)
        return self.machine.step(node)

    def winners(self, position):
        return self.verdict(position.state).winners if position.how == "done" else position.winners

    def outcome(self, position):
        """`win`, `lose`, `stopped`, or `on` if play goes on."""
        return self.verdict(position.state).seen if position.how == "done" else position.how

    def verdict(self, state):
        if state not in self.verdicts:
            self.verdicts[state] = self.read_endings(state)
        return self.verdicts[state]

    def read_endings(self, state):
        reader = Reader(self.world, state)
        try:
            rules = reader.prevailing(self.endings)
        except Fault as fault:
            return Look("stopped", frozenset({*reader.used, fault.finding}))
        notes = {*reader.used, *map(name_of, rules)}
        verdicts = {(sign(rule.parts[2]), reader.winners(rule)) for rule in rules}
        if len(verdicts) > 1:
            return Look("stopped", frozenset({*notes, found("contradiction", *map(name_of, rules))}))
        how, winners = next(iter(verdicts), ("on", ()))
        if len(winners) > 1:
            notes.update(found("tie", name_of(r)) for r in rules if not r.part("winners").part("shared"))
        return Look(how, frozenset(notes), winners)

    def ways_to_take(self, task, action, by, env):
        parameters = parts_of(action.part("parameters"))
        return [
            (task, action, values, action.part("by") or by, env | bind(map(name_of, parameters), values))
            for values in self.world.combinations([self.world.domain(p.parts[1]) for p in parameters])
        ]

    @cached_property
    def free_moves(self):
        return [
            move for action in self.book.all("action") for move in self.ways_to_take("act", action, None, {})
        ]

    def flow_moves(self, state):
        if not (waiting := open_step(self.world, state)):
            return []
        by, env = waiting.step.part("by") or self.book.owner[waiting.step].part("by"), env_of(waiting.names)
        return [
            move for one in moves_at(waiting.step) for move in self.ways_to_take("take_step", one, by, env)
        ]

    def moves(self, state):
        if state not in self.open:
            self.world.budget.spend(len(self.free_moves))
            reader, moves, faults = Reader(self.world, state), [], set()
            for task, action, values, by, env in [*self.free_moves, *self.flow_moves(state)]:
                try:
                    if reader.holds(when_of(action), env):
                        moves.append((task, action, values, reader.seat(by, env)))
                except Fault as fault:
                    faults.add(self.book.finding(fault, action))
            self.open[state] = Look(moves, frozenset(faults | reader.used))
        return self.open[state]

    def claim_notes(self, state):
        reader, findings = Reader(self.world, state), set()
        for claim in self.claims:
            try:
                if not reader.needed(claim.parts[2], {}):
                    findings.add(found("violation", name_of(claim)))
            except Fault as fault:
                findings.add(self.book.finding(fault, claim))
        return findings | reader.used
