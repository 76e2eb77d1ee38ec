"""The outline of a condition."""

from itertools import product
from random import Random

from ruleslawyer.search.outline import outline
from ruleslawyer.symbolic import terms as t


def test_an_outline_never_rules_out_what_its_condition_allows():
    cells = [t.variable(f"x{n}", range(3)) for n in range(3)]
    argument, roll = t.variable("a", range(3)), t.variable("o", range(3))
    rng, variables, stricter = Random(1), [*cells, argument, roll], 0

    def condition(depth):
        if not depth:
            return rng.choice([t.eq, t.le, t.lt])(rng.choice(variables), rng.choice([*variables, t.TRUE]))
        a, b, c = (condition(depth - 1) for _ in range(3))
        return rng.choice(
            [t.and_(a, b), t.or_(a, b), t.not_(t.or_(a, b)), t.ite(a, b, c), t.not_(t.ite(a, b, c))]
        )

    for _ in range(40):
        weaker = outline(whole := condition(3), cells, [argument])
        assert set(t.variables(weaker)) <= set(cells)
        stricter += weaker is not t.TRUE
        for row in product(range(3), repeat=len(variables)):
            value = t.Valuation(dict(zip(variables, row, strict=True)))
            assert value(weaker) >= value(whole)
    assert stricter > 10
