"""How hard a run tries."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from threading import Thread
from typing import TypeVar

T = TypeVar("T")
DEFAULT_TIMEOUT = 110.0
ENGINES = ("exhaustive", "search", "z3")
_abandoned: list[Thread] = []


@dataclass
class Effort:
    """Work is counted, not timed, so a run that ends before its timeout repeats exactly."""

    timeout: float | None = None
    workers: int | None = None
    engines: tuple[str, ...] = ENGINES
    progress: Callable[[str], None] | None = None
    doing: str = ""
    started: float = field(default_factory=time.monotonic)

    @property
    def seconds(self) -> float:
        return (DEFAULT_TIMEOUT if self.timeout is None else self.timeout) - (time.monotonic() - self.started)

    def rounds(self, usual: int) -> Iterator[int]:
        """Each round's budgets, four times the last. A timeout above the default allows more rounds."""
        return (4**n for n in range(usual + 3 * ((self.timeout or 0) > DEFAULT_TIMEOUT)))

    def tick(self) -> None:
        if self.progress:
            self.progress(self.doing)


def in_time(work: Callable[[], T], seconds: float) -> T:
    """The result of work that no worker can do, such as loading; `TimeoutError` if it takes too long.

    It runs in a thread, which is then left behind: a read that blocks can be given up in no other way.
    """
    if seconds <= 0:
        raise TimeoutError
    deadline, outcome = time.monotonic() + seconds, SimpleQueue[tuple[T] | BaseException]()

    def attempt() -> None:
        try:
            outcome.put((work(),))
        except BaseException as error:
            outcome.put(error)

    _abandoned.append(thread := Thread(target=attempt, daemon=True))
    thread.start()
    while time.monotonic() < deadline:
        try:
            done = outcome.get(timeout=0.05)  # on Windows, Ctrl-C does not end a wait
        except Empty:
            continue
        _abandoned.remove(thread)
        if isinstance(done, BaseException):
            raise done
        return done[0]
    raise TimeoutError


def has_abandoned_work() -> bool:
    return any(thread.is_alive() for thread in _abandoned)
