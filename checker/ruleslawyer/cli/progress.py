"""Progress on standard error: each finding as it turns up, and a bar or a line now and then."""

import sys
import time
from typing import TYPE_CHECKING

from ruleslawyer.cli.console import tell
from ruleslawyer.explain.words import printable
from ruleslawyer.results import Finding
from ruleslawyer.schedule.effort import Listener

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 1.5  # a run that ends sooner says nothing
_SECONDS_BETWEEN_LINES = 3


class Display(Listener):
    def __init__(self, started: float) -> None:
        self._started = self._last = started
        self._held: list[str] = []
        self._bar: Progress | None = None

    def paused(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = None

    def found(self, finding: Finding) -> None:
        self._held.append(f"Found {finding.number}  {finding.account.question}")

    def advanced(self, doing: str, share: float) -> None:
        now = time.monotonic()
        if now - self._started < _QUIET_SECONDS:
            return
        if self._bar is None and sys.stderr.isatty():
            self._bar = _bar()
        for line in self._held:
            if self._bar:
                self._bar.console.print(
                    printable(line), markup=False, highlight=False, emoji=False, soft_wrap=True
                )
            else:
                tell(line)
        self._held.clear()
        if self._bar:
            self._bar.update(self._bar.task_ids[0], description=printable(doing), completed=share)
        elif now - self._last >= _SECONDS_BETWEEN_LINES:
            self._last = now
            tell(f"[{now - self._started:3.0f} s] {share:4.0%}  {doing}")


def _bar() -> "Progress":
    from rich import progress  # slow to load
    from rich.console import Console

    columns = (
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.description}", markup=False),
    )
    bar = progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False
    )
    bar.add_task("", total=1)
    bar.start()
    return bar
