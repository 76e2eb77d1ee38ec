"""What a search is for, and which of the file's hints show the way."""

from dataclasses import dataclass

from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants, effects
from ruleslawyer.model.game import Game


@dataclass(frozen=True)
class Guide:
    """Only `goal` bears on the result."""

    goal: c.Expr = build.FALSE
    progress: tuple[c.Expr, ...] = ()
    hopeless: tuple[c.Expr, ...] = ()

    @classmethod
    def to(cls, game: Game, goal: c.Expr) -> "Guide":
        """The file's hints speak of winning, so they are used for no other goal."""
        if not is_about_winning(goal):
            return cls(goal)
        return cls(
            goal, *(tuple(hint.expr for hint in game.hinted(kind)) for kind in ("progress", "hopeless"))
        )

    def is_leading(self, game: Game) -> bool:
        """Whether a hint speaks of what wins. Those of an imported base game mostly know nothing of that."""
        wanted = {state for state in effects(*game.wins).reads if state.role == "state"}
        return bool(self.progress) and (not wanted or not wanted.isdisjoint(effects(*self.progress).reads))


def hints_lead(game: Game, goal: c.Expr) -> bool:
    return Guide.to(game, goal).is_leading(game)


def is_about_winning(goal: c.Expr) -> bool:
    comparisons = (node for node in descendants([goal]) if isinstance(node, c.Compare))
    return any(isinstance(node.left, c.Status) and build.is_const(node.right, c.WON) for node in comparisons)
