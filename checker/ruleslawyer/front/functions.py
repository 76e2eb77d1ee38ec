"""Typing the built-in functions: folds, `min` and its like, and distances."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from ruleslawyer.errors import refusal
from ruleslawyer.front.cards import reads as card_reads
from ruleslawyer.front.demands import Demands
from ruleslawyer.front.link_distances import link_distance
from ruleslawyer.front.names import BoardTables, Rows
from ruleslawyer.front.parser import Syntax
from ruleslawyer.front.quoting import hazard, quoted
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.parts import Board
from ruleslawyer.model.types import BOOL, NUMBER, Sort, Type, numbers

FOLDS = ("all", "any", "count", "sum", "min", "max")
NAMES = (*FOLDS, "abs", "next", "previous")


def built_in(typer: Demands, name: Syntax, arguments: Sequence[Syntax], like: Sort | None) -> c.Expr:
    word = name.word
    if word in FOLDS and len(arguments) == 1 and arguments[0].kind == "generator":
        return _fold(typer, word, arguments[0], like)
    if word in ("min", "max") and len(arguments) > 1:
        return build.extreme(word, typer.ordered(arguments, like))
    if word in FOLDS or len(arguments) != 1:
        form = f"{word}(x for x in Type)" if word in FOLDS else f"{word}(x)"
        raise refusal(name.span, f"`{word}` is not used like this.", f"Write `{form}`.")
    if word == "abs":
        return build.extreme(word, [typer.number(arguments[0])])
    [value] = typer.ordered(arguments, like)
    sort, step = value.type.sort, 1 if word == "next" else -1
    moved = build.plus(value, build.number(step))
    moved = replace(moved, type=replace(moved.type, sort=sort))
    if sort == NUMBER:
        raise refusal(name.span, f"`{word}` needs an enum value.", "For a number, add or subtract 1.")
    whole = Type(sort, range(len(sort.labels)), name=sort.name)
    return build.fit(moved, whole, hazard(name, f"the {word} of {quoted(arguments[0])}"))


def _binders(typer: Demands, generator: Syntax) -> tuple[Demands, list[c.Binder], list[c.Expr]]:
    """Also, for each binder over a place, how many copies of its card lie there."""
    binders: list[c.Binder] = []
    copies: list[c.Expr] = []
    for clause in generator.parts[1:]:
        if clause.kind == "filter":
            binders[-1] = replace(
                binders[-1], filter=build.both(binders[-1].filter, typer.condition(clause.parts[0]))
            )
            continue
        among, cards = card_reads.candidates(typer, clause.parts[1], may_decline=False)
        scope, local = typer.scope.in_loop(clause, among.type.size).with_local(
            clause.parts[0], among.type.element
        )
        typer = typer.within(scope)
        binders.append(c.Binder(local, among, card_reads.present(cards, local)))
        if cards and cards.place.pack.copies.high > 1:
            copies.append(cards.count(local))
    return typer, binders, copies


def _fold(typer: Demands, operator: str, generator: Syntax, like: Sort | None) -> c.Expr:
    inner, binders, copies = _binders(typer, generator)
    rounds, node = inner.scope.rounds // typer.scope.rounds, generator.parts[0]
    if operator in ("min", "max"):
        [body] = inner.ordered([node], like)
        full = all(isinstance(b.among, c.Const) and b.among.value and b.filter is build.TRUE for b in binders)
        empty = None if full else hazard(generator, f"`{operator}` of {quoted(node)}")
        return c.Fold(body.type, operator, body, tuple(binders), empty)
    body = inner.number(node) if operator == "sum" else inner.condition(node)
    if copies and operator == "count":
        operator, body = "sum", build.cases([body], [_times(copies, node), build.number(0)])
    elif copies and operator == "sum":
        body = _times([body, *copies], node)
    total = numbers(rounds * min(0, body.type.low), rounds * max(0, body.type.high))
    return c.Fold(BOOL if operator in ("all", "any") else total, operator, body, tuple(binders))


def _times(factors: Sequence[c.Expr], node: Syntax) -> c.Expr:
    return reduce(lambda left, right: build.arithmetic(left, "*", right, hazard(node)), factors)


def distance(typer: Demands, name: Syntax, suffix: Syntax | None, tables: BoardTables) -> c.Expr:
    board, given = tables.board, suffix.parts if suffix and suffix.kind == "arguments" else []
    mend = (
        f"Write `{board.name}.distance(a, b)`. After `b` may come `, CONDITION for s in {board.name}`, or "
        f"`, COST for r in Link if CONDITION` with `table Link = {board.name}.links`."
    )
    misuse = refusal(name.span, "A distance is not written like this.", mend)
    if len(given) not in (2, 3) or (len(given) == 3 and given[2].kind != "generator"):
        raise misuse
    tables.require_links()
    start, goal = (typer.into(node, board.type, f"an end of {quoted(name)}") for node in given[:2])
    if len(given) == 2:
        for end, other in [(start, goal)] if board.has_arrows else [(goal, start), (start, goal)]:
            if isinstance(end, c.Const) and isinstance(end.value, int) and end.value in board.neighbours:
                table = tables.distances_at(end.value)
                return c.Lookup(table.type, table.entries, (other,), None, c.DISTANCE, (end,))
        table = tables.distances()
        return c.Lookup(table.type, table.entries, (start, goal), None, c.DISTANCE)
    inner, (binder, *more), _ = _binders(typer, given[2])
    if not more and _is_every_link(typer, given[2], binder, board):
        return link_distance(inner, given[2].parts[0], binder, board, start, goal)
    if more or binder.local.type.sort != board.type.sort or binder.local.type.optional:
        raise misuse
    passable = replace(binder, filter=build.both(binder.filter, inner.condition(given[2].parts[0])))
    return c.Distance(Type(NUMBER, range(board.type.size), optional=True), board, start, goal, passable)


def _is_every_link(typer: Demands, at: Syntax, binder: c.Binder, board: Board) -> bool:
    if typer.names.kind(name := binder.local.type.sort.name) != "table":
        return False
    rows = typer.names.entity(name, at.span)
    is_whole = isinstance(binder.among, c.Const) and binder.among.value == tuple(range(len(board.edges)))
    return isinstance(rows, Rows) and rows.board is board and is_whole
