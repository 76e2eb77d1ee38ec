"""The wording of what only a game with seats can show."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from ruleslawyer.execute.python.comparison import Difference
from ruleslawyer.execute.python.winners import named_by
from ruleslawyer.execute.python.world import World
from ruleslawyer.explain.endings import labels
from ruleslawyer.explain.words import listed, seat, standing
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Game, Position
from ruleslawyer.model.types import Value
from ruleslawyer.results import Finding

_UNENDED: dict[Hashable, str] = {c.PLAYING: "play goes on", c.STOPPED: "the endings run into a fault"}


def result(game: Game, winners: Sequence[Value]) -> str:
    return f"the game is {standing('won', labels(game, winners))}"


def tie(world: World, finding: Finding, position: Position) -> Finding:
    [ending] = finding.rules
    tied = labels(world.game, named_by(world, ending, position))
    names = list(map(seat, tied))
    return replace(
        finding,
        title=f"In `{ending}`, who wins: {listed(names, 'or')}?",
        message=f"The rules leave {listed(names)} tied, and do not say that they share the win.",
        seats=tied,
    )


def contradiction(world: World, finding: Finding, position: Position) -> Finding:
    each = (f"By `{rule}`, {result(world.game, named_by(world, rule, position))}." for rule in finding.rules)
    rules = listed([f"`{rule}`" for rule in finding.rules])
    return replace(finding, title=f"Who wins when {rules} apply?", message=" ".join(each))


def contrast(game: Game, difference: Difference) -> tuple[str, str]:
    """Of two endings, or of two runs that differ only in whose move or choice it is."""
    assert difference.seats
    if not difference.whose:
        one, other = (
            result(game, winners) if status == c.WON else _UNENDED[status]
            for status, winners in zip((difference.one, difference.other), difference.seats, strict=True)
        )
        return one, other

    def whose(seats: Sequence[Value]) -> str:
        names = [seat(labels(game, [one])[0]) if one is not None else "no seat" for one in seats]
        return f"the {difference.whose} belongs to {listed(names, 'or')}"

    return whose(difference.seats[0]), whose(difference.seats[1])


def changes_winner(game: Game, difference: Difference) -> bool:
    """Whether two runs of a move declare different results."""
    one, other = difference.one, difference.other
    return (
        isinstance(one, tuple) and isinstance(other, tuple) and _declared(game, one) != _declared(game, other)
    )


def _declared(game: Game, end: Position) -> tuple[Value, ...] | None:
    """The winners, if a statement has ended the game."""
    if not game.seats or end[0] == c.PLAYING:
        return None
    winner = end[game.seats.declared.offset]
    return () if winner is None else (winner,)


def unlike(game: Game, end: Position, other: Position) -> list[str]:
    """What sets the end of a move apart from another, in states that have no name for the user."""
    told = []
    if (winners := _declared(game, end)) != _declared(game, other):
        told.append(
            "play going on" if winners is None else f"the game {standing('won', labels(game, winners))}"
        )
    for state in (state for state in game.states if state.is_sightings):
        for one, first in zip(state.indices[0].values, state.cells[:: state.strides[0]], strict=True):
            row = slice(first, first + state.strides[0])
            if end[row] != other[row]:
                cards = [state.type.label(card) for card in end[row] if card is not None]
                told.append(f"{seat(*labels(game, [one]))} having seen {listed(cards) or 'no card'}")
    return told
