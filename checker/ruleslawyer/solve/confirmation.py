"""Z3's second opinion on a line that the compiled rules have played."""

from collections.abc import Iterable

from ruleslawyer.logic import terms as t
from ruleslawyer.logic import values as v
from ruleslawyer.logic.expressions import TooLarge
from ruleslawyer.logic.steps import System
from ruleslawyer.model.game import Settings
from ruleslawyer.run.graph import Budget
from ruleslawyer.run.lines import Frame
from ruleslawyer.solve.prover import QUESTION_WORK
from ruleslawyer.solve.solver import Solver, Unknown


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
