"""Starting interpreters. This imports little, so that a worker can load while the rules are being read."""

import gc
import os
import subprocess
import sys
from contextlib import suppress

_early: "list[subprocess.Popen[bytes]]" = []


def start_early() -> None:
    with suppress(OSError):  # the pool will try again, and say what went wrong
        _early.append(interpreter())


def interpreter() -> "subprocess.Popen[bytes]":
    """A process that runs `worker.main`."""
    if _early:
        return _early.pop()
    command = [sys.executable, "-P", "-c", "from ruleslawyer.worker import main; main()"]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
        "PYTHONHASHSEED": "0",
    }
    return subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=environment,
        # Ctrl-C is for this process to handle: the first is for Unix, and the second for Windows.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def collect_seldom() -> None:
    """Trees, terms and graphs are many small objects that live long; the collector would only walk them."""
    gc.set_threshold(100_000, 20, 20)
