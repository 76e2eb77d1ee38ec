"""The values that each cell and each local may have."""

from collections.abc import Sequence
from operator import or_

from ruleslawyer.model import code as c

Row = tuple[int, ...]  # a mask for each cell of one variable
Place = tuple[int, int]  # a variable's number, and a place in its row


class Store:
    """It stands for every way to pick one value from each mask. Whoever holds it may change it."""

    __slots__ = ("names", "rows")

    def __init__(self, rows: list[Row], names: dict[c.Local, int]) -> None:
        self.rows, self.names = rows, names

    def copy(self) -> "Store":
        return Store(self.rows[:], self.names.copy())

    def put(self, variable: int, place: int, mask: int) -> None:
        row = self.rows[variable]
        if row[place] != mask:
            self.rows[variable] = (*row[:place], mask, *row[place + 1 :])

    def absorb(self, other: "Store") -> bool:
        """Says whether it has grown."""
        has_grown, names = False, self.names
        if self.rows != other.rows:
            rows = joined_rows(self.rows, other.rows)
            has_grown, self.rows = rows != self.rows, rows
        for local, mask in other.names.items():
            if mask & ~(own := names.get(local, 0)):
                has_grown, names[local] = True, own | mask
        return has_grown


def joined_rows(ours: Sequence[Row], theirs: Sequence[Row]) -> list[Row]:
    return [a if a is b or a == b else tuple(map(or_, a, b)) for a, b in zip(ours, theirs, strict=True)]
