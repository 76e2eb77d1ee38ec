"""A board's links, and the signs that its file means others than those that were read."""

import re
from collections.abc import Callable, Iterator, Mapping
from math import sqrt
from typing import Any

from ruleslawyer.errors import Problem, RulesError, refusal
from ruleslawyer.front.data.board_rows import NESTED, OWN_COLUMNS, BoardRow, Sheet, listed, remark
from ruleslawyer.front.data.cells import suggests_links

HEX_STEPS = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, -1), (-1, 1))
_NAMED_IN_A_REMARK = 5
_RENAME = (
    'Add a colon to the `board` line, and below it `neighbours = "…"`, or `from = "…"` and `to = "…"`. '
    "If these are no links, remove them."
)


class Links:
    """`is_used` says whether the rules read a column, whose content is then not lost."""

    def __init__(
        self,
        name: str,
        sheet: Sheet,
        spaces: Mapping[int, BoardRow],
        hexes: bool,
        is_used: Callable[[str], bool],
    ) -> None:
        self._name, self._sheet, self._spaces, self._hexes, self._is_used = (
            name,
            sheet,
            spaces,
            hexes,
            is_used,
        )
        self._by_id = {str(row.cells["id"]): space for space, row in spaces.items()}
        self._are_listed = any("neighbours" in row.cells for row in spaces.values())
        self._given = {space: self._listed_by(row) - {space} for space, row in spaces.items()}
        links = self._touching() if hexes and not self._are_listed else {space: set() for space in spaces}
        for space, others in self._given.items():
            for other in others:
                links[space].add(other)
                links[other].add(space)
        self.neighbours = {space: tuple(sorted(linked)) for space, linked in links.items()}
        self._are_none = len(spaces) > 1 and not any(links.values())
        self._doubts = [*self._unread_columns(), *self._unread_extras(), *self._unread_grid()]

    def require(self) -> None:
        """Refuses to let the rules use the links while some seem unread."""
        for problem, is_grave in self._doubts:
            if is_grave:
                raise RulesError(problem)

    def remarks(self) -> Iterator[str]:
        if self._are_none:
            yield f"The board `{self._name}` has no links: no space is a neighbour of another."
        yield from self._sheet.remarks
        yield from (remark(p.span, p.message) for p, _ in self._doubts[:_NAMED_IN_A_REMARK])
        ends = [(a, b) for a, others in self._given.items() for b in sorted(others)]
        lone = [(a, b) for a, b in ends if a not in self._given[b]]
        if lone and len(ends) - len(lone) >= 2 * len(lone):
            which = some([f"{self._id(a)} lists {self._id(b)}" for a, b in lone])
            yield (
                f"On the board `{self._name}`, {which}, but not the other way round, "
                "though the other links are listed from both ends. Every link works both ways."
            )
        silent = [s for s, row in self._spaces.items() if "neighbours" not in row.cells]
        cut_off = [self._id(space) for space in silent if not self.neighbours[space]]
        if cut_off and self._are_listed and not self._are_none:
            yield f"On the board `{self._name}`, no `neighbours` and no links are given for {some(cut_off)}."

    def _id(self, space: int) -> str:
        return str(self._spaces[space].cells["id"])

    def _listed_by(self, row: BoardRow) -> set[int]:
        others = list(map(str, listed(row.cells.get("neighbours"))))
        for other in others:
            if other not in self._by_id:
                raise refusal(
                    row.span, f"The neighbour {other} is not on the board.", "List it, or remove it."
                )
        return {self._by_id[other] for other in others}

    def _touching(self) -> dict[int, set[int]]:
        places = {space: (row.cells["q"], row.cells["r"]) for space, row in self._spaces.items()}
        at: dict[tuple[int, int], int] = {}
        for space, place in places.items():
            if at.setdefault(place, space) != space and not self._are_listed:
                message = f"This space has the same `q` and `r` as {self._id(at[place])}."
                raise refusal(self._spaces[space].span, message, "Move one, or list the `neighbours`.")
        return {
            space: {at[q + dq, r + dr] for dq, dr in HEX_STEPS if (q + dq, r + dr) in at}
            for space, (q, r) in places.items()
        }

    def _names_unlinked(self, space: int, cell: Any) -> bool:
        """Whether a cell names a space that is no neighbour, however it sets the names apart."""
        if NESTED in listed(cell):
            return True
        words = (word for item in listed(cell) for word in re.findall(r"[\w.]+", str(item)))
        named = {self._by_id[word] for word in words if word in self._by_id}
        return not named <= {space, *self.neighbours[space]}

    def _unread_columns(self) -> Iterator[tuple[Problem, bool]]:
        """Each doubt comes with whether it is grave enough to refuse for."""
        columns: dict[str, dict[int, Any]] = {}
        for space, row in self._spaces.items():
            unnamed = {"(no name)": [item for items in row.unnamed.values() for item in items]}
            for title, cell in (row.cells | unnamed).items():
                if title not in OWN_COLUMNS and listed(cell):
                    columns.setdefault(title, {})[space] = cell
        has_nothing = self._are_none and not self._are_listed
        for title, cells in columns.items():
            is_named = suggests_links(title)
            is_instead = self._are_listed and all(
                isinstance(cell, list) and "neighbours" not in self._spaces[space].cells
                for space, cell in cells.items()
            )
            if not (has_nothing or is_named or is_instead):
                continue
            stray = [space for space, cell in cells.items() if self._names_unlinked(space, cell)]
            if has_nothing:
                is_matrix = title in self._by_id
                is_text = is_named and not all(isinstance(cell, int) for cell in cells.values())
                stray = stray if 2 * len(stray) > len(cells) else []
                stray = stray or (list(cells) if is_matrix or is_text else [])
            if stray and not self._is_used(title):
                bare = [space for space in stray if not self._given[space]]
                span = self._spaces[(bare or stray)[0]].span
                message = f"`{title}` seems to hold links, but only `neighbours` is read as links."
                yield Problem(span, message, _RENAME), bool(bare) or title.lower().startswith("neig")

    def _unread_extras(self) -> Iterator[tuple[Problem, bool]]:
        for key, span in self._sheet.extras.items():
            if suggests_links(key) or self._are_none and not self._are_listed:
                message = f"`{key}` seems to hold links, but only `spaces` is read."
                yield Problem(span, message, _RENAME), not any(self._given.values())

    def _unread_grid(self) -> Iterator[tuple[Problem, bool]]:
        rows = self._spaces.values()
        if self._hexes and self._are_listed:
            silent = {space for space, row in self._spaces.items() if row.cells.get("neighbours") is None}
            pairs = [(a, b) for a, near in self._touching().items() if a in silent for b in near & silent]
            for a, b in sorted(pairs, key=lambda pair: len(self.neighbours[pair[0]]))[:1]:
                message = (
                    f"The hexes {self._id(a)} and {self._id(b)} touch but are not linked, "
                    "since `neighbours` takes the place of the grid and neither lists any."
                )
                mend = "List the neighbours of every space, or remove `neighbours` from all."
                yield Problem(self._spaces[a].span, message, mend), not self.neighbours[a]
        elif not self._hexes and not self._are_listed and any(map(is_hex, rows)):
            span = next(row.span for row in rows if not is_hex(row))
            message = "This space has no whole `q` and `r`, so the board is no hex grid."
            yield Problem(span, message, "Give every space both, or list the `neighbours`."), True


def is_hex(row: BoardRow) -> bool:
    return all(type(row.cells.get(axis)) is int for axis in "qr")


def hex_place(q: int, r: int) -> tuple[float, float]:
    return sqrt(3) * (q + r / 2), 1.5 * r


def some(items: list[str]) -> str:
    rest = len(items) - _NAMED_IN_A_REMARK
    return ", ".join(items[:_NAMED_IN_A_REMARK]) + (f" and {rest} more" if rest > 0 else "")
