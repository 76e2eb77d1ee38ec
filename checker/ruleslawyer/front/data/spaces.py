"""The spaces of a board that is read from an edge list or an adjacency list."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import isfinite
from typing import Any

from ruleslawyer.errors import did_you_mean
from ruleslawyer.front.data.cells import members_of, name_of, number, scalar, text_of
from ruleslawyer.front.data.layout import Layout
from ruleslawyer.front.data.rows import Frame, Row
from ruleslawyer.front.data.tables import name_places, remark_on_twins, row_names
from ruleslawyer.front.names import Names
from ruleslawyer.model.spelling import Spellings

ROLES = ("name", "id", "neighbours", "x", "y")
_PAIRS = ("position", "pos", "coordinates", "coords", "location", "value")


@dataclass(frozen=True)
class Spaces:
    """A link may give a space by its label or by its `id`."""

    frame: Frame
    layout: Layout
    labels: list[str]
    ids: Sequence[str] = ()

    @cached_property
    def known(self) -> Spellings:
        return Spellings([*self.ids, *self.labels] if self.ids != self.labels else self.labels)

    def meant(self, frame: Frame, row: Row, place: int, cell: Any) -> int:
        """The row of the space that a link names."""
        if (found := self.known.place(text := name_of(cell))) is None:
            mend = did_you_mean(text, self.labels, "List it among the spaces, or remove the link.")
            raise frame.fault(row, place, f"`{text[:60]}` is not on the board.", mend)
        return found % len(self.labels)

    @cached_property
    def hexes(self) -> list[tuple[int, int]]:
        """The axial coordinates of all the spaces, or of none."""
        q, r = self.frame.find("q"), self.frame.find("r")
        if q is None or r is None:
            return []
        pairs = [(scalar(row[q]), scalar(row[r])) for row in self.frame.rows]
        return pairs if all(type(axis) is int for pair in pairs for axis in pair) else []

    def drawn_at(self, is_upwards: bool) -> list[tuple[float, float] | None]:
        """This has no bearing on the rules, so a space without a usable place has none."""
        frame, given = self.frame, self.layout.columns
        x, y = (frame.only_place(given[axis]) if axis in given else frame.find(axis) for axis in "xy")
        if x is None or y is None:
            x, y = frame.find("longitude", "lon", "lng"), frame.find("latitude", "lat")
            is_upwards |= y is not None
        if x is not None and y is not None:
            return [_point([row[x], row[y]], is_upwards) for row in frame.rows]
        both = frame.find(*_PAIRS)
        return [None if both is None else _point(row[both], is_upwards) for row in frame.rows]


def _point(pair: Any, is_upwards: bool) -> tuple[float, float] | None:
    pair = [pair.get("x"), pair.get("y")] if isinstance(pair, dict) else pair
    if not isinstance(pair, list) or len(pair) != 2:
        return None
    across, down = (number(text_of(cell).replace(",", ".")) for cell in pair)
    if isinstance(across, str) or isinstance(down, str) or not isfinite(across + down):
        return None
    return float(across), float(-down if is_upwards else down)


def listed(names: Names, frame: Frame, layout: Layout, name: str, neighbours: Sequence[int] = ()) -> Spaces:
    """`neighbours` are the columns that hold the links, if this file has them."""
    own = frame.only_place(layout.columns["id"]) if "id" in layout.columns else frame.find("key", "id")
    ids = [] if own is None else row_names(names, frame, [own])
    if ids and "name" not in layout.columns and frame.find("name") is None:
        return Spaces(frame, layout, ids, ids)
    labels = row_names(
        names,
        frame,
        name_places(frame, layout, name) or [_most_named(frame, neighbours) if own is None else own],
    )
    return Spaces(frame, layout, labels, ids)


def _most_named(frame: Frame, neighbours: Sequence[int]) -> int:
    """The column whose cells the neighbours name most, or else the first."""
    named = {name_of(x) for row in frame.rows for place in neighbours for x in members_of(row[place])}
    others = (place for place in range(len(frame.titles)) if place not in neighbours)
    cells = {place: {name_of(row[place]) for row in frame.rows if row[place] is not None} for place in others}
    return max(cells, key=lambda place: (len(cells[place] & named), bool(cells[place])), default=0)


def met(names: Names, edges: Frame, ends: Sequence[int]) -> Spaces:
    """Those that the links name, in the order in which they first do."""
    found: dict[str, tuple[Row, int]] = {}
    for row in edges.rows:
        for place in ends:
            found.setdefault(edges.name(row, place), (row, place))
    for label, (row, place) in found.items():
        if any(sign in label for sign in ",;|") and any(part in found for part in members_of(label)):
            mend = "If these are a space's neighbours, say so with `neighbours =`. If not, list the `spaces`."
            raise edges.fault(row, place, f"`{label}` seems to name several spaces.", mend)
    rows = {label: replace(row, cells=()) for label, (row, _) in found.items()}
    remark_on_twins(names, rows)
    return Spaces(Frame(edges.file, [], list(rows.values())), Layout(), list(rows))
