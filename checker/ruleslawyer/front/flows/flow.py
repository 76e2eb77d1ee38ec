"""A flow's states, and the nodes that stand in its typed block until `machine.py` lowers them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from ruleslawyer.front.parser import Syntax
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.parts import Variable


@dataclass(eq=False)
class Flow:
    """`pc` is the place where it waits, and none while it is not under way.

    Flows that can interrupt one another form a stack: `current` is its top, and `below` the next one down.
    """

    name: str
    pc: Variable
    places: Mapping[Syntax, int]  # of each step, and of each `do` that may wait for another flow
    begins: Mapping[int, frozenset[str]]  # the flows that each such `do` may begin
    may_overlap: bool  # something may begin it while it is under way
    current: Variable | None = None
    below: Variable | None = None
    parameters: tuple[c.Local, ...] = ()
    slots: dict[c.Local, Variable] = field(default_factory=dict)  # for each local that outlasts a wait
    body: c.Block = ()
    waits: dict[int, Wait] = field(default_factory=dict)  # by place
    always_waits: bool = False

    def place(self, number: int) -> c.Expr:
        return build.constant(self.pc.type.sort, number)

    def is_at(self, *places: int) -> c.Expr:
        return build.either(*(build.compare(build.read(self.pc), "==", self.place(n)) for n in places))

    @property
    def is_running(self) -> c.Expr:
        return build.compare(build.read(self.pc), "!=", build.NONE)

    @property
    def on_stack(self) -> c.Expr:
        assert self.current
        return build.constant(self.current.type.sort, self.current.type.sort.labels.index(self.name))

    @property
    def is_current(self) -> c.Expr:
        return build.compare(build.read(self.current), "==", self.on_stack) if self.current else build.TRUE

    def holds(self, local: c.Local) -> c.Expr:
        """Whether the local's slot is in use."""
        if local in self.parameters:
            return self.is_running
        return self.is_at(*(place for place, wait in self.waits.items() if local in wait.live))

    def kept(self, local: c.Local) -> c.Expr:
        """The value in the local's slot. A set is kept as a table of its members."""
        slot, sort = self.slots[local], local.type.sort
        if not local.type.is_set:
            return build.read(slot)
        empty = build.constant(sort, ())
        items = (
            build.cases([cell], [build.constant(sort, (member,)), empty])
            for member, cell in zip(local.type.values, self.cells(local), strict=True)
        )
        return c.SetOf(local.type, tuple(items))

    def cells(self, local: c.Local) -> Iterator[c.Read]:
        slot = self.slots[local]
        if not slot.indices:
            return iter([build.read(slot)])
        return (build.read(slot, build.constant(local.type.sort, x)) for x in slot.indices[0].values)

    def saving(self, site: int, local: c.Local) -> c.Block:
        if not local.type.is_set:
            return (build.store(site, self.slots[local], local),)
        return tuple(c.Assign(site, x, c.Member(x.type, x.indices[0], local)) for x in self.cells(local))

    def blank(self, local: c.Local) -> c.Expr:
        type_ = self.slots[local].type
        return build.NONE if type_.optional else build.constant(type_.sort, type_.plainest)

    def clearing(self, site: int, local: c.Local) -> c.Block:
        return tuple(c.Assign(site, cell, self.blank(local)) for cell in self.cells(local))

    def seen_from_outside(self, local: c.Local) -> c.Expr:
        """`flow.name`, which is none while the flow holds no such value."""
        absent = build.constant(local.type.sort, ()) if local.type.is_set else build.NONE
        value = build.cases([self.holds(local)], [self.kept(local), absent])
        return replace(value, type=replace(value.type, name=local.type.name))


class Move(c.Node):
    """An action at a step."""

    name: str
    site: int
    parameters: tuple[c.Local, ...]
    guard: c.Expr
    owner: c.Expr | None
    body: c.Block


class Marker(c.Do):
    """Passes for a statement while the flow is typed. It calls nothing."""


class Step(Marker):
    place: int
    moves: tuple[Move, ...]


class Call(Marker):
    """A `do` after which the flow may have to wait for another."""

    place: int
    body: c.Block
    must_wait: c.Expr


class Again(Marker):
    place: int


class Done(Marker):
    pass


NOTHING = c.Routine("(flow)", (), ())


@dataclass(frozen=True)
class Round:
    """The way back to the head of a loop, or by `again` to a step."""

    loop: c.While | c.For | Step
    outside: frozenset[c.Local]  # the locals that are bound at the head
    members: c.Local | None = None  # holds a `for` loop's set, if working it out again might give another


@dataclass(frozen=True)
class Wait:
    node: Step | Call
    rest: tuple[c.Block | Round, ...]  # what is left to run, from the inside out
    live: tuple[c.Local, ...]  # parameters aside
