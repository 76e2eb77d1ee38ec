"""Branching on parameters lazily: one run answers for all settings that agree on what it read."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.model.game import Settings
from ruleslawyer.model.types import Value
from ruleslawyer.parameters.choices import Cube, Setups

T = TypeVar("T")
_SPARE_WORK = 20_000  # to drop the unreached cubes that `assume` rules out


def classes(
    setups: Setups,
    settle: Callable[[Cube, Settings], tuple[Cube, T]],
    budget: Budget,
    within: Iterable[Cube] = ({},),
) -> Iterator[tuple[Cube, T | None]]:
    """Splits the settings into cubes, each with its result; none for those that the budget did not reach.

    `settle` gets a cube and settings in it, and says for which part of the cube its result holds.
    """
    waiting = deque(within)
    while waiting:
        cube = waiting.popleft()
        try:
            budget.spend(10)
            if (settings := setups.settings(cube, budget)) is None:
                continue
            read, result = settle(cube, settings)
        except OverBudget:
            spare = Budget(_SPARE_WORK)
            yield from ((rest, None) for rest in (cube, *waiting) if _may_exist(setups, rest, spare))
            return
        narrowed = dict(cube)
        for cell in sorted(read.keys() - cube.keys()):
            waiting += ({**narrowed, cell: other} for other in setups.values(cell) if other != read[cell])
            narrowed[cell] = read[cell]
        yield narrowed, result


def _may_exist(setups: Setups, cube: Cube, budget: Budget) -> bool:
    try:
        budget.spend(10)
        return setups.settings(cube, budget) is not None
    except OverBudget:
        return True


def condensed(setups: Setups, cubes: Iterable[Cube]) -> list[dict[int, frozenset[Value]]]:
    """The same settings in few rows: cubes that differ in one cell are joined; a full cell is left out."""
    rows = [{cell: frozenset([value]) for cell, value in cube.items()} for cube in cubes]
    before = -1
    while len(rows) != before:
        before = len(rows)
        for cell in sorted({cell for row in rows for cell in row}, reverse=True):
            every = frozenset(setups.values(cell))
            joined: dict[frozenset[tuple[int, frozenset[Value]]], frozenset[Value]] = {}
            for row in rows:
                rest = frozenset(item for item in row.items() if item[0] != cell)
                joined[rest] = joined.get(rest, frozenset()) | row.get(cell, every)
            rows = [
                dict(rest) | ({} if values == every else {cell: values}) for rest, values in joined.items()
            ]
    return [dict(sorted(row.items())) for row in rows]
