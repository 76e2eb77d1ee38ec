"""Answers under parts of the settings, and the table that sums them up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ruleslawyer import results
from ruleslawyer.execute.trace import Trace
from ruleslawyer.parameters.choices import Cube, Setups
from ruleslawyer.parameters.classes import condensed


@dataclass(frozen=True)
class Case:
    """The answer for all settings in `cube`, and only for `start` where that is given."""

    cube: Cube
    answer: str = results.UNKNOWN
    reason: str = ""
    line: Trace | None = None
    told: results.Line | None = None
    start: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    attempts: tuple[results.Attempt, ...] = ()
    estimate: results.Estimate | None = None
    bounds: tuple[str, str] | None = None  # of a seat's chance that is not settled
    cycle: tuple[int, ...] = ()  # the turns of `line` that lead back to where they began
    reached: tuple[int, ...] = ()  # of an open extreme: higher for a better line, then a tighter bound


def named_rows(setups: Setups, cubes: Iterable[Cube]) -> list[dict[str, tuple[str, ...]]]:
    cells = setups.game.parameter_cells
    return [
        {
            cells[n].name: tuple(cells[n].type.label(x) for x in setups.values(n) if x in values)
            for n, values in row.items()
        }
        for row in condensed(setups, cubes)
    ]


def table(setups: Setups, cases: Sequence[Case]) -> tuple[results.Row, ...]:
    groups: dict[tuple[str, tuple[tuple[str, str], ...]], list[Cube]] = {}
    for case in sorted(cases, key=lambda case: case.answer == results.UNKNOWN):
        groups.setdefault((case.answer, tuple(case.start.items())), []).append(case.cube)
    return tuple(
        results.Row(row | {name: (value,) for name, value in start}, answer)
        for (answer, start), cubes in groups.items()
        for row in named_rows(setups, cubes)
    )


def bounds(setups: Setups, cases: Sequence[Case]) -> tuple[results.Bounds, ...]:
    return tuple(
        results.Bounds(*case.bounds, row | {name: (value,) for name, value in case.start.items()})
        for case in cases
        if case.bounds
        for row in named_rows(setups, [case.cube])
    )
