"""What a seat plays for."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants, effects
from ruleslawyer.model.game import Game
from ruleslawyer.model.parts import Check
from ruleslawyer.model.types import BOOL


def _rewritten(node: Any, swap: Callable[[c.Node], c.Node | None]) -> Any:
    """The routines that it calls stay as they are."""
    if isinstance(node, tuple):
        return tuple(_rewritten(part, swap) for part in node) if type(node) is tuple else node
    if not isinstance(node, c.Node) or isinstance(node, c.Routine | c.Local | c.Const):
        return node
    return swap(node) or type(node)(**{name: _rewritten(part, swap) for name, part in vars(node).items()})


def ending_ties(game: Game) -> set[Check]:
    return {check for check in effects(game.endings).checks if check.kind == "tie"}


def against_ties(game: Game, goal: c.Expr) -> c.Expr:
    """Where an ending that is not shared names several winners, the goal must hold whichever of them wins."""
    seats, ties = game.seats, ending_ties(game)
    assert seats
    if not ties or not any(node is seats.winner for node in descendants([goal])):
        return goal
    is_tied = c.Local(BOOL, "is_tied")

    def noting(node: c.Node) -> c.Node | None:
        return (
            c.Let(node.site, is_tied, build.TRUE) if isinstance(node, c.Note) and node.check in ties else None
        )

    def if_won_by(seat: c.Expr) -> c.Expr:
        def naming(node: c.Node) -> c.Node | None:
            is_win = isinstance(node, c.Call) and node.routine is seats.winner
            return (
                build.compare(node.arguments[0], "==", seat) if isinstance(node, c.Call) and is_win else None
            )

        return build.either(build.negate(game.won_by(seat)), _rewritten(goal, naming))

    body = (c.Let(min(ties).site, is_tied, build.FALSE), *_rewritten(game.endings.body, noting))
    tied = c.Call(BOOL, replace(game.endings, body=body, result=is_tied), ())
    each = (if_won_by(build.constant(seats.type.sort, seat)) for seat in seats.type.values)
    return build.cases([build.both(game.won, tied)], [build.both(*each), goal])
