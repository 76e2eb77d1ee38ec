"""Guides for a search, from the goal itself and from the file's hints."""

from collections.abc import Callable, Sequence
from typing import Any

from ruleslawyer.execute.python.runtime import Stop
from ruleslawyer.execute.python.world import World
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants
from ruleslawyer.model.game import Game, Position
from ruleslawyer.parameters.choices import Setups
from ruleslawyer.search.gauge import Gauge
from ruleslawyer.search.seek import Guide
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.expressions import TooLarge


def forgiving(world: World, expr: c.Expr, otherwise: Any) -> Callable[[Position], Any]:
    """A hint as a function. A fault in a hint is no fault of the game."""
    function = world.function(expr)

    def value(position: Position) -> Any:
        try:
            return function(position)
        except Stop:
            return otherwise

    return value


def is_about_winning(goal: c.Expr) -> bool:
    comparisons = (node for node in descendants([goal]) if isinstance(node, c.Compare))
    return any(isinstance(node.left, c.Status) and build.is_const(node.right, c.WON) for node in comparisons)


def is_legend(game: Game, goal: c.Expr) -> bool:
    """Whether the goal is a win in a heavy game whose hints show the way."""
    return game.is_heavy and is_about_winning(goal) and bool(game.hinted("progress"))


def guide_to(
    setups: Setups,
    world: World,
    goal: c.Expr,
    is_goal: Callable[[Position], bool],
    progress: Sequence[c.Expr] = (),
) -> Guide:
    """The file's hints speak of winning. For another goal they are used only if passed as `progress`."""
    game, winning = world.game, is_about_winning(goal)
    try:
        term = setups.system.holds(build.either(*game.wins) if winning else goal)
    except TooLarge:
        term = t.TRUE

    def hinted(kind: str, otherwise: Any) -> list[Callable[[Position], Any]]:
        return [forgiving(world, hint.expr, otherwise) for hint in game.hinted(kind)]

    scores = [forgiving(world, expr, 0) for expr in progress] or hinted("progress", 0) * winning
    milestones, dead_ends, days = (
        hinted("milestone", None),
        hinted("hopeless", False) * winning,
        hinted("day", None),
    )
    return Guide(
        is_goal,
        Gauge(setups.system, setups.pinning(world)(term)),
        (lambda position: sum([score(position) for score in scores])) if scores else None,
        lambda position: tuple([milestone(position) for milestone in milestones]),
        lambda position: True in [dead_end(position) for dead_end in dead_ends],
        lambda position: tuple([day(position) for day in days]),
    )
