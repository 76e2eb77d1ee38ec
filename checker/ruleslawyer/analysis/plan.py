"""The tasks of `check`, cheapest first. Each takes the checks that are still open when its turn comes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from importlib import import_module
from math import ceil

from ruleslawyer.analysis.ledger import Ledger
from ruleslawyer.analysis.memory import Memory
from ruleslawyer.analysis.verdicts import Found, Learnt, Stored, Verdict
from ruleslawyer.bench import Bench
from ruleslawyer.ir.layout import Unsupported
from ruleslawyer.model.game import Question
from ruleslawyer.model.parts import SOFTLOCK, UNWINNABLE, Check
from ruleslawyer.results import Answer
from ruleslawyer.schedule.effort import Effort
from ruleslawyer.schedule.pool import Job
from ruleslawyer.schedule.queue import Queue, Task
from ruleslawyer.witness.validate import REREADINGS

News = Verdict | Learnt | Answer | Stored
_POLISHING = 45  # its rank: after the searches that find most, and before those that seldom do
_GLANCE, _EVERYTHING = 0.3, 20  # of work, for exhaustive play


def _job(name: str, *arguments: object) -> Job[News]:
    """By name, so that only a worker loads the engines, and only those that it needs."""
    return partial(_run, name, arguments)


def _run(name: str, arguments: Sequence[object], bench: Bench) -> Iterator[News]:
    module, function = name.split(".")
    try:
        yield from getattr(import_module(f"ruleslawyer.analysis.{module}"), function)(*arguments, bench)
    except Unsupported:
        pass  # the game is past what a search can hold, so the other engines have to do
    yield Stored(bench.answers.drained())


class Plan:
    def __init__(
        self,
        ledger: Ledger,
        saved: Sequence[Question],
        effort: Effort,
        memory: Memory,
        heard: Callable[[News], None],
    ) -> None:
        self.ledger, self.game, self.effort, self.memory, self.scale = (
            ledger,
            ledger.game,
            effort,
            memory,
            effort.scale,
        )
        self.saved, self.answers, self.learnt = saved, dict[str, Answer](), Learnt()
        self.queue = Queue[News](
            partial(Bench, self.game, saved, answers=memory.answers), effort, self._accept, heard
        )
        self._given: dict[object, set[Check]] = defaultdict(set)  # the checks that each stage has had
        self._polishing: set[Check] = set()
        self._lay_out()

    def _accept(self, news: News) -> None:
        if isinstance(news, Answer):
            self.answers[news.name] = news
        elif isinstance(news, Learnt):
            self.learnt += news
        elif isinstance(news, Stored):
            self.memory.used.update(news.answers)
        else:
            self.ledger.record(news)
        if isinstance(news, Found) and news.is_rough and news.check not in self._polishing:
            self._polishing.add(news.check)
            self._add(
                _POLISHING,
                "shortening lines",
                0.3,
                lambda: _job("recall.polish", self.ledger.found[news.check]),
            )

    def _add(
        self,
        rank: float,
        doing: str,
        work: float,
        make: Callable[[], Job[News] | None],
        after: Iterable[Task[News]] = (),
        is_needed: Callable[[], object] = lambda: True,
    ) -> Task[News]:
        return self.queue.add(rank, Task(doing, work, make, list(after), lambda: bool(is_needed())))

    # Which checks a task is for

    def _local(self) -> list[Check]:
        """The open checks that one step can show, faults before rules that may be dead."""
        local = [check for check in self.ledger.open if check not in (SOFTLOCK, UNWINNABLE)]
        return sorted(local, key=lambda check: check.kind == "dead")

    def _faults(self) -> list[Check]:
        return [check for check in self._local() if check.kind != "dead"]

    def _worth(self, checks: Iterable[Check]) -> list[Check]:
        """Those that the last run has not already searched for in vain."""
        return [check for check in checks if not self.memory.is_fruitless(check, self.ledger)]

    def _wanted(self) -> list[Check]:
        return self._worth(self._local())

    def _wanted_faults(self) -> list[Check]:
        return self._worth(self._faults())

    def _unfired(self) -> list[Check]:
        return [check for check in self._wanted() if check.kind == "dead"]

    def _seeks_locks(self, picks_settings: bool = False) -> bool:
        may_be_won = picks_settings or UNWINNABLE not in self.ledger.found
        is_open = SOFTLOCK in self._worth(self.ledger.open) and may_be_won
        return is_open and {"search", "z3"} <= set(self.effort.engines)

    def _watching(self) -> tuple[list[Check], list[Check]]:
        return self._local(), list(self.ledger.found)

    def _stage(
        self,
        rank: float,
        doing: str,
        parts: int,
        work: float,
        checks: Callable[[], list[Check]],
        job: Callable[[list[Check]], Job[News]],
        after: Sequence[Task[News]],
        most: int = 10**9,
    ) -> list[Task[News]]:
        """Shares the checks out among so many tasks. Neighbours stay together, since they share formulas."""
        given = self._given[rank]

        def make(left: int) -> Job[News] | None:
            waiting = [check for check in checks() if check not in given]
            given.update(share := waiting[: min(most, ceil(len(waiting) / left))])
            return job(share) if share else None

        return [
            self._add(rank, doing, work, partial(make, parts - n), after, self._local) for n in range(parts)
        ]

    # The tasks

    def _lay_out(self) -> None:
        engines, is_heavy = self.effort.engines, self.game.is_heavy
        is_alone = set(engines) == {"exhaustive"}
        glances = "exhaustive" in engines and (is_alone or not is_heavy or self.game.has_few_positions)
        if glances:
            first = [self._exhaustive(0, _EVERYTHING if is_alone else _GLANCE, ())]
        else:
            first = [self._add(0, "looking for a start", 0.1, lambda: _job("recall.require_start"))]
        self._asking(first)
        start = [] if is_heavy else first
        start = [*start, *self._recalling(start)]
        screened, proved = self._screening(start) if "z3" in engines else ([], [])
        if self.memory.is_warm:  # what is left after the old proofs is what the edit has touched
            start = [
                *start,
                *proved,
                *(self._proving(30, self._cleared_before, proved) if "z3" in engines else ()),
            ]
        searched, wins = self._searching(start) if "search" in engines else ([], [])
        if "z3" in engines and "search" not in engines:
            make = partial(_job, "wins.seek_wins", engines, (), 0, self.scale)
            self._add(23, "proving wins", 2, make, start, lambda: UNWINNABLE in self._worth(self.ledger.open))
        hunted: list[Task[News]] = []
        known = proved
        if "search" in engines:
            is_led = bool(self.game.hinted("visit"))  # then Z3 is likelier to settle what is left
            hunted = self._hunting(
                37, 2, 0.3, self._wanted_faults, [*searched, *(proved if is_led else screened)], 6
            )
            hunted = self._hunting(38, 2, 0.2, self._unfired, hunted, 10)
            self._bounding([*wins, *(() if is_led else hunted)])
        if "search" in engines and "z3" in engines:
            known = [*proved, *self._guessing([*proved, *hunted])]
        deep = [*start, *known, *hunted]
        if "search" in engines:
            deep += self._hunting(50, 4, 0.4, self._wanted, deep, 4)
        last = self._proving(60, self._wanted_faults, deep) if "z3" in engines else []
        if "exhaustive" in engines and not is_alone:
            last.append(self._exhaustive(65, _EVERYTHING if glances else _GLANCE, [*first, *deep]))
        if "search" in engines:
            self._hunting(70, 6, 1, self._wanted_faults, last or deep, 1)
        if "z3" in engines:
            self._proving(80, self._unfired, deep, ceil(self.scale) if is_heavy else 10**9)

    def _cleared_before(self) -> list[Check]:
        return [check for check in self._local() if check in self.memory.proved]

    def _exhaustive(self, rank: float, work: float, after: Sequence[Task[News]]) -> Task[News]:
        def make() -> Job[News]:
            open_, known = self.ledger.open, list(self.ledger.found)
            return _job("exhaustive.play_everything", open_, known, work * self.scale, self.effort.backend)

        return self._add(
            rank,
            "playing every line",
            min(work, 3),
            make,
            after,
            lambda: not rank or self._worth(self.ledger.open),
        )

    def _asking(self, after: Sequence[Task[News]]) -> None:
        def is_unanswered(question: Question) -> bool:
            return question.name not in self.answers or self.answers[question.name].as_expected is None

        for place, question in enumerate(self.saved):
            earlier = after
            for rank, level in ((25, 1), (75, 3)) if question.expect is not None else ():
                job = _job(
                    "ask.answer_alone", place, self.effort.engines, level * self.scale, self.effort.backend
                )
                task = self._add(
                    rank,
                    "answering saved questions",
                    level / 4,
                    partial(lambda x: x, job),
                    earlier,
                    partial(is_unanswered, question),
                )
                earlier = [task]

    def _recalling(self, after: Sequence[Task[News]]) -> list[Task[News]]:
        memory, doing = self.memory, "replaying what the last check found"

        def replay(part: int) -> Job[News]:
            return _job(
                "recall.replay", self.ledger.open, memory.leads[part::2], memory.traces if part else Learnt()
            )

        tasks = [
            self._add(1, doing, 1, partial(replay, part), after, lambda: self.ledger.open)
            for part in (0, 1)
            if memory.is_warm
        ]

        def lock(trace: object) -> Job[News]:
            return _job("recall.reprove_lock", trace, self.learnt.wins, self.scale)

        return tasks + [
            self._add(2, doing, 1, partial(lock, x), tasks, lambda: SOFTLOCK in self.ledger.open)
            for x in memory.locks
        ]

    def _screening(self, after: Sequence[Task[News]]) -> tuple[list[Task[News]], list[Task[News]]]:
        """The tasks of the first screen, and those up to the second, which has the facts that the file states."""
        doing = "checking single steps"

        def plain() -> list[Check]:
            """Comparing two runs is dear, and play finds most that differ."""
            return [check for check in self._faults() if check.kind not in ("order", *REREADINGS)]

        screened = self._stage(1, doing, 1, 4, plain, partial(self._screen, True), after)
        facts = self._add(
            24,
            "proving facts",
            8,
            lambda: _job("proofs.find_facts", self.scale),
            after,
            self._local,
        )
        again = self._stage(40, doing, 3, 2, self._local, partial(self._screen, False), [*screened, facts])
        return screened, [*screened, facts, *again]

    def _screen(self, is_brief: bool, checks: list[Check]) -> Job[News]:
        return _job("proofs.screen", checks, list(self.ledger.found), self.learnt.facts, is_brief, self.scale)

    def _guessing(self, after: Sequence[Task[News]]) -> list[Task[News]]:
        """Facts that are guessed from the positions of random play."""

        def make() -> Job[News]:
            checks = self._wanted()
            return _job("inferring.infer", checks, list(self.ledger.found), self.learnt, self.scale)

        def unlocked() -> Job[News] | None:
            is_safe = self.ledger.always_goes_on
            return _job("proofs.always_won", self.learnt.facts, self.scale) if is_safe else None

        facts = self._add(41, "proving facts", 4 * self.scale, make, after, self._wanted)
        return [facts, self._add(41, "proving facts", 1, unlocked, [facts], self._seeks_locks)]

    def _proving(
        self, rank: float, checks: Callable[[], list[Check]], after: Sequence[Task[News]], most: int = 10**9
    ) -> list[Task[News]]:
        def job(share: list[Check]) -> Job[News]:
            known, may_play = list(self.ledger.found), "search" in self.effort.engines
            return _job("proofs.prove", share, known, self.learnt, may_play, self.scale)

        return self._stage(rank, "proving by induction", 4, 4, checks, job, after, most)

    def _searching(self, after: Sequence[Task[News]]) -> tuple[list[Task[News]], list[Task[News]]]:
        """All its tasks, and those that seek wins."""
        work = self.scale

        def walk(seed: int) -> Job[News]:
            return _job("playtest.playtest", *self._watching(), self.learnt.traces, seed, work / 2)

        def win(seed: int, level: float) -> Job[News]:
            engines = ("search",) if self.game.is_heavy else self.effort.engines
            return _job("wins.seek_wins", engines, self.learnt.wins, seed, level * work)

        def needs_a_win() -> bool:
            is_enough = self.game.is_heavy and bool(self.learnt.wins)
            return UNWINNABLE in self._worth(self.ledger.open) and not is_enough

        tasks = [
            self._add(12 * seed - 10, "playing at random", work, partial(walk, seed), after, self._wanted)
            for seed in (1, 2)
        ]
        wins = [self._add(23, "searching for a win", 2 * work, partial(win, 0, 1), after, needs_a_win)]
        wins.append(self._add(35, "searching for a win", 4 * work, partial(win, 1, 1.5), wins, needs_a_win))
        for place, hint in enumerate(self.game.hints):
            if hint.kind in ("visit", "hopeless"):
                tasks += self._visiting(place, after)
        tasks.append(
            self._add(36, "playing at random", work, partial(walk, 3), [*tasks, *wins], self._wanted)
        )
        return tasks, wins

    def _bounding(self, wins: Sequence[Task[News]]) -> None:
        """Settings without a win, then soft-locks: in more rounds while wins or new locks give leads."""
        is_hinted, locks = bool(self.game.hinted("hopeless")), [0]

        def bound() -> Job[News]:
            return _job("wins.bound_wins", self.learnt.wins, self.scale)

        def is_open() -> bool:
            return UNWINNABLE in self._worth(self.ledger.open) and "z3" in self.effort.engines

        def guess(seed: int) -> Job[News] | None:
            locks.append(len(self.ledger.known(SOFTLOCK)))
            if seed and locks[-1] == locks[-2] and not (seed == 1 and self.learnt.wins):
                return None
            lost = self.ledger.found.get(UNWINNABLE)
            leads = (self.ledger.found[mark].lead for mark in self.ledger.known(SOFTLOCK))
            known, needs = [lead.line for lead in leads if lead], lost.finding.needs if lost else None
            return _job("softlocks.guess_locks", known, self.learnt.wins, needs, seed, self.scale)

        rank = 72 if is_hinted else 42
        last = self._add(rank, "bounding what play can reach", 3, bound, wins, is_open)
        for seed in range(1 if is_hinted else 3):
            make = partial(guess, seed)
            last = self._add(
                rank, "looking for soft-locks", 3, make, [last], partial(self._seeks_locks, True)
            )

    def _visiting(self, place: int, after: Sequence[Task[News]]) -> list[Task[News]]:
        is_lock, tasks = self.game.hints[place].kind == "hopeless", list[Task[News]]()

        def is_needed() -> bool:
            is_wanted = self._seeks_locks() if is_lock else bool(self._wanted())
            return is_wanted and place not in dict(self.learnt.visits)

        def visit(attempt: int, work: float) -> Job[News]:
            return _job("visits.visit", *self._watching(), place, attempt, work)

        def lock() -> Job[News] | None:
            trace = dict(self.learnt.visits).get(place)
            return _job("softlocks.prove_lock", trace, self.learnt.wins, self.scale) if trace else None

        for attempt, (rank, work) in enumerate([(12, 0.3), (22, 0.5), (32, 0.8), (34, 1.2)]):
            make = partial(visit, attempt, work * self.scale)
            tasks.append(
                self._add(
                    rank,
                    "playing to deep situations",
                    work * self.scale,
                    make,
                    tasks[-1:] or after,
                    is_needed,
                )
            )
        if is_lock:
            self._add(23, "proving soft-locks", 4, lock, tasks[-1:], self._seeks_locks)
        return tasks

    def _hunting(
        self,
        rank: float,
        parts: int,
        work: float,
        checks: Callable[[], list[Check]],
        after: Sequence[Task[News]],
        most: int,
    ) -> list[Task[News]]:
        def job(share: list[Check]) -> Job[News]:
            seed = len(self._given[rank]) + int(1000 * rank)
            return _job(
                "hunts.hunt",
                share,
                *self._watching(),
                self.learnt.traces,
                seed,
                (len(share) + 0.5) * work * self.scale,
            )

        return self._stage(
            rank, "hunting for what is left", parts, most * work * self.scale, checks, job, after, most
        )
