"""`ruleslawyer play`"""

import argparse
from dataclasses import asdict, replace
from pathlib import Path

from ruleslawyer.api import Rules
from ruleslawyer.cli import summary, terminal
from ruleslawyer.cli.console import flush, show, show_json, tell
from ruleslawyer.cli.conversation import Conversation, worded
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
from ruleslawyer.cli.terminal import wrapped
from ruleslawyer.errors import Span, refusal
from ruleslawyer.execute.python.replay import end_of
from ruleslawyer.explain import endings, narration
from ruleslawyer.explain.phrasebook import Phrasebook, sentences
from ruleslawyer.explain.words import facts, numbered
from ruleslawyer.interactive.saved_lines import NO_SEARCH, Replay, SavedLine, edition_for, replay
from ruleslawyer.interactive.session import Session
from ruleslawyer.results import FORMAT
from ruleslawyer.schedule.effort import Effort


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser("play", help="step through a game, or replay a saved line")
    add_target(parser)
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--given", metavar="CONDITION", help="start from a position that fits")
    start.add_argument(
        "--replay", metavar="FILE", help="replay a saved line and exit: 1 if it no longer fits"
    )
    parser.add_argument("--exact", action="store_true", help="with --replay: every step must change the same")
    parser.add_argument(
        "--dice", choices=("set", "roll"), default="roll", help="who rolls: you, or the program"
    )
    parser.add_argument("--seed", type=int, help="repeat the rolls")
    parser.add_argument(
        "--seat", help="take this seat and see only what it sees; the program plays the others"
    )
    parser.add_argument(
        "--strategy",
        metavar="QUESTION",
        help="have the program play for a `guaranteed` or `chance` of a seat",
    )
    add_details(parser)
    add_json(parser)
    add_effort(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    is_against = options.seat is not None or options.strategy is not None
    if options.replay is not None and is_against:
        raise refusal(
            Span("play"), "--seat and --strategy do not go with --replay.", "Use `load` in the game."
        )
    if options.replay is not None:
        return _replay(options)
    if options.json or options.exact:
        raise refusal(Span("play"), "--json and --exact go with --replay.")
    effort = effort_of(options, options.started)
    if is_against:
        _against(options, effort)
        return 0
    session = prepared(lambda: Session(rules_of(options), options.given, options.seed), effort)
    Conversation(session, options).hold()
    return 0


def _against(options: argparse.Namespace, effort: Effort) -> None:
    from ruleslawyer.cli.against import Against  # most games have no seats
    from ruleslawyer.interactive.sitting import Sitting

    def seated() -> Sitting:
        sides = options.seat, options.strategy
        telling = lambda x: show(wrapped(x)), numbered if options.details else worded
        return Sitting(rules_of(options), options.given, options.seed, *sides, effort, *telling)

    Against(prepared(seated, effort), options).hold()


def _played(options: argparse.Namespace) -> tuple[Rules, Replay, list[str]]:
    """Also gives the line's errata that the game no longer has."""
    stored = SavedLine.read(Path(options.replay))
    rules = edition_for(rules_of(options), stored)
    known = {erratum.name for erratum in rules.game.errata}
    if errata := [name for name in stored.errata if name in known]:
        rules = rules.request.with_errata(errata).read()
    return rules, replay(rules, stored, options.exact), [name for name in stored.errata if name not in known]


def _replay(options: argparse.Namespace) -> int:
    effort, unknown = (
        effort_of(options, options.started),
        {"format": FORMAT, "fits": None, "notes": [TOO_LATE]},
    )
    rules, played, lost = prepared(lambda: _played(options), effort, unknown if options.json else None)
    game, told = played.world.game, narration.narrated(played.world, played.line)
    errata = [erratum.name for erratum in game.errata if erratum.applied]
    notes = [*game.remarks, *(f"The erratum `{name}` is no longer there." for name in lost)]
    notes += [*played.notes, NO_SEARCH]
    if game.setup is not rules.game.setup:
        notes.append("The line does not start from the game's own set-up.")
    if options.json:
        about = {"fits": not played.misfit, "misfit": played.misfit, "ends": played.ends, "errata": errata}
        basis = {"assumptions": narration.assumptions(game), "omitted": narration.omissions(game)}
        show_json({"format": FORMAT, **about, "line": asdict(told), "notes": notes, **basis})
    else:
        lines = [f"{game.title} (errata: {', '.join(errata)})" if errata else game.title]
        book, unended = Phrasebook(game), replace(told, winners=None)
        if told.settings:
            settings = (
                f"With {facts(told.settings)}:" if options.details else " ".join(book.settings(told.settings))
            )
            lines.append(wrapped(settings))
        lines += terminal.line(unended) if options.details else summary.story(unended)
        lines += [*map(wrapped, notes if options.details else sentences(map(book.spoken, notes))), ""]
        lines += terminal.basis(narration.assumptions(game), narration.omissions(game))
        if not played.misfit:
            ending = endings.sentence(played.world, end_of(played.world, played.line) or ())
            lines.append(f"The line fits. {ending or 'Play goes on.'}")
        show("\n".join(lines))
    if played.misfit:
        flush()
        tell(f"{options.replay}: {played.misfit}")
        return 1
    return 0
