"""Making a witness small: a short trace, a bare start, and only the facts and settings that matter."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import combinations

from ruleslawyer.bench import Bench
from ruleslawyer.execute.python.replay import end_of
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Trace
from ruleslawyer.model.game import Position, Settings
from ruleslawyer.model.types import Type, Value

Serves = Callable[[Position], bool]
_ATTEMPTS = 1200  # at leaving turns out
_MOST_CELLS = 1500  # that are tried one by one
_MOST_COMBINED = 9
_MOST_VALUES = 6


def _with(values: tuple[Value, ...], cell: int, value: Value) -> tuple[Value, ...]:
    return (*values[:cell], value, *values[cell + 1 :])


def shrunk(bench: Bench, trace: Trace, serves: Serves) -> Trace:
    """A shorter play from a plainer start, whose last position still serves. It has been replayed."""
    shrinker = _Shrinker(bench, trace, cache(serves))
    shrinker.shorten()
    if shrinker.simplify_start():
        shrinker.shorten()
    end = end_of(bench.world(trace.settings), shrinker.trace)
    return shrinker.trace if end is not None and shrinker.serves(end) else trace


class _Shrinker:
    def __init__(self, bench: Bench, trace: Trace, serves: Serves) -> None:
        self.game, self.trace, self.serves = bench.game, trace, serves
        self._follower, self._attempts = bench.follower(len(trace.turns)), _ATTEMPTS
        self._kept = 1 if trace.turns and trace.turns[0].move == SETUP else 0

    def _improves(self, trace: Trace) -> bool:
        played = self._follower.follow(trace, self.serves)
        if played is None or self._kept and (not played.turns or played.turns[0].move != SETUP):
            return False
        self.trace = played
        return True

    def shorten(self) -> None:
        """Leaves out ever shorter runs of turns, along with those that then no longer fit."""
        size = len(self.trace.turns) - self._kept
        while size:
            place = len(self.trace.turns) - size
            while place >= self._kept and self._attempts:
                self._attempts -= 1
                turns = self.trace.turns
                self._improves(replace(self.trace, turns=turns[:place] + turns[place + size :]))
                place = min(place - max(1, size // 3), len(self.trace.turns) - size)
            size = size // 2 if size > 4 else size - 1

    def simplify_start(self) -> bool:
        before = self.trace
        for _ in range(2):
            for cell in self._notable():
                self._make_plain([cell])
        # Pieces that balance one another, as in a tie, can only go together.
        if len(left := self._notable()) <= _MOST_COMBINED:
            kept = (few for size in range(1, min(4, len(left) - 1)) for few in combinations(left, size))
            any(self._make_plain(set(left) - set(few)) for few in kept)
        return self.trace != before

    def _notable(self) -> list[int]:
        cells = self.game.free_cells[:_MOST_CELLS]
        return [n for n in cells if self.trace.start[n] != self.game.cells[n].type.plainest]

    def _make_plain(self, cells: Iterable[int]) -> bool:
        start = self.trace.start
        for cell in cells:
            start = _with(start, cell, self.game.cells[cell].type.plainest)
        return self._improves(replace(self.trace, start=start))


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
        played = follower.follow(replace(line, settings=settings), serves_in(settings))
        return played is not None and played.turns == line.turns

    cells, follower = bench.game.parameter_cells, bench.follower(len(line.turns))
    return [
        cell
        for cell in sorted(read)
        if not all(
            works(_with(line.settings, cell, other))
            for other in _others(cells[cell].type, line.settings[cell])
        )
    ]
