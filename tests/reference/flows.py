"""Flows. One that waits is kept in the state as all that it has left to do, with all its names."""

from typing import NamedTuple

from .expressions import parts_of
from .faults import Fault
from .graphs import Step, reach
from .source import name_of
from .statements import OWNER, Stride
from .world import WAITING


class Waiting(NamedTuple):
    step: object  # None if it only waits for an interruption to end
    todo: tuple
    names: tuple


class Standing(NamedTuple):
    """What rules can read of a flow that is under way."""

    arguments: tuple
    step: str


def open_step(world, state):
    waiting = state[world.slots[WAITING]] if world.idle_flows else ()
    return waiting[-1] if waiting else None


class FlowStride(Stride):
    """On `todo`, a `hand_back` lies beneath all that belongs to one flow and the flows that it calls."""

    @property
    def waiting(self):
        return self.state[self.world.slots[WAITING]]

    @waiting.setter
    def waiting(self, flows):
        self.state[self.world.slots[WAITING]] = flows

    def stand(self, node, step):
        slot = self.world.slots[name_of(self.book.owner[node]), ()]
        self.state[slot] = self.state[slot]._replace(step=step)

    def set_up(self):
        self.todo += [("run_start", start) for start in self.book.all("start")]
        super().set_up()

    def is_in_flow(self, node):
        return node in self.book.owner and self.book.owner[node].kind == "flow"

    def run_start(self, node):
        flow = self.book.named[name_of(node)]
        arguments, slot = (
            self.reader.arguments(flow, node.parts[1], self.env),
            self.world.slots[name_of(flow), ()],
        )
        if self.state[slot]:
            raise Fault("gap")
        if self.is_in_flow(node):
            self.stand(node, "elsewhere")
        else:
            self.take_up(Waiting(None, (), ()))
        self.state[slot] = Standing(arguments, "elsewhere")
        self.todo.append(("end_flow", slot, len(self.names)))
        names = list(map(name_of, parts_of(flow.parts[1])))
        owner = self.reader.seat(flow.part("by"), dict(zip(names, arguments, strict=True)))
        self.enter(flow.part("block"), [OWNER, *names], [owner, *arguments])

    def end_flow(self, slot, depth):
        self.state[slot] = None
        self.forget(depth)

    def run_do(self, node):
        if (name_of(node), ()) in self.world.idle_flows:
            return self.run_start(node)
        if self.is_in_flow(node):
            self.todo.append(("give_way", node, len(self.waiting)))
        return super().run_do(node)

    def give_way(self, node, before):
        if len(self.waiting) > before:
            self.stand(node, "elsewhere")
            self.put_down(None, before)

    def take_up(self, waiting):
        self.todo += [("hand_back", tuple(self.names)), *waiting.todo]
        self.names = list(waiting.names)

    def hand_back(self, names):
        self.names = list(names)

    def unwind(self, task):
        """Takes off, and gives, all that is to be done before the nearest such task."""
        at = max(at for at, other in enumerate(self.todo) if other[0] == task) + 1
        self.todo, rest = self.todo[:at], self.todo[at:]
        return tuple(rest)

    def put_down(self, step, at):
        waiting = Waiting(step, self.unwind("hand_back"), tuple(self.names))
        self.waiting = (*self.waiting[:at], waiting, *self.waiting[at:])

    def wait(self, step):
        self.stand(step, name_of(step))
        self.put_down(step, len(self.waiting))

    run_action = wait

    def run_step(self, node):
        if repeats := node.part("repeats"):
            if not self.reader.blaming(node, self.reader.needed, repeats.parts[0], self.env):
                return
            self.todo.append(("run_step", node))
        self.wait(node)

    def take_step(self, action, arguments, owner):
        waiting = self.go_on()
        self.todo.append(("end_step", waiting.step, len(self.names)))
        self.act(action, arguments, owner)

    def go_on(self):
        self.waiting, last = self.waiting[:-1], self.waiting[-1]
        self.todo.append(("resume",))
        self.take_up(last)
        return last

    def resume(self):
        if self.waiting and self.waiting[-1].step is None:
            self.go_on()

    def end_step(self, step, depth):
        self.forget(depth)

    def run_again(self, node):
        self.unwind("end_step")
        _, step, depth = self.todo.pop()
        self.forget(depth)
        self.wait(step)

    def run_done(self, node):
        self.unwind("end_flow")

    def run_while(self, node):
        """A loop with a step is play going on. This takes each of its rounds to come to a step."""

        def called(part):
            names = [name_of(n) for n in part.walk() if n.kind in ("do", "start")]
            return [self.book.named[name] for name in names if (name, ()) in self.world.idle_flows]

        if any(n.kind in ("step", "action") for part in reach([node], called) for n in part.walk()):
            return self.next_round(node)
        return super().run_while(node)

    def next_round(self, node):
        if self.reader.needed(node.parts[0], self.env):
            self.todo.append(("next_round", node))
            self.enter(node.parts[1])
        return Step((self.here(self.todo, self.rounds),))
