"""The game without one safeguard, and the game in which a setting takes any of them away."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from random import Random

from ruleslawyer.bench import Bench
from ruleslawyer.errors import RulesError
from ruleslawyer.execute.trace import Trace
from ruleslawyer.front.loader import lowered_game
from ruleslawyer.front.names import Names
from ruleslawyer.front.parser import Syntax
from ruleslawyer.front.size import Meter
from ruleslawyer.front.sources import Sources
from ruleslawyer.model import build
from ruleslawyer.model.game import Game, Settings
from ruleslawyer.model.parts import Check, Site, Variable
from ruleslawyer.model.types import BOOL, numbers
from ruleslawyer.repairs.removal import GONE, Switch
from ruleslawyer.repairs.safeguards import Cited, safeguards
from ruleslawyer.results import NOTES
from ruleslawyer.witness.validate import REREADINGS

NOTHING = -1  # the number of no safeguard
_STARTS = 80  # that random play sets out from, each under settings of its own
Key = tuple[Hashable, ...]


def key_of(game: Game, check: Check) -> Key:
    """What a check is known by in every variant."""
    return check.kind, game.sites[check.site], frozenset(game.sites[other] for other in check.others)


def faults_of(game: Game) -> list[Check]:
    """A reading that comes to matter is a question that the file leaves open, so it does not count."""
    return [check for check in game.checks if check.kind not in (*NOTES, *REREADINGS)]


def carried(trace: Trace, source: Game, target: Game, settings: Settings) -> Trace:
    """The same turns in another variant, whose flows and decks may need other states."""
    values = {cell.name: value for cell, value in zip(source.cells, trace.start, strict=True)}
    free = set(target.free_cells)
    start = (values.get(target.cells[n].name, x) if n in free else x for n, x in enumerate(target.blank))
    return Trace(settings, tuple(start), trace.turns)


class Workshop(Bench):
    """The game as written, with its variants. Safeguards go by their places in `cited`."""

    def __init__(self, game: Game, sources: Sources, boards: Mapping[str, Path]) -> None:
        super().__init__(game)
        self._sources, self._boards = sources, boards
        self.own_settings = len(game.parameter_cells)
        self.recipe = partial(Workshop, game, sources, boards)  # for the workers
        self.apart = lru_cache(4)(self._apart)

    @cached_property
    def cited(self) -> list[Cited]:
        return safeguards(self.game, Names(self._sources, self._boards, lambda *_: build.NONE))

    def _apart(self, number: int) -> Bench:
        """Raises `RulesError` if the rules do not load without this safeguard."""
        return Bench(self._without({number: GONE}))

    @cached_property
    def shared(self) -> Bench:
        """Its settings end with the number of the safeguard that is off, and a probe for each."""
        return Bench(self._switched(self.switched))

    @cached_property
    def switched(self) -> list[int]:
        """Those that `shared` can take away. One in a `def` that a type rests on cannot wait for play."""

        def loading(some: list[int]) -> list[int]:
            try:
                self._switched(some)
            except RulesError:
                return loading(some[: len(some) // 2]) + loading(some[len(some) // 2 :]) if some[1:] else []
            return some

        return loading([n for n, one in enumerate(self.cited) if one.safeguard.is_switched])

    @cached_property
    def loops(self) -> dict[Check, int]:
        """The checks that `shared` has only because a loop is unordered there, each with that safeguard."""
        numbers = {
            x.safeguard.node.span: n for n, x in enumerate(self.cited) if x.safeguard.node.kind == "for"
        }
        game = self.shared.game
        orders = ((x, game.sites[x.site].span) for x in game.checks if x.kind == "order" and not x.others)
        return {check: numbers[span] for check, span in orders if span in numbers}

    @cached_property
    def places(self) -> dict[Site, int]:
        return {site: place for place, site in enumerate(self.game.sites)}

    def starts(self, rng: Random, count: int) -> list[Trace]:
        return rng.sample(self._starts, min(count, len(self._starts)))

    @cached_property
    def _starts(self) -> list[Trace]:
        rng = Random(0)
        found = (self.any_world(rng) for _ in range(_STARTS if self.game.parameters else 1))
        return [Trace(world.settings, start) for world, start in filter(None, found)]

    def settings(self, settings: Settings, off: int = NOTHING) -> Settings:
        """For `shared`."""
        return (*settings[: self.own_settings], off, *[False] * len(self.cited))

    def probe(self, number: int) -> int:
        """Its cell among the settings of `shared`."""
        return self.own_settings + 1 + number

    def _switched(self, some: Sequence[int]) -> Game:
        count = len(self.cited)
        off = Variable("(off)", "option", (), numbers(NOTHING, count), self.own_settings)
        probes = Variable("(probe)", "option", (numbers(0, count - 1),), BOOL, self.probe(0))
        switches = {
            n: Switch(
                build.compare(build.read(off), "==", build.number(n)), build.read(probes, build.number(n))
            )
            for n in some
        }
        game = self._without(switches)
        return replace(game, parameters=(*game.parameters, off, probes))

    def _without(self, switches: Mapping[int, Switch]) -> Game:
        edits = defaultdict(list)
        for number, switch in switches.items():
            edits[self.cited[number].safeguard.node].append((self.cited[number].safeguard.remove, switch))

        def rewritten(node: Syntax) -> Syntax:
            new = replace(node, parts=[x and rewritten(x) for x in node.parts]) if node.parts else node
            for remove, switch in edits.get(node, ()):
                new = remove(new, switch)
            return new

        touched = {self.cited[number].declaration for number in switches}
        declarations = [
            replace(one, syntax=rewritten(one.syntax)) if one in touched else one
            for one in self._sources.declarations
        ]
        game, _ = lowered_game(replace(self._sources, declarations=declarations, meter=Meter()), self._boards)
        return replace(game, pins=self.game.pins)
