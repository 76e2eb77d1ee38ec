"""`ruleslawyer what-if`"""

import argparse
from collections.abc import Iterator, Sequence
from typing import Any

from ruleslawyer.cli import summary, terminal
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
from ruleslawyer.explain import words
from ruleslawyer.explain.phrasebook import Phrasebook, sentence
from ruleslawyer.explain.words import facts, odds
from ruleslawyer.interactive.outcomes import Outcome, Spread
from ruleslawyer.interactive.what_if import WhatIf, what_if
from ruleslawyer.results import Citation

_MOST_OUTCOMES = 20
_MOST_REREAD = 4
_LONGEST_WAY = 12  # steps
_NOTHING = Outcome(None, "", (), (), (), (), ())


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser("what-if", help="show what one action or event does in a situation")
    add_target(parser)
    parser.add_argument("--given", metavar="CONDITION", help="the situation (default: just after set-up)")
    parser.add_argument(
        "--do",
        required=True,
        metavar="MOVE",
        help="an action or event, such as 'walk(ida, 3)'; `_` is any value",
    )
    parser.add_argument("--seed", type=int, default=0, help="vary the set-up that fills in the rest")
    add_details(parser)
    add_json(parser)
    add_effort(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    effort, unknown = effort_of(options, options.started), WhatIf(options.do, notes=(TOO_LATE,))
    rules = prepared(lambda: rules_of(options), effort, unknown.to_json() if options.json else None)
    answer = what_if(rules, options.given, options.do, effort, options.seed)
    if options.json:
        show_json(answer.to_json())
    else:
        show("\n".join(_told(answer, None if options.details else Phrasebook(rules.game))).rstrip())
    return 0 if answer.settled else 3


def _told(answer: WhatIf, book: Phrasebook | None) -> Iterator[str]:
    """Without a `book`, in the file's own names."""
    closed = " A fault in the rules stands in the way." if answer.faults else " It is not open."
    move = f": {answer.told}" if book and answer.told else f" {answer.move}"
    yield f"What if{move}?" + {True: "", False: closed, None: " unknown"}[answer.open]
    yield from (wrapped(f"Fault {fault}") for fault in answer.faults)
    if answer.spread and answer.spread.seat:
        yield wrapped(f"The move belongs to {words.seat(answer.spread.seat)}.")
    yield from (wrapped(book.spoken(note) if book else note) for note in answer.notes)
    yield ""
    rests_on = [" ".join(answer.premises), *answer.situation] if book else _named_situation(answer)
    yield from section("The situation that decides it", map(wrapped, filter(None, rests_on)))
    if answer.spread:
        yield from section("Outcomes", _spread(answer.spread, _MOST_OUTCOMES, book))
    for other in answer.rereadings:
        body = (
            _spread(other.spread, _MOST_REREAD, book)
            if other.spread
            else ["  The position does not fit, or the move is not open."]
        )
        if other.spread and answer.spread and other.spread.seat != answer.spread.seat:
            body = [f"  The move belongs to {words.seat(other.spread.seat)}.", *body]
        title = (
            f"Instead: {other.told}" if book and other.told else f"With {other.name} = {other.value} instead"
        )
        yield from section(title, body)
    if (line := answer.line) and line.steps[1:]:
        way = summary.story(line) if book else terminal.line(line)
        if book and len(line.steps) > _LONGEST_WAY:
            way = iter([f"  It takes {len(line.steps) - 1} moves, which `--details` lists."])
        yield from section(f"How to get there from {words.beginning(line)}", way)
    yield from section("Rules", (_cited(rule, book) for rule in answer.rules))
    yield from terminal.basis(answer.assumptions, answer.omitted)


def _named_situation(answer: WhatIf) -> Iterator[str]:
    if answer.open is not None:
        yield "Position: as after a set-up" + (f", but {facts(answer.position)}" if answer.position else "")
    if answer.needs:
        yield f"With {facts(answer.needs)}"
    if answer.deciding:
        yield f"Decided by {facts(answer.deciding)}"


def _cited(rule: Citation, book: Phrasebook | None) -> str:
    name = sentence(book.rule(rule.name), "") if book else rule.name
    card = f" ({rule.card})" if rule.card else ""
    return wrapped(f"{name}{card}: {rule.says or f'{rule.file}:{rule.line}'}")


def _spread(spread: Spread, most: int, book: Phrasebook | None) -> Iterator[str]:
    outcomes = spread.outcomes
    if not spread.complete:
        yield "  There are too many ways for this to go: these are some of them, without odds."
    elif spread.choices:
        yield "  There are choices on the way. Each chance is that of players who choose to get that outcome."
        if any(pick.seat for outcome in outcomes for pick in outcome.picks):
            yield "  They would have to agree, and to see everything, so it is no one seat's chance."
    shared = _shared(outcomes) if spread.complete and len(outcomes) > 1 else _NOTHING
    if shared != _NOTHING:
        yield from _outcome("In every outcome", shared, _NOTHING, "as below", book)
    for outcome in outcomes[:most]:
        sure = "By choice" if spread.choices and len(outcomes) > 1 else "Certain"
        chance = sure if outcome.chance == "1" else odds(outcome.chance or "Maybe")
        otherwise = "nothing more" if shared.changes else "nothing changes"
        yield from _outcome(
            chance, outcome, shared, "no result" if outcome.status == "stopped" else otherwise, book
        )
    if len(outcomes) > most:
        yield f"  and {len(outcomes) - most} more, which --json lists"
    hidden = dict.fromkeys(fault for outcome in outcomes[most:] for fault in outcome.faults)
    told = {fault for outcome in outcomes[:most] for fault in outcome.faults}
    yield from (wrapped(f"Fault {fault}") for fault in (*hidden, *spread.faults) if fault not in told)


def _shared(outcomes: Sequence[Outcome]) -> Outcome:
    def common(part: str) -> tuple[Any, ...]:
        return tuple(x for x in getattr(outcomes[0], part) if all(x in getattr(o, part) for o in outcomes))

    changes, applied, overridden, faults = map(common, ("changes", "applied", "overridden", "faults"))
    return Outcome(None, "", (), changes, applied, overridden, faults, effects=common("effects"))


def _outcome(
    label: str, outcome: Outcome, shared: Outcome, otherwise: str, book: Phrasebook | None
) -> Iterator[str]:
    changes = [change for change in outcome.changes if change not in shared.changes]
    effects = " ".join(effect for effect in outcome.effects if effect not in shared.effects)
    if book and changes and otherwise == "nothing changes":
        otherwise = "no piece moves"
    yield wrapped(f"{label}: {(effects if book else words.changes(changes)) or otherwise}")
    named, is_open = book.rule if book else str, any(pick.kind != "only" for pick in outcome.picks)
    details = {
        "For example": outcome.told if book and is_open else "" if book else words.picks(outcome.picks),
        "Applied": ", ".join(named(rule) for rule in outcome.applied if rule not in shared.applied),
        "Overridden": ", ".join(named(rule) for rule in outcome.overridden if rule not in shared.overridden),
    }
    yield from (wrapped(f"{title}: {text}", 4) for title, text in details.items() if text)
    yield from (wrapped(f"Fault {fault}", 4) for fault in outcome.faults if fault not in shared.faults)
    if ending := words.ending(outcome.status, outcome.winners):
        yield f"    {ending}"
