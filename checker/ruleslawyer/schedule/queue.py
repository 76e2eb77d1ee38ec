"""The one queue. What a run finds depends neither on the machine nor on the number of workers.

Tasks are taken cheapest first. Their results count in the order in which they would end on an imagined
machine, where each takes its stated work. A task is made up only from the results that count by then.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from ruleslawyer.bench import Bench
from ruleslawyer.schedule.effort import Effort
from ruleslawyer.schedule.pool import Job, Pool, Ticket

T = TypeVar("T")
OUT_OF_TIME = "The time ran out; this is what is known so far."
INTERRUPTED = "The run was interrupted; this is what is known so far."
_LANES = 6  # of the imagined machine


@dataclass(eq=False)
class Task(Generic[T]):
    """`make` gives the job, or none if there is nothing left for it. Once false, `is_needed` must stay so."""

    doing: str
    work: float
    make: Callable[[], Job[T] | None]
    after: Sequence["Task[T]"] = ()
    is_needed: Callable[[], bool] = lambda: True
    rank: float = field(default=0, init=False)
    is_done: bool = field(default=False, init=False)


class Queue(Generic[T]):
    """`accept` gets the results that count. `heard` gets each as soon as it is there, in no fixed order."""

    def __init__(
        self,
        bench: Callable[[], Bench],
        effort: Effort,
        accept: Callable[[T], None],
        heard: Callable[[T], None] = lambda _: None,
    ) -> None:
        self.effort, self.accept = effort, accept
        self._pool = Pool(bench, effort.workers, heard)
        self.failures = self._pool.failures
        self._waiting: list[Task[T]] = []
        self._running: list[tuple[float, Task[T], Ticket[T]]] = []  # each with the time at which it would end
        self._clock = self._done = self._total = self._share = 0.0

    def add(self, rank: float, task: Task[T]) -> Task[T]:
        """The lowest rank goes first."""
        task.rank = rank
        self._waiting.append(task)
        self._waiting.sort(key=lambda one: one.rank)
        self._total += task.work
        return task

    def run(self) -> str:
        """Says why it stopped early, if it did."""
        try:
            while self._waiting or self._running:
                if len(self._running) == _LANES or not self._start_next():
                    self._finish_next()
        except (TimeoutError, KeyboardInterrupt) as stop:
            for _, _, ticket in self._running:
                for result in ticket.results:
                    self.accept(result)
            return OUT_OF_TIME if isinstance(stop, TimeoutError) else INTERRUPTED
        finally:
            self._pool.close()
            self.effort.listener.paused()
        return ""

    def _start_next(self) -> bool:
        task = next((one for one in self._waiting if all(other.is_done for other in one.after)), None)
        if task is None:
            return False
        self._waiting.remove(task)
        if task.is_needed() and (job := task.make()):
            self._running.append((self._clock + task.work, task, self._pool.submit(job)))
            self._running.sort(key=lambda entry: entry[0])
            self.effort.spent += task.work
        else:
            task.is_done = True
            self._total -= task.work
        return True

    def _finish_next(self) -> None:
        self._clock, task, ticket = self._running[0]
        is_needed = task.is_needed()
        while is_needed and not ticket.is_done:
            self._tell()
            self._pool.advance(ticket)
        del self._running[0]
        self._pool.drop(ticket)
        for result in ticket.results if is_needed else ():
            self.accept(result)
        task.is_done = True
        self._done += task.work
        for _, other, its in self._running:
            if not other.is_needed():
                self._pool.drop(its)

    def _tell(self) -> None:
        if self.effort.seconds < 0:
            raise TimeoutError
        ahead = sum(task.work * _share_done(task, ticket) for _, task, ticket in self._running)
        busy = min(self._running, key=lambda entry: (entry[2].is_done, not entry[2].is_started))
        self._share = max(self._share, (self._done + ahead) / self._total)
        self.effort.listener.advanced(busy[1].doing, self._share)


def _share_done(task: Task[T], ticket: Ticket[T]) -> float:
    """Of a job under way this is a guess, from its stated work."""
    if ticket.is_done:
        return 1
    seconds = time.monotonic() - ticket.since
    return seconds / (seconds + task.work / 2) if ticket.is_started else 0
