"""`table Route = City.links`: a type with one value for each link of a board."""

from collections import Counter
from functools import cache, partial

from ruleslawyer.errors import refusal
from ruleslawyer.front.data.columns import Columns, Key
from ruleslawyer.front.data.layout import Layout, layout_of
from ruleslawyer.front.data.rows import Frame, Row
from ruleslawyer.front.data.tables import row_names
from ruleslawyer.front.names import BoardTables, Names, Rows, Table
from ruleslawyer.front.parser import Syntax
from ruleslawyer.front.sources import Declaration
from ruleslawyer.model.parts import Board
from ruleslawyer.model.types import BOOL, Type, in_order

_OF_THE_BOARD = ("from", "to", "one_way")


def link_table(names: Names, declaration: Declaration) -> Rows:
    name, node, own = declaration.name, declaration.syntax.parts[1], layout_of(declaration.syntax)
    tables = _board_tables(names, node, own)
    board, spaces = tables.board, tables.board.type
    bare = Frame(node.span.file, [], [Row(node.span, "", ())] * len(board.edges))
    frame, of_board = tables.link_rows or (bare, Layout())
    layout = Layout(columns=of_board.columns | own.columns)
    places = frame.places(layout.columns["name"]) if "name" in layout.columns else []
    # Links are never numbers, so that a distance can tell them from spaces.
    type_ = names.add_rows(name, row_names(names, frame, places) if places else _link_names(board))
    columns = Columns(names, type_, frame, type_.members).all(layout, ("name", *_OF_THE_BOARD))
    for field, (column, kind) in enumerate(zip(_OF_THE_BOARD, (spaces, spaces, BOOL), strict=True)):
        entries: dict[Key, int] = {(n,): edge[field] for n, edge in enumerate(board.edges)}
        columns[column] = partial(Table, (type_,), kind, entries)
    far_ends: dict[Key, int] = {(n, a): b for n, edge in enumerate(board.edges) for a, b in edge.ways}
    columns["leads_to"] = partial(Table, (type_, spaces), spaces, far_ends)
    for column, ends in (("leaving", 1), ("between", 2)):
        columns[column] = cache(partial(_by_ends, names, node, type_, board, ends))
    return Rows(type_, columns, board)


def _board_tables(names: Names, node: Syntax, own: Layout) -> BoardTables:
    words = [part.text for part in node.parts] if node.kind == "reference" else []
    if words[1:] != ["links"] or names.kind(words[0]) != "board":
        mend = 'Write a file, such as "cards.csv", or the links of a board, such as `City.links`.'
        raise refusal(node.span, "This is no table.", mend)
    misplaced = [own.columns[role].name for role in _OF_THE_BOARD if role in own.columns]
    for line in (*own.settings.values(), *own.filters, *misplaced):
        raise refusal(line.span, "This belongs to the board.", f"Move it under `board {words[0]}`.")
    tables = names.entity(words[0], node.span)
    assert isinstance(tables, BoardTables)
    tables.require_links()
    if not tables.board.edges:
        raise refusal(node.span, f"The board `{words[0]}` has no links.")
    return tables


def _link_names(board: Board) -> list[str]:
    labels, seen = [], Counter[str]()
    for edge in board.edges:
        label = f"{board.type.label(edge.start)} - {board.type.label(edge.end)}"
        seen[label] += 1
        labels.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return labels


def _by_ends(names: Names, node: Syntax, type_: Type, board: Board, ends: int) -> Table:
    """The links that lead from a space; with two ends, from one space to another."""
    spaces = board.type.members
    names.meter.step(node.span, len(spaces) ** ends)
    keys = [(a,) for a in spaces] if ends == 1 else [(a, b) for a in spaces for b in spaces]
    entries: dict[Key, tuple[int | None, ...]] = dict.fromkeys(keys, ())
    for n, edge in enumerate(board.edges):
        for way in edge.ways:
            entries[way[:ends]] = in_order([*entries[way[:ends]], n])
    return Table((board.type,) * ends, Type(type_.sort, type_.members, is_set=True, name=type_.name), entries)
