"""An adjacency list or a hex grid, rewritten as the list of its links."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ruleslawyer import limits
from ruleslawyer.errors import refusal
from ruleslawyer.front.data.board_links import HEX_STEPS, some
from ruleslawyer.front.data.cells import members_of, name_of, suggests_links, title_gist, truth_of
from ruleslawyer.front.data.json_rows import frame_of
from ruleslawyer.front.data.layout import Layout
from ruleslawyer.front.data.rows import Frame, Row
from ruleslawyer.front.data.spaces import Spaces

ONE_WAY = ("one way", "directed")
_FAR_END = ("to", "target", "destination", "id", "name")
_DIGITS = "0123456789 _"


def neighbour_places(frame: Frame, layout: Layout) -> list[int]:
    """The columns that list neighbours, with those to their right that have no title and no other use."""
    named = [place for place, title in enumerate(frame.titles) if suggests_links(title)]
    if "neighbours" in layout.columns:
        places = frame.places(layout.columns["neighbours"])
    elif frame.titles[:2] == ["key", "value"] and _values_list_spaces(frame):
        places = [1]
    elif len({title_gist(frame.titles[place]).rstrip(_DIGITS) for place in named}) == 1:
        places = named
    else:
        places = [place for place in named if frame.titles[place].lower().startswith("neig")]
    taken = {frame.place(source) for source in layout.sources if source.kind == "NUMBER"}
    while places and (after := places[-1] + 1) < len(frame.titles):
        if frame.titles[after] or after in taken:
            break
        places.append(after)
    return places


def _values_list_spaces(frame: Frame) -> bool:
    """Whether the value under each key is its neighbours, and not its attributes."""
    keys = {row[0] for row in frame.rows}
    objects = [row[1] for row in frame.rows if isinstance(row[1], dict) and row[1]]
    if all(keys & value.keys() for value in objects):
        return True
    kinds = [(kind, x) for value in objects for kind, x in value.items()]  # as in {"bus": [2, 3]}
    return all(
        isinstance(x, list) and not suggests_links(kind) and keys.issuperset(map(name_of, x))
        for kind, x in kinds
    )


def edge_list(spaces: Spaces, places: Sequence[int], is_one_way: bool) -> Frame:
    """Its first columns are `from` and `to`. A link that both ends list alike is one link."""
    frame, entries = spaces.frame, list[tuple[Row, dict[str, Any]]]()
    kinds = {frame.titles[place].rstrip(_DIGITS) for place in places} - {""}
    references = spaces.ids or spaces.labels
    unanswered = Counter[tuple[int, int, str]]()
    for one, row in enumerate(frame.rows):
        kind = ""
        for place in places:
            kind = frame.titles[place].rstrip(_DIGITS) or kind
            for cell, fields in _listed(frame.cell(row, place), spaces.known):
                if cell is None:
                    raise frame.fault(row, place, "a link does not say where it leads.", "Give it a `to`.")
                other = spaces.meant(frame, row, place, cell)
                fields = ({"kind": kind} if len(kinds) > 1 else {}) | fields
                alike = repr(sorted(fields.items()))
                if not (is_one_way or _is_one_way(fields) or one == other):
                    if unanswered[other, one, alike]:
                        unanswered[other, one, alike] -= 1
                        continue
                    unanswered[one, other, alike] += 1
                entries.append((row, {"from": references[one], "to": references[other]} | fields))
        if len(entries) > limits.TABLE_ROWS:
            raise refusal(row.span, f"This board is past the limit of {limits.TABLE_ROWS:,} links.")
    return replace(frame_of(frame.file, entries), remarks=_lone(spaces, +unanswered, len(entries)))


def _is_one_way(fields: dict[str, Any]) -> bool:
    return any(title_gist(key) in map(title_gist, ONE_WAY) and truth_of(x) for key, x in fields.items())


def _lone(spaces: Spaces, unanswered: Counter[tuple[int, int, str]], links: int) -> list[str]:
    pairs = dict.fromkeys((a, b) for a, b, _ in unanswered)
    if not pairs or len(pairs) == links and not any((b, a) in pairs for a, b in pairs):
        return []
    which = some([f"{spaces.labels[a]} lists {spaces.labels[b]}" for a, b in pairs])
    return [f"{which}, but not alike the other way round. Without `one way`, each works both ways."]


def _listed(cell: Any, known: Container[str]) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Each neighbour that a cell lists, with what it says of the link."""
    if isinstance(cell, dict):
        for key, value in cell.items():
            if isinstance(value, list) and name_of(key) not in known:  # as in {"bus": [2, 3]}
                yield from ((other, {"kind": key} | fields) for other, fields in _listed(value, known))
            else:
                yield key, _without_ends(value) if isinstance(value, dict) else {"value": value}
        return
    for member in members_of(cell, known):
        if isinstance(member, dict):
            keys = [key for key in _FAR_END if key in member]
            keys += [key for key, value in member.items() if isinstance(value, str) and value in known]
            fields = {key: value for key, value in member.items() if key not in keys[:1]}
            yield member[keys[0]] if keys else None, _without_ends(fields)
        elif isinstance(member, list) and len(member) == 2:
            yield member[0], {"value": member[1]}
        else:
            yield member, {}


def _without_ends(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key not in ("from", "to")}


def hex_edges(spaces: Spaces) -> Frame:
    references, rows = spaces.ids or spaces.labels, spaces.frame.rows
    at: dict[tuple[int, int], int] = {}
    entries = []
    for one, (q, r) in enumerate(spaces.hexes):
        if (twin := at.setdefault((q, r), one)) != one:
            message = f"This space has the same `q` and `r` as {spaces.labels[twin]}."
            raise refusal(rows[one].span, message, "Move one, or list the `neighbours`.")
        others = sorted(at[q + dq, r + dr] for dq, dr in HEX_STEPS if (q + dq, r + dr) in at)
        entries += [(rows[one], {"from": references[other], "to": references[one]}) for other in others]
    return frame_of(spaces.frame.file, entries)
