"""Finding a start that the `assume` lines allow, or the fewest lines that clash."""

from ruleslawyer.budget import Budget
from ruleslawyer.errors import Problem, RulesError, refusal
from ruleslawyer.execute.trace import Trace
from ruleslawyer.model.parts import ASKED_SITE, GAME_SITE
from ruleslawyer.prove.prover import QUESTION_WORK
from ruleslawyer.prove.solver import Solver, Unknown
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.steps import System


def some_start(system: System, among: t.Term) -> Trace | None:
    """Settings that meet `among` and a start for them, if there are any."""
    solver = Solver(10 * QUESTION_WORK, Budget(float("inf")))
    try:
        model = solver.model(among, *(term for _, term in (*system.restrictions, *system.requirements)))
    except Unknown:
        span = system.game.sites[GAME_SITE].span
        raise refusal(
            span, "No start that meets every `assume` could be found in time.", "Simplify them."
        ) from None
    return Trace(system.settings(model), system.position(model, system.raw)) if model else None


def clash(system: System) -> RulesError:
    """The error for a game that has no start: a set of lines that clash, none of which can be spared."""
    solver = Solver(10 * QUESTION_WORK, Budget(float("inf")))
    needed = [*system.restrictions, *system.requirements]
    for line in list(needed):
        rest = [other for other in needed if other is not line]
        try:
            needed = needed if solver.model(*(term for _, term in rest)) else rest
        except Unknown:
            continue
    pinned = " with the parameters as set" if system.game.pins else ""
    if any(site == ASKED_SITE for site, _ in needed):
        message, mend = (
            f"No position fits the given condition and the claims{pinned}.",
            "Loosen the condition.",
        )
    else:
        alone = len(needed) == 1
        cause = "cannot hold" if alone else "clashes with the others listed"
        message = f"No start is possible{pinned}: this line {cause}."
        mend = "Loosen it." if alone else "Loosen one of them."
    return RulesError(
        *(
            Problem(system.game.sites[site].span, message, mend)
            for site, _ in sorted(needed, key=lambda n: n[0])
        )
    )
