"""Reading from the text where each flow can wait, so that its state exists before any block is typed."""

from collections.abc import Iterator
from dataclasses import replace

from ruleslawyer import limits
from ruleslawyer.errors import refusal
from ruleslawyer.front.flows.flow import Flow
from ruleslawyer.front.names import Names
from ruleslawyer.front.parser import Syntax
from ruleslawyer.front.sources import Declaration, moves_of
from ruleslawyer.model import code as c
from ruleslawyer.model.parts import Variable
from ruleslawyer.model.types import BOOL, Sort, Type


def declare(names: Names) -> None:
    declared = names.of_kind("flow")
    if not declared:
        return
    mains = names.of_kind("start")
    if len(mains) > 1:
        message = f"The game starts with one flow, and that is named at {mains[0].origin.span}."
        names.note(refusal(mains[1].origin.span, message, "Write a flow that does one and then the other."))
    blocks = names.of_kind("action", "event", "reaction")
    started = {node.parts[0].text for d in blocks for node in d.syntax.walk() if node.kind == "start"}
    interrupting = {flow for name in started for flow in _within(names, name)}
    for declaration in declared:
        names.flows[declaration.name] = _flow(names, declaration, declaration.name in interrupting)
    if started:
        stacked = Type(Sort("a flow", tuple(names.flows)), range(len(names.flows)), optional=True)
        current = names.add_state("flow in play", (), stacked)
        for flow in names.flows.values():
            flow.current, flow.below = current, names.add_state(f"(below {flow.name})", (), stacked)


def _flow(names: Names, declaration: Declaration, may_overlap: bool) -> Flow:
    name, labels = declaration.name, list[str]()
    places, begins = {}, {}
    for node in _waits(declaration.syntax.parts[-1]):
        label = node.parts[0].text
        if node.kind in ("do", "start"):
            if not (begun := _begun(names, label)):
                continue
            begins[len(labels)] = begun
            earlier = sum(other.partition(" (")[0] == f"in {label}" for other in labels)
            label = f"in {label} ({earlier + 1})" if earlier else f"in {label}"
        elif label in labels:
            names.note(refusal(node.span, f"`{name}` has two steps named `{label}`.", "Rename one of them."))
        places[node] = len(labels)
        labels.append(label)
    if len(labels) > limits.CHAIN:
        raise refusal(declaration.origin.span, f"This flow is past the limit of {limits.CHAIN} steps.")
    sort = Sort(name, tuple(labels) or ("under way",))
    for node, place in places.items():
        if place not in begins and sort not in names.values[labels[place]]:
            names.add_value(sort, labels[place], node)
    pc = names.add_state(name, (), Type(sort, range(len(sort.labels)), optional=True, name=name))
    return Flow(name, pc, places, begins, may_overlap)


def _waits(node: Syntax) -> Iterator[Syntax]:
    """The steps and calls in the order written. An action that is one of a step's is no step itself."""
    if node.kind in ("step", "action", "do", "start"):
        yield node
    inner = [move.part("block") for move in moves_of(node)] if node.kind == "step" else node.parts
    for part in filter(None, inner):
        yield from _waits(part)


def _begun(names: Names, name: str) -> frozenset[str]:
    """The flow of this name, or those that the event of this name may start."""
    if names.kind(name) == "flow":
        return frozenset([name])
    found = (x.parts[0].text for x in names.statements_reached([name], ("do",)) if x.kind == "start")
    return frozenset(flow for flow in found if names.kind(flow) == "flow")


def _within(names: Names, name: str) -> set[str]:
    """The flow, and all that may be begun while it is under way by what it does itself."""
    return {name, *(x.parts[0].text for x in names.statements_reached([name]) if x.kind in ("do", "start"))}


def add_slot(names: Names, flow: Flow, local: c.Local, at: int) -> Variable:
    """The state that keeps a local while the flow waits."""
    type_, taken = local.type, {slot.name for slot in flow.slots.values()}
    titles = (f"{flow.name}.{local.name}" + (f" ({n})" if n > 1 else "") for n in range(1, len(taken) + 2))
    title = next(title for title in titles if title not in taken)
    if not type_.members:
        type_ = replace(type_, members=range(1))
    if type_.is_set and (type_.optional or type_.size > limits.SPACES):
        message = f"A set that outlasts a step cannot hold `none`, or more than {limits.SPACES:,} values."
        raise refusal(names.sites[at].span, message, "Narrow it.")
    if type_.is_set:
        flow.slots[local] = names.add_state(title, (type_.element,), BOOL, False)
    else:
        flow.slots[local] = names.add_state(title, (), type_, type_.plainest)
    return flow.slots[local]
