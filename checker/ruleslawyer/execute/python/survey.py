"""Exhaustive play in Python: slow, but quick to start, and with no limit on numbers."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from functools import partial
from itertools import islice, product

from ruleslawyer.budget import Budget
from ruleslawyer.execute import survey
from ruleslawyer.execute.python.unfolding import Kind, Unfolding
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.survey import INNER, MET, START, Aim, Survey
from ruleslawyer.execute.trace import SETUP, Decisions, Lead, Move, Trace, Trail, Turn
from ruleslawyer.explore.graph import Graph, reaching
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import effects
from ruleslawyer.model.game import Position
from ruleslawyer.model.parts import Check, Variable, listed_as
from ruleslawyer.model.types import Value

Heard = Callable[[Hashable | None, Decisions], None]


def unfold(graph: Unfolding, world: World, position: Position, move: Move, heard: Heard) -> int:
    """Adds all that the move can do, and leaves the marks of its loops. `heard` is told after each mark."""
    first, rounds = len(graph.kinds), len(graph.rounds)
    try:
        return graph.unfold(position, partial(world.run, move), heard)
    finally:
        if len(graph.rounds) > rounds:
            for check, head in graph.loop_faults(first):
                world.marks.setdefault(check)
                heard(None, graph.rounds[head][1])


class PythonSurvey(Survey):
    def __init__(self, world: World, budget: Budget, aim: Aim | None = None) -> None:
        self.world, self.budget, self.aim = world, budget, aim
        self.best, self.leads, self.untried = None, {}, world.trials.untried
        self.statuses: bytearray = bytearray()
        self._graph = Unfolding(world, budget)
        self._trails: dict[int, Trail] = {}
        self._moves: dict[int, list[Move]] = {}  # in the order of the node's successors
        self._queue: list[int] = []
        self._watched: Collection[Check] = ()
        self._known = 0  # of the world's marks
        self._best_value = self._starts = 0

    @property
    def positions(self) -> int:
        return len(self._trails) - self._starts

    def explore(self, starts: Sequence[Position], watched: Collection[Check]) -> None:
        world, self._watched, self._starts = self.world, watched, len(starts)
        world.modes |= {check for check in watched if check.kind == "order"}
        world.trials.budget = self.budget
        for start in starts:
            self._queue.append(node := self._graph.add(Kind.OUTCOME))
            self._trails[node] = Trail(start)
        found = {}
        for node in self._queue:
            trail = self._trails[node]
            found[node], self._moves[node] = self._look(node) if trail.turn else (START, [SETUP])
            if self.best is not None and self.aim and self.aim.mode == survey.FIRST:
                break
            self._graph.successors[node] = [self._unfold(trail, move) for move in self._moves[node]]
        self.statuses = bytearray(found.get(node, INNER) for node in range(len(self._graph.kinds)))
        world.modes.clear()

    def _look(self, node: int) -> tuple[int, list[Move]]:
        trail, aim = self._trails[node], self.aim
        self.budget.spend(2)
        status, moves = self.world.look(trail.position)
        self._notice(trail, None)
        if aim is None:
            return status, moves
        worth = aim.value(trail.position)
        is_better = worth > self._best_value if aim.mode == survey.HIGHEST else False
        if is_better or self.best is None and (worth or aim.mode == survey.HIGHEST):
            self.best, self._best_value = node, worth
        is_last = aim.mode == survey.SET_UP_ONLY or worth and aim.mode == survey.PRUNE
        return status | MET if worth else status, [] if is_last else moves

    def _notice(self, trail: Trail, turn: Turn | None) -> None:
        marks = self.world.marks
        new, self._known = list(islice(marks, self._known, None)), len(marks)
        for mark in new:
            if listed_as(mark) in self._watched:
                self.leads[mark] = Lead(trail.line(self.world.settings), turn)

    def _unfold(self, trail: Trail, move: Move) -> int:
        def heard(new: Hashable | None, decisions: Decisions) -> None:
            if len(self.world.marks) > self._known:  # seldom, and this is the hottest path
                self._notice(trail, Turn(move, decisions))
            if isinstance(new, tuple):
                self._queue.append(node := len(self._graph.kinds) - 1)
                self._trails[node] = Trail(new, Turn(move, decisions), trail)

        return unfold(self._graph, self.world, trail.position, move, heard)

    def position(self, node: int) -> Position:
        return self._trails[node].position

    def trace(self, node: int) -> Trace:
        return self._trails[node].line(self.world.settings)

    def graph(self) -> Graph:
        return self._graph

    def _steps(self, node: int) -> Iterator[tuple[int, Turn]]:
        """The positions that follow, each with a turn for it."""
        found: list[tuple[int, Turn]] = []

        def heard(move: Move, new: Hashable | None, decisions: Decisions) -> None:
            if isinstance(new, tuple):
                found.append((self._graph.outcomes[new], Turn(move, decisions)))

        for move in self._moves[node]:
            graph = Unfolding(self.world, Budget(float("inf")))
            graph.unfold(self.position(node), partial(self.world.run, move), partial(heard, move))
        return iter(found)

    def turn(self, node: int, successor: int) -> Turn:
        return next(turn for target, turn in self._steps(node) if target == successor)

    def readings(self, parameters: Collection[Variable]) -> Iterator[tuple[Position, Turn | None, int]]:
        game = self.world.game

        def reads(*code: c.Node) -> bool:
            return not effects(*code).reads.isdisjoint(parameters)

        affected = [*(reads(action.routine) for action in game.actions), reads(game.opening, game.setup)]
        at_positions = reads(game.endings, *(action.guard for action in game.actions))
        for node, trail in self._trails.items():
            if at_positions and trail.turn:
                yield trail.position, None, node
            yield from ((trail.position, Turn(move), node) for move in self._moves[node] if affected[move[0]])

    def toward_win(self, draws: Collection[int] = ()) -> Sequence[int]:
        toward = reaching(self._graph, [node for node in self.ends() if node not in draws])
        found = [-1] * len(self.statuses)
        for node, following in toward.items():
            found[node] = following if following in self._trails else found[following]
        return found

    def locking_traces(self) -> Iterator[Trace]:
        toward = self.toward_win()
        doubtful = [n for n, status in enumerate(self.statuses) if status == c.PLAYING and toward[n] < 0]
        winnable = [trail.position for n, trail in self._trails.items() if trail.turn and toward[n] >= 0]
        locked = set(self._hopeless(doubtful, winnable)) if doubtful else set()
        near, blamed = reaching(self._graph, locked), set[int]()
        for node in (node for node in self._trails if node in near and node not in locked):
            for target, turn in self._steps(node):
                if target in locked and turn.move[0] not in blamed:
                    blamed.add(turn.move[0])
                    yield self.trace(node).then(turn)

    def _hopeless(self, nodes: list[int], winnable: list[Position]) -> list[int]:
        """Those that cannot be won even with no way to lose and the clocks set at will."""
        world, game = self.world, self.world.game
        clocks = game.clock_cells

        def with_clocks(position: Sequence[Value], times: Sequence[Value]) -> Position:
            changed = list(position)
            for cell, time in zip(clocks, times, strict=True):
                changed[cell] = time
            return tuple(changed)

        timeless = partial(with_clocks, times=[None] * len(clocks))
        graph, good = Unfolding(world, self.budget), set(map(timeless, winnable))
        queue = list(dict.fromkeys(timeless(self.position(node)) for node in nodes))
        graph.outcomes |= {position: graph.add(Kind.OUTCOME) for position in queue}

        def heard(new: Hashable | None, _: object) -> None:
            if isinstance(new, tuple):
                queue.append(new)

        world.modes.add(c.RELAXED)
        for key in queue:
            for times in product(*(game.cells[cell].type.values for cell in clocks)):
                if key in good:
                    break
                self.budget.spend(2)
                status = world.status(position := with_clocks(key, times))
                if status == c.WON:
                    good.add(key)
                elif status == c.PLAYING:
                    for move in world.moves(position):
                        run = partial(lambda move_, state: timeless(world.run(move_, state)), move)
                        graph.successors[graph.outcomes[key]].append(graph.unfold(position, run, heard))
        world.modes.discard(c.RELAXED)
        ways = reaching(graph, [node for key, node in graph.outcomes.items() if key in good])
        return [node for node in nodes if graph.outcomes[timeless(self.position(node))] not in ways]
