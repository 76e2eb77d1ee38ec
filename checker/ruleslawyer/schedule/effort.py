"""How hard a run tries."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Literal, TypeVar

from ruleslawyer.results import Finding

T = TypeVar("T")
DEFAULT_TIMEOUT = 110.0
ENGINES = ("exhaustive", "search", "z3")
LEVELS = {"quick": 0.25, "normal": 1.0, "deep": 4.0}
_abandoned: list[Thread] = []


class Listener:
    """Hears how a run is going. This one keeps quiet."""

    def advanced(self, doing: str, share: float) -> None:
        """`share` is the part of the planned work that is done."""

    def paused(self) -> None:
        """A queue has ended, and whatever comes next may print."""

    def found(self, finding: Finding) -> None:
        """Its line may yet be made shorter."""


@dataclass
class Effort:
    """`scale` multiplies every budget. `timeout` is only a cap: a run that ends before it repeats exactly."""

    timeout: float | None = None
    workers: int | None = None
    engines: tuple[str, ...] = ENGINES
    listener: Listener = field(default_factory=Listener)
    scale: float = 1
    uses_cache: bool = False
    backend: Literal["python", "wasm"] | None = None  # for exhaustive play, if it is not to be picked by size
    started: float = field(default_factory=time.monotonic)
    spent: float = 0  # of work, on the tasks that were started

    @property
    def seconds(self) -> float:
        cap = DEFAULT_TIMEOUT * max(1, self.scale) if self.timeout is None else self.timeout
        return cap - (time.monotonic() - self.started)


def scale_for(level: str | None, timeout: float | None) -> float:
    """Without a level, a timeout above the usual one asks for a deep run."""
    return LEVELS[level or ("deep" if (timeout or 0) > DEFAULT_TIMEOUT else "normal")]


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
