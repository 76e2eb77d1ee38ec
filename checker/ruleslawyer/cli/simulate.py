"""`ruleslawyer simulate`"""

import argparse
from collections.abc import Iterator

from ruleslawyer.api import Rules
from ruleslawyer.cli.console import show, show_json
from ruleslawyer.cli.options import (
    TOO_LATE,
    Commands,
    add_details,
    add_effort,
    add_json,
    add_target,
    effort_of,
    prepared,
    rules_of,
)
from ruleslawyer.cli.terminal import section, wrapped
from ruleslawyer.errors import Span, refusal
from ruleslawyer.explain.phrasebook import Phrasebook
from ruleslawyer.results import FORMAT
from ruleslawyer.simulation import charts, plan
from ruleslawyer.simulation.figures import Simulation

_BAR = 20  # characters
_WIDEST_LABEL = 50


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser("simulate", help="play many games, and count wins, lengths and faults")
    add_target(parser)
    add_players(parser)
    add_details(parser)
    add_json(parser)
    add_effort(parser)
    parser.set_defaults(run=run)


def add_players(parser: argparse.ArgumentParser) -> None:
    kinds = f"{', '.join(plan.PLAYERS)} (default {plan.USUAL_PLAYER}), for all seats or for one"
    parser.add_argument("--player", action="append", default=[], metavar="[SEAT=]KIND", help=kinds)
    parser.add_argument("--plays", type=int, metavar="N", help="how many games to play, whatever the effort")
    parser.add_argument("--seed", type=int, default=0, help="vary the dice and the players")
    playouts = f"of mcts, for each decision (default {plan.USUAL_PLAYOUTS})"
    parser.add_argument("--playouts", type=int, default=plan.USUAL_PLAYOUTS, metavar="N", help=playouts)
    longest = f"give a game up after so many (default {plan.USUAL_MOVES})"
    parser.add_argument("--max-moves", type=int, default=plan.USUAL_MOVES, metavar="N", help=longest)
    team = "count a team's wins: seats such as 1,3, or a condition on the last position"
    parser.add_argument("--team", action="append", default=[], metavar="NAME=WHO", help=team)
    parser.add_argument("--score", metavar="NUMBER", help="what players go by, such as 'gold[me]'")


def plan_of(options: argparse.Namespace, rules: Rules) -> plan.Plan:
    players: dict[object, str] = {}
    for text in options.player:
        seat, _, kind = map(str.strip, text.rpartition("="))
        if players.setdefault(seat, kind) != kind:
            message = f"One seat is given both `{players[seat]}` and `{kind}`."
            raise refusal(Span("--player"), message, "Name the seats, as in `--player 1=mcts`.")
    teams: dict[str, str] = {}
    for text in options.team:
        name, sign, who = map(str.strip, text.partition("="))
        if not (name and sign) or who.startswith("=") or name in teams:
            mend = "Write NAME=1,3 or NAME=CONDITION, with another name for each team."
            raise refusal(Span("--team"), f"`{text}` does not begin with a new name.", mend)
        teams[name] = who
    counts = options.plays, options.seed, options.playouts, options.max_moves
    return plan.planned(rules.game, rules.names, players, *counts, teams, options.score)


def run(options: argparse.Namespace) -> int:
    from ruleslawyer.simulation.run import simulate  # it loads wasmtime

    effort, unknown = effort_of(options, options.started), {"format": FORMAT, "plays": 0, "stopped": TOO_LATE}
    wanted = prepared(lambda: plan_of(options, rules_of(options)), effort, unknown if options.json else None)
    done = simulate(wanted, effort)
    if options.json:
        show_json(done.to_json())
    else:
        show("\n".join(_lines(done, None if options.details else Phrasebook(wanted.game))).rstrip())
    return done.exit_status


def _lines(done: Simulation, book: Phrasebook | None) -> Iterator[str]:
    yield done.title
    yield from (wrapped(sentence, 0) for sentence in charts.conditions(done, book))
    yield ""
    for chart in charts.charts(done, book):
        yield from section(chart.title, _chart(chart))
    yield from section("Notes", (wrapped(book.spoken(x) if book else x) for x in done.notes))
    yield from section("Rests on", map(wrapped, done.assumptions))
    yield from section("Left out of the transcription", map(wrapped, done.omitted))


def _chart(chart: charts.Chart) -> Iterator[str]:
    width = min(_WIDEST_LABEL, max((len(bar.number or bar.label) for bar in chart.bars), default=0))
    for bar in chart.bars:
        drawn = "#" * round(_BAR * bar.rate.share / chart.full)
        yield f"  {bar.number or bar.label:{width}}  {drawn:.<{_BAR}}  {bar.text}"
        if bar.number:
            yield wrapped(bar.label, 6)
    yield from map(wrapped, chart.remarks)
