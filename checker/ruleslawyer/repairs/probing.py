"""The jobs: finding where safeguards decide something, and playing on from there without each."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random

from ruleslawyer.analysis.exhaustive import play_everything
from ruleslawyer.analysis.findings import rough_finding
from ruleslawyer.analysis.playtest import Tester
from ruleslawyer.analysis.verdicts import Found, Never, Verdict
from ruleslawyer.bench import Bench
from ruleslawyer.budget import Budget, OverBudget
from ruleslawyer.errors import RulesError
from ruleslawyer.execute.python.replay import follow
from ruleslawyer.execute.trace import SETUP, Lead, Trace, Trail
from ruleslawyer.execute.wasm.function import FIRST_PARAMETER
from ruleslawyer.execute.wasm.transfer import encoded
from ruleslawyer.model.parts import Check
from ruleslawyer.repairs.variants import NOTHING, Key, Workshop, carried, faults_of, key_of
from ruleslawyer.search.arena import Arena
from ruleslawyer.search.guide import Guide
from ruleslawyer.witness.shrink import shrunk
from ruleslawyer.witness.validate import Exhibit, confirmed

_GLOBAL = ("softlock", "unwinnable")  # no single step shows these
_FORKS = 4  # for one safeguard along the known lines, and as many again in random play
_SLICES = 8  # of that play
_ROOTS = 12
_EXHIBIT_WORK = 4000


@dataclass(frozen=True)
class Fork:
    """A play of the game as written, at whose end the safeguard comes into question.

    If it `differs`, the same step goes another way without it.
    """

    number: int
    lead: Lead
    differs: bool


@dataclass(frozen=True)
class Played:
    """The variant has been played. If it `is_idle`, no fork was found to set out from."""

    number: int
    is_idle: bool = False


@dataclass(frozen=True)
class Needed:
    """A replayed fault of the variant without the safeguard. It is in the shared game unless `is_apart`."""

    number: int
    key: Key
    found: Found
    is_apart: bool


@dataclass(frozen=True)
class Own:
    """A fault that the game has as written, replayed."""

    key: Key


@dataclass(frozen=True)
class Settled:
    """No new fault can appear without the safeguard, or, with a `problem`, the rules do not load."""

    number: int
    problem: str = ""


Report = Fork | Played | Needed | Own | Settled


def whole(lead: Lead) -> Trace:
    return lead.line.then(lead.last) if lead.last else lead.line


class _Prober(Tester):
    """Plays one variant, and tells of the first new fault."""

    def __init__(
        self,
        shop: Workshop,
        variant: Bench,
        arena: Arena,
        checks: Sequence[Check],
        off: int,
        cells: Sequence[int] = (),
    ) -> None:
        super().__init__(variant, arena, checks, (), cells)
        self.shop, self.off = shop, off

    def _urgency(self, lead: Lead) -> int:
        return len(lead.line.turns)

    def adapted(self, trace: Trace) -> Trace:
        shop, settings = self.shop, trace.settings
        if len(self.bench.game.parameter_cells) > shop.own_settings:
            settings = shop.settings(settings, self.off)
        return carried(trace, shop.game, self.bench.game, settings)

    def as_it_fits(self, trace: Trace) -> Trace:
        """The safeguard may have decided something on the way."""
        return self.bench.follower(len(trace.turns)).follow(self.adapted(trace), lambda _: True) or trace

    def deal(self) -> None:
        for trace in self.shop.starts(self.arena.rng, _ROOTS):
            start = self.adapted(trace)
            self.walk.add_root(self.arena.plant(start.settings, start.start))

    def probe(self, forks: Sequence[Lead], lines: Sequence[Trace], work: float) -> Iterator[Verdict]:
        with suppress(OverBudget):
            nodes = []
            for fork in sorted(forks, key=self._urgency):
                nodes.append(node := self.retrace(self.as_it_fits(fork.line)))
                if fork.last:
                    words = encoded(self.arena.layout, fork.last)
                    self.walk.retrace(node, words, len(words))  # type: ignore[arg-type]
                yield from self.drain()
            for node in nodes:
                yield from self.try_out(node, 0.3 * work / len(nodes))
            # What a safeguard prevents may show only much later, near the end of a good line.
            yield from self.vary([self.adapted(x) for x in (*lines, *map(whole, forks))], 0.3 * work)
            self.deal()
            for node in nodes:
                self.walk.add_focus(node)
            yield from self.roam(work)


class _Scout(_Prober):
    """Plays the game as written, and notes where the safeguards decide something."""

    def __init__(
        self, shop: Workshop, arena: Arena, checks: Sequence[Check], numbers: Sequence[int], compares: bool
    ) -> None:
        super().__init__(
            shop, shop.shared, arena, checks, NOTHING, [*map(shop.probe, numbers if compares else ())]
        )
        self._numbers = {FIRST_PARAMETER + shop.probe(n): n for n in numbers}
        self._met, self._resting = Counter[int](), set(self._numbers)
        self.forks: list[Fork] = []

    def _follow(self, mark: int, lead: Lead) -> Iterator[Verdict]:
        if mark not in self._numbers:
            yield from super()._follow(mark, lead)
            return
        shop = self.shop
        line = carried(lead.line, self.bench.game, shop.game, lead.line.settings[: shop.own_settings])
        self.forks.append(Fork(self._numbers[mark], Lead(line, lead.last), mark in self._compared))
        self._met[mark] += 1
        self._resting.add(mark)

    def _watch(self, most: int) -> None:
        """Once for each line or stretch of play, so that a safeguard's forks differ."""
        for mark in [mark for mark in self._resting if self._met[mark] < most]:
            self._resting.remove(mark)
            self._watch_again(mark)

    def scout(self, lines: Sequence[Trace], work: float) -> Iterator[Verdict]:
        with suppress(OverBudget):
            self.deal()
            for line in lines:
                if self.arena.left > work / 2:
                    self._watch(_FORKS)
                    self.walk.add_focus(self.retrace(self.adapted(line)))
                    yield from self.drain()
            for left in range(_SLICES, 0, -1):
                self._watch(2 * _FORKS)
                yield from self.roam(self.arena.left / left)


def scout(
    numbers: Sequence[int],
    compares: bool,
    lines: Sequence[Trace],
    known: Collection[Key],
    seed: int,
    work: float,
    shop: Workshop,
) -> Iterator[Report]:
    """Unless it `compares` each step with and without a safeguard, any step that consults one is a fork.

    A loop's order needs no variant, so its check is watched here.
    """
    shared = shop.shared
    loops = {check: n for check, n in shop.loops.items() if n in numbers}
    others = [n for n in numbers if n not in loops.values()]
    with shared.arena(Guide(), work, Random(seed)) as arena:
        tester = _Scout(shop, arena, [*_open(shared, known, shop.loops), *loops], others, compares)
        for found in _faults(tester.scout(lines, work)):
            key = key_of(shared.game, found.check)
            yield Needed(loops[found.check], key, found, False) if found.check in loops else Own(key)
        yield from tester.forks
    yield from map(Played, loops.values())
    if not compares:
        yield from (Played(n, is_idle=True) for n in sorted(set(others) - {x.number for x in tester.forks}))


def probe(
    forks: Mapping[int, Sequence[Lead]],
    lines: Sequence[Trace],
    known: Collection[Key],
    seed: int,
    work: float,
    shop: Workshop,
) -> Iterator[Report]:
    """`work` is for each safeguard."""
    for number, its in forks.items():
        variant = shop.shared
        with variant.arena(Guide(), work, Random(f"{seed} {number}")) as arena:
            tester = _Prober(shop, variant, arena, _open(variant, known, shop.loops), number)
            yield from _first_new(shop, variant, number, tester.probe(its, lines, work), known)


def probe_apart(
    numbers: Sequence[int],
    lines: Sequence[Trace],
    known: Collection[Key],
    seed: int,
    work: float,
    shop: Workshop,
) -> Iterator[Report]:
    """With no forks to go by, it sets out from the known lines."""
    for number in numbers:
        try:
            variant = shop.apart(number)
        except RulesError as error:
            yield Settled(number, error.problems[0].message)
            continue
        with variant.arena(Guide(), work, Random(f"{seed} {number}")) as arena:
            tester = _Prober(shop, variant, arena, _open(variant, known), number)
            yield from _first_new(shop, variant, number, tester.probe([*map(Lead, lines)], (), work), known)


def exhaust(
    numbers: Sequence[int], known: Collection[Key], work: float, backend: str | None, shop: Workshop
) -> Iterator[Report]:
    """For a game that has been played out as written, so that all its own faults are `known`."""
    for number in numbers:
        try:
            variant = shop.apart(number)
            checks = faults_of(variant.game)
            verdicts = list(play_everything(checks, (), work, backend, variant))
        except RulesError as error:
            yield Settled(number, error.problems[0].message)
            continue
        faults = [x for x in _faults(verdicts) if x.check.kind in {check.kind for check in checks}]
        if new := [x for x in faults if key_of(variant.game, x.check) not in known]:
            found = min(new, key=lambda x: (x.check.kind in _GLOBAL, len(x.lead.line.turns) if x.lead else 0))
            yield Needed(number, key_of(variant.game, found.check), found, True)
        elif {x.check for x in verdicts if isinstance(x, Found | Never)}.issuperset(checks):
            yield Settled(number)
        else:
            yield Played(number)


def shorten(faults: Sequence[Needed], shop: Workshop) -> Iterator[Report]:
    for needed in faults:
        variant = shop.apart(needed.number) if needed.is_apart else shop.shared
        if found := _shortened(variant, needed.found):
            yield replace(needed, found=found)
            if _is_own(shop, variant, found):
                yield Own(needed.key)


def _shortened(variant: Bench, found: Found) -> Found | None:
    if not (lead := found.lead) or not found.is_rough or not lead.line.turns:
        return None
    exhibit = Exhibit(variant, found.check, lead.line.settings, None, Budget(_EXHIBIT_WORK))
    short = replace(lead, line=shrunk(variant, lead.line, lambda end: bool(exhibit.shown(end, lead.last))))
    if not (shown := confirmed(variant, found.check, short)):
        return None
    short = replace(short, last=shown.last)
    return Found(found.check, rough_finding(variant, short, shown), short)


def _faults(verdicts: Iterable[Verdict]) -> Iterator[Found]:
    return (one for one in verdicts if isinstance(one, Found))


def _open(variant: Bench, known: Collection[Key], others: Collection[Check] = ()) -> list[Check]:
    checks = (x for x in faults_of(variant.game) if x.kind not in _GLOBAL and x not in others)
    return [check for check in checks if key_of(variant.game, check) not in known]


def _first_new(
    shop: Workshop, variant: Bench, number: int, verdicts: Iterable[Verdict], known: Collection[Key]
) -> Iterator[Report]:
    for found in _faults(verdicts):
        if (key := key_of(variant.game, found.check)) in known:
            continue
        if _is_own(shop, variant, found):
            yield Own(key)
        else:
            is_apart = len(variant.game.parameter_cells) == shop.own_settings
            yield Needed(number, key, found, is_apart)
            break
    yield Played(number)


def _is_own(shop: Workshop, variant: Bench, found: Found) -> bool:
    """Whether the same moves, as far as they fit, meet the fault with the safeguard in place."""
    sites, check, lead = variant.game.sites, found.check, found.lead
    places = [shop.places.get(sites[site]) for site in (check.site, *check.others)]
    if not lead or None in places:
        return False
    site, *others = (place or 0 for place in places)
    line = carried(lead.line, variant.game, shop.game, lead.line.settings[: shop.own_settings])
    played = follow(shop.world(line.settings), Trail(line.start), line.turns).line(line.settings)
    is_play = played.turns[0].move == SETUP if played.turns else not line.turns
    own = Check(check.kind, site, tuple(others))
    return is_play and bool(confirmed(shop, own, Lead(played, lead.last), _EXHIBIT_WORK))
