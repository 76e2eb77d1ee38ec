"""`ruleslawyer explain`"""

import argparse
import re
from dataclasses import asdict

from ruleslawyer.analysis.check import check, remembered
from ruleslawyer.cli import summary, terminal
from ruleslawyer.cli.console import show, show_json
from ruleslawyer.cli.options import (
    Commands,
    add_details,
    add_effort,
    add_json,
    add_target,
    effort_of,
    prepared,
    rules_of,
)
from ruleslawyer.errors import Span, did_you_mean, refusal
from ruleslawyer.explain.phrasebook import Phrasebook
from ruleslawyer.explain.summaries import KINDS
from ruleslawyer.results import FORMAT, Finding, Result


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser("explain", help="tell one finding in full")
    add_target(parser)
    parser.add_argument("number", metavar="NUMBER", help="as `check` lists it, such as tie-3f2a9c")
    add_details(parser)
    add_json(parser)
    add_effort(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    number, effort = options.number.strip().lower(), effort_of(options, options.started)
    if not re.fullmatch(rf"({'|'.join(KINDS)})-[0-9a-f]{{6}}", number):
        raise refusal(Span("explain"), f"`{number}` is no finding's number.", "They look like `tie-3f2a9c`.")
    game = prepared(lambda: rules_of(options), effort).game
    found = remembered(game, number, effort) or _among(check(game, (), effort), number)
    if options.json:
        show_json({"format": FORMAT, **asdict(found)})
    elif options.details:
        show("\n".join([*terminal.finding(found), *terminal.basis(found.assumptions, ())]).rstrip())
    else:
        show("\n".join(summary.finding(found, Phrasebook(game), bool(game.seats))).rstrip())
    return 0


def _among(result: Result, number: str) -> Finding:
    if found := next((one for one in result.findings if one.number == number), None):
        return found
    for checks, fate in ((result.cleared, "is cleared"), (result.undecided, "is undecided in this run")):
        if any(one.number == number for one in checks):
            raise refusal(Span("explain"), f"The check {number} {fate}.", "Give the flags that `check` had.")
    mend = did_you_mean(
        number, [one.number for one in result.findings], "`check` lists those that there are."
    )
    raise refusal(Span("explain"), f"There is no finding {number}.", mend)
