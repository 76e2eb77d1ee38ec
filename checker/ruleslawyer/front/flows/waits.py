"""For each place where a flow waits: what is left to run, and which locals that needs."""

from collections.abc import Iterator

from ruleslawyer.errors import refusal
from ruleslawyer.front.flows.flow import Again, Call, Done, Marker, Round, Step, Wait
from ruleslawyer.front.names import Names
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import children, effects
from ruleslawyer.model.build import is_const

_Rest = tuple[c.Block | Round, ...]


def own_nodes(*nodes: c.Node, into_steps: bool = True) -> Iterator[c.Node]:
    """The statements and their parts, without expressions or what they call."""
    for node in nodes:
        if not isinstance(node, c.Routine | c.Expr):
            yield node
            if into_steps or not isinstance(node, Step):
                yield from own_nodes(*children(node), into_steps=into_steps)


def may_leave(statement: c.Statement) -> bool:
    """Whether the flow may wait or end in it."""
    return any(isinstance(node, Marker) for node in own_nodes(statement))


def may_run_through(*block: c.Statement) -> bool:
    return all(map(_may_run_through, block))


def _may_run_through(node: c.Statement) -> bool:
    if isinstance(node, Call):
        return not is_const(node.must_wait, True)
    if isinstance(node, c.If):
        return any(may_run_through(*body) for body in (node.otherwise, *(x.body for x in node.branches)))
    if isinstance(node, c.While):
        return not (is_const(node.condition, True) and may_leave(node))
    if isinstance(node, c.For):
        return not (isinstance(node.among, c.Const) and node.among.value) or may_run_through(*node.body)
    return not isinstance(node, Marker)


def always_waits(body: c.Block) -> bool:
    ends_early = any(isinstance(node, Done) for node in own_nodes(*body, into_steps=False))
    return not ends_early and not may_run_through(*body)


def waits(names: Names, block: c.Block, bound: tuple[c.Local, ...] = (), after: _Rest = ()) -> Iterator[Wait]:
    for number, node in enumerate(block):
        if may_leave(node):
            yield from _within(names, node, bound, (block[number + 1 :], *after))
        if isinstance(node, c.Let | c.Decision) and node.local not in bound:
            bound += (node.local,)


def _within(names: Names, node: c.Statement, bound: tuple[c.Local, ...], rest: _Rest) -> Iterator[Wait]:
    outside, span = frozenset(bound), names.sites[node.site].span
    if isinstance(node, Call):
        yield Wait(node, rest, _live(bound, rest))
    elif isinstance(node, Step):
        yield Wait(node, rest, _live(bound, ((node,), *rest)))
        for move in node.moves:
            returns = any(isinstance(x, Again) and x.place == node.place for x in own_nodes(move))
            after = (Round(node, outside), *rest) if returns else rest
            yield from waits(names, move.body, bound + move.parameters, after)
    elif isinstance(node, c.If):
        for body in (*(branch.body for branch in node.branches), node.otherwise):
            yield from waits(names, body, bound, rest)
    elif isinstance(node, c.While):
        yield from waits(names, node.body, bound, (Round(node, outside), *rest))
    elif isinstance(node, c.For):
        if node.local.type.optional:
            raise refusal(span, "A loop with a step in it cannot run over `none`.", "Remove the `?`.")
        members = None if is_settled(node.among) else c.Local(node.among.type, f"each {node.local.name}")
        inner = (*bound, node.local, members) if members else (*bound, node.local)
        yield from waits(names, node.body, inner, (Round(node, outside, members), *rest))
    elif isinstance(node, c.Reorder):
        mend = "Let a player choose who is next, or write the order that the rulebook gives."
        raise refusal(span, "An `unordered` loop cannot hold a step, `again`, `done` or a flow.", mend)


def is_settled(among: c.Expr) -> bool:
    """Whether the set is the same all through a play."""
    found = effects(among)
    return found.quiet and not found.uses - found.binds and all(x.is_parameter for x in found.reads)


def _live(bound: tuple[c.Local, ...], rest: _Rest) -> tuple[c.Local, ...]:
    needed = set[c.Local | None]()
    for part in rest:
        if not isinstance(part, Round):
            needed |= _mentioned(*part)
        elif isinstance(part.loop, c.For):
            needed |= (_mentioned(*part.loop.body) & part.outside) | {part.loop.local, part.members}
        else:
            needed |= _mentioned(part.loop) & part.outside
    return tuple(local for local in bound if local in needed)


def _mentioned(*nodes: c.Node) -> frozenset[c.Local]:
    found = effects(*nodes)
    return found.uses | found.binds
