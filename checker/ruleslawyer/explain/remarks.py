"""What the marks of a move or a position say, in a player's words."""

from collections.abc import Iterable

from ruleslawyer.execute.python.runtime import Marks
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import Lead, Trace, Turn
from ruleslawyer.explain import accounts, citations, wording
from ruleslawyer.model.game import Game, Position
from ruleslawyer.model.parts import Check, CheckKind
from ruleslawyer.witness.validate import Shown

APPLIED: CheckKind = "dead"  # a rule clears its `dead` check by taking effect
OVERRIDDEN: CheckKind = "overridden"


def rules(game: Game, marks: Iterable[Check], kind: CheckKind) -> tuple[str, ...]:
    sites = (game.sites[mark.site] for mark in marks if mark.kind == kind)
    return tuple(dict.fromkeys(site.rules[0] for site in sites if site.subject == "(rule)"))


def faults(
    world: World, marks: Marks, position: Position, after: Position | None = None, last: Turn | None = None
) -> tuple[str, ...]:
    """Each as `check` would put it, with its number. The endings' are met `after` the `last` turn."""
    game, told = world.game, []
    for mark, detail in marks.items():
        if mark.kind not in (APPLIED, OVERRIDDEN):
            shown = Shown(mark, position, last, (), after, detail, world.trials.differences.get(mark))
            bare, lead = citations.bare_finding(game, mark, "position"), Lead(Trace(world.settings, position))
            found = accounts.account(world, wording.worded(world, bare, shown, lead, position), shown)
            told.append(f"{bare.number}: {found.question} {found.problem}")
    return tuple(told)
