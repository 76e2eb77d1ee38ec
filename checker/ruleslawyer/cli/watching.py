"""Waiting for a game's files to be saved."""

import time
from collections.abc import Iterable
from pathlib import Path

_POLL_SECONDS = 0.3
_Stamp = tuple[int, int, int] | None


def _stamp(path: Path) -> _Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


class Watcher:
    """Files are stamped before a run, so that a save in the middle of it counts."""

    def __init__(self) -> None:
        self._stamps: dict[Path, _Stamp] = {}

    def add(self, paths: Iterable[Path]) -> None:
        for path in paths:
            self._stamps.setdefault(path, _stamp(path))

    def wait(self) -> None:
        """Returns once a file has changed and come to rest, since editors save in several steps."""
        changed = False
        while True:
            time.sleep(_POLL_SECONDS)
            now = {path: _stamp(path) for path in self._stamps}
            if changed and now == self._stamps:
                return
            changed, self._stamps = now != self._stamps, now
