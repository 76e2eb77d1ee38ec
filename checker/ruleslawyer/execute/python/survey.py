"""Exhaustive play: every position that one setting of the parameters can reach."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from itertools import islice

from ruleslawyer.budget import Budget
from ruleslawyer.execute.python.unfolding import Unfolding
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Decisions, Move, Trail, Turn
from ruleslawyer.model.game import Game, Position
from ruleslawyer.model.parts import Check
from ruleslawyer.model.types import Value

_SURVEY_WORK = 200_000
_MOST_WORK = 8_000_000

# A mark that has just been left: where, and by which turn if the position itself did not leave it.
Watcher = Callable[[Check, Trail, Turn | None], None]


def survey_budget(game: Game, effort: float, share: float = 1) -> Budget:
    """About a second at effort 1, and never more than fits in memory."""
    all_out = effort > 1 and game.has_few_positions
    return Budget(
        (_MOST_WORK if all_out else min(share * _SURVEY_WORK * effort**1.5, _MOST_WORK)) / game.weight
    )


class Watch:
    """Tells a watcher of each new mark in a world."""

    def __init__(self, world: World, watcher: Watcher | None) -> None:
        self.marks, self.watcher = world.marks, watcher or (lambda *_: None)
        self.known = 0

    def __call__(self, trail: Trail, move: Move | None = None, decisions: Iterable[Value] = ()) -> None:
        if len(self.marks) > self.known:
            new, self.known = list(islice(self.marks, self.known, None)), len(self.marks)
            for check in new:
                self.watcher(check, trail, Turn(move, tuple(decisions)) if move else None)


class Survey:
    """Breadth first, so that each trail is a shortest one."""

    def __init__(self, world: World, budget: Budget, watcher: Watcher | None = None) -> None:
        self.world, self.budget = world, budget
        self.graph = Unfolding(world, budget)
        self.starts: dict[Position, int] = {}  # the state before set-up, and its node
        self.trails: dict[int, Trail] = {}  # for each position's node
        self.statuses: dict[int, int] = {}
        self.moves: dict[int, list[Move]] = {}  # in the order of the node's successors
        self._watch = Watch(world, watcher)
        self._queue: list[int] = []

    def set_up(self, starts: Iterable[Position]) -> list[int]:
        """The positions right after set-up."""
        for start in starts:
            self.starts[start] = self._unfold(Trail(start), SETUP)
        return list(self._queue)

    def explore(self) -> Iterator[int]:
        """Gives each position once it has been looked at. It is expanded when the caller comes back."""
        for node in self._queue:
            trail = self.trails[node]
            self.budget.spend(2)
            self.statuses[node], self.moves[node] = self.world.look(trail.position)
            self._watch(trail)
            yield node
            self.graph.successors[node] = [self._unfold(trail, move) for move in self.moves[node]]

    def results(self, position: Position, move: Move) -> list[tuple[int, Decisions]]:
        """The positions that a move can lead to, each with decisions for it."""
        found: list[tuple[int, Decisions]] = []

        def ran(new: Hashable | None, decisions: Decisions) -> None:
            if isinstance(new, tuple):
                found.append((self.graph.outcomes[new], decisions))

        Unfolding(self.world, Budget(float("inf"))).unfold(position, partial(self.world.run, move), ran)
        return found

    def _unfold(self, trail: Trail, move: Move) -> int:
        graph, watch, first = self.graph, self._watch, len(self.graph.kinds)
        rounds = len(graph.rounds)

        def ran(new: Hashable | None, decisions: Decisions) -> None:
            if len(watch.marks) > watch.known:  # seldom, and this is the hottest path
                watch(trail, move, decisions)
            if new is not None and isinstance(new, tuple):
                self._queue.append(node := len(graph.kinds) - 1)
                self.trails[node] = Trail(new, Turn(move, decisions), trail)

        try:
            return graph.unfold(trail.position, partial(self.world.run, move), ran)
        finally:
            for check, head in graph.loop_faults(first) if len(graph.rounds) > rounds else ():
                self.world.marks.setdefault(check)
                watch(trail, move, graph.rounds[head][1])
