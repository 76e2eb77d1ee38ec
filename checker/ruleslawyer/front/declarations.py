"""What each kind of declaration resolves to."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from ruleslawyer import limits
from ruleslawyer.errors import refusal
from ruleslawyer.front import rules, sets
from ruleslawyer.front.data.boards import board
from ruleslawyer.front.data.links import link_table
from ruleslawyer.front.data.tables import table
from ruleslawyer.front.dice import die_of, unbraced
from ruleslawyer.front.expressions import Typer
from ruleslawyer.front.flows import lowering as flows
from ruleslawyer.front.names import Die, Entity, Names, label_of
from ruleslawyer.front.parser import Syntax
from ruleslawyer.front.quoting import hazard, quoted
from ruleslawyer.front.scope import Scope
from ruleslawyer.front.sources import Declaration
from ruleslawyer.front.statements import block, parameters
from ruleslawyer.front.tables import fixed_table, index_types, spread, stateless
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.parts import Cell, Variable
from ruleslawyer.model.types import Faces, Type


def resolve(names: Names, name: str) -> Entity:
    if name not in names.declarations:
        setup = rules.event(names, "setup", (), (), ordered=True)
        return replace(setup, body=(*setup.body, *flows.opening(names)))
    declaration = names.declarations[name]
    parts, scope = declaration.syntax.parts, Scope(names, (name,))
    typer = Typer(scope)
    match declaration.kind:
        case "enum":
            return names.add_enum(name, list(map(label_of, parts[1].parts)), parts[1])
        case "reading":
            return _variable(names, declaration, (), names.add_enum(name, parts[1].word.split(), parts[1]))
        case "type":
            return _type(typer, name, parts[1].parts)
        case "die":
            return die_of(typer, unbraced(parts[1].parts), name)
        case "board":
            return board(names, declaration)
        case "table":
            return (table if parts[1].kind == "STRING" else link_table)(names, declaration)
        case "const":
            return _const(typer, *parts)
        case "def":
            scope, locals_ = parameters(scope, parts[1])
            return c.Routine(name, locals_, (), Typer(scope).expr(parts[2]))
        case "ruling":
            return rules.ruling(names, declaration, parameters(scope, parts[1])[1], typer.type(parts[2]))
        case "flow":
            return flows.resolve(names, declaration)
        case "event":
            scope, locals_ = parameters(scope, parts[1])
            own = block(scope, parts[3]) if len(parts) > 3 else ()
            return rules.event(names, name, locals_, own, ordered=parts[2] is not None)
    indices = index_types(typer, parts[1], sum(names.cells_used.values()))
    return _variable(names, declaration, indices, typer.type(parts[2]))


def _type(typer: Typer, name: str, nodes: Sequence[Syntax]) -> Type | Die:
    """A type that repeats a value, or renames a die that does, can be rolled as that die."""
    type_ = typer.type(*nodes)
    type_ = replace(type_, name=type_.name if _is_board(typer.names, type_.name) else name)
    if type_.optional or type_.size > sets.LISTED:
        return type_
    whole = typer.fixed(nodes[0], sets.set_of(nodes[0], typer.alike(nodes)))
    if isinstance(whole, c.Const) and isinstance(whole.value, Faces):
        return Die(type_, tuple(whole.value.weights[face] for face in type_.members))
    return type_


def _is_board(names: Names, name: str) -> bool:
    """Another name for a board's spaces keeps the board's, by which reports know what to draw."""
    return names.kind(name) == "board"


def _const(typer: Typer, name: Syntax, indices: Syntax | None, node: Syntax) -> Entity:
    if indices:
        table = fixed_table(typer, name, index_types(typer, indices, typer.names.table_cells), node)
        typer.names.table_cells += len(table.entries)
        return table
    expr = stateless(typer, node, typer.expr(node))
    return expr if isinstance(expr, c.Const) else c.Routine(name.text, (), (), expr)


def _variable(names: Names, declaration: Declaration, indices: tuple[Type, ...], type_: Type) -> Variable:
    role: Any = declaration.kind
    site = names.site((declaration.name,), declaration.origin.span, f"({role})")
    if role == "clock" and names.of_kind("seats"):
        role = "state"  # time running out is one more ending, so no check may set the clock at will
    variable = Variable(declaration.name, role, indices, type_, 0, None, site)
    if variable.is_parameter and type_.size > limits.CELLS:
        raise refusal(declaration.origin.span, f"A parameter is past the limit of {limits.CELLS:,} values.")
    written = None if variable.is_parameter else declaration.syntax.parts[3]
    starts = _starts(Typer(Scope(names)), variable, written) if written else []
    values = {e: e.type.values[0] if isinstance(e, c.Const) else type_.plainest for e in set(starts)}
    fixed = tuple(map(values.__getitem__, starts))
    variable = replace(variable, offset=names.cells_used[variable.is_parameter], start=fixed or None)
    names.cells_used[variable.is_parameter] += len(variable.cells)
    names.variables.append(variable)
    if all(isinstance(start, c.Const) for start in values):
        return variable
    names.meter.step(declaration.origin.span, 100 * len(starts))
    for cell, start in zip(variable.each_cell(), starts, strict=True):
        if not isinstance(start, c.Const):
            key = tuple(
                build.constant(index.sort, member) for index, member in zip(indices, cell.key, strict=True)
            )
            names.starting.append(c.Assign(site, c.Read(type_, variable, key), start))
    return variable


def _starts(typer: Typer, variable: Variable, node: Syntax) -> list[c.Expr]:
    is_plain, type_ = node.kind != "table", variable.type
    written = spread(typer, node, () if is_plain else variable.indices)
    exprs = {}
    for part in dict.fromkeys(written.values()):
        expr = stateless(typer, part, typer.check(part, typer.expr(part, type_.sort), type_.sort))
        exprs[part] = build.fit(expr, type_, hazard(part, f"`{variable.name}`"))
        if isinstance(expr, c.Const) and exprs[part] is not expr:
            message = f"`{variable.name}` cannot start at {quoted(part)}: its type is {type_}."
            raise refusal(part.span, message, "Mend the value, or widen the type; `?` allows none.")
    if is_plain:
        return [exprs[node]] * len(variable.cells)
    keys = list(product(*(index.members for index in variable.indices)))
    for key in keys:
        if key not in written:
            message = f"No starting value is given for `{Cell(variable, key).name}`."
            raise refusal(node.span, message, "Add it, or add `else: VALUE`.")
    return [exprs[written[key]] for key in keys]
