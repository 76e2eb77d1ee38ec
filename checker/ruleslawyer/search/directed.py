"""Searching for a position that meets a goal: by the file's hints, or by landmarks from the rules."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import count

from ruleslawyer.execute.trace import Trace
from ruleslawyer.execute.wasm.transfer import unpacked
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Settings
from ruleslawyer.search.arena import Arena
from ruleslawyer.search.atoms import Atoms
from ruleslawyer.search.beam import Beam, Layers
from ruleslawyer.search.formulas import ROOM
from ruleslawyer.search.heuristic import UNIT, heuristic
from ruleslawyer.search.landmarks import MET, Landmarks
from ruleslawyer.search.operators import Operators
from ruleslawyer.search.regression import Regression
from ruleslawyer.search.statistics import Statistics
from ruleslawyer.search.weights import Weights, drawn
from ruleslawyer.search.width import Width
from ruleslawyer.symbolic import terms as t

_HEATS = 0.35  # the part of a race's work that goes into picking the best
_BATCH = 50  # expansions
_PAIRS = 150  # of positions, to learn from which facts come easily
_SCOUTING = 0.03  # of work
_FIRST_TRY, _GROWTH, _LONGEST_TRY = 0.06, 1.15, 0.5  # of work
_LINES_KEPT = 4
_FEWEST_TRIES, _PATIENCE = 4, 8  # before the next aim; and the work on them, as a multiple of that on aiming
_PYTHON_WORK = 8e-6  # for each term that the regression looks at
_COMPILING_WORK = 2e-5  # and for each term of the landmarks
_LONG_SEARCH = 1.9  # of work, from which on aids are worth working out


class Directed:
    """Searches in one arena, one after another. Between batches, `heard` says whether to go on."""

    def __init__(self, arena: Arena, operators: Operators, heard: Callable[[], bool] = lambda: True) -> None:
        self.arena, self.operators, self.system, self.heard = arena, operators, operators.system, heard
        self.best: list[Trace] = []  # of the last search: to its best position of each day, or of each try
        self._room = arena.machine.allocate(ROOM)
        self._landmarks = Landmarks(MET)
        self._goal, self._aiming = t.TRUE, 0.0
        self._settings: Settings | None = None
        self._dangers: dict[t.Term, str] = {}
        self._regression: Regression | None = None
        self._steer(Weights())

    def aim(self, goal: t.Term, nodes: Sequence[int], settings: Settings | None = None) -> None:
        """Derives the landmarks. It samples play near the `nodes` at first, and anew for any `settings`."""
        self._goal, self._settings = goal, settings
        if self._regression is None or settings is not None:
            self._learn(nodes)
        self._regress()
        self._steer(self._weights(0))

    def _learn(self, nodes: Sequence[int]) -> None:
        arena, system, kept = self.arena, self.system, self.arena.tree.count
        self._landmarks = Landmarks(MET)
        self._steer(Weights())
        self._by_width(nodes, arena.limit(_SCOUTING))
        near = [*nodes, *range(kept, arena.tree.count)]
        records = arena.tree.sample(arena.nodes(near), len(near), _PAIRS)
        samples = [unpacked(arena.machine, records, n) for n in range(2 * arena.tree.sampled)]
        atoms = Atoms(self.operators, Statistics(system, samples))
        walkers = (n for n, x in enumerate(system.cells) if x in atoms.boards and atoms.wanders(x))
        visited = {system.cells[n]: spaces for n, spaces in arena.values(walkers).items()}
        if not arena.stepper.found:
            arena.tree.count = kept
        numbers = {} if self._settings is None else system.numbered(system.game.blank, self._settings)
        pins = {x: t.const(numbers[x]) for x in system.parameters if x in numbers}
        pins |= atoms.absent(pins)
        self._regression = Regression(atoms, pins, visited)
        self._dangers = self._regression.dangers(self.operators.condition(system.game.has_status(c.LOST)))

    def _regress(self) -> None:
        assert self._regression
        before = self._regression.work
        self._landmarks = self._regression.landmarks(self._goal, with_aids=self.arena.left > _LONG_SEARCH)
        self._aiming = _SCOUTING + (self._regression.work - before) * _PYTHON_WORK
        self.arena.machine.budget.left -= min(self.arena.left / 2, self._aiming)

    def _steer(self, weights: Weights) -> None:
        arena = self.arena
        arena.machine.link(
            "heuristic", heuristic(self.system, arena.layout, self._room, self._landmarks, weights)
        )
        self._width.haste = int(weights.haste * UNIT)
        arena.machine.budget.left -= 0.003 + _COMPILING_WORK * self._landmarks.size

    def _weights(self, number: int) -> Weights:
        assert self._regression
        return drawn(number, self._regression.atoms, self._landmarks, self._dangers, self.arena.rng)

    @cached_property
    def _layers(self) -> Layers:
        return self.arena.machine.new(Layers, self.arena.stepper, 0)

    @cached_property
    def _width(self) -> Width:
        game, layout = self.arena.game, self.arena.layout
        counted = bytearray(b"\xff" * layout.settings_offset).ljust(layout.size, b"\0")
        for clock in (state for state in game.states if state.role == "clock"):
            first, end = layout.offset(clock, clock.cells.start), layout.offset(clock, clock.cells.stop)
            counted[first:end] = bytes(end - first)
        return self.arena.machine.new(Width, self.arena.stepper, counted, UNIT // 2)

    def by_rules(
        self, roots: Sequence[int], work: float, tried: Callable[[int], object] = lambda _: None
    ) -> None:
        """Ever longer tries with other weights. Every other one may also set out from the best earlier lines.

        Now and then it aims anew, from other samples. `tried` gets the best node of each try.
        """
        arena, limit, self.best = self.arena, self.arena.limit(work), []
        lines, aims, aimed_at, own = list[range](), 1, arena.left, 0
        for number in count():
            if not arena.goes_on(limit) or not self.heard():
                return
            earlier = [node for line in lines[-_LINES_KEPT:] for node in line]
            is_due = min(aimed_at - arena.left, arena.left - limit) > _PATIENCE * self._aiming
            if own >= _FEWEST_TRIES and is_due:
                self._learn(earlier if earlier and aims % 2 else roots)
                self._regress()
                aims, aimed_at, own = aims + 1, arena.left, 0
            if number:
                self._steer(self._weights(own))
            starts, kept = [*roots, *(earlier if own % 2 or aims % 2 == 0 else ())], arena.tree.count
            length = max(_FIRST_TRY * _GROWTH**number, 3 * _COMPILING_WORK * self._landmarks.size)
            share = max(limit, arena.limit(min(_LONGEST_TRY, length)))
            node = self._by_beam(starts, share) if number % 6 == 4 else self._by_width(starts, share)
            self.heard()
            if arena.stepper.found:
                return
            node, own = arena.tree.prune(kept, node), own + 1
            lines.append(range(kept, arena.tree.count))
            self.best.append(arena.trace(node))
            tried(node)

    def _by_width(self, roots: Sequence[int], limit: float) -> int:
        arena, width, varied = self.arena, self._width, self.arena.varied(roots)
        width.begin(arena.nodes(varied), len(varied))
        while arena.goes_on(limit) and self.heard():
            width.run(_BATCH)
        return width.best_node

    def _by_beam(self, roots: Sequence[int], limit: float) -> int:
        self._layers.uses_hints = 0
        (beam := Beam(self.arena, self._layers, roots)).run(limit)
        return max(beam.best.values(), default=(0, roots[0]))[1]

    def by_hints(self, roots: Iterable[int], work: float, passes: float = float("inf")) -> int:
        """A beam from each root gets one pass, and the best gets the work that is left. Gives its root."""
        arena, tried = self.arena, list[Beam]()
        heats, limit = arena.limit(_HEATS * work), arena.limit(work)
        self._layers.uses_hints = 1
        for root in roots:
            tried.append(Beam(arena, self._layers, [root]))
            tried[-1].run(limit, 1)
            if not arena.goes_on(heats):
                break
        best = max(tried, key=lambda beam: beam.peak)
        best.run(limit, passes)
        if passes == float("inf") and not arena.stepper.found:
            self.best = [arena.trace(node) for _, node in best.best.values()]
        return best.roots[0]
