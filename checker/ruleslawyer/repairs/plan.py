"""The tasks of `coverage --repairs`: play the game as written once, and then each variant from its lines."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any

from ruleslawyer.analysis.agenda import News, Tasks, job
from ruleslawyer.analysis.ledger import Ledger
from ruleslawyer.analysis.memory import Memory
from ruleslawyer.analysis.plan import Plan
from ruleslawyer.analysis.verdicts import Found
from ruleslawyer.bench import Bench
from ruleslawyer.execute.trace import Trace
from ruleslawyer.ir.layout import Unsupported
from ruleslawyer.repairs import probing
from ruleslawyer.repairs.probing import Fork, Needed, Own, Played, Report, Settled
from ruleslawyer.repairs.variants import Key, Workshop, faults_of, key_of
from ruleslawyer.schedule.effort import Effort
from ruleslawyer.schedule.pool import Job
from ruleslawyer.schedule.queue import Queue, Task

_RANK = 100  # after all of `check`'s
_SHARES = 6  # tasks of one stage
# Of work at normal effort:
_AS_WRITTEN = 2  # to play the game out
_GLANCE, _ALL_VARIANTS = 0.1, 40  # to play each variant out at first; and then all that are left
_ROUNDS = ((3, 0.04), (3, 0.15))  # for each of two scouts, and for one safeguard
_APART = 0.6
_MOST_FORKS, _LONG_LINES, _LINES_APART = 8, 6, 30


def _run(
    function: Callable[..., Iterable[Report]], arguments: Sequence[object], bench: Bench
) -> Iterator[Any]:
    with suppress(Unsupported):  # the game is past what a search can hold, so its safeguards stay undecided
        yield from function(*arguments, bench)


def _job(function: Callable[..., Iterable[Report]], *arguments: object) -> Job[News]:
    return partial(_run, function, arguments)


class Trial(Plan):
    """Tries the safeguards with these `numbers`. Z3 has no part: each variant would need its own proofs."""

    def __init__(self, shop: Workshop, numbers: Sequence[int], effort: Effort) -> None:
        game, self.shop, self.numbers = shop.game, shop, numbers
        checks = [*faults_of(game), *(check for check in game.checks if check.kind == "dead")]
        effort = replace(effort, engines=tuple(engine for engine in effort.engines if engine != "z3"))
        super().__init__(Ledger(game, checks), (), effort, Memory(game, effort, False), lambda _: None)
        self.queue = Queue[News](shop.recipe, effort, self._accept)
        self.forks: dict[int, list[Fork]] = defaultdict(list)
        self.settled: dict[int, Settled] = {}
        self.played: dict[int, Played] = {}
        self._needed: dict[int, Needed] = {}
        self._own: set[Key] = set()
        self._tasks = Tasks()

    def _accept(self, news: News | Report) -> None:
        match news:
            case Fork():
                self.forks[news.number].append(news)
            case Played():
                self.played[news.number] = news
            case Needed():
                self._needed[news.number] = news
            case Own():
                self._own.add(news.key)
            case Settled():
                self.settled[news.number] = news
            case Found():  # its line is never shown, so it is not shortened
                self._own.add(key_of(self.game, news.check))
                self.ledger.record(news)
            case _:
                super()._accept(news)

    def add(self, *arguments: Any, **named: Any) -> Task[News]:
        self._tasks.append(super().add(*arguments, **named))
        return self._tasks[-1]

    @property
    def needed(self) -> dict[int, Needed]:
        """A fault is no longer new once the game as written is seen to have it."""
        return {number: one for number, one in self._needed.items() if one.key not in self._own}

    def _open(self) -> list[int]:
        closed = {*self.needed, *self.settled}
        return [number for number in self.numbers if number not in closed]

    def lay_out(self) -> None:
        may_exhaust = "exhaustive" in self.engines and (not self.game.is_heavy or self.game.has_few_positions)
        if may_exhaust:
            self._exhaustive(0, _AS_WRITTEN, [])
            self._exhausting(lambda _: _GLANCE)
        else:
            self.add(0, "looking for a start", 0.1, lambda: job("recall.require_start"))
        if "search" in self.engines:
            self._searching(list(self._tasks), [], [], [])
            for seed, (scouting, probing_) in enumerate(_ROUNDS):
                self._probing(seed, scouting * self.scale, probing_ * self.scale)
        if may_exhaust:
            self._exhausting(lambda left: min(_AS_WRITTEN, _ALL_VARIANTS / left))
        self._stage("shortening lines", _SHARES, 2, lambda: list(self.needed), self._shortening)

    def _stage(
        self,
        doing: str,
        parts: int,
        work: float,
        numbers: Callable[[], list[int]],
        make_job: Callable[[list[int]], Job[News]],
    ) -> None:
        """Shares safeguards out among tasks that wait for all earlier ones."""
        after, fixed = list(self._tasks), cache(numbers)

        def make(part: int) -> Job[News] | None:
            return make_job(share) if (share := fixed()[part::parts]) else None

        for part in range(parts):
            self.add(_RANK, doing, work, partial(make, part), after)

    def _exhausting(self, work_for: Callable[[int], float]) -> None:
        def numbers() -> list[int]:
            return [] if any(map(self.ledger.is_open, faults_of(self.game))) else self._open()

        def make(share: list[int]) -> Job[News]:
            work = work_for(_SHARES * len(share)) * self.scale
            return _job(probing.exhaust, share, set(self._own), work, self.effort.backend)

        self._stage("playing every line without each safeguard", _SHARES, 1, numbers, make)

    def _probing(self, seed: int, scouting: float, work: float) -> None:
        def switched() -> list[int]:
            return [number for number in self._open() if number in self.shop.switched]

        def unmet() -> list[int]:
            """Such as a tie-break or a `where`, without which a step can still go the same way."""
            return [number for number in switched() if not self.forks[number]]

        def scout(compares: bool, work: float, share: list[int]) -> Job[News]:
            own_seed = 1000 * seed + share[0]
            return _job(probing.scout, share, compares, self._lines(), set(self._own), own_seed, work)

        def probe(share: list[int]) -> Job[News]:
            forks = {number: [fork.lead for fork in self.forks[number][-_MOST_FORKS:]] for number in share}
            return _job(probing.probe, forks, self._lines()[:_LONG_LINES], set(self._own), seed, work)

        def apart(share: list[int]) -> Job[News]:
            lines = self._lines()[:_LINES_APART]
            return _job(probing.probe_apart, share, lines, set(self._own), seed, _APART * self.scale)

        doing = "playing without each safeguard"
        for numbers, compares, its in ((switched, True, scouting), (unmet, False, scouting / 4)):
            self._stage("seeking where safeguards decide", 2, its, numbers, partial(scout, compares, its))
        self._stage(doing, _SHARES, 30 * work, lambda: [n for n in switched() if self.forks[n]], probe)
        if not seed:
            self._stage(doing, 2, 3, lambda: [n for n in self._open() if n not in self.shop.switched], apart)

    def _shortening(self, share: list[int]) -> Job[News]:
        return _job(probing.shorten, [self._needed[number] for number in share])

    def _lines(self) -> list[Trace]:
        """Wins first, then deep situations, then a play for each rule; none that only begins another."""
        fired = sorted(
            (probing.whole(one.lead) for one in self.ledger.fired.values()), key=lambda x: -len(x.turns)
        )
        kept: list[Trace] = []
        for line in (*self.learnt.traces, *fired):
            if not any(line == replace(other, turns=other.turns[: len(line.turns)]) for other in kept):
                kept.append(line)
        return kept
