"""What the commands share: their flags, and the rules and the effort that these stand for."""

import argparse
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias, TypeVar

from ruleslawyer.api import Rules, load
from ruleslawyer.cli.console import show_json
from ruleslawyer.cli.progress import Display
from ruleslawyer.errors import Span, refusal
from ruleslawyer.schedule.effort import DEFAULT_TIMEOUT, ENGINES, LEVELS, Effort, in_time, scale_for

T = TypeVar("T")
Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
_MOST_WORKERS = 64
_LEAST_TO_LOAD = 1.0  # seconds; a small game then lists its checks as undecided, however short the timeout
TOO_LATE = "The time ran out before the game was ready, so nothing is known. Give a longer `--timeout`."


def _pair(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not sign:
        raise argparse.ArgumentTypeError(f"write NAME=VALUE, not {text!r}")
    return name.strip(), value


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < float("inf"):
            return float(text)
    raise argparse.ArgumentTypeError(f"write a number of seconds above 0, not {text!r}")


def _workers(text: str) -> int:
    with suppress(ValueError):
        if 1 <= int(text) <= _MOST_WORKERS:
            return int(text)
    raise argparse.ArgumentTypeError(f"write a number from 1 to {_MOST_WORKERS}, not {text!r}")


def add_target(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="TARGET", help="a .rules file, or a built-in game (see `list`)")
    parser.set_defaults(uses_hints=True)
    repeated: dict[str, Any] = {"action": "append", "default": []}
    parser.add_argument("--set", type=_pair, metavar="NAME=VALUE", help="pin a parameter", **repeated)
    parser.add_argument("--apply", metavar="ERRATUM", help="apply an erratum, or `all`", **repeated)
    parser.add_argument(
        "--board", type=_pair, metavar="NAME=FILE", help="swap a board's or table's file", **repeated
    )


def add_effort(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--effort", choices=LEVELS, help="how much work to do (default normal)")
    capped = (
        f"cap the whole run (default {DEFAULT_TIMEOUT:.0f}, and four times that for a deep run or a report)"
    )
    parser.add_argument("--timeout", type=_seconds, metavar="SECONDS", help=capped)
    parser.add_argument(
        "--no-cache", dest="uses_cache", action="store_false", help="neither read nor write the cache"
    )
    parser.add_argument(
        "--no-hints", dest="uses_hints", action="store_false", help="ignore every `hint` line"
    )
    parser.add_argument("--engine", choices=ENGINES, action="append", help="use only these engines")
    parser.add_argument("--workers", type=_workers, metavar="N", help="worker processes")


def add_details(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--details", action="store_true", help="show everything, in the file's own names")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def rules_of(options: argparse.Namespace) -> Rules:
    settings, boards = _once_each("--set", options.set), _once_each("--board", options.board)
    return load(
        options.target, settings=settings, errata=options.apply, boards=boards, hints=options.uses_hints
    )


def _once_each(flag: str, pairs: list[tuple[str, str]]) -> dict[str, str]:
    values: dict[str, str] = {}
    for name, value in pairs:
        if values.setdefault(name, value).strip() != value.strip():
            message = f"`{name}` is given as both `{values[name]}` and `{value}`."
            raise refusal(Span(flag), message, "Keep one of them.")
    return values


def prepared(work: Callable[[], T], effort: Effort, unknown: dict[str, Any] | None = None) -> T:
    """What a command does before its workers start, held to the timeout. Past it, `unknown` is printed."""
    try:
        return in_time(work, max(effort.seconds, _LEAST_TO_LOAD))
    except TimeoutError:
        if unknown is not None:
            show_json(unknown)
        raise TimeoutError(TOO_LATE) from None


def effort_of(options: argparse.Namespace, started: float) -> Effort:
    engines, scale = tuple(options.engine or ENGINES), scale_for(options.effort, options.timeout)
    return Effort(
        options.timeout,
        options.workers,
        engines,
        Display(started),
        scale,
        options.uses_cache,
        started=started,
    )
