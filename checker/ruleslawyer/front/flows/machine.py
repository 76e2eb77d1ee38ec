"""Lowering a typed flow to a state machine.

Each move at a step becomes an action, which holds a copy of all that follows it up to the next wait. So
an action reads and writes no more than one written by hand would, which proofs and searches depend on.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from ruleslawyer import limits
from ruleslawyer.errors import refusal
from ruleslawyer.front.flows.flow import Again, Call, Done, Flow, Round, Step, Wait
from ruleslawyer.front.flows.waits import may_leave, may_run_through, own_nodes
from ruleslawyer.front.names import Names
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.game import Action
from ruleslawyer.model.types import BOOL

Kept = Mapping[c.Local, c.Expr]  # the locals that are read straight from their slots


def beginning(names: Names, flow: Flow, site: int) -> c.Routine:
    """Runs the flow up to its first wait, or to its end."""
    body = [x for parameter in flow.parameters for x in flow.saving(site, parameter)]
    body.append(build.store(site, flow.pc, flow.place(0)))
    if flow.current and flow.below:
        body += [
            build.store(site, flow.below, build.read(flow.current)),
            build.store(site, flow.current, flow.on_stack),
        ]
    stretch = _Stretch(names, flow, site, ())
    return c.Routine(flow.name, flow.parameters, (*body, *stretch.run((flow.body,), {})))


def actions(names: Names) -> Iterator[Action]:
    """The moves of all flows, in the order written."""
    flows = list(names.flows.values())

    def resumed(flow: Flow, wait: Wait, first: c.Block) -> c.Block:
        site = wait.node.site
        stretch, kept = _Stretch(names, flow, site, wait.live), _kept(flow, wait)
        restored = [c.Let(site, local, flow.kept(local)) for local in wait.live if local not in kept]
        body = (*restored, *stretch.run((first, *wait.rest), kept))
        if not stretch.may_end or not (back := going_back(flow)):
            return body
        return (*body, *build.when(site, build.negate(flow.is_running), back))

    @cache
    def going_back(ended: Flow) -> c.Statement | None:
        """Goes on with the flow that has waited for this one."""
        branches = []
        for flow in flows:
            for place, wait in flow.waits.items():
                if ended.name in flow.begins.get(place, ()):
                    site, routine = wait.node.site, c.Routine(flow.name, (), resumed(flow, wait, ()))
                    is_waiting = build.both(flow.is_at(place), flow.is_current)
                    branches.append(c.Branch(site, is_waiting, (c.Do(site, routine, ()),)))
        return c.If(branches[0].site, tuple(branches)) if branches else None

    for flow in flows:
        for place, wait in sorted(flow.waits.items()):
            slots = {local: flow.kept(local) for local in (*flow.parameters, *wait.live)}
            for move in wait.node.moves if isinstance(wait.node, Step) else ():
                guard = build.both(flow.is_at(place), flow.is_current, copied(move.guard, slots))
                routine = c.Routine(move.name, move.parameters, resumed(flow, wait, move.body))
                names.meter.bound(names.sites[move.site].span, routine)
                yield Action(move.site, guard, routine, move.owner and copied(move.owner, slots))


def reassigned(flow: Flow) -> set[c.Local]:
    counts = Counter(node.local for node in own_nodes(*flow.body) if isinstance(node, c.Let))
    return {local for local, count in counts.items() if count > 1}


def _kept(flow: Flow, wait: Wait) -> Kept:
    changing = reassigned(flow)
    return {local: flow.kept(local) for local in (*flow.parameters, *wait.live) if local not in changing}


def copied(node: Any, kept: Kept) -> Any:
    """Statements are always copied, since the back ends tell places in the code apart by identity."""
    if isinstance(node, tuple):
        return tuple(copied(part, kept) for part in node)
    if isinstance(node, c.Local):
        return kept.get(node, node)
    is_untouched = isinstance(node, c.Expr) and effects(node).uses.isdisjoint(kept)
    if is_untouched or isinstance(node, c.Routine) or not isinstance(node, c.Node):
        return node
    return type(node)(**{name: copied(part, kept) for name, part in vars(node).items()})


class _Stretch:
    """The code from one wait, or from the beginning, to the next. `going` is false once it has got there."""

    def __init__(self, names: Names, flow: Flow, site: int, held: tuple[c.Local, ...]) -> None:
        self.names, self.flow, self.site, self.held = names, flow, site, held
        self.going, self.may_end = c.Local(BOOL, "going"), False
        rounds = (part for wait in flow.waits.values() for part in wait.rest if isinstance(part, Round))
        self.members = {part.loop: part.members for part in rounds}

    def run(self, rest: tuple[c.Block | Round, ...], kept: Kept) -> c.Block:
        body: list[c.Statement] = [c.Let(self.site, self.going, build.TRUE)]
        may_have_left = False
        for part in rest:
            if isinstance(part, Round):
                if isinstance(part.loop, Step):
                    continue
                lasting = {*part.outside, *self.flow.parameters}
                outer = {local: value for local, value in kept.items() if local in lasting}
                body += self._guarded(may_have_left, *self._later_rounds(part, kept, outer))
                kept, may_have_left = outer, True
                runs_through = isinstance(part.loop, c.For) or may_run_through(part.loop)
            else:
                body += self._block(part, kept, may_have_left)
                may_have_left = may_have_left or any(map(may_leave, part))
                runs_through = may_run_through(*part)
            if not runs_through:
                return tuple(body)
        return (*body, *self._guarded(may_have_left, *self._ending()))

    def _guarded(self, may_have_left: bool, *body: c.Statement) -> c.Block:
        return build.when(self.site, self.going, *body) if may_have_left and body else body

    def _block(self, block: c.Block, kept: Kept, may_have_left: bool = False, depth: int = 0) -> c.Block:
        if depth > limits.NESTING:
            message = (
                f"Names are bound between more than the limit of {limits.NESTING} steps that may be skipped."
            )
            raise refusal(self.names.sites[self.site].span, message, "Split the flow.")
        body: list[c.Statement] = []
        while block:
            cut = next((n + 1 for n, node in enumerate(block) if may_leave(node)), len(block))
            piece, block = block[:cut], block[cut:] if may_run_through(block[cut - 1]) else ()
            lowered = [x for node in piece for x in self._statement(node, kept, depth)]
            if may_have_left and any(isinstance(node, c.Let | c.Decision) for node in piece):
                lowered, block = (
                    [*lowered, *self._block(block, kept, True, depth + 1)],
                    (),
                )  # they need its names
            body += self._guarded(may_have_left, *lowered)
            may_have_left = True
        return tuple(body)

    def _statement(self, node: c.Statement, kept: Kept, depth: int) -> c.Block:
        site = node.site
        self.names.meter.step(self.names.sites[site].span)
        if isinstance(node, Step | Again):
            return self._waiting(site, node.place, kept)
        if isinstance(node, Call):
            waiting = self._waiting(site, node.place, kept)
            return (*copied(node.body, kept), *build.when(site, node.must_wait, *waiting))
        if isinstance(node, Done):
            return (*self._ending(), c.Let(site, self.going, build.FALSE))
        if not may_leave(node):
            return (copied(node, kept),)
        if isinstance(node, c.If):
            branches = (
                c.Branch(x.site, copied(x.condition, kept), self._block(x.body, kept, depth=depth + 1))
                for x in node.branches
            )
            return (c.If(site, tuple(branches), self._block(node.otherwise, kept, depth=depth + 1)),)
        assert isinstance(node, c.While | c.For)
        body = self._block(node.body, kept, depth=depth + 1)
        if isinstance(node, c.While):
            condition = copied(node.condition, kept)
            if may_run_through(*node.body):
                return (c.While(site, build.both(self.going, condition), body),)
            return build.when(site, condition, *body)
        among, members = copied(node.among, kept), self.members.get(node)
        loop = c.For(site, node.local, members or among, self._guarded(True, *body))
        return (c.Let(site, members, among), loop) if members else (loop,)

    def _later_rounds(self, round_: Round, kept: Kept, outer: Kept) -> c.Block:
        loop = round_.loop
        if not isinstance(loop, c.For):
            return self._statement(loop, outer, 0)
        among = loop.among
        if round_.members:
            among, outer = kept[round_.members], {**outer, round_.members: kept[round_.members]}
        is_due = build.both(self.going, build.compare(loop.local, ">", kept[loop.local]))
        return (
            replace(loop, among=among, body=build.when(loop.site, is_due, *self._block(loop.body, outer))),
        )

    def _waiting(self, site: int, place: int, kept: Kept) -> c.Block:
        flow, live = self.flow, self.flow.waits[place].live
        return (
            *(x for local in live if local not in kept for x in flow.saving(site, local)),
            *(x for local in self.held if local not in live for x in flow.clearing(site, local)),
            build.store(site, flow.pc, flow.place(place)),
            c.Let(site, self.going, build.FALSE),
        )

    def _ending(self) -> c.Block:
        flow, site, self.may_end = self.flow, self.site, True
        body = [x for local in (*flow.parameters, *self.held) for x in flow.clearing(site, local)]
        if flow.current and flow.below:
            body += [
                build.store(site, flow.current, build.read(flow.below)),
                build.store(site, flow.below, build.NONE),
            ]
        return (*body, build.store(site, flow.pc, build.NONE))
