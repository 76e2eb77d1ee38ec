"""Worker processes. Z3 overruns its limits and swallows Ctrl-C, so all work runs where it can be killed.

A worker is a fresh interpreter on every platform, as under the `spawn` start method, but does not import the
caller's main module. It exits when its input closes, so none outlives the command.
"""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO, Any, Generic, Self, TypeVar

from ruleslawyer import launch, limits
from ruleslawyer.bench import Bench
from ruleslawyer.errors import RulesError
from ruleslawyer.logic import terms
from ruleslawyer.model.game import Game

T = TypeVar("T")
Job = Callable[[Bench], Iterable[T]]  # picklable; gives its results as it gets them
_MOST_WORKERS = 4


class OutOfTime(Exception):
    pass


def why_stopped(stop: BaseException) -> str:
    cause = "The time ran out" if isinstance(stop, OutOfTime) else "The run was interrupted"
    return f"{cause}; this is what is known so far."


@dataclass(frozen=True)
class _Done:
    error: RulesError | None = None
    failure: str = ""


@dataclass(frozen=True, eq=False)
class _Worker:
    process: "subprocess.Popen[bytes]"
    outbox: "SimpleQueue[bytes]"

    def end(self) -> int:
        self.outbox.put(b"")
        self.process.kill()
        return self.process.wait()


class Pool(Generic[T]):
    """With no `workers`, jobs run in this process, and the time is looked at only between their results."""

    def __init__(self, game: Game, workers: int | None, timeout: float, tick: Callable[[], None]) -> None:
        self.game, self.tick = game, tick
        self.size = min(os.cpu_count() or 1, _MOST_WORKERS) if workers is None else workers
        self.deadline = time.monotonic() + timeout
        self.failures: list[str] = []
        self.heard: Callable[[T], None] = lambda _: None  # of each result as it arrives, in no fixed order
        self._bench = Bench(game)
        self._workers: list[_Worker] = []
        self._inbox: SimpleQueue[tuple[_Worker, Any]] = SimpleQueue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.end()
        terms.forget()

    def run(self, jobs: Sequence[Job[T]], accept: Callable[[list[T]], None]) -> None:
        """Hands over each job's results in the order of the jobs, however the run ends."""
        results: list[list[T]] = [[] for _ in jobs]
        try:
            (self._run_apart if self.size else self._run_here)(jobs, results)
        finally:
            for found in results:
                accept(found)

    def _look_at_time(self) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfTime
        self.tick()

    def _run_here(self, jobs: Sequence[Job[T]], results: list[list[T]]) -> None:
        for job, found in zip(jobs, results, strict=True):
            for result in job(self._bench):
                found.append(result)
                self.heard(result)
                self._look_at_time()

    def _run_apart(self, jobs: Sequence[Job[T]], results: list[list[T]]) -> None:
        waiting, busy = list(enumerate(jobs))[::-1], dict[_Worker, int]()
        while waiting or busy:
            self._look_at_time()
            if waiting and len(busy) < self.size:
                place, job = waiting.pop()
                try:
                    worker = next((w for w in self._workers if w not in busy), None) or self._hire()
                except OSError as error:
                    self.failures.append(f"a worker could not start ({error.strerror})")
                    continue
                busy[worker] = place
                worker.outbox.put(pickle.dumps(job))
                continue
            try:
                worker, message = self._inbox.get(timeout=0.05)
            except Empty:
                continue
            if message is None:
                self._workers.remove(worker)
                message = _Done(failure=f"a worker died with status {worker.end()}")
            if not isinstance(message, _Done):
                results[busy[worker]].append(message)
                self.heard(message)
            elif message.error:
                raise message.error
            elif busy.pop(worker, None) is not None and message.failure:
                self.failures.append(message.failure)

    def _hire(self) -> _Worker:
        process = launch.interpreter()
        worker = _Worker(process, SimpleQueue())
        self._workers.append(worker)
        worker.outbox.put(pickle.dumps(self.game))
        Thread(target=_send, args=(worker.outbox, process.stdin), daemon=True).start()
        Thread(
            target=_receive,
            args=(process.stdout, lambda message: self._inbox.put((worker, message))),
            daemon=True,
        ).start()
        return worker


def _send(outbox: "SimpleQueue[bytes]", pipe: IO[bytes]) -> None:
    with suppress(OSError), pipe:
        while data := outbox.get():
            pipe.write(data)
            pipe.flush()


def _receive(pipe: IO[bytes], deliver: Callable[[Any], None]) -> None:
    """Delivers each message, and then none."""
    try:
        with suppress(EOFError, OSError, pickle.UnpicklingError), pipe:
            while True:
                deliver(pickle.load(pipe))
    finally:
        deliver(None)


def serve() -> None:
    """A worker's whole life."""
    sys.setrecursionlimit(limits.STACK)
    launch.collect_seldom()
    inbox: SimpleQueue[Any] = SimpleQueue()
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever Z3 prints must not get among the results

    def deliver(message: Any) -> None:
        if message is None:
            os._exit(0)
        inbox.put(message)

    def send(message: object) -> None:
        output.write(pickle.dumps(message))
        output.flush()

    Thread(target=_receive, args=(sys.stdin.buffer, deliver), daemon=True).start()
    bench = Bench(inbox.get())
    while job := inbox.get():
        try:
            for result in job(bench):
                send(result)
            send(_Done())
        except RulesError as error:
            send(_Done(error))
        except Exception as error:
            send(_Done(failure=f"a worker failed with {type(error).__name__}: {error}"[:300]))
