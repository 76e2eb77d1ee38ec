"""An outline of a condition allows all that the condition does."""

from random import Random

import pytest

from ruleslawyer.budget import Budget
from ruleslawyer.prove.solver import Refuted, Solver
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.abstraction import abstracted

CELLS = [t.variable(f"x{n}", range(-2, 6)) for n in range(5)]


def tangle(rng, rounds):
    """The cells after many guarded stores, and the condition that none left its bounds."""
    cells, path = list(CELLS), t.TRUE
    for _ in range(rounds):
        a, b, stored = rng.sample(range(len(cells)), 3)
        guard, value = t.lt(cells[a], cells[b]), t.add([cells[stored]], [1], rng.choice([-1, 1]))
        path = t.and_(path, t.implies(guard, t.within(value, range(-40, 40))))
        cells[stored] = t.ite(guard, t.narrow(value, -40, 39), cells[stored])
    return cells, path


@pytest.mark.parametrize("seed", range(10))
def test_no_outline_refutes_what_can_happen(seed):
    rng = Random(seed)
    cells, path = tangle(rng, 120)
    model = t.Valuation({cell: rng.randint(cell.low, cell.high) for cell in CELLS})
    conditions = [t.eq(term, t.const(model(term))) for term in (*CELLS, *cells, path)]
    outlines = abstracted(conditions, 20)
    assert outlines
    assert Solver(10**7, Budget(float("inf"))).model(*outlines)


def test_an_outline_refutes_what_its_top_rules_out():
    cells, path = tangle(Random(0), 300)
    guard = t.lt(cells[0], cells[1])
    outlines = abstracted([t.and_(guard, path), t.eq(cells[0], cells[1])], 5)
    assert t.size(outlines) < t.size([path]) / 2
    assert isinstance(Solver(10**7, Budget(float("inf"))).check(*outlines), Refuted)
