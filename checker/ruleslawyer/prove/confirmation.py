"""Z3's second opinion on a line that the compiled rules have played."""

from collections.abc import Iterable

from ruleslawyer.budget import Budget
from ruleslawyer.execute.python.replay import Frame
from ruleslawyer.model.game import Settings
from ruleslawyer.prove.prover import QUESTION_WORK
from ruleslawyer.prove.solver import Solver, Unknown
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic import values as v
from ruleslawyer.symbolic.expressions import TooLarge
from ruleslawyer.symbolic.steps import System


def confirms(system: System, settings: Settings, frames: Iterable[Frame]) -> bool | None:
    """Whether the formulas allow each move to lead from its position to the next; none if Z3 cannot tell.

    The move is run again on the position's values, so all but very long loops are written out in full.
    """
    solver = Solver(QUESTION_WORK, Budget(float("inf")))
    for frame in frames:
        try:
            step = system.concrete_step(settings, frame.before, *frame.turn.move, frame.turn.decisions)
        except TooLarge:
            return None
        if step.rough is not t.FALSE:
            return None
        wanted = map(v.encode, frame.after, (cell.type for cell in system.game.cells))
        ends = [
            t.eq(step.after.get(cell, cell), term) for cell, term in zip(system.cells, wanted, strict=True)
        ]
        try:
            if not solver.model(step.happens, t.and_(*ends)):
                return False
        except Unknown:
            return None
    return True
