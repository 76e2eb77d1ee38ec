"""Best-first width search: first the positions with a value, or a pair of values, that is new among those
as far from the goal. It drops nothing, so it also finds what needs several cells set at once."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from heapq import heappop, heappush
from itertools import count

from ruleslawyer.execute.trace import Trail
from ruleslawyer.model.game import Game, Position
from ruleslawyer.search.quest import Quest

_PAIRED_CELLS = 60  # in a larger position, novelty looks at single cells only
_MOST_CELLS = 60_000_000  # in all the positions kept, which bounds the memory
_NEW_VALUE, _NEW_PAIR, _NOTHING_NEW = range(3)


class _Novelty:
    def __init__(self, game: Game) -> None:
        self._cells = sorted(set(range(len(game.cells))) - set(game.clock_cells))
        self._paired = self._cells if len(self._cells) <= _PAIRED_CELLS else []
        self._bits: dict[Hashable, int] = defaultdict(lambda: 1 << len(self._bits))
        self._seen_with: dict[int, dict[Hashable, int]] = defaultdict(dict)  # by level and value, as bits

    def of(self, position: Position, level: int, before: Position | None) -> int:
        """`before` is a position of the same level that has been looked at."""
        mask, table, novelty = 0, self._seen_with[level], _NOTHING_NEW
        for cell in self._paired:
            mask |= self._bits[cell, position[cell]]
        for cell in [n for n in self._cells if position[n] != before[n]] if before else self._cells:
            known = table.get(atom := (cell, position[cell]))
            if known is None or mask & ~known:
                novelty = min(novelty, _NEW_VALUE if known is None else _NEW_PAIR)
                table[atom] = (known or 0) | mask
        return novelty


def by_novelty(quest: Quest, roots: Sequence[Trail], limit: float) -> None:
    game = quest.stepper.world.game
    novelty, order, seen = _Novelty(game), count(), set[Position]()
    queue: list[tuple[int, int, int, int, Trail]] = []
    waiting, depth, unmet_before = list(roots), 0, -1
    while quest.goes_on(limit) and len(seen) * (len(game.cells) + 50) < _MOST_CELLS:
        for trail in waiting:
            if trail.position not in seen and quest.meets(trail):
                seen.add(trail.position)
                gaps = quest.gaps(trail)
                unmet = len(gaps) - gaps.count(0)
                before = trail.before.position if trail.before and unmet == unmet_before else None
                heappush(
                    queue, (novelty.of(trail.position, unmet, before), unmet, depth + 1, next(order), trail)
                )
        if not queue:
            return
        _, unmet_before, depth, _, trail = heappop(queue)
        waiting = list(quest.stepper.successors(trail))
