"""Searching for a position that meets a goal: by the file's hints if they show the way, and else by the rules."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import count

from ruleslawyer.execute.trace import Trace
from ruleslawyer.execute.wasm.transfer import unpacked
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Settings
from ruleslawyer.search.arena import Arena
from ruleslawyer.search.atoms import UP, Atoms
from ruleslawyer.search.beam import Beam, Layers
from ruleslawyer.search.formulas import ROOM
from ruleslawyer.search.heuristic import UNIT, Weights, heuristic
from ruleslawyer.search.landmarks import IMPOSSIBLE, MET, Landmark, Landmarks, branches
from ruleslawyer.search.operators import Operators
from ruleslawyer.search.regression import Regression
from ruleslawyer.search.statistics import Statistics
from ruleslawyer.search.width import Width
from ruleslawyer.symbolic import terms as t

_HEATS = 0.35  # the part of a race's work that goes into picking the best
_BATCH = 50  # expansions
_PAIRS = 150  # of positions, to learn from which facts come easily
_SCOUTING = 0.03  # of work
_FIRST_TRY, _GROWTH, _LONGEST_TRY = 0.06, 1.15, 0.5  # of work
_LINES_KEPT = 4
_FEWEST_TRIES, _PATIENCE = 4, 5  # before the next aim; and the work on them, as a multiple of that on aiming
_PYTHON_WORK = 6e-6  # for each term that the regression looks at
_COMPILING_WORK = 3e-5  # and for each landmark


class Directed:
    """Searches in one arena, one after another. `heard` is called between batches, and says whether to go on."""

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
        """Derives the landmarks. It learns from play near the `nodes` at first, and anew for any `settings`."""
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
        if not arena.stepper.found:
            arena.tree.count = kept
        samples = [unpacked(arena.machine, records, n) for n in range(2 * arena.tree.sampled)]
        numbers = {} if self._settings is None else system.numbered(system.game.blank, self._settings)
        pins = {x: t.const(numbers[x]) for x in system.parameters if x in numbers}
        self._regression = Regression(Atoms(self.operators, Statistics(system, samples)), pins)
        self._dangers = self._regression.dangers(self.operators.condition(system.game.has_status(c.LOST)))

    def _regress(self) -> None:
        assert self._regression
        before = self._regression.work
        self._landmarks = self._regression.landmarks(self._goal)
        self._aiming = _SCOUTING + (self._regression.work - before) * _PYTHON_WORK
        self.arena.machine.budget.left -= min(self.arena.left / 2, self._aiming)

    def _steer(self, weights: Weights) -> None:
        arena = self.arena
        arena.machine.link(
            "heuristic", heuristic(self.system, arena.layout, self._room, self._landmarks, weights)
        )
        self._width.haste = int(weights.haste * UNIT)
        arena.machine.budget.left -= 0.003 + _COMPILING_WORK * len(self._landmarks.every)

    def _weights(self, number: int) -> Weights:
        """The first tries go straight for the goal. Later ones mind the time and lay in stores, more or less."""
        rng = self.arena.rng
        if self._regression is None:
            return Weights()
        statistics, cells = self._regression.atoms.statistics, self.system.cells
        ticking = [*self._dangers, *(cells[n] for n in self.system.game.clock_cells)]
        days = [x for x in ticking if min(ways := statistics.rises_and_falls(x)) == 0 and max(ways) > 0]
        day = rng.choice(days) if days and number % 3 else t.FALSE
        if number < 2:
            return Weights(day=day)
        caution, thrift = rng.choice((0, 1, 3, 10)), rng.choice((0, 1, 3, 6))
        clocks = {
            cell: caution * rng.random() * (10 if way == UP else -10) / (cell.high - cell.low)
            for cell, way in self._dangers.items()
        }
        ways = [
            x
            for x in branches(self._landmarks.goal)
            if not isinstance(x, Landmark) or x.ways is not IMPOSSIBLE
        ]
        kinds = {
            x: self._regression.atoms.cells[t.variables(x.holds)[0]].variable
            for x in self._landmarks.resources
        }
        worths = {kind: thrift * rng.choice((0, 0.3, 1)) for kind in dict.fromkeys(kinds.values())}
        resources = {one: worths[kind] for one, kind in kinds.items() if worths[kind]}
        return Weights(
            clocks,
            resources,
            rng.choice((0, 0.05, 0.15, 0.3)),
            rng.choice((0, 0.2, 0.5, 1)),
            rng.choice((0.2, 0.5, 1)),
            day,
            rng.choice(ways) if ways and rng.random() < 0.6 else None,
            rng.choice((0, 0, 0.3, 1)),
            rng.getrandbits(32),
        )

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

        Now and then the landmarks are derived anew, from other samples. `tried` gets the best node of each try.
        """
        arena, limit, self.best = self.arena, self.arena.limit(work), []
        lines, aims, aimed_at, own = list[range](), 1, arena.left, 0
        for number in count():
            if not arena.goes_on(limit) or not self.heard():
                return
            earlier = [node for line in lines[-_LINES_KEPT:] for node in line]
            if own >= _FEWEST_TRIES and aimed_at - arena.left > _PATIENCE * self._aiming < arena.left - limit:
                self._learn(earlier or roots if aims % 2 else roots)
                self._regress()
                aims, aimed_at, own = aims + 1, arena.left, 0
            if number:
                self._steer(self._weights(own))
            starts, kept = [*roots, *(earlier if own % 2 or aims % 2 == 0 else ())], arena.tree.count
            share = max(limit, arena.limit(min(_LONGEST_TRY, _FIRST_TRY * _GROWTH**number)))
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
        """Gives a beam from each root one pass, for part of the work, and the best the rest. Gives its root."""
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
