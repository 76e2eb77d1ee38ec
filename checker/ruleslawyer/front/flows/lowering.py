"""What the loader asks of flows, in the order in which it does."""

from collections.abc import Sequence

from ruleslawyer.errors import refusal
from ruleslawyer.front.flows import facts, machine, waits
from ruleslawyer.front.flows.flow import Move
from ruleslawyer.front.flows.places import add_slot
from ruleslawyer.front.flows.statements import typed_block
from ruleslawyer.front.names import Names
from ruleslawyer.front.parser import parts_of
from ruleslawyer.front.scope import Scope
from ruleslawyer.front.sources import Declaration
from ruleslawyer.front.statements import Statement, parameters
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Action
from ruleslawyer.model.parts import GAME_SITE


def declare_parameters(names: Names) -> None:
    """Any rule may read them, so they come before all blocks."""
    for declaration in names.of_kind("flow"):
        with names.collecting(), names.inside(declaration.name):
            flow = names.flows[declaration.name]
            flow.parameters = parameters(Scope(names), declaration.syntax.parts[1])[1]
            for parameter in flow.parameters:
                add_slot(names, flow, parameter, GAME_SITE)
    seen = dict(names.declarations)
    for move in names.sources.moves():
        if (first := seen.setdefault(move.name, move)) is not move:
            message = f"`{move.name}` is declared twice; the other is at {first.origin.span}."
            names.note(refusal(move.origin.span, message, "Rename one of them."))
    names.raise_problems()


def resolve(names: Names, declaration: Declaration) -> c.Routine:
    flow, scope = names.flows[declaration.name], Scope(names, (declaration.name,))
    for node, parameter in zip(parts_of(declaration.syntax.parts[1]), flow.parameters, strict=True):
        scope = scope.binding(node.parts[0], parameter)
    site = scope.site(declaration.syntax, "(flow)")
    flow.body = typed_block(flow, scope, declaration.syntax)
    flow.always_waits = waits.always_waits(flow.body)
    for wait in waits.waits(names, flow.body):
        flow.waits[wait.node.place] = wait
        for local in wait.live:
            if local not in flow.slots:
                add_slot(names, flow, local, wait.node.site)
    return machine.beginning(names, flow, site)


def opening(names: Names) -> c.Block:
    """Begins the flow that a `start` line names."""
    lines = names.of_kind("start")[:1]
    return tuple(x for line in lines for x in Statement(Scope(names, ("setup",)), line.syntax).lowered())


def actions(names: Names, others: Sequence[Action]) -> list[Action]:
    """The flows' moves. The `others` are the game's remaining actions."""
    if names.problems:  # a flow may be half typed
        return []
    names.invariants += facts.invariants(names, others)
    for flow in names.flows.values():
        callers = {
            other.name for other in names.flows.values() if any(flow.name in x for x in other.begins.values())
        }
        names.uses[flow.name] |= callers  # its last move runs on into them
        for move in waits.own_nodes(*flow.body):
            if isinstance(move, Move):
                names.uses[move.name].add(flow.name)
    return list(machine.actions(names))
