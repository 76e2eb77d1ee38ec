"""What a run of `check` knows so far, and how it puts jobs for the open checks into the queue."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from math import ceil

from ruleslawyer.analysis.ledger import Ledger
from ruleslawyer.analysis.memory import Memory
from ruleslawyer.analysis.verdicts import Found, Learnt, Never, Stored, Verdict
from ruleslawyer.bench import Bench
from ruleslawyer.explain import reasons
from ruleslawyer.ir.layout import Unsupported
from ruleslawyer.model.game import Question
from ruleslawyer.model.parts import SOFTLOCK, UNWINNABLE, Check
from ruleslawyer.results import Answer
from ruleslawyer.schedule.effort import Effort
from ruleslawyer.schedule.pool import Job
from ruleslawyer.schedule.queue import Queue, Task

News = Verdict | Learnt | Answer | Stored
Tasks = list[Task[News]]
_POLISHING = 45  # its rank: after the searches that find most, and before those that seldom do


def job(name: str, *arguments: object) -> Job[News]:
    """By name, so that only a worker loads the engines, and only those that it needs."""
    return partial(_run, name, arguments)


def _run(name: str, arguments: Sequence[object], bench: Bench) -> Iterator[News]:
    module, function = name.split(".")
    with suppress(Unsupported):  # the game is past what a search can hold, so the other engines have to do
        yield from getattr(import_module(f"ruleslawyer.analysis.{module}"), function)(*arguments, bench)
    yield Stored(bench.answers.drained())


class Agenda:
    def __init__(
        self,
        ledger: Ledger,
        saved: Sequence[Question],
        effort: Effort,
        memory: Memory,
        heard: Callable[[News], None],
    ) -> None:
        self.ledger, self.game, self.memory, self.saved = ledger, ledger.game, memory, saved
        self.effort, self.scale, self.engines = effort, effort.scale, effort.engines
        self.answers, self.learnt = dict[str, Answer](), Learnt()
        bench = partial(Bench, self.game, saved, answers=memory.answers)
        self.queue = Queue[News](bench, effort, self._accept, heard)
        self._given: dict[object, set[Check]] = defaultdict(set)  # the checks that each stage has had
        self._polishing: set[Check] = set()

    def _accept(self, news: News) -> None:
        if isinstance(news, Answer):
            self.answers[news.name] = news
        elif isinstance(news, Learnt):
            self.learnt += news
        elif isinstance(news, Stored):
            self.memory.used.update(news.answers)
        else:
            self.ledger.record(news)
        if self.learnt.is_bounded and SOFTLOCK in self.ledger.open and self.ledger.always_goes_on:
            self.ledger.record(Never(SOFTLOCK, reasons.EVERY_PLAY_ENDS))
        if isinstance(news, Found) and news.is_rough and (check := news.check) not in self._polishing:
            self._polishing.add(check)
            self.add(
                _POLISHING, "shortening lines", 0.3, lambda: job("recall.polish", self.ledger.found[check])
            )

    def add(
        self,
        rank: float,
        doing: str,
        work: float,
        make: Callable[[], Job[News] | None],
        after: Iterable[Task[News]] = (),
        is_needed: Callable[[], object] = lambda: True,
    ) -> Task[News]:
        return self.queue.add(rank, Task(doing, work, make, list(after), lambda: bool(is_needed())))

    def stage(
        self,
        rank: float,
        doing: str,
        parts: int,
        work: float,
        checks: Callable[[], list[Check]],
        make_job: Callable[[list[Check]], Job[News]],
        after: Tasks,
        most: int | None = None,
    ) -> Tasks:
        """Shares the checks out among so many tasks. Neighbours stay together, since they share formulas."""
        given = self._given[rank]

        def make(left: int) -> Job[News] | None:
            waiting = [check for check in checks() if check not in given]
            given.update(share := waiting[: ceil(len(waiting) / left)][:most])
            return make_job(share) if share else None

        return [
            self.add(rank, doing, work, partial(make, parts - n), after, self.local) for n in range(parts)
        ]

    # Which checks a task is for

    def local(self) -> list[Check]:
        """The open checks that one step can show, faults before rules that may be dead."""
        local = [check for check in self.ledger.open if check not in (SOFTLOCK, UNWINNABLE)]
        return sorted(local, key=lambda check: check.kind == "dead")

    def worth(self, checks: Iterable[Check]) -> list[Check]:
        """Those that the last run has not already searched for in vain."""
        return [check for check in checks if not self.memory.is_fruitless(check, self.ledger)]

    def wanted(self) -> list[Check]:
        return self.worth(self.local())

    def faults(self) -> list[Check]:
        return [check for check in self.wanted() if check.kind != "dead"]

    def unfired(self) -> list[Check]:
        return [check for check in self.wanted() if check.kind == "dead"]

    def wants(self, check: Check) -> bool:
        return check in self.worth(self.ledger.open)

    def watching(self) -> tuple[list[Check], list[Check]]:
        return self.local(), list(self.ledger.found)
