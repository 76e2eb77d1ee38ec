"""Leaving out the lists of cards that seats were shown, which no rule reads and every proof pays for."""

from dataclasses import replace
from functools import cache
from typing import Any

from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants, effects
from ruleslawyer.model.game import Game


def without_sightings(game: Game) -> Game:
    """The game with the same checks and lines. A reading that may change what is seen keeps the lists."""
    lists = {state for state in game.states if state.is_sightings}
    read = effects(game.setup, *(action.routine for action in game.actions)).reads if lists else ()
    if not lists or any(variable.role in ("reading", "unknown") for variable in read):
        return game

    def is_idle(node: object) -> bool:
        if not isinstance(node, c.Assign | c.For):
            return False
        found = effects(node)
        is_local = found.binds <= {x.local for x in descendants([node]) if isinstance(x, c.For | c.Binder)}
        return (
            is_local
            and bool(found.writes)
            and found.writes <= lists
            and found.quiet
            and not (found.decides or found.ends)
        )

    @cache
    def stripped(node: Any) -> Any:
        if isinstance(node, tuple):
            return tuple(stripped(part) for part in node if not is_idle(part))
        if not isinstance(node, c.Node) or lists.isdisjoint(effects(node).writes):
            return node
        parts = {name: stripped(x) for name, x in vars(node).items() if isinstance(x, tuple | c.Node)}
        return replace(node, **parts)  # type: ignore[type-var]

    invariants = tuple(fact for fact in game.invariants if lists.isdisjoint(effects(fact).reads))
    return replace(game, setup=stripped(game.setup), actions=stripped(game.actions), invariants=invariants)
