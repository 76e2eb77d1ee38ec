"""From a target to the typed game."""

import os
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from ruleslawyer.errors import Problem, Span, did_you_mean, refusal
from ruleslawyer.front import cancelling, seats
from ruleslawyer.front.cards import declarations as card_declarations
from ruleslawyer.front.cards import statements as card_statements
from ruleslawyer.front.declarations import resolve
from ruleslawyer.front.editions import Shelf, built_ins
from ruleslawyer.front.endings import endings
from ruleslawyer.front.expressions import Typer
from ruleslawyer.front.flows import facts, places
from ruleslawyer.front.flows import lowering as flows
from ruleslawyer.front.names import BoardTables, Names
from ruleslawyer.front.phrases import phrases
from ruleslawyer.front.scope import Scope
from ruleslawyer.front.sources import Declaration, Sources
from ruleslawyer.front.statements import block, parameters
from ruleslawyer.front.unsaved import unsaved
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.game import Action, Claim, Game, Hint

_HINTS = ("progress", "milestone", "hopeless", "visit", "always", "day", "player")


def read_game(
    target: str | Path,
    errata: Collection[str] = (),
    boards: Mapping[str, Path] | None = None,
    shelf: Shelf | None = None,
) -> tuple[Game, Names]:
    """The game, and its names, with which questions about it are typed."""
    shelf = shelf or Shelf()
    path = shelf.locate(str(target), Path())
    if not os.path.exists(path) and unsaved(path) is None:
        known = f"Give a .rules file, or one of: {', '.join(built_ins())}."
        raise refusal(
            Span(str(target)),
            "There is no such file or built-in game.",
            did_you_mean(str(target), built_ins(), known),
        )
    return lowered_game(Sources.read(path, errata, shelf), boards or {})


def lowered_game(sources: Sources, boards: Mapping[str, Path]) -> tuple[Game, Names]:
    names = Names(sources, boards, resolve)
    cancelling.refuse_misfits(names)
    _refuse_misfits(names)
    # Value names come first, since anything may use them.
    for kinds in (("enum", "reading"), ("board",), ("table",), ("option", "unknown", "state", "clock")):
        _resolve_all(names, names.of_kind(*kinds))
    places.declare(names)
    if names.flows:
        flows.declare_parameters(names)
    with names.collecting():
        seats.declare(names)
    if names.of_kind("seats") and not names.seats:
        names.raise_problems()  # all that speaks of a seat would only add to them
    card_declarations.declare(names)
    for secret in names.of_kind("secret"):
        with names.collecting(), names.inside("(declared)"):
            seats.declare_secret(names, secret.syntax)
    for column in names.declared_columns:
        with names.collecting(), names.inside("(declared)"):
            column()
    _resolve_all(names, names.of_kind("type", "die", "const", "def", "ruling", "event", "flow"))
    with names.collecting():
        game = _assemble(names)
    names.raise_problems()
    return game, names


def _resolve_all(names: Names, declarations: list[Declaration]) -> None:
    for declaration in declarations:
        with names.collecting(), names.inside("(declared)"):
            names.entity(declaration.name, declaration.origin.span)


def _refuse_misfits(names: Names) -> None:
    boards = [declaration.name for declaration in names.of_kind("board")]
    boards += [d.name for d in names.of_kind("table") if d.syntax.parts[1].kind == "STRING"]
    for name in names.board_files.keys() - boards:
        mend = did_you_mean(name, boards, f"The boards and tables are: {', '.join(boards) or 'none'}.")
        names.problems.append(Problem(Span("--board"), f"There is no board `{name}`.", mend))
    for name in names.declarations.keys() & {"setup", "bool"}:
        names.problems.append(
            Problem(names.declarations[name].origin.span, f"`{name}` is built in.", "Rename or remove this.")
        )
    for rule in names.of_kind("case", "reaction"):
        subject, wanted = rule.subject, "ruling" if rule.kind == "case" else "event"
        if names.kind(subject.text) != wanted:
            known = [d.name for d in names.of_kind(wanted)]
            if wanted == "event":
                known.append("setup")
            mend = did_you_mean(subject.text, known, f"Declare it with `{wanted}`.")
            names.problems.append(Problem(subject.span, f"There is no {wanted} `{subject.text}`.", mend))


def _assemble(names: Names) -> Game:
    actions, claims, hints, assumed = [], [], [], []
    for declaration in names.of_kind("action", "claim", "hint", "assume"):
        with names.collecting():
            match declaration.kind:
                case "action":
                    actions.append(_action(names, declaration))
                case "claim":
                    claims.append(_claim(names, declaration))
                case "assume":
                    assumed.append(_assumption(names, declaration))
                case "hint":
                    hints.append(_hint(names, declaration))
    setup = names.entity("setup", names.sites[0].span)
    assert isinstance(setup, c.Routine)
    actions += flows.actions(names, actions)
    facts.hide_slots(names, [setup, *actions])
    lowered, ends = endings(names), _ways_to_end(names)
    names.endings = lowered.routine
    if names.seats:
        names.seats = replace(names.seats, winner=lowered.winner, tests=lowered.tests, can_win="win" in ends)
    restrictions = [a for a in assumed if all(variable.is_parameter for variable in effects(a).reads)]
    opening = c.Routine("(opening)", (), (*names.starting, *(a for a in assumed if a not in restrictions)))
    entities = (names.entity(d.name, d.origin.span) for d in names.of_kind("board"))
    boards = [tables for tables in entities if isinstance(tables, BoardTables)]
    sources = names.sources
    return Game(
        title=sources.title,
        states=tuple(variable for variable in names.variables if not variable.is_parameter),
        parameters=tuple(variable for variable in names.variables if variable.is_parameter),
        restrictions=tuple(restrictions),
        opening=opening,
        setup=setup,
        actions=tuple(card_statements.forgetting(names, action) for action in actions),
        claims=tuple(claims),
        endings=lowered.routine,
        ending_rules=tuple(rule.name for rule in names.of_kind("ending")),
        wins=lowered.wins,
        losses=lowered.losses,
        can_end=bool(ends),
        can_win=bool(ends) if names.seats else "win" in ends,
        seats=names.seats,
        secrets=names.secrets,
        invariants=tuple(names.invariants),
        boards=tuple(tables.board for tables in boards),
        sites=tuple(names.sites),
        origins={
            d.name or _label(d): d.origin
            for d in (*sources.declarations, *sources.moves())
            if not d.key[0] and d.kind != "phrase"
        },
        uses={name: frozenset(used) for name, used in names.uses.items()},
        headings=tuple(sources.headings),
        hints=tuple(hints),
        errata=tuple(sources.errata),
        accepted={d.syntax.parts[0].text: d.syntax.parts[1].text for d in names.of_kind("accept")},
        files=tuple(map(str, sources.files)),
        data=tuple(names.data),
        phrases=phrases(names),
        remarks=tuple(dict.fromkeys(names.remarks)),
    )


def _ways_to_end(names: Names) -> set[str]:
    """Read from the text: the lowered code lacks a `win` that an override or a constant rules out."""
    ends = {ending.syntax.parts[2].word for ending in names.of_kind("ending")}
    roots = ["setup", *(d.syntax.parts[0].text for d in names.of_kind("action", "start"))]
    for node in names.statements_reached(roots):
        if node.kind in ("end", "win_for"):
            ends.add(node.parts[0].text if node.kind == "end" else "win")
    return ends


def _label(declaration: Declaration) -> str:
    return f"({declaration.kind} at {declaration.origin.span})"


def _action(names: Names, declaration: Declaration) -> Action:
    name, (_, declared, when, body) = declaration.name, declaration.syntax.without("by")
    with names.inside(name):
        scope, locals_ = parameters(Scope(names, (name,)), declared)
        site, moves = scope.site(declaration.syntax, "(action)"), scope
        for local in locals_:
            moves = moves.in_loop(declared, local.type.size)
        by = declaration.syntax.part("by")
        owner = seats.seat(Typer(scope), by) if by else None
        routine = c.Routine(name, locals_, seats.owned(names, site, owner, block(scope, body)))
        return Action(site, Typer(replace(scope, loops=moves.loops)).condition(when), routine, owner)


def _claim(names: Names, declaration: Declaration) -> Claim:
    _, overrides, condition = declaration.syntax.parts
    if overrides:
        raise refusal(overrides.span, "A claim overrides nothing.", "Remove `overrides`.")
    scope = Scope(names, (declaration.name,))
    with names.inside(declaration.name):
        return Claim(scope.site(declaration.syntax, "(claim)"), Typer(scope).condition(condition))


def _assumption(names: Names, declaration: Declaration) -> c.Require:
    names.note_use(_label(declaration))
    scope = Scope(names)
    return c.Require(
        scope.site(declaration.syntax, "(assume)"), Typer(scope).condition(declaration.syntax.parts[0])
    )


def _hint(names: Names, declaration: Declaration) -> Hint:
    kind, node, by = declaration.syntax.parts
    if kind.text not in _HINTS:
        mend = did_you_mean(kind.text, _HINTS, f"The hints are: {', '.join(_HINTS)}.")
        raise refusal(kind.span, f"There is no hint `{kind.text}`.", mend)
    if by and kind.text not in ("visit", "hopeless"):
        raise refusal(by.span, "Only `hint visit` and `hint hopeless` take `by`.", "Remove it.")
    typer, says = Typer(Scope(names)), declaration.origin.says.title if declaration.origin.says else ""
    with names.inside("(hints)"):
        if kind.text in ("hopeless", "visit", "always"):
            return Hint(kind.text, typer.condition(node), typer.number(by) if by else None, says)
        expr = typer.number(node) if kind.text == "progress" else typer.expr(node)
        return Hint(kind.text, typer.check(node, expr, expr.type.sort), says=says)
