"""The conditions that led a flow to a step, as far as they still hold while it waits there.

A hand-written action has them in its `when`. Without them, no proof about a single move would know that
the step of `while cards > 0` has a card to take.
"""

from collections.abc import Iterator, Sequence

from ruleslawyer.front.flows.flow import Again, Call, Flow, Step
from ruleslawyer.front.flows.machine import copied
from ruleslawyer.front.flows.waits import may_leave, own_nodes
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.parts import Variable


def premises(flow: Flow, changing: frozenset[Variable]) -> Iterator[tuple[int, c.Expr]]:
    """Each with the place of its step. The `changing` states may change while the flow waits."""
    for place, condition in _at_steps(flow.body, []):
        slots = {local: flow.kept(local) for local in (*flow.parameters, *flow.waits[place].live)}
        found = effects(condition)
        if found.uses - found.binds <= slots.keys() and found.reads.isdisjoint(changing):
            yield place, copied(condition, slots)


def _at_steps(block: c.Block, known: Sequence[c.Expr]) -> Iterator[tuple[int, c.Expr]]:
    for node in block:
        if isinstance(node, Step):
            if any(isinstance(x, Again) and x.place == node.place for x in own_nodes(node)):
                known = _outlasting(known, node)
            yield from ((node.place, condition) for condition in known)
            for move in node.moves:
                yield from _at_steps(move.body, known)
        elif isinstance(node, c.If) and may_leave(node):
            passed = list(known)
            for branch in node.branches:
                yield from _at_steps(branch.body, [*passed, *_conjuncts(branch.condition)])
                passed.append(build.negate(branch.condition))
            yield from _at_steps(node.otherwise, passed)
        elif isinstance(node, c.While | c.For) and may_leave(node):
            own = _conjuncts(node.condition) if isinstance(node, c.While) else ()
            yield from _at_steps(node.body, [*_outlasting(known, node), *own])
        known = _outlasting(known, node)


def _conjuncts(condition: c.Expr) -> Sequence[c.Expr]:
    is_both = isinstance(condition, c.Logic) and condition.operator == "and"
    return condition.operands if isinstance(condition, c.Logic) and is_both else (condition,)


def _outlasting(known: Sequence[c.Expr], node: c.Statement) -> list[c.Expr]:
    """The node does not show what the later moves of a flow that it calls may write."""
    found, calls = effects(node), any(isinstance(x, Call) for x in own_nodes(node))

    def lasts(condition: c.Expr) -> bool:
        own = effects(condition)
        is_written = not own.reads.isdisjoint(found.writes) or not own.uses.isdisjoint(found.binds)
        return not is_written and (not calls or all(read.is_parameter for read in own.reads))

    return list(filter(lasts, known))
