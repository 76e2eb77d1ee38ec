"""Making a witness small: a short line, a bare start, and only the facts and settings that matter."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import combinations

from ruleslawyer.bench import Bench
from ruleslawyer.execute.python.replay import end_of, follow, shortened
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Trace, Trail
from ruleslawyer.model.game import Position, Settings
from ruleslawyer.model.types import Type, Value

Serves = Callable[[Position], bool]
_MOST_CELLS = 1500  # that are tried one by one
_MOST_COMBINED = 9
_MOST_VALUES = 6


def _with(values: tuple[Value, ...], cell: int, value: Value) -> tuple[Value, ...]:
    return (*values[:cell], value, *values[cell + 1 :])


def smallest(world: World, line: Trace, serves: Serves) -> Trace:
    """A shorter play from a plainer start, whose last position still serves."""
    line = first = shortened(world, line, serves)
    cells = world.game.cells

    def made_plain(chosen: Iterable[int]) -> Trace | None:
        start = line.start
        for cell in chosen:
            start = _with(start, cell, cells[cell].type.plainest)
        end = follow(world, Trail(start), line.turns) if world.allows(start) else None
        plainer = end.line(line.settings) if end else None
        is_whole = plainer and (not line.turns or plainer.turns[:1] and plainer.turns[0].move == SETUP)
        return plainer if end and is_whole and serves(end.position) else None

    def notable() -> list[int]:
        return [n for n in world.game.free_cells[:_MOST_CELLS] if line.start[n] != cells[n].type.plainest]

    for _ in range(2):
        for cell in notable():
            line = made_plain([cell]) or line
    # Pieces that balance one another, as in a tie, can only go together.
    if len(left := notable()) <= _MOST_COMBINED:
        kept = (few for size in range(1, min(4, len(left) - 1)) for few in combinations(left, size))
        line = next(filter(None, (made_plain(set(left) - set(few)) for few in kept)), line)
    return line if line == first else shortened(world, line, serves)


def plainest(position: Position, serves: Serves, cells: Iterable[int], to: Position) -> Position:
    """The position with as many cells as possible set as in `to`."""
    for cell in list(cells)[:_MOST_CELLS]:
        if position[cell] != to[cell] and serves(plainer := _with(position, cell, to[cell])):
            position = plainer
    return position


def situation(world: World, position: Position, serves: Serves, cells: list[int]) -> list[int]:
    """The cells that cannot be left plain and, if they are few, those that matter as they are."""
    types = [cell.type for cell in world.game.cells]
    bare = plainest(position, serves, cells, tuple(type_.plainest for type_ in types))
    needed = [cell for cell in cells if bare[cell] != types[cell].plainest]
    if len(cells) > 40:
        return needed
    fragile = [
        n for n in cells if any(not serves(_with(position, n, v)) for v in _others(types[n], position[n]))
    ]
    return sorted({*needed, *fragile}) if len(fragile) <= 8 else needed


def _others(type_: Type, value: Value) -> Iterator[Value]:
    options = type_.values if type_.size <= _MOST_VALUES else (type_.plainest, type_.low, type_.high)
    return (option for option in options if option != value)


def needed_settings(
    bench: Bench, line: Trace, read: Iterable[int], serves_in: Callable[[Settings], Serves]
) -> list[int]:
    """The parameter cells that cannot be changed alone without spoiling the line."""

    def works(settings: Settings) -> bool:
        if not bench.setups.allows(settings):
            return False
        end = end_of(bench.world(settings), replace(line, settings=settings))
        return end is not None and serves_in(settings)(end)

    cells = bench.game.parameter_cells
    return [
        cell
        for cell in sorted(read)
        if not all(
            works(_with(line.settings, cell, other))
            for other in _others(cells[cell].type, line.settings[cell])
        )
    ]
