"""Worker processes. Z3 overruns its limits and swallows Ctrl-C, so all work runs where it can be killed.

A worker is a fresh interpreter on every platform, as under the `spawn` start method, but does not import the
caller's main module. It exits when its input closes, so none outlives the command.
"""

import os
import pickle
import subprocess
import sys
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO, Any, Generic, Self, TypeVar

from ruleslawyer import limits
from ruleslawyer.bench import Bench
from ruleslawyer.errors import RulesError
from ruleslawyer.model.game import Game
from ruleslawyer.schedule import launch
from ruleslawyer.symbolic import terms

T = TypeVar("T")
Job = Callable[[Bench], Iterable[T]]  # picklable; gives its results as it gets them
_MOST_WORKERS = 4
_LAST_LINES, _LINE_BYTES = 3, 300  # that are kept of a worker's standard error


class OutOfTime(Exception):
    pass


def why_stopped(stop: BaseException) -> str:
    cause = "The time ran out" if isinstance(stop, OutOfTime) else "The run was interrupted"
    return f"{cause}; this is what is known so far."


@dataclass(frozen=True)
class _Done:
    error: RulesError | None = None
    failure: str = ""


class _Worker:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.process, self.outbox = process, SimpleQueue[bytes]()
        self._last_lines = deque[str](maxlen=_LAST_LINES)
        self._listener = Thread(target=_listen, args=(process.stderr, self._last_lines), daemon=True)
        self._listener.start()

    def end(self) -> int:
        self.outbox.put(b"")
        self.process.kill()
        return self.process.wait()

    def cause_of_death(self) -> str:
        self._listener.join(1)  # its results end a moment before its last words do
        cause = f"a worker died with status {self.end()}"
        return f"{cause} (its last output: {' / '.join(self._last_lines)})" if self._last_lines else cause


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
                message = _Done(failure=worker.cause_of_death())
            if not isinstance(message, _Done):
                results[busy[worker]].append(message)
                self.heard(message)
            elif message.error:
                raise message.error
            elif busy.pop(worker, None) is not None and message.failure:
                self.failures.append(message.failure)

    def _hire(self) -> _Worker:
        process = launch.interpreter()
        worker = _Worker(process)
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


def _listen(pipe: IO[bytes], lines: deque[str]) -> None:
    """Reads all the time, since a worker would stall on a full pipe."""
    with suppress(OSError), pipe:
        while line := pipe.readline(_LINE_BYTES):
            if text := line.decode(errors="replace").strip():
                lines.append(text)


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
    # A native library may look at standard input as it loads. On Windows that waits for any read under way
    # on the same pipe, so the pipe is moved out of its sight.
    jobs = os.fdopen(os.dup(0), "rb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def take_jobs() -> None:
        try:
            while True:
                inbox.put(pickle.load(jobs))
        except EOFError:
            os._exit(0)
        except BaseException:  # such as a module that a job needs and that does not load
            traceback.print_exc()
        finally:
            os._exit(1)

    def send(message: object) -> None:
        output.write(pickle.dumps(message))
        output.flush()

    Thread(target=take_jobs, daemon=True).start()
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
