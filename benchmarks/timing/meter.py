"""What a command costs, with all the processes that it starts. Linux only."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event, Thread
from typing import Any

BENCHMARKS = Path(__file__).resolve().parents[1]
MOST_MEGABYTES = 1024
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Run:
    wall: float
    cpu: float
    megabytes: float
    status: int | None  # none if it was stopped at its limit
    output: str
    errors: str
    cued: float | None = None  # seconds until the cue was seen on standard error

    @property
    def trouble(self) -> str:
        if self.status is None:
            return "stopped at the time limit"
        return f"exit status {self.status}: {(self.errors or self.output).strip()[-150:]}"


class Failed(Exception):
    """A command gave no result."""

    def __init__(self, run: Run) -> None:
        super().__init__(run.trouble)
        self.run = run


class Skipped(Exception):
    """A peer is missing, or cannot take this game."""


def data(run: Run) -> Any:
    try:
        return json.loads(run.output)
    except ValueError:
        raise Failed(run) from None


def job(name: str, *arguments: object, seconds: float, python: Sequence[str] = (sys.executable,)) -> Run:
    """Measures a function of `jobs`, in an interpreter of its own. Paths must be absolute."""
    return measure([*python, "-m", "timing.jobs", name, *arguments], seconds, BENCHMARKS)


def measure(
    command: Sequence[object],
    seconds: float,
    folder: str | Path | None = None,
    variables: Mapping[str, str] | None = None,
    cue: re.Pattern[bytes] | None = None,
) -> Run:
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            cwd=folder,
            env={**os.environ, **(variables or {})},
            start_new_session=True,
        )

        def is_cued() -> bool:
            written = os.pread(errors.fileno(), os.fstat(errors.fileno()).st_size, 0)
            return cue is not None and cue.search(written) is not None

        watch = _Watch(process.pid, started, seconds, is_cued)
        watch.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        except KeyboardInterrupt:
            watch.stop_all()
            raise
        wall, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        watch.finished.set()
        watch.join()
        if watch.cued is None and is_cued():
            watch.cued = wall
        output.seek(0)
        errors.seek(0)
        return Run(
            wall,
            max(usage.ru_utime + usage.ru_stime, watch.cpu),
            max(usage.ru_maxrss, watch.kilobytes) / 1024,
            None if watch.is_late else process.returncode,
            output.read(),
            errors.read(),
            watch.cued,
        )


class _Watch(Thread):
    """The kernel reports the peak of the largest process only, and no time for those orphaned by a kill."""

    def __init__(self, root: int, started: float, seconds: float, is_cued: Callable[[], bool]) -> None:
        super().__init__(daemon=True)
        self.root, self.deadline, self.finished = root, started + seconds, Event()
        self.started, self.is_cued = started, is_cued
        self.cued: float | None = None
        self.kilobytes, self.cpu, self.is_late = 0, 0.0, False

    def run(self) -> None:
        while not self.finished.wait(_POLL_SECONDS):
            if self.cued is None and self.is_cued():
                self.cued = time.perf_counter() - self.started
            family = _family(self.root)
            self.kilobytes = max(self.kilobytes, sum(map(_peak_kilobytes, family)))
            if time.perf_counter() > self.deadline:
                self.is_late, self.cpu = True, sum(family.values())
                self.stop_all()
                return

    def stop_all(self) -> None:
        """Workers have groups of their own, and leave when the command does."""
        with suppress(ProcessLookupError):
            os.killpg(self.root, signal.SIGKILL)


def _family(root: int) -> dict[int, float]:
    """The process and its descendants, each with its CPU time and that of its finished children."""
    children: dict[int, list[int]] = {}
    seconds = {}
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with suppress(OSError, IndexError):
            fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
            children.setdefault(int(fields[1]), []).append(pid)
            seconds[pid] = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    family = [root]
    for pid in family:
        family += children.get(pid, ())
    return {pid: seconds.get(pid, 0) for pid in family}


def _peak_kilobytes(pid: int) -> int:
    try:
        return int(Path(f"/proc/{pid}/status").read_bytes().split(b"VmHWM:")[1].split()[0])
    except (OSError, IndexError):
        return 0
