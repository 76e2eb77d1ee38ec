"""The command line: the only code that prints or exits. Each command has a module with `add_parser`."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from ruleslawyer import launch
from ruleslawyer.cli import console
from ruleslawyer.errors import RulesError

_COMMANDS = ("check", "ask", "report", "what-if", "play", "coverage", "new", "list")
BAD_INPUT, INTERRUPTED = 2, 3


def main(arguments: Sequence[str] | None = None) -> int:
    console.prepare()
    if arguments is None:  # the process is ours
        launch.collect_seldom()
        if sys.argv[1:2] in (["check"], ["ask"]):
            launch.start_early()
    parser = argparse.ArgumentParser(
        prog="ruleslawyer", description="Finds the faults in a board game's rules."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    arguments = sys.argv[1:] if arguments is None else arguments
    # Only the command that is asked for is loaded, to start quickly.
    for command in [name for name in _COMMANDS if name in arguments[:1]] or _COMMANDS:
        import_module(f"ruleslawyer.cli.{command.replace('-', '_')}").add_parser(commands)
    options = parser.parse_args(arguments)
    try:
        status: int = options.run(options)
        console.flush()
    except RulesError as error:
        console.tell(str(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        console.tell("Stopped before anything was settled.")
        return INTERRUPTED
    except console.OutputLost as lost:
        if lost.reader_left:
            return INTERRUPTED
        console.tell(str(lost))
        return BAD_INPUT
    return status
