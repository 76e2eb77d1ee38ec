"""A search without hints. It strings errands together, each a shortest way to give a cell a new value.

From a position, a breadth-first sweep that goes on only where some cell takes a value new to the sweep finds
every errand at once: walking to a key, opening a door, bringing a load home. Board distance thus comes from
the moves themselves. The next sweep starts where an errand ended, by preference one that met more of the goal
or changed a cell that seldom changes.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import combinations, compress
from operator import ne
from random import Random
from typing import NamedTuple

from ruleslawyer.execute.trace import Trail
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants
from ruleslawyer.model.game import Game, Position
from ruleslawyer.model.types import Value
from ruleslawyer.search.needs import counters
from ruleslawyer.search.quest import Quest

Atom = tuple[int, Value]  # a cell and its value
Standing = tuple[
    int, float, float
]  # the unmet parts of the goal, their gaps, and the gaps in the means to them

_SWEEP_WORK = 30_000  # moves
_PATIENCE = 100  # sweeps
_RARITY = 4  # a cell is rare if some other changes this many times as often
_MOST_PAIRS = 3000  # of values of two cells that are swept as one


class _Errand(NamedTuple):
    """In order of promise. `done` holds the rare things that its line has brought about."""

    repeats: int
    gap: float
    variety: int
    moves: int
    lot: float
    atom: Atom
    standing: Standing
    done: frozenset[Atom]
    trail: Trail


class _Level:
    """The errands of lines that have been equally near the goal, by the cell that they change."""

    def __init__(self) -> None:
        self.waiting: dict[int, list[_Errand]] = defaultdict(list)
        self.by_cell: Counter[int] = Counter()
        self.by_atom: Counter[Atom] = Counter()

    def take(self, changes: Counter[int]) -> _Errand:
        cell = min(self.waiting, key=lambda cell: (1 + self.by_cell[cell]) * changes[cell] ** 0.5)
        queue = self.waiting[cell]
        while (errand := heappop(queue)).repeats != self.by_atom[errand.atom]:
            heappush(queue, errand._replace(repeats=self.by_atom[errand.atom]))
        if not queue:
            del self.waiting[cell]
        self.by_cell[cell] += 1
        self.by_atom[errand.atom] += 1
        return errand


def _partners(game: Game) -> list[int]:
    """For each cell, itself or the cell that makes one place with it, as a row does with a column: two
    numbers with equal indices that play adds to or takes from, and that one `when` reads."""
    partners, counted = list(range(len(game.cells))), counters(game)
    for action in game.actions:
        read = {node.variable for node in descendants([action.guard]) if isinstance(node, c.Read)}
        numbers = [v for v in game.states if v in read and v in counted and v.role == "state"]
        for one, other in combinations(numbers, 2):
            if one.indices == other.indices and one.type.size * other.type.size <= _MOST_PAIRS:
                for a, b in zip(one.cells, other.cells, strict=True):
                    if (partners[a], partners[b]) == (a, b):
                        partners[a], partners[b] = b, a
    return partners


class Errands:
    def __init__(self, quest: Quest, rng: Random) -> None:
        self.quest, self.rng = quest, rng
        game = quest.stepper.world.game
        self._clocks = frozenset(game.clock_cells)
        self._partners = _partners(game)
        self._levels: dict[Standing, _Level] = defaultdict(_Level)
        self._changes: Counter[int] = Counter()
        self._soonest: dict[Position, int] = {}  # the fewest moves to each errand's end, clocks aside

    def run(self, roots: Sequence[Trail], limit: float) -> None:
        for root in roots:
            if self.quest.meets(root):
                self._offer(root, (0, None), 0, None)
        while self.quest.goes_on(limit) and (errand := self._next()):
            for trail, atom, moves in self._sweep(errand.trail, limit):
                self._offer(trail, atom, errand.moves + moves, errand)

    def _next(self) -> _Errand | None:
        """From the best level, and the longer that bears no fruit, the more often from any other."""
        if not (levels := [standing for standing, level in self._levels.items() if level.waiting]):
            return None
        best = self._levels[min(levels)]
        is_stuck = self.rng.random() < min(0.7, best.by_cell.total() / _PATIENCE)
        return (self._levels[self.rng.choice(levels)] if is_stuck else best).take(self._changes)

    def _offer(self, trail: Trail, atom: Atom, moves: int, before: _Errand | None) -> None:
        timeless = list(trail.position)
        for cell in self._clocks:
            timeless[cell] = None
        if self._soonest.get(key := tuple(timeless), moves + 1) <= moves:
            return
        self._soonest[key] = moves
        gaps, done = self.quest.gaps(trail), frozenset[Atom]()
        standing = (
            len(gaps) - gaps.count(0),
            sum(gaps),
            sum(self.quest.guide.gauge.means.gaps(trail.position)),
        )
        if before:
            is_rare = _RARITY * self._changes[atom[0]] < max(self._changes.values())
            standing, done = min(standing, before.standing), before.done | {atom} if is_rare else before.done
        errand = _Errand(0, sum(gaps), -len(done), moves, self.rng.random(), atom, standing, done, trail)
        heappush(self._levels[standing].waiting[atom[0]], errand)

    def _sweep(self, start: Trail, limit: float) -> Iterator[tuple[Trail, Atom, int]]:
        quest, changes, cells = self.quest, self._changes, range(len(start.position))
        limit = min(limit, quest.stepper.work + _SWEEP_WORK)
        partners, queue = self._partners, [(start, 1)]
        known = {(cell, start.position[cell], start.position[partners[cell]]) for cell in cells}
        for trail, moves in queue:
            for after in quest.stepper.successors(trail):
                position = after.position
                changed = list(compress(cells, map(ne, position, trail.position)))
                changes.update(changed)
                marks = {cell: (cell, position[cell], position[partners[cell]]) for cell in changed}
                new = [cell for cell, mark in marks.items() if mark not in known]
                if quest.meets(after) and new and quest.is_alive(position):
                    known.update(marks.values())
                    queue.append((after, moves + 1))
                    cell = min(new, key=lambda cell: (cell in self._clocks, changes[cell]))
                    yield after, (cell, position[cell]), moves
            if not quest.goes_on(limit):
                return
