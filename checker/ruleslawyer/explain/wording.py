"""Each kind of finding as a player would ask it, and what the witness shows."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, assert_never

from ruleslawyer.execute.python.comparison import Difference
from ruleslawyer.execute.python.runtime import Detail
from ruleslawyer.execute.python.unfolding import STOPPED
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Lead
from ruleslawyer.explain import endings, narration, opposed
from ruleslawyer.explain.words import listed, some_of
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Game, Position
from ruleslawyer.results import Finding
from ruleslawyer.witness.validate import REREADINGS, Shown

_STATUS = ("play goes on", "the game is won", "the game is lost", "the endings run into a fault")
_MOST_FACTS = 6


def worded(world: World, finding: Finding, shown: Shown, lead: Lead, position: Position) -> Finding:
    game, kind, names = world.game, finding.kind, [f"`{rule}`" for rule in finding.rules]
    who, detail = listed(names), shown.detail
    if kind in REREADINGS:
        return _reread(world, finding, shown, lead, position)
    if kind == "tie" and detail and isinstance(detail.node, c.Select):
        local = detail.node.local
        tied = tuple(map(local.type.label, detail.values))
        board = next(
            (b.name for b in game.boards if local.type.name == b.name or local.type.required == b.type), ""
        )
        title = f"In {who}, which {_noun(local)} is it: {some_of(tied, 4, 'or')}?"
        message = f"The rules leave {some_of(tied, 12, 'and')} tied, and nothing says who decides."
        return replace(finding, title=title, message=message, candidates=tied, board=board)
    if kind == "tie":
        return opposed.tie(world, finding, shown.after or position)
    if kind == "contradiction" and game.seats and not game.sites[shown.check.site].rules:
        return opposed.contradiction(world, finding, shown.after or position)
    verb, _, flow = game.sites[shown.check.site].subject.partition(" ")
    if kind == "gap" and verb in ("do", "start") and detail and isinstance(detail.node, c.Halt):
        title = f"In {who}, what if `{flow}` is under way already?"
        return replace(finding, title=title, message=f"`{flow}` has to begin again before it has ended.")
    if kind in ("gap", "range") and detail:
        hazard = getattr(detail.node, "hazard", None)
        title, message = _stop(names[0], kind, detail)
        return replace(
            finding, title=title, message=message, cause=str(hazard.span) if hazard else finding.cause
        )
    if kind == "order" and shown.difference:
        # An outcome of a trial is a position and the values of the outer `var`s.
        ends = [e[0] if isinstance(e, tuple) else e for e in (shown.difference.one, shown.difference.other)]
        one, other = _contrast(game, position, replace(shown.difference, one=ends[0], other=ends[1]))
        first, second = ([x for x in order if x != c.REST] for order in shown.difference.orders)
        if len(first) > 2:
            orders = [some_of(order, 12, "and then") for order in (first, second)]
            title = (
                f"In {who}, who goes first?"
                if len(names) == 1
                else f"Which comes first, {listed(names, 'or')}?"
            )
            message = f"No order is given. With {orders[0]}, {one}; with {orders[1]}, {other}."
            return replace(finding, title=title, message=message)
        if len(names) == 1:
            return replace(
                finding,
                title=f"In {who}, who goes first?",
                message=f"No order is given. One way round, {one}; the other way round, {other}.",
            )
        title = f"Which comes first, {listed(names, 'or')}?"
        return replace(
            finding,
            title=title,
            message=f"No order is given. With {names[0]} first, {one}; with {names[1]} first, {other}.",
        )
    ruling = game.sites[shown.check.site].rules
    title, message = {
        "contradiction": (
            f"What is `{ruling[0]}` when {who} apply?",
            "They give different values, and "
            + ("neither overrides the other." if len(names) == 2 else "no one of them overrides the rest."),
        )
        if ruling
        else (f"Is the game won or lost when {who} apply?", "The game is won and lost at once."),
        "loop": (f"When does the repeating in {who} stop?", _endless(detail)),
        "unbounded": (
            f"How often may {who} repeat?",
            "This is a note and no fault. No limit is printed, but there is always a way for it to end.",
        ),
        "violation": (f"Is {who} always true?", "No: it is false in this position."),
        "stuck": (
            "What do the players do when no move is open?",
            "The game has not ended, and no action is open.",
        ),
    }[kind]
    return replace(finding, title=title, message=message)


def _endless(detail: Detail | None) -> str:
    if detail and detail.cause and isinstance(pile := detail.cause.node, c.Fit):
        return (
            f"From here it can never stop: {pile.hazard.what} runs past its limit, and no cap would end it."
        )
    return "From here it can never stop."


def _noun(local: c.Local) -> str:
    """What is being picked: its type says more than a local name such as `h`."""
    return local.type.name or f"`{local.name}`"


def _stop(who: str, kind: str, detail: Detail) -> tuple[str, str]:
    what = detail.what
    match detail.node:
        case c.Halt():
            return f"What is {who} here?", f"{who} is needed, and no rule decides it."
        case c.Select(local=local):
            return (
                f"In {who}, what if there is no {_noun(local)} to pick?",
                "Nothing qualifies, and no rule says what then.",
            )
        case c.Draw(bag=bag):
            return (
                f"In {who}, what if `{bag.name}` is empty?",
                f"Something must be drawn from `{bag.name}`, and nothing is left.",
            )
        case c.Fit(hazard=hazard, wanted=wanted) if kind == "range":
            [value] = detail.values
            assert value is not None
            shown = (
                wanted.label(value)
                if not wanted.sort.labels or 0 <= value < len(wanted.sort.labels)
                else "off the end"
            )
            bounds = (
                f"{wanted.label(wanted.low)}..{wanted.label(wanted.high)}" if wanted.contiguous else wanted
            )
            return (
                f"In {who}, what if {hazard.what} goes outside {bounds}?",
                f"Here {hazard.what} would be {shown}.",
            )
        case c.Fit(hazard=c.Hazard(situation=situation)) if situation:
            return f"In {who}, what if {situation}?", f"Here {situation}, and no rule says what then."
        case c.Fit(hazard=hazard):
            return (
                f"In {who}, what if {hazard.what} is none?",
                f"A value is needed for {hazard.what}, and there is none.",
            )
        case c.Arithmetic():
            return f"In {who}, what if {what} is zero?", "This divides by zero."
        case c.Lookup(indices=indices):
            key = ", ".join(index.type.label(v) for index, v in zip(indices, detail.values, strict=True))
            return f"In {who}, what does {what} say here?", f"The table {what} has no entry for {key}."
        case c.Fold():
            return f"In {who}, what if there is nothing to compare?", f"The {what} has nothing to look at."
        case c.While():
            raise AssertionError("a loop is neither a gap nor out of range")
        case _:
            assert_never(detail.node)


def _reread(world: World, finding: Finding, shown: Shown, lead: Lead, position: Position) -> Finding:
    game = world.game
    difference, settings = shown.difference, lead.line.settings
    assert difference and lead.other
    cells = [n for n, value in enumerate(lead.other) if value != settings[n]]
    values = [narration.named_settings(game, one, cells) for one in (settings, lead.other)]
    labels = [", ".join(f"{name} = {value}" for name, value in one.items()) for one in values]
    one, other = _contrast(game, position, difference)
    after = (
        f", after `{narration.move_name(game, shown.last.move)}`"
        if shown.last and not difference.moves and not difference.whose
        else ""
    )
    if shown.last and difference.whose:
        after = f", in `{narration.move_name(game, shown.last.move)}`"
    name = finding.rules[0]
    if finding.kind == "wording":
        title = f"Does `{name}` mean {listed([one_[name] for one_ in values], 'or')}?"
    else:
        title = f"What is `{name}`? The rulebook's text does not give it."
    decides_winner = isinstance(difference.one, int) or opposed.changes_winner(game, difference)
    if isinstance(difference.one, tuple) and isinstance(difference.other, tuple) and not difference.moves:
        twin = World(world.program, lead.other)
        decides_winner |= endings.standing(world, difference.one) != endings.standing(twin, difference.other)
    severity = "high" if decides_winner and not game.origins[name].severity else finding.severity
    return replace(
        finding,
        title=title,
        severity=severity,
        message=f"With {labels[0]}{after}, {one}. With {labels[1]}, {other}.",
    )


def _contrast(game: Game, before: Position, difference: Difference) -> tuple[str, str]:
    one: Any = difference.one
    other: Any = difference.other
    if difference.seats:
        return opposed.contrast(game, difference)
    if difference.moves:
        what = (
            "this start is allowed"
            if one == SETUP
            else f"`{narration.move_name(game, one or other)}` is open"
        )
        return (what, "it is not") if one else (what.replace(" is ", " is not "), "it is")
    if isinstance(one, int):
        return _STATUS[one], _STATUS[other]
    if difference.odds:
        return (
            f"the chance that {_outcome(game, one, before)} is {difference.odds[0]}",
            f"it is {difference.odds[1]}",
        )
    texts = (
        _outcome(game, one, other if isinstance(other, tuple) else before),
        _outcome(game, other, one if isinstance(one, tuple) else before),
    )
    return (texts[0], "a `var` ends up different") if one == other else texts


def _outcome(game: Game, end: Hashable, unlike: Position) -> str:
    if end == STOPPED:
        return "play stops at a fault"
    assert isinstance(end, tuple)
    facts = narration.facts(game, end, [n for n, value in enumerate(end) if value != unlike[n]])
    told = [f"{name} = {value}" for name, value in facts.items()][:_MOST_FACTS]
    if game.seats:
        told += opposed.unlike(game, end, unlike)
    elif end[0] != unlike[0]:
        told.append(_STATUS[end[0]])
    return f"it can end with {listed(told)}" if told else "nothing changes"
