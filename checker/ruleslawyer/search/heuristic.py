"""How far a position is from a goal, derived from the goal's own formula."""

from dataclasses import dataclass
from functools import cache

from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.search.guide import is_about_winning
from ruleslawyer.search.needs import counters, needs
from ruleslawyer.search.outline import is_small
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.expressions import TooLarge
from ruleslawyer.symbolic.steps import System
from ruleslawyer.symbolic.terms import Term

_UNMET = 1024  # what one part of a goal costs at most


@dataclass(frozen=True)
class Heuristic:
    """`distance` is 0 where all `parts` of the goal hold. `landmarks` tells apart which of them do."""

    parts: list[Term]
    distance: Term
    landmarks: Term


def heuristic_for(system: System, goal: c.Expr, pinning: t.Substitution) -> Heuristic:
    """For a goal about winning, the conditions of the rules that win stand in."""
    try:
        condition = system.holds(build.either(*system.game.wins) if is_about_winning(goal) else goal)
    except TooLarge:
        condition = t.TRUE
    return heuristic(system, pinning(condition))


def heuristic(system: System, goal: Term) -> Heuristic:
    known = {*system.cells, *system.parameters}
    amounts = {system.cells[cell] for state in counters(system.game) for cell in state.cells}

    @cache
    def gap(term: Term, wanted: bool) -> Term:
        if term.op == "not":
            return gap(term.args[0], not wanted)
        if term.op in ("and", "or"):
            gaps = [gap(arg, wanted) for arg in term.args]
            if (term.op == "and") == wanted:
                return t.arithmetic("/", t.add(gaps, constant=len(gaps) - 1), t.const(len(gaps)))
            while len(gaps) > 1:
                gaps = [*gaps[2:], t.least(*gaps[:2])]
            return gaps[0]
        unmet = t.const(_UNMET)
        # Space 7 is no nearer to space 8 than space 70 is.
        is_amount = term.op == "eq" and wanted and any(x.op == "add" or x in amounts for x in term.args)
        if term.op == "le" or is_amount:
            a, b = term.args
            apart = t.greatest(t.add([a, b], [1, -1]), t.add([a, b], [-1, 1]))
            step = max(1, _UNMET // (2 * (apart.high + 1)))
            unmet = t.add([apart], [step], _UNMET // 2)
        return t.ite(term, t.FALSE, unmet) if wanted else t.ite(term, unmet, t.FALSE)

    parts = [part for part in t.conjuncts(goal) if is_small(part, known)]
    means = [part for part in t.conjuncts(needs(system, t.and_(*parts))) if is_small(part, known)]
    distance = t.add([gap(part, True) for part in (*parts, *means)], [*[16] * len(parts), *[1] * len(means)])
    return Heuristic(parts, distance, t.add(parts, [pow(3, n, 1 << 40) for n in range(len(parts))]))
