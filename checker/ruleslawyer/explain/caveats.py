"""What has to be said about a question that meets a fault, and about the plays behind an answer."""

from collections.abc import Callable, Iterable
from typing import Any, assert_never

from ruleslawyer.errors import Span, refusal
from ruleslawyer.execute.python.runtime import Stop
from ruleslawyer.execute.python.world import World
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Game, Position
from ruleslawyer.model.parts import Check

_STOPS = ("gap", "range", "contradiction", "loop")


def asking(world: World, expr: c.Expr, span: Span | None = None) -> Callable[[Position], Any]:
    """A fault in the question itself is an error."""
    function = world.function(expr)

    def value(position: Position) -> Any:
        try:
            return function(position)
        except Stop as stop:
            hazard = getattr(stop.detail.node, "hazard", None)
            place = hazard.span if hazard else span or Span("question")
            fault, mend = _explained(world.game, stop)
            raise refusal(
                place, f"The question cannot be answered: in some position {fault}.", mend
            ) from None

    return value


def _explained(game: Game, stop: Stop) -> tuple[str, str]:
    """What went wrong, and its mend."""
    ruling = "".join(game.sites[stop.check.site].rules[:1])
    guard = "Mend the rule that leads there, or ask only where it is safe, as in `x != none and x > 1`."
    what = stop.detail.what
    match stop.detail.node:
        case c.Halt(kind="contradiction"):
            return f"the rules give `{ruling}` two values", "Say which rule wins, with `overrides`."
        case c.Halt():
            return f"no rule decides `{ruling}`", "Add the missing case, or ask only where a rule applies."
        case c.Lookup():
            return f"the table {what} has no entry", "Add the entry, or ask only where there is one."
        case c.Arithmetic():
            return f"the divisor {what} is zero", "Guard it, as in `x != 0 and 6 / x > 1`."
        case c.Fold():
            return f"the {what} has nothing to look at", "Guard it with `any`."
        case c.Fit(hazard=c.Hazard(situation=situation)) if situation:
            return situation, guard
        case c.Fit(hazard=hazard):
            return f"{hazard.what} is {'out of range' if stop.check.kind == 'range' else 'none'}", guard
        case c.Draw() | c.Select() | c.While():
            return f"play meets a fault ({stop.check.kind})", guard
        case _:
            assert_never(stop.detail.node)


def caveats(game: Game, marks: Iterable[Check]) -> tuple[str, ...]:
    """What an answer must say about the plays behind it."""
    notes = []
    for mark in marks:
        where = ", ".join(
            f"`{rule}`" for site in mark.others or [mark.site] for rule in game.sites[site].rules[:1]
        )
        if mark.kind in _STOPS:
            notes.append(
                f"Some plays are cut short by a fault ({mark.kind} in {where}), neither won nor lost."
            )
        elif mark.kind == "tie":
            notes.append(
                f"Some plays go through an unresolved tie in {where}; the players were taken to settle it."
            )
    return tuple(dict.fromkeys(notes))
