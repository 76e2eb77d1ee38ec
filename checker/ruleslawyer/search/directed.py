"""Searching for a position that meets a goal: by the file's hints if they show the way, and else by the rules."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from ruleslawyer.search.arena import Arena
from ruleslawyer.search.beam import Beam, Layers
from ruleslawyer.search.formulas import heuristic_module
from ruleslawyer.search.heuristic import Heuristic
from ruleslawyer.search.width import Width
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.steps import System

_HEATS = 0.35  # the part of a race's work that goes into picking the best
_WIDTH_SHARE = 0.8
_BATCH = 100  # expansions


class Directed:
    """Searches in one arena, one after another. `heard` is called between batches, and says whether to go on."""

    def __init__(self, arena: Arena, system: System, heard: Callable[[], bool] = lambda: True) -> None:
        self.arena, self.system, self.heard = arena, system, heard
        self.best: list[int] = []  # the best nodes of the last search: one for each day, or the nearest
        self.steer(Heuristic([], t.FALSE, t.FALSE))

    def steer(self, heuristic: Heuristic) -> None:
        module = heuristic_module(self.system, self.arena.layout, heuristic.distance, heuristic.landmarks)
        self.arena.machine.link("heuristic", module)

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
        return self.arena.machine.new(Width, self.arena.stepper, counted)

    def by_width(self, roots: Sequence[int], work: float) -> None:
        arena, width, limit = self.arena, self._width, self.arena.limit(work)
        width.begin(arena.nodes(roots), len(roots))
        self.best = [width.best_node]
        while arena.goes_on(limit) and self.heard():
            width.run(_BATCH)
            self.best = [width.best_node]

    def by_rules(self, roots: Sequence[int], work: float) -> None:
        limit = self.arena.limit(work)
        self.by_width(self.arena.varied(roots), _WIDTH_SHARE * work)
        self._layers.uses_hints = 0
        Beam(self.arena, self._layers, roots).run(limit)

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
        self.best = [node for _, node in best.best.values()]
        return best.roots[0]
