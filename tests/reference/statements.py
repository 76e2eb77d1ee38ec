"""Runs statements from one Point as far as the next roll, choice or round of a `while`."""

from collections import Counter
from typing import NamedTuple

from . import picks
from .expressions import ARITHMETIC, Reader, parts_of, sign, subject_names
from .faults import Fault
from .graphs import Step, odds_of
from .source import name_of
from .values import fit, needed

ROOM = 1_048_576
OWNER = "#owner"  # among the local names: the seat to which choices fall


class Point(NamedTuple):
    """A run in progress.

    `todo` is a stack of tasks, each the name of a method of Stride and its arguments. `names` is a stack of
    (name, value, type of a `var`); as no local name hides another name, a callee may see its caller's.
    `rounds` has, for each `while` that is under way, the Point at which its round began.
    """

    todo: tuple
    names: tuple
    state: tuple
    rounds: tuple = ()


class End(NamedTuple):
    how: str  # done, win, lose, stopped or never
    state: tuple | None = None
    names: tuple = ()
    winners: tuple = ()


STOPPED, NEVER = End("stopped"), End("never")


class Loop(NamedTuple):
    """A note that a `while` is entered. The Point runs it alone."""

    node: object
    point: Point


class Turns(NamedTuple):
    """A note that these tasks could run in another order. `node` is the `for`, or None for an event."""

    node: object
    tasks: tuple
    point: Point


def begin(task, state):
    return Point((task,), (), state)


def env_of(names):
    return {name: value for name, value, _ in names}


class Stride:
    """A task returns a Step if play forks or ends there, and None if it goes straight on."""

    def __init__(self, machine, point):
        self.machine = machine
        self.world = machine.world
        self.book = self.world.book
        self.todo, self.names, self.state = list(point.todo), list(point.names), list(point.state)
        self.rounds = point.rounds
        self.reader = Reader(self.world, self.state)
        self.notes = self.reader.used  # joined by findings, Loops and Turns

    def run(self):
        step = None
        while self.todo and step is None:
            self.world.budget.spend()
            task, *arguments = self.todo.pop()
            try:
                step = getattr(self, task)(*arguments)
            except Fault as fault:
                self.notes.add(self.book.finding(fault, arguments[0]))
                step = Step((NEVER if fault.kind == "loop" else STOPPED,))
        step = step or Step((End("done", tuple(self.state), tuple(self.names)),))
        return step._replace(notes=frozenset(self.notes))

    @property
    def env(self):
        return env_of(self.names)

    def here(self, todo, rounds):
        return Point(tuple(todo), tuple(self.names), tuple(self.state), rounds)

    def enter(self, block, names=(), values=()):
        self.todo.append(("forget", len(self.names)))
        self.names += [(name, value, None) for name, value in zip(names, values, strict=False)]
        self.todo += [(f"run_{statement.kind}", statement) for statement in reversed(block.parts)]

    def forget(self, depth):
        del self.names[depth:]

    def fork(self, node, values, weights=None):
        point = self.here(self.todo, self.rounds)
        successors = tuple(point._replace(names=(*point.names, (name_of(node), v, None))) for v in values)
        return Step(successors, weights and odds_of(weights))

    def fail(self, finding):
        self.notes.add(finding)
        return Step((STOPPED,))

    def act(self, action, arguments, owner):
        self.notes.add(name_of(action))
        if block := action.part("block"):
            names = map(name_of, parts_of(action.part("parameters")))
            self.enter(block, [OWNER, *names], [owner, *arguments])

    def set_up(self):
        self.react(None, ())

    def run_do(self, node):
        event = self.book.named.get(name_of(node))
        if event is None:
            self.set_up()
            return
        arguments = self.reader.arguments(event, node.parts[1], self.env)
        self.todo.append(("react", event, arguments))
        if len(event.parts) > 3 and event.parts[3]:
            self.enter(event.parts[3], map(name_of, parts_of(event.parts[1])), arguments)

    def react(self, event, arguments):
        """Starts the rules of an event, which is None for `setup`."""
        rules = self.book.rules_of[name_of(event) if event else "setup"]
        running = self.reader.prevailing(rules, arguments)
        tasks = tuple(("reaction", r, arguments) for r in self.book.in_written_order(rules) if r in running)
        if event and not event.parts[2] and len(tasks) > 1:
            self.notes.add(Turns(None, tasks, self.here((), self.rounds)))
        self.todo += reversed(tasks)

    def reaction(self, rule, arguments):
        self.notes.add(name_of(rule))
        self.enter(rule.parts[5], subject_names(rule), arguments)

    def run_pass(self, node):
        pass

    def run_end(self, node):
        if sign(node) == "lose" and self.machine.lenient:
            return None
        return Step((End(sign(node), tuple(self.state)),))

    def run_win_for(self, node):
        return Step((End("win", tuple(self.state), winners=(self.reader.seat(node, self.env),)),))

    def run_says(self, node):
        pass

    def run_let(self, node):
        self.names.append((name_of(node), self.reader.value(node.parts[1], self.env), None))

    def run_var(self, node):
        domain = self.reader.needed(node.parts[1], self.env)
        self.names.append((name_of(node), fit(self.reader.value(node.parts[2], self.env), domain), domain))

    def run_if(self, node):
        for part in filter(None, node.parts):
            if part.kind == "block":
                return self.enter(part)
            if self.reader.blaming(part, self.reader.needed, part.parts[0], self.env):
                return self.enter(part.parts[1])
        return None

    def run_for(self, node):
        tasks = tuple(("turn", node, member) for member in self.reader.members(node.parts[1], self.env))
        if node.parts[2] and len(tasks) > 1:
            self.notes.add(Turns(node, tasks, self.here((), self.rounds)))
        self.todo += reversed(tasks)

    def turn(self, node, member):
        self.enter(node.parts[3], [name_of(node)], [member])

    def run_while(self, node):
        self.notes.add(Loop(node, self.here([("test", node)], ())))
        return Step((self.here([*self.todo, ("test", node)], self.rounds),))

    def test(self, node):
        if self.reader.needed(node.parts[0], self.env):
            self.rounds = (*self.rounds, self.here([("test", node)], ()))
            self.todo.append(("repeat", node))
            self.enter(node.parts[1])

    def repeat(self, node):
        return Step((self.here([*self.todo, ("test", node)], self.rounds[:-1]),))

    def run_assign(self, node):
        name, subscript, how, expression = node.parts
        env = self.env
        local = name.text in env
        if sign(how) == "=":
            new = self.reader.value(expression, env)
            try:
                slot, _, domain = self.target(name.text, subscript, env)
            except Fault:
                # A value that does not fit is met before a bad index.
                fit(new, self.world.domain(self.book.named[name.text].parts[2]))
                raise
        else:
            slot, old, domain = self.target(name.text, subscript, env)
            new = ARITHMETIC[sign(how)[0]](needed(old), self.reader.needed(expression, env))
        if self.rounds and type(new) is int and new not in domain:
            new = self.overflow(new, domain, slot, local)
        if local:
            self.names[slot] = (name.text, fit(new, domain), domain)
        else:
            self.state[slot] = fit(new, domain)

    def target(self, name, subscript, env):
        """The slot, value and type of a `var` or of a cell of the state."""
        if name in env:
            slot = max(at for at, local in enumerate(self.names) if local[0] == name)
            return slot, *self.names[slot][1:]
        cell = name, self.reader.keys(self.book.named[name], subscript, env)
        slot = self.world.slots[cell]
        return slot, self.state[slot], self.world.types[cell]

    def overflow(self, number, domain, slot, local):
        """What to store for a number outside its type inside a `while`, unless the loop is at fault."""
        numbers = [member for member in domain if member is not None]
        bound = min(max(number, numbers[0]), numbers[-1])
        if self.machine.capped or bound == number:
            return bound
        far = bound + ROOM if number > bound else bound - ROOM
        for start in reversed(self.rounds):
            node = start.todo[0][1]
            names, state = list(start.names), list(start.state)
            if not local:
                state[slot] = far
            elif slot < len(names):
                names[slot] = (names[slot][0], far, domain)
            if self.still_holds(node.parts[0], names, state) and self.machine.cap_is_no_help(start):
                raise Fault("loop", self.book.blame("loop", node))
        return number

    def still_holds(self, condition, names, state):
        try:
            return Reader(self.world, state).needed(condition, env_of(names))
        except Fault:
            return False

    def die(self, node):
        faces = self.reader.needed(node, self.env)
        self.world.budget.spend(len(faces))
        return faces

    def run_roll(self, node):
        faces = Counter(self.die(node.parts[1]))
        return self.fork(node, faces, faces.values())

    def run_pool(self, node):
        _, how, count, die = node.parts
        count = self.reader.needed(count, self.env)
        results = picks.pool(how and sign(how), count, self.die(die), self.world.budget)
        return self.fork(node, results, results.values())

    def run_draw(self, node):
        bag = self.book.named[node.parts[1].text]
        row = self.reader.keys(bag, node.parts[2], self.env)
        points, counts = [], []
        for token in self.world.index_types(bag)[-1]:
            cell = name_of(bag), (*row, token)
            if (count := needed(self.state[self.world.slots[cell]])) > 0:
                names = (*self.names, (name_of(node), token, None))
                points.append(
                    self.here([*self.todo, ("take", node, cell)], self.rounds)._replace(names=names)
                )
                counts.append(count)
        if not points:
            raise Fault("gap")
        return Step(tuple(points), odds_of(counts))

    def take(self, node, cell):
        slot = self.world.slots[cell]
        self.state[slot] = fit(self.state[slot] - 1, self.world.types[cell])

    def run_choose(self, node):
        owner = self.reader.seat(node.part("by"), self.env) if node.part("by") else self.env.get(OWNER)
        return self.fork(node, picks.candidates(self.reader, node, self.env))._replace(owner=owner)

    def run_select(self, node):
        left, tied = picks.selected(self.reader, node, self.env)
        if tied:
            self.notes.add(self.book.blame("tie", node))
        owner = None if tied or len(left) == 1 else self.env.get(OWNER)
        return self.fork(node, left)._replace(owner=owner)
