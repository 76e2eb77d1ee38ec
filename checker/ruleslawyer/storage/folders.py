"""The user's cache. What is kept there may be unpickled, so nobody else may be able to write to it."""

import os
import stat
import sys
from pathlib import Path

from platformdirs import user_cache_path

_OTHERS_WRITE = stat.S_IWGRP | stat.S_IWOTH


def private_cache() -> Path | None:
    """Our cache folder, made if need be; none if it cannot be made, or another user could change it."""
    try:
        folder = user_cache_path("ruleslawyer", appauthor=False)
        if not folder.is_absolute():  # it would lie among the files that are being checked
            return None
        folder = folder.resolve()
        for step in [*reversed(folder.parents), folder]:
            if not step.exists():
                step.mkdir(mode=0o700, exist_ok=True)
            if not _keeps_others_out(step):
                return None
        return folder if _is_private(folder) else None
    except (OSError, RuntimeError):
        return None


def private_cache_file(name: str) -> Path | None:
    """A file in that folder that only this user has written. It is empty if there was no such file."""
    if (folder := private_cache()) is None:
        return None
    path = folder / name
    try:
        # The folder may once have been open to others.
        if path.is_symlink() or not path.is_file() or not _is_private(path):
            path.unlink(missing_ok=True)
            path.touch(mode=0o600)
    except OSError:
        return None
    return path


def _is_private(path: Path) -> bool:
    if sys.platform == "win32":  # owners and modes mean nothing there; the profile's access list guards it
        return True
    status = path.lstat()
    return status.st_uid == os.geteuid() and not status.st_mode & _OTHERS_WRITE


def _keeps_others_out(folder: Path) -> bool:
    """Whether others cannot swap what we have in it. A sticky folder, such as /tmp, lets them only add."""
    if sys.platform == "win32":
        return True
    status = folder.lstat()
    is_closed = not status.st_mode & _OTHERS_WRITE or bool(status.st_mode & stat.S_ISVTX)
    return stat.S_ISDIR(status.st_mode) and status.st_uid in (0, os.geteuid()) and is_closed
