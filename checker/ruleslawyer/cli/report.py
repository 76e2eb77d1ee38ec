"""`ruleslawyer report`"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from ruleslawyer.cli.console import show
from ruleslawyer.cli.options import (
    Commands,
    add_details,
    add_effort,
    add_target,
    effort_of,
    prepared,
    rules_of,
)
from ruleslawyer.cli.simulate import add_players, plan_of
from ruleslawyer.cli.text import read_source
from ruleslawyer.model.game import Game
from ruleslawyer.report import phrases
from ruleslawyer.report.formats import format_of
from ruleslawyer.report.plan import report
from ruleslawyer.schedule.effort import DEFAULT_TIMEOUT
from ruleslawyer.storage import files

_CAP = 4 * DEFAULT_TIMEOUT


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser("report", help="write an errata report, and verify the errata")
    add_target(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        action="append",
        required=True,
        metavar="FILE",
        help="a name that ends in .html, .md, .json or .sarif; repeat it for several formats",
    )
    parser.add_argument("--source", metavar="RULEBOOK", help="a PDF, Word or text file to quote from")
    parser.add_argument("--no-simulation", action="store_true", help="leave the simulated games out")
    add_details(parser)
    add_players(parser)
    add_effort(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    def amended(errata: Sequence[str]) -> Game:
        return rules.request.with_errata(errata).read().game

    def require_replaceable(inputs: Sequence[str]) -> None:
        for path in formats:
            files.require_replaceable(path, [*inputs, *filter(None, [options.source])])

    formats = {path: format_of(path) for path in options.output}
    effort = effort_of(options, options.started)
    effort.timeout = effort.timeout or _CAP * max(1, effort.scale)
    rules = prepared(lambda: rules_of(options), effort)
    book = None if options.source is None else prepared(lambda: read_source(options.source), effort)
    require_replaceable(rules.game.files)
    if rules.game.secrets and rules.game.is_heavy:  # to imagine its hidden cards takes a second a game
        options.player = options.player or ["random"]
    plays = None if options.no_simulation else prepared(lambda: plan_of(options, rules), effort)
    made = report(rules, amended, effort, book, plays)
    require_replaceable(made.inputs)  # an erratum may read a board of its own
    texts = {path: format_(made, rules, options.details) for path, format_ in formats.items()}
    files.replace({path: text.encode("utf-8", "backslashreplace") for path, text in texts.items()})
    show("\n".join([phrases.tally(made), *made.notices, f"Wrote {', '.join(map(str, formats))}."]))
    return made.result.exit_status
