"""Worker processes. Z3 overruns its limits and swallows Ctrl-C, so all work runs where it can be killed.

A worker is a fresh interpreter on every platform, as under the `spawn` start method, but does not import the
caller's main module. It exits when its input closes, so none outlives the command.
"""

import gc
import os
import pickle
import subprocess
import sys
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO, Any, Generic, TypeVar

from ruleslawyer import limits
from ruleslawyer.bench import Bench
from ruleslawyer.errors import RulesError
from ruleslawyer.schedule import launch

T = TypeVar("T")
Job = Callable[[Bench], Iterable[T]]  # picklable; gives its results as it gets them
_MOST_WORKERS = 4
_PATIENCE = 0.15  # seconds that a job waits for a busy worker, before another is started
_LAST_LINES, _LINE_BYTES = 3, 300  # that are kept of a worker's standard error


@dataclass(eq=False)
class Ticket(Generic[T]):
    job: Job[T]
    results: list[T] = field(default_factory=list)
    is_done: bool = False
    since: float = field(default_factory=time.monotonic)  # it was submitted, and later since it was started
    is_started: bool = False
    steps: Iterator[T] | None = None  # of a job that runs in this process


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
    """Each worker calls `bench` once. With no `workers`, jobs run in this process, a result at a time."""

    def __init__(self, bench: Callable[[], Bench], workers: int | None, heard: Callable[[T], None]) -> None:
        self.size = min(os.cpu_count() or 1, _MOST_WORKERS) if workers is None else workers
        self.failures: list[str] = []
        self._heard, self._bench, self._pickled = heard, cache(bench), cache(lambda: pickle.dumps(bench))
        self._waiting: list[Ticket[T]] = []
        self._workers: dict[_Worker, Ticket[T] | None] = {}
        self._inbox: SimpleQueue[tuple[_Worker, Any]] = SimpleQueue()

    def close(self) -> None:
        for worker in self._workers:
            worker.end()

    def submit(self, job: Job[T]) -> Ticket[T]:
        self._waiting.append(ticket := Ticket(job))
        return ticket

    def drop(self, ticket: Ticket[T]) -> None:
        """It is not started, if it has not been yet."""
        if ticket in self._waiting:
            self._waiting.remove(ticket)

    def advance(self, awaited: Ticket[T]) -> None:
        """Returns soon, so that the caller can look at the time."""
        if self.size:
            self._hand_out()
            with suppress(Empty):
                self._take(*self._inbox.get(timeout=0.05))
        else:
            awaited.steps = awaited.steps or iter(awaited.job(self._bench()))
            self._note(awaited, next(awaited.steps, _Done()))

    def _hand_out(self) -> None:
        while self._waiting:
            worker = next((worker for worker, busy in self._workers.items() if busy is None), None)
            has_waited = not self._workers or time.monotonic() - self._waiting[0].since > _PATIENCE
            if worker is None and not (has_waited and len(self._workers) < self.size):
                return
            ticket = self._waiting.pop(0)
            try:
                worker = worker or self._hire()
            except OSError as error:
                self._note(ticket, _Done(failure=f"a worker could not start ({error.strerror})"))
            else:
                self._workers[worker], ticket.is_started, ticket.since = ticket, True, time.monotonic()
                worker.outbox.put(pickle.dumps(ticket.job))

    def _take(self, worker: _Worker, message: Any) -> None:
        ticket = self._workers[worker]
        if message is None:
            del self._workers[worker]
            message = _Done(failure=worker.cause_of_death())
        elif isinstance(message, _Done):
            self._workers[worker] = None
        if ticket:
            self._note(ticket, message)
        if isinstance(message, _Done) and message.error:
            raise message.error

    def _note(self, ticket: Ticket[T], message: T | _Done) -> None:
        if not isinstance(message, _Done):
            ticket.results.append(message)
            self._heard(message)
            return
        ticket.is_done = True
        if message.failure:
            self.failures.append(message.failure)

    def _hire(self) -> _Worker:
        process = launch.interpreter()
        worker = _Worker(process)
        worker.outbox.put(self._pickled())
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


def serve(warming: Iterable[object] = ()) -> None:
    """A worker's whole life. Until it is sent something, it takes the steps of `warming`."""
    sys.setrecursionlimit(limits.STACK)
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
    for _ in warming:
        if not inbox.empty():
            break
    bench = inbox.get()()
    while job := inbox.get():
        gc.collect(1)  # the solvers of the last job hold much memory, in cycles
        try:
            for result in job(bench):
                send(result)
            send(_Done())
        except RulesError as error:
            send(_Done(error))
        except Exception as error:
            send(_Done(failure=f"a worker failed with {type(error).__name__}: {error}"[:300]))
