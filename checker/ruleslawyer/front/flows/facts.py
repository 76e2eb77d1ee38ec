"""What the flows' states satisfy at every position, and which of them would give a secret away."""

from collections.abc import Iterator, Sequence

from ruleslawyer.front.flows.flow import Call, Done, Flow, Round, Step
from ruleslawyer.front.flows.machine import reassigned
from ruleslawyer.front.flows.premises import premises
from ruleslawyer.front.flows.waits import own_nodes
from ruleslawyer.front.names import Names
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants, effects
from ruleslawyer.model.game import ENDED, Action
from ruleslawyer.model.parts import Variable
from ruleslawyer.model.types import BOOL


def invariants(names: Names, others: Sequence[Action]) -> Iterator[c.Expr]:
    """A `win` or a `lose` leaves the flows wherever they are. The `others` stand outside all flows."""
    has_ended = build.compare(build.read(ENDED), "!=", build.number(c.PLAYING))
    mains = {start.syntax.parts[0].text for start in names.of_kind("start")}
    changing = _changing(names, others)
    for flow in names.flows.values():
        facts = [*_of_slots(flow), *_of_calls(names, flow), *_of_stack(flow, list(names.flows.values()))]
        if flow.name not in mains and not flow.may_overlap:
            facts.append(_implies(flow.is_running, _is_awaited(flow, list(names.flows.values()))))
        elif flow.below and not flow.may_overlap:
            facts.append(build.compare(build.read(flow.below), "==", build.NONE))
        if flow.name in mains and _never_ends(flow):
            facts.append(flow.is_running)
        if not flow.current:  # an interruption may change anything
            facts += (_implies(flow.is_at(place), premise) for place, premise in premises(flow, changing))
        yield from (build.either(has_ended, fact) for fact in facts)


def _changing(names: Names, others: Sequence[Action]) -> frozenset[Variable]:
    """What may change unseen by a flow's own text. The search for soft-locks sets the clocks at will."""
    own = (state for flow in names.flows.values() for state in (flow.pc, *flow.slots.values()))
    clocks = (state for state in names.variables if state.role == "clock")
    return effects(*others).writes.union(own, clocks)


def _never_ends(flow: Flow) -> bool:
    is_endless = any(isinstance(x, c.While) and build.is_const(x.condition, True) for x in flow.body)
    return is_endless and not any(isinstance(x, Done) for x in own_nodes(*flow.body))


def _implies(condition: c.Expr, *consequences: c.Expr) -> c.Expr:
    return build.either(build.negate(condition), build.both(*consequences))


def _how_many(conditions: Sequence[c.Expr]) -> c.Expr:
    ones = [build.cases([condition], [build.number(1), build.number(0)]) for condition in conditions]
    return build.total(ones, [1] * len(ones))


def _of_slots(flow: Flow) -> Iterator[c.Expr]:
    if not flow.waits:
        yield build.negate(flow.is_running)
    for local in flow.slots:
        blank = (build.compare(cell, "==", flow.blank(local)) for cell in flow.cells(local))
        yield build.either(flow.holds(local), build.both(*blank))
    rounds = (part for wait in flow.waits.values() for part in wait.rest if isinstance(part, Round))
    for loop, members in {part.loop: part.members for part in rounds}.items():
        if isinstance(loop, c.For) and not isinstance(loop.among, c.Const):
            among = flow.kept(members) if members else loop.among
            yield _implies(flow.holds(loop.local), c.Member(BOOL, flow.kept(loop.local), among))


def _of_calls(names: Names, flow: Flow) -> Iterator[c.Expr]:
    """A flow waits at a call only while the other one runs, on the arguments that it was given."""
    changing = reassigned(flow)
    for place, wait in flow.waits.items():
        if not isinstance(wait.node, Call):
            continue
        others = [names.flows[name] for name in sorted(flow.begins[place])]
        above = (
            build.compare(build.read(other.below), "==", flow.on_stack) if other.below else other.is_running
            for other in others
        )
        yield _implies(flow.is_at(place), build.either(*above))
        [call] = (node for node in wait.node.body if isinstance(node, c.Do))
        if callee := names.flows.get(call.routine.name):
            for parameter, given in zip(callee.parameters, call.arguments, strict=True):
                if (
                    isinstance(given, c.Local)
                    and given in (*wait.live, *flow.parameters)
                    and given not in changing
                ):
                    given = flow.kept(given)
                elif not isinstance(given, c.Const):
                    continue
                yield _implies(flow.is_at(place), build.compare(callee.kept(parameter), "==", given))


def _is_awaited(flow: Flow, flows: Sequence[Flow]) -> c.Expr:
    calls = [x.is_at(place) for x in flows for place, begun in x.begins.items() if flow.name in begun]
    return build.compare(_how_many(calls), "==", build.number(1))


def _of_stack(flow: Flow, flows: Sequence[Flow]) -> Iterator[c.Expr]:
    if not flow.below:
        return
    steps = (place for place, wait in flow.waits.items() if isinstance(wait.node, Step))
    above = [
        build.compare(build.read(x.below), "==", flow.on_stack) for x in flows if x.below and x is not flow
    ]
    below = build.read(flow.below)
    yield _implies(flow.is_current, flow.is_at(*steps))
    yield build.compare(_how_many([flow.is_current, *above]), "==", _how_many([flow.is_running]))
    yield build.both(
        build.compare(below, "!=", flow.on_stack),
        _implies(build.negate(flow.is_running), build.compare(below, "==", build.NONE)),
    )


def hide_slots(names: Names, code: Sequence[c.Node]) -> None:
    """A slot is secret if its value comes from a secret, or is a roll that went into one."""
    slots = {slot for flow in names.flows.values() for slot in flow.slots.values()}
    if not (slots and names.secrets):
        return
    nodes, hidden = list(descendants(code)), set[c.Local]()
    by_chance = {node.local for node in nodes if isinstance(node, c.Roll | c.Draw)}

    def is_hidden(expr: c.Expr) -> bool:
        found = effects(expr)
        return not (found.reads.isdisjoint(names.secrets) and found.uses.isdisjoint(hidden))

    known = -1
    while known < (known := len(hidden) + len(names.secrets)):
        for node in nodes:
            if isinstance(node, c.Draw) and node.bag in names.secrets:
                hidden.add(node.local)
            elif isinstance(node, c.Let | c.For):
                if is_hidden(node.value if isinstance(node, c.Let) else node.among):
                    hidden.add(node.local)
            elif isinstance(node, c.Do):
                pairs = list(zip(node.routine.parameters, node.arguments, strict=True))
                hidden.update(parameter for parameter, given in pairs if is_hidden(given))
            elif isinstance(node, c.Assign):
                if node.target.variable in slots and is_hidden(node.value):
                    names.secrets.setdefault(node.target.variable, None)
                elif node.target.variable in names.secrets:
                    hidden |= effects(node).uses & by_chance
