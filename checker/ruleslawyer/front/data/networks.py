"""Boards from edge lists and adjacency lists."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ruleslawyer import limits
from ruleslawyer.errors import refusal
from ruleslawyer.front.data.adjacency import ONE_WAY, edge_list, hex_edges, neighbour_places
from ruleslawyer.front.data.board_links import hex_place, some
from ruleslawyer.front.data.cells import is_blank, name_of, spelt_as_name, suggests_links, text_of, truth_of
from ruleslawyer.front.data.columns import Columns
from ruleslawyer.front.data.files import check_stray_cells, read_frame
from ruleslawyer.front.data.layout import Layout, layout_of
from ruleslawyer.front.data.rows import Frame, Row
from ruleslawyer.front.data.spaces import ROLES, Spaces, listed, met
from ruleslawyer.front.data.tables import named_type
from ruleslawyer.front.names import Names, Table
from ruleslawyer.front.sources import Declaration
from ruleslawyer.front.text import beside
from ruleslawyer.model.parts import Board, Edge

_ENDS = (("from", "to"), ("source", "target"), ("origin", "destination"), ("von", "nach"))
_FIRST_END = re.compile(r"(.*_|)a|.*1|(.*_|)from(_.*|)|start(_.*|)")  # as in "City A", "stop1", "from_id"


class Network(NamedTuple):
    board: Board
    columns: dict[str, Callable[[], Table]]
    link_rows: tuple[Frame, Layout]


def network(names: Names, declaration: Declaration, path: Path) -> Network:
    name, node = declaration.name, declaration.syntax.parts[1]
    layout = layout_of(declaration.syntax, is_board=True, is_swapped=name in names.board_files)
    frame = read_frame(names, path, node.span, layout, name, is_board=True)
    is_one_way, is_grid = "one way" in layout.settings, False
    if ends := _ends(frame, layout):
        check_stray_cells(names, frame, layout)
        links, link_layout = frame, layout
        spaces = _spaces_beside(names, declaration, layout, frame) or met(names, frame, ends)
        _refuse_lost_row(frame, ends, spaces)
    else:
        spaces, links, is_grid = _adjacency_list(names, declaration, layout, frame)
        ends, link_layout = (0, 1), Layout()
    if len(spaces.labels) > limits.SPACES:
        raise refusal(node.span, f"This board is past the limit of {limits.SPACES:,} spaces.")
    type_, keys = named_type(names, name, spaces.labels)
    given = link_layout.columns.get("one_way")
    turn = links.only_place(given) if given else links.find(*ONE_WAY)
    edges = []
    for row in links.rows:
        start, end = (keys[spaces.meant(links, row, place, links.name(row, place))] for place in ends)
        edges.append(Edge(start, end, is_one_way or _is_one_way(links, row, turn)))
    if links is frame and _are_all_answered(edges):
        message = (
            "lists every link from both ends, and each is read as two links. `one way` makes them arrows."
        )
        names.remarks.append(f"{path.name} {message}")
    points = spaces.drawn_at("y upwards" in layout.settings | spaces.layout.settings)
    points = [hex_place(*pair) for pair in spaces.hexes] if is_grid else points
    places = {key: point for key, point in zip(keys, points, strict=True) if point}
    board = Board(name, type_, tuple(edges), places, is_grid)
    if apart := [type_.label(x) for x, near in board.neighbours.items() if not near and not board.sources[x]]:
        names.remarks.append(f"On the board `{name}`, no link reaches {some(apart)}.")
    columns = Columns(names, type_, spaces.frame, keys).all(spaces.layout, ROLES)
    return Network(board, columns, (links, link_layout))


def _ends(frame: Frame, layout: Layout) -> tuple[int, int] | None:
    """The two columns of an edge list."""
    given = [layout.columns[role] for role in ("from", "to") if role in layout.columns]
    if len(given) == 1 or given and "neighbours" in layout.columns:
        mend = "Give both `from` and `to`, or only `neighbours`."
        raise refusal(given[0].name.span, "This is neither a list of links nor one of spaces.", mend)
    if given:
        return frame.only_place(given[0]), frame.only_place(given[1])
    if "neighbours" in layout.columns or frame.find("neighbours", "neighbors") is not None:
        return None
    titles = [title for title in map(spelt_as_name, frame.titles) if not suggests_links(title)]
    guessed = [(title, _other_end(title)) for title in titles if _FIRST_END.fullmatch(title)]
    for pair in (*_ENDS, *guessed):
        start, end = map(frame.find, pair)
        if start is not None and end is not None:
            starts, ends = ({name_of(row[place]) for row in frame.rows} for place in (start, end))
            if (
                pair in _ENDS
                or starts & ends
                and not neighbour_places(frame, layout)
                or len(starts & ends) > 1
            ):
                return start, end
    return None


def _other_end(title: str) -> str:
    words = {"a": "b", "from": "to", "start": "end"}
    return f"{title[:-1]}2" if title[-1] == "1" else "_".join(words.get(x, x) for x in title.split("_"))


def _adjacency_list(
    names: Names, declaration: Declaration, layout: Layout, frame: Frame
) -> tuple[Spaces, Frame, bool]:
    """The spaces, their links, and whether these come from a hex grid."""
    places = neighbour_places(frame, layout)
    if len(places) == len(frame.titles) or not places and not Spaces(frame, layout, []).hexes:
        message = f"No columns of {Path(frame.file).name} are known to hold its links."
        mend = 'Add a colon, and below it `from = "…"` and `to = "…"`, or `neighbours = "…"`.'
        raise refusal(declaration.syntax.parts[1].span, message, mend)
    if line := layout.settings.get("spaces") or (x := layout.columns.get("one_way")) and x.name:
        raise refusal(line.span, "This goes with a list of links.", "Give `from` and `to`, or remove it.")
    check_stray_cells(names, frame, layout, places)
    spaces = listed(names, frame, layout, declaration.name, places)
    _refuse_lost_row(frame, places, spaces)
    links = edge_list(spaces, places, "one way" in layout.settings) if places else hex_edges(spaces)
    names.remarks += [f"On the board `{declaration.name}`, {remark}" for remark in links.remarks]
    for place, title in enumerate(frame.titles):
        if suggests_links(title) and place not in places and not _is_read(frame, layout, place):
            names.remarks.append(f"{Path(frame.file).name}: `{title}` is not read as links.")
    return spaces, links, not places


def _is_read(frame: Frame, layout: Layout, place: int) -> bool:
    return any(place in frame.places(column) for column in layout.columns.values() if not column.index)


def _spaces_beside(names: Names, declaration: Declaration, layout: Layout, links: Frame) -> Spaces | None:
    """The list of spaces that goes with a list of links, in another file or under another key."""
    path, line = Path(links.file), layout.settings.get("spaces")
    if not line and not links.spaces_key:
        return None
    own = layout_of(line, is_board=True) if line else Layout()
    for setting in own.settings.keys() & {"spaces", "one way"}:
        raise refusal(own.settings[setting].span, f"`{setting}` belongs to the board.", "Unindent it.")
    node = line.parts[1] if line else declaration.syntax.parts[1]
    if node.text != declaration.syntax.parts[1].text:  # or else `--board` swaps both
        path = beside(declaration.folder, node.text)
    elif links.spaces_key and "under" not in own.settings:
        own.settings["under"] = replace(node, parts=[replace(node, kind="STRING", text=links.spaces_key)])
    frame = read_frame(names, path, node.span, own, declaration.name)
    check_stray_cells(names, frame, own)
    return listed(names, frame, own, declaration.name)


def _refuse_lost_row(frame: Frame, places: Sequence[int], spaces: Spaces) -> None:
    """The first row of a file that has no header would be taken for one."""
    if frame.header and places and all(frame.titles[place] in spaces.labels for place in places[:2]):
        message = f"{frame.header.where} is taken as the header, but names spaces."
        mend = "If the file has no header, write `no header` and give the columns by their numbers."
        raise refusal(frame.header.span, message, mend)


def _is_one_way(links: Frame, row: Row, place: int | None) -> bool:
    if place is None or is_blank(cell := links.cell(row, place)):
        return False
    if (truth := truth_of(cell)) is None:
        raise links.fault(row, place, f"`{text_of(cell)}` is not true or false.", "Write yes or no.")
    return truth


def _are_all_answered(edges: Sequence[Edge]) -> bool:
    ways = Counter((edge.start, edge.end) for edge in edges if not edge.is_one_way and edge.start != edge.end)
    return bool(ways) and all(ways[end, start] for start, end in list(ways))
