"""The positions along a finding's line, up to the moment of the fault."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ruleslawyer.model.game import Position
from ruleslawyer.model.parts import Cell
from ruleslawyer.model.types import Type, Value
from ruleslawyer.results import Finding, Line

_OF_POSITIONS = ("softlock", "stuck", "violation")


class Course(NamedTuple):
    """`positions[n]` is the one after n steps. With `is_in_a_step`, the fault is in the next step."""

    positions: Sequence[Position]
    moment: Position
    is_in_a_step: bool


def value_of(type_: Type, label: str) -> Value:
    if label in type_.sort.labels:
        return type_.typed(type_.sort.labels.index(label))
    return int(label) if label.removeprefix("-").isdecimal() else None


def with_values(cells: Sequence[Cell], values: Position | None, labels: Mapping[str, str]) -> Position:
    """Without `values`, a cell that has no label has its plainest value."""
    return tuple(
        value_of(cell.type, labels[cell.name])
        if cell.name in labels
        else values[n]
        if values
        else cell.type.plainest
        for n, cell in enumerate(cells)
    )


def course(cells: Sequence[Cell], finding: Finding, line: Line) -> Course:
    is_in_a_step = _is_in_a_step(finding, line)
    positions = [with_values(cells, None, line.start)]
    for step in line.steps[:-1] if is_in_a_step else line.steps:
        positions.append(with_values(cells, positions[-1], {x.name: x.after for x in step.changes}))
    told = finding.account
    return Course(positions, with_values(cells, positions[-1], told.moment | told.cells), is_in_a_step)


def _is_in_a_step(finding: Finding, line: Line) -> bool:
    """Whether the fault is met within the last step, and not in the position that it leads to."""
    told = finding.account
    if not line.steps or finding.kind in _OF_POSITIONS:
        return False
    if told.moment:
        return True
    deciding = finding.situation | told.cells
    for change in line.steps[-1].changes:
        if change.name in deciding:
            return deciding[change.name] == change.before
    return bool(told.when)
