"""What the marks of a move or a position say, in a player's words."""

from collections.abc import Iterable

from ruleslawyer.execute.python.runtime import Marks
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import Lead, Trace
from ruleslawyer.explain import citations, wording
from ruleslawyer.model.game import Game, Position
from ruleslawyer.model.parts import Check, CheckKind
from ruleslawyer.witness.validate import Shown

APPLIED: CheckKind = "dead"  # a rule clears its `dead` check by taking effect
OVERRIDDEN: CheckKind = "overridden"


def rules(game: Game, marks: Iterable[Check], kind: CheckKind) -> tuple[str, ...]:
    sites = (game.sites[mark.site] for mark in marks if mark.kind == kind)
    return tuple(dict.fromkeys(site.rules[0] for site in sites if site.subject == "(rule)"))


def faults(world: World, marks: Marks, position: Position, after: Position | None = None) -> tuple[str, ...]:
    """Each as `check` would put it, with the same number. Those of the endings are met `after` a move."""
    game, told = world.game, []
    for mark, detail in marks.items():
        if mark.kind not in (APPLIED, OVERRIDDEN):
            shown = Shown(
                mark, position, after=after, detail=detail, difference=world.trials.differences.get(mark)
            )
            bare, lead = citations.bare_finding(game, mark, "position"), Lead(Trace(world.settings, position))
            found = wording.worded(world, bare, shown, lead, position)
            told.append(f"{found.number}: {found.title} {found.message}")
    return tuple(told)
