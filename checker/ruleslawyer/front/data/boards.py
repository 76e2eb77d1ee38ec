"""Boards: spaces with neighbours, places for drawing, and a table for every other column."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from math import isfinite
from pathlib import Path
from typing import Any

from ruleslawyer import limits
from ruleslawyer.errors import did_you_mean, refusal
from ruleslawyer.front.data.board_files import read_sheet
from ruleslawyer.front.data.board_links import Links, hex_place, is_hex
from ruleslawyer.front.data.board_rows import BoardRow, OtherForm, Sheet, listed
from ruleslawyer.front.data.files import is_workbook
from ruleslawyer.front.data.networks import network
from ruleslawyer.front.expressions import Typer
from ruleslawyer.front.names import BoardTables, Names, Table, label_of
from ruleslawyer.front.parser import Syntax
from ruleslawyer.front.scope import Scope
from ruleslawyer.front.sources import Declaration
from ruleslawyer.front.text import beside
from ruleslawyer.model import code as c
from ruleslawyer.model.parts import Board, Edge
from ruleslawyer.model.types import NOTHING, NUMBER, TRUTH, Sort, Type, ascending, set_union, type_of


def board(names: Names, declaration: Declaration) -> BoardTables:
    name, node = declaration.name, declaration.syntax.parts[1]
    layout = declaration.syntax.part("layout")
    if name not in names.board_files and node.kind != "STRING":
        if layout:
            raise refusal(layout.span, "Only a board from a file takes such a block.", "Remove it.")
        typer = Typer(Scope(names))
        rows = _written(typer, node) if node.kind == "table" else _grid(typer, node)
        return _of_sheet(names, name, node, Sheet(rows))
    path = names.board_files.get(name) or beside(declaration.folder, node.text)
    if layout or is_workbook(path):
        return _of_network(names, declaration, path)
    names.sources.note_file(path)
    try:
        sheet = read_sheet(path, node.span)
    except OtherForm:
        return _of_network(names, declaration, path)
    names.note_data([row.cells for row in sheet.rows])
    return _of_sheet(names, name, node, sheet)


def _of_network(names: Names, declaration: Declaration, path: Path) -> BoardTables:
    whole, columns, link_rows = network(names, declaration, path)
    return replace(
        _tables(names, whole, declaration.syntax.parts[1], columns, lambda: None), link_rows=link_rows
    )


def _of_sheet(names: Names, name: str, node: Syntax, sheet: Sheet) -> BoardTables:
    rows = sheet.rows
    type_, spaces = _spaces(names, name, node, rows)
    names.meter.step(node.span, 40 * len(rows))
    hexes = all(map(is_hex, rows))
    used = cache(partial(_members_used, names, name))
    links = Links(name, sheet, spaces, hexes, lambda title: title in used() or title.lower() in used())
    places = {space: place for space, row in spaces.items() if (place := _place(row, hexes))}
    titles = dict.fromkeys(title for row in rows for title in row.cells if title != "id")
    columns = {title: cache(partial(_column, names, type_, spaces, title)) for title in titles}
    columns = {title.lower(): column for title, column in columns.items()} | columns
    edges = tuple(Edge(a, b) for a, near in links.neighbours.items() for b in near if a < b)
    names.remarks += links.remarks()
    return _tables(names, Board(name, type_, edges, places, hexes), node, columns, links.require)


def _tables(
    names: Names,
    whole: Board,
    node: Syntax,
    columns: Mapping[str, Callable[[], Table]],
    require_links: Callable[[], None],
) -> BoardTables:
    columns = {**columns, "neighbours": cache(partial(_neighbours, whole, require_links))}
    distances = cache(partial(_distances, names, whole, node))
    distances_at = cache(partial(_distances_at, names, whole, node))
    return BoardTables(whole, columns, distances, distances_at, require_links)


def _members_used(names: Names, name: str) -> set[str]:
    """What the rules write after the board's name and a dot."""
    nodes = (node for declaration in names.sources.declarations for node in declaration.syntax.walk())
    return {node.parts[-1].text for node in nodes if node.kind == "reference" and node.parts[0].text == name}


def _neighbours(board: Board, require_links: Callable[[], None]) -> Table:
    require_links()
    sets = replace(board.type, is_set=True)
    return Table((board.type,), sets, {(space,): near for space, near in board.neighbours.items()})


def _distances_at(names: Names, board: Board, node: Syntax, end: int) -> Table:
    """A fixed end needs one row of the table of all distances, which grows with the square of the board."""
    names.meter.step(node.span, board.type.size + sum(map(len, board.neighbours.values())))
    steps = board.distances(end, board.neighbours)
    type_ = Type(NUMBER, range(max(steps.values()) + 1), len(steps) < board.type.size)
    return Table((board.type,), type_, {(space,): steps.get(space) for space in board.neighbours})


def _distances(names: Names, board: Board, node: Syntax) -> Table:
    links = sum(map(len, board.neighbours.values()))
    names.meter.step(node.span, board.type.size * (2 * board.type.size + links // 4))
    steps = set(board.all_distances.values())
    type_ = Type(NUMBER, range(len(steps - {None})), None in steps)
    return Table((board.type, board.type), type_, board.all_distances)


def _written(typer: Typer, node: Syntax) -> list[BoardRow]:
    def space(part: Syntax) -> Any:
        if part.kind == "STRING":
            return label_of(part)
        is_name = part.kind == "reference" and not typer.names.kind(part.word)
        return part.word if is_name else _fixed_number(typer, part)

    links: dict[Any, list[Any]] = {}
    for entry in node.parts:
        if entry.kind == "default" or entry.parts[1].kind != "set":
            raise refusal(entry.span, "A space needs a set of neighbours.", "Write `1: {2, 3}`.")
        links.setdefault(space(entry.parts[0]), []).extend(map(space, entry.parts[1].parts))
    for neighbour in [n for near in links.values() for n in near]:
        links.setdefault(neighbour, [])
    return [BoardRow(node.span, {"id": one, "neighbours": near}) for one, near in links.items()]


def _fixed_number(typer: Typer, node: Syntax) -> int:
    expr = typer.fixed(node, typer.number(node))
    if not isinstance(expr, c.Const):
        raise refusal(node.span, "A board must be fixed: it cannot use state or parameters.")
    return expr.type.low


def _grid(typer: Typer, node: Syntax) -> list[BoardRow]:
    shape = node.parts[0].word if node.kind == "call" and len(node.parts[1].parts) == 2 else ""
    if shape not in ("hexes", "squares"):
        raise refusal(
            node.span, "This is no board.", 'Write "map.json", `hexes(4, 3)`, `squares(9, 9)` or `{1: {2}}`.'
        )
    width, height = (max(0, _fixed_number(typer, part)) for part in node.parts[1].parts)
    rows = []
    for space in range(min(width * height, limits.SPACES + 1)):
        row, column = divmod(space, width)
        linked = []
        if column > 0:
            linked.append(space - 1)
        if row > 0:
            linked.append(space - width)
        shaped = (
            {"q": column - row // 2, "r": row}
            if shape == "hexes"
            else {"x": column, "y": row, "neighbours": linked}
        )
        rows.append(BoardRow(node.span, {"id": space, "column": column, "row": row, **shaped}))
    return rows


def _spaces(names: Names, name: str, node: Syntax, rows: list[BoardRow]) -> tuple[Type, dict[int, BoardRow]]:
    if not 0 < len(rows) <= limits.SPACES:
        raise refusal(
            node.span, f"A board needs at least one space, and at most the limit of {limits.SPACES}."
        )
    ids: dict[Any, BoardRow] = {}
    for row in rows:
        one = row.cells.get("id")
        if type(one) not in (int, str) or type(one) is not type(rows[0].cells["id"]):
            raise refusal(
                row.span, "This space has no usable `id`.", "Give every space a number, or every one a name."
            )
        if ids.setdefault(one, row) is not row:
            raise refusal(row.span, f"Space {one} is listed twice.", "Remove one.")
    if isinstance(rows[0].cells["id"], str):
        return names.add_enum(name, list(ids), node), dict(enumerate(rows))
    return Type(NUMBER, ascending(ids), name=name), dict(sorted(ids.items()))


def _place(row: BoardRow, hexes: bool) -> tuple[float, float] | None:
    x, y = row.cells.get("x"), row.cells.get("y")
    if hexes:
        return hex_place(row.cells["q"], row.cells["r"])
    if isinstance(x, int | float) and isinstance(y, int | float) and isfinite(x + y):
        return float(x), float(y)
    if x is None or y is None:
        return None
    raise refusal(
        row.span, "`x` and `y` must be plain numbers.", "Write them like 0.25, or leave them empty."
    )


def _column(names: Names, type_: Type, spaces: dict[int, BoardRow], title: str) -> Table:
    is_set = any(isinstance(row.cells.get(title), list) for row in spaces.values())
    sorts = None
    for row in spaces.values():
        for item in listed(row.cells.get(title)):
            own = _sorts(names, item)
            sorts = own if sorts is None else [sort for sort in sorts if sort in own]
            if not sorts:
                kinds = "Use whole numbers without a thousands sign, true and false, or one enum's values."
                mend = did_you_mean(str(item), names.values, kinds)
                raise refusal(row.span, f"`{item}` does not fit in the column `{title}`.", mend)
    sort = NOTHING if sorts is None else type_.sort if type_.sort in sorts else sorts[0]
    _refuse_lost_cells(names, list(spaces.values()), title, sort)
    entries: dict[tuple[int, ...], c.Constant] = {}
    seen = []
    for space, row in spaces.items():
        items = [sort.labels.index(i) if isinstance(i, str) else i for i in listed(row.cells.get(title))]
        items = items if items or is_set else [False if sort == TRUTH else None]
        entries[space,] = set_union((), items) if is_set else items[0]
        seen += items
    return Table((type_,), type_of(sort, seen, is_set), entries)


def _refuse_lost_cells(names: Names, rows: list[BoardRow], title: str, sort: Sort) -> None:
    for row in rows:
        beyond = [_sorts(names, item) for item in row.unnamed.get(title, ())]
        if beyond and all(sort in sorts or sorts and sort == NOTHING for sorts in beyond):
            mend = "Put a list in one cell, with spaces between its members. Or name the column."
            raise refusal(row.span, f"`{title}` runs on under a column that has no name.", mend)
        if title not in row.cells and (twins := [t for t in row.cells if t.lower() == title.lower()]):
            raise refusal(
                row.span, f"This space has `{twins[0]}`, and others `{title}`.", "Spell them alike."
            )


def _sorts(names: Names, item: Any) -> list[Sort]:
    if isinstance(item, str):
        return names.sorts_of(item)
    if isinstance(item, bool):
        return [TRUTH]
    return [NUMBER] if isinstance(item, int) else []
