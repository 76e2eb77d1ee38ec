"""The command line: the only code that prints or exits.

Ctrl-C shows a traceback until `main` runs, so this module imports only what Python has loaded already.
"""

import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import NoReturn

BAD_INPUT, INTERRUPTED = 2, 3
STOPPED_EARLY = "Stopped before anything was settled."


def main(arguments: "Sequence[str] | None" = None) -> int:
    """Without `arguments`, the process is ours to tune and to end."""
    started = time.monotonic()
    if arguments is None:
        try:
            return _as_process(sys.argv[1:], started)
        except KeyboardInterrupt:
            _stop()
    from ruleslawyer.cli import commands, console

    console.prepare()
    options = commands.parser_for(arguments).parse_args(arguments)
    options.started = started
    return commands.run(options)


def _as_process(arguments: list[str], started: float) -> int:
    import signal

    # Raised within an import, KeyboardInterrupt can be swallowed or turned into another error.
    usual = signal.getsignal(signal.SIGINT)
    if usual is signal.default_int_handler:
        signal.signal(signal.SIGINT, _stop)
    from ruleslawyer.schedule import launch

    launch.collect_seldom()
    from ruleslawyer.cli import commands, console
    from ruleslawyer.schedule.effort import has_abandoned_work

    console.prepare()
    if arguments[:1] in (["check"], ["ask"]):
        launch.start_early()
    options = commands.parser_for(arguments).parse_args(arguments)
    options.started = started
    signal.signal(signal.SIGINT, usual)
    status = commands.run(options)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # all is said, and only Python's own clean-up is left
    if has_abandoned_work():
        os._exit(status)  # the clean-up would pull Z3 away from under that thread
    return status


def _stop(*_: object) -> "NoReturn":
    try:
        os.write(2, f"{STOPPED_EARLY}\n".encode())
    finally:
        os._exit(INTERRUPTED)
