"""Typing the use of a name: a local, a state, a table, a call, an enum value or a board's column."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from ruleslawyer.errors import RulesError, did_you_mean, refusal
from ruleslawyer.front import functions, sets, values
from ruleslawyer.front.cards import reads as card_reads
from ruleslawyer.front.cards.places import KINDS as PLACES
from ruleslawyer.front.demands import Demands
from ruleslawyer.front.flows.flow import Flow
from ruleslawyer.front.names import BoardTables, Die, Names, Rows, Table
from ruleslawyer.front.parser import Syntax
from ruleslawyer.front.quoting import hazard
from ruleslawyer.front.scope import STATUS, FaceCounts
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.parts import Variable
from ruleslawyer.model.types import BOOL, Sort, Type, numbers, weighted


def reference(typer: Demands, node: Syntax, suffix: Syntax | None, like: Sort | None) -> c.Expr:
    name, kind = node.parts[0].text, typer.names.kind(node.parts[0].text)
    is_call = suffix is not None and suffix.kind == "arguments"
    if kind in PLACES and not (is_call and name in (*functions.NAMES, *card_reads.FUNCTIONS)):
        return card_reads.reference(typer, node, suffix)
    if len(node.parts) == 2:
        return _dotted(typer, node, suffix)
    if suffix and is_call and name in functions.NAMES and kind not in ("def", "ruling"):
        return functions.built_in(typer, node, suffix.parts, like)
    if suffix and is_call and name in card_reads.FUNCTIONS and kind not in ("def", "ruling"):
        return card_reads.function(typer, node, suffix)
    if suffix and is_call and name == "wins" and not kind and typer.names.seats:
        return _wins(typer, node, suffix)
    if name in typer.scope.locals:
        return _local(typer, node, suffix)
    if not kind:
        value = _undeclared(typer, node, like)
        typer.indices(node, suffix, ())
        return value
    if kind in ("event", "action", "rule"):
        mend = (
            f"Raise it on a line of its own: `do {name}`."
            if kind == "event"
            else "Use a `def` or a `ruling`."
        )
        raise refusal(node.span, f"`{name}` is {'a' if kind == 'rule' else 'an'} {kind}, not a value.", mend)
    if kind == "flow":
        return typer.read(node, suffix, _flow(typer.names, node).pc)
    entity = typer.names.entity(name, node.span)
    if isinstance(entity, Variable):
        return typer.read(node, suffix, entity)
    if isinstance(entity, Table):
        return _lookup(typer, node, suffix, entity)
    if isinstance(entity, c.Routine):
        assert entity.result is not None
        return c.Call(entity.result.type, entity, typer.arguments(node, suffix, entity))
    typer.indices(node, suffix, ())
    if isinstance(entity, Die):
        return _faces(entity)
    if isinstance(entity, BoardTables):
        return sets.every(entity.board.type)
    if isinstance(entity, Rows):
        return sets.every(entity.type)
    return sets.every(entity) if isinstance(entity, Type) else entity


def _faces(die: Die) -> c.Expr:
    if max(die.weights) == 1:
        return sets.every(die.type)
    weights = Counter(dict(zip(die.type.values, die.weights, strict=True)))
    return replace(build.every(die.type), value=weighted(weights))


def _local(typer: Demands, node: Syntax, suffix: Syntax | None) -> c.Expr:
    bound = typer.scope.locals[node.word]
    if bound is None:
        raise RulesError()
    if isinstance(bound, c.Local):
        typer.indices(node, suffix, ())
        return bound
    assert isinstance(bound, FaceCounts)
    [face] = typer.indices(node, suffix, [bound.count.parameters[0].type])
    return c.Call(bound.counts[0].type, bound.count, (face, *bound.counts))


def _has_status(names: Names, status: int) -> c.Expr:
    assert names.endings
    return build.compare(c.Status(numbers(c.PLAYING, c.STOPPED), names.endings), "==", build.number(status))


def _outcome(names: Names, status: int) -> c.Expr:
    """`won` or `lost`."""
    if not (names.seats and (winner := names.seats.winner)):
        return _has_status(names, status)
    type_ = names.seats.type
    somebody = build.either(*(c.Call(BOOL, winner, (build.constant(type_.sort, x),)) for x in type_.values))
    return build.both(_has_status(names, c.WON), somebody if status == c.WON else build.negate(somebody))


def _wins(typer: Demands, name: Syntax, arguments: Syntax) -> c.Expr:
    winner = typer.names.seats and typer.names.seats.winner
    if not winner or not typer.scope.in_question:
        raise refusal(name.span, "`wins` can be used only in questions.", "Write the condition itself.")
    seat = typer.arguments(name, arguments, replace(winner, name="wins"))
    return build.both(_has_status(typer.names, c.WON), c.Call(BOOL, winner, seat))


def _undeclared(typer: Demands, node: Syntax, like: Sort | None) -> c.Expr:
    name, sorts = node.word, typer.names.values.get(node.word, [])
    if (
        name in STATUS
        and typer.scope.in_question
        and typer.names.endings
        and not (like and name in like.labels)
    ):
        return _outcome(typer.names, STATUS[name])
    if (name != "bool" or sorts) and (value := values.spelt_as(typer.names, node, name, like)):
        return value
    if name == "bool":
        return build.every(BOOL)
    if name in STATUS:
        raise refusal(node.span, f"`{name}` can be used only in questions.", "Write the condition itself.")
    known = [*typer.scope.locals, *typer.names.declarations, *typer.names.values, *functions.NAMES]
    known += [*typer.names.row_names, *(like.labels if like else ())]
    known += ["true", "false", "none"]
    if typer.scope.in_question:
        known += STATUS
    mend = did_you_mean(name, map(values.as_written, known), "Declare it, or mend the spelling.")
    raise refusal(node.span, f"`{name}` is not declared.", mend)


def _dotted(typer: Demands, node: Syntax, suffix: Syntax | None) -> c.Expr:
    owner, member = (part.text for part in node.parts)
    kind = typer.names.kind(owner)
    if kind == "flow":
        typer.indices(node, suffix, ())
        return _of_flow(typer, node, member)
    if kind not in ("enum", "reading", "board", "table"):
        owners = [d.name for d in typer.names.of_kind("enum", "reading", "board", "table")]
        mend = did_you_mean(owner, owners, "Only an enum, a reading, a board or a table comes before a dot.")
        raise refusal(node.span, f"`{owner}` is no enum and no board.", mend)
    entity = typer.names.entity(owner, node.span)
    columns = entity.columns if isinstance(entity, BoardTables | Rows) else {}
    if isinstance(entity, BoardTables) and member == "distance":
        return functions.distance(typer, node, suffix, entity)
    sorts = [sort for sort in typer.names.sorts_of(member) if sort.name == owner]
    is_row = suffix is None and bool(sorts) and sorts[0] in typer.names.row_names.get(member, ())
    if member in columns and not is_row:
        column = columns[member]()
        if suffix is None and not column.type.is_set:
            return sets.every(replace(column.type.required, name=node.written))
        return _lookup(typer, node, suffix, column)
    if not sorts:
        labels = [x for sort in typer.names.named_sorts() if sort.name == owner for x in sort.labels]
        labels = labels or [v for v, its in typer.names.values.items() if Sort(owner) in its]
        known = list(map(values.as_written, [*columns, *labels]))
        mend = did_you_mean(member, known, f"It has: {', '.join(known[:20])}.")
        if member == "links" and kind == "board":
            mend = f"Declare `table Link = {owner}.links`, and use that."
        raise refusal(node.span, f"`{owner}` has no `{member}`.", mend)
    typer.indices(node, suffix, ())
    return build.constant(sorts[0], sorts[0].labels.index(member))


def _flow(names: Names, node: Syntax) -> Flow:
    if (name := node.parts[0].text) not in names.flows:
        raise refusal(node.span, f"`{name}` is a flow, and this value must be fixed.")
    names.note_use(name)
    return names.flows[name]


def _of_flow(typer: Demands, node: Syntax, member: str) -> c.Expr:
    """A parameter or a step. Questions and hints may also read the other names that the flow keeps."""
    flow = _flow(typer.names, node)
    sort, readable = flow.pc.type.sort, flow.parameters if typer.scope.rules else flow.slots
    if same := [flow.seen_from_outside(local) for local in readable if local.name == member]:
        others = [x for x in same[1:] if not x.type.is_set and x.type.sort == same[0].type.sort]
        tried = same[:1] if same[0].type.is_set else [same[0], *others]
        return build.cases([build.compare(value, "!=", build.NONE) for value in tried[:-1]], tried)
    if member in sort.labels:
        return build.constant(sort, sort.labels.index(member))
    known = [*(local.name for local in readable), *(label for label in sort.labels if " " not in label)]
    mend = did_you_mean(member, known, f"It has: {', '.join(known[:20]) or 'none'}.")
    raise refusal(node.span, f"`{flow.name}` has no parameter or step `{member}`.", mend)


def _lookup(typer: Demands, name: Syntax, suffix: Syntax | None, table: Table) -> c.Expr:
    indices = typer.indices(name, suffix, table.indices)
    if table.routine:
        return c.Call(table.type, table.routine, indices)
    key = tuple(index.type.low for index in indices)
    if all(isinstance(index, c.Const) for index in indices) and key in table.entries:
        return build.constant(table.type.sort, table.entries[key])
    return c.Lookup(
        table.type, table.entries, indices, None if table.complete else hazard(name), name.written
    )
