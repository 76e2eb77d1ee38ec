"""From the arguments to a command, and from its end to an exit status. Each module has `add_parser`."""

import argparse
from collections.abc import Sequence
from importlib import import_module

from ruleslawyer.cli import BAD_INPUT, INTERRUPTED, STOPPED_EARLY, console
from ruleslawyer.errors import RulesError
from ruleslawyer.stack import deep_stack

_COMMANDS = (
    "check",
    "explain",
    "ask",
    "simulate",
    "report",
    "what-if",
    "play",
    "coverage",
    "text",
    "new",
    "list",
    "lsp",
)


def parser_for(arguments: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ruleslawyer", description="Finds the faults in a board game's rules."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    # Only the command that is asked for is loaded, to start quickly.
    needed = [arguments[0]] if arguments and arguments[0] in _COMMANDS else list(_COMMANDS)
    for command in needed:
        import_module(f"ruleslawyer.cli.{command.replace('-', '_')}").add_parser(commands)
    return parser


@deep_stack()
def run(options: argparse.Namespace) -> int:
    try:
        status = _status(options)
        console.flush()
    except console.OutputLost as lost:
        if lost.reader_left:
            return INTERRUPTED
        console.tell(str(lost))
        return BAD_INPUT
    return status


def _status(options: argparse.Namespace) -> int:
    try:
        status: int = options.run(options)
    except RulesError as error:
        console.tell(str(error))
        return BAD_INPUT
    except TimeoutError as error:
        console.tell(str(error))
        return INTERRUPTED
    except KeyboardInterrupt:
        console.tell(STOPPED_EARLY)
        return INTERRUPTED
    return status
