"""Kept results of long folds must never go stale."""

from random import Random

from inline import game
from ruleslawyer.bench import Bench
from ruleslawyer.execute.python.memo import key_for

TEXT = """
    option bonus: 0..1
    state token[1..20]: 0..1 = 0
    state at: 1..20 = 1
    def near(s: 1..20) = sum(token[n] * abs(n - s) + bonus for n in 1..20 for side in bool)
    hint progress near(at) + near(21 - at)
"""


def test_results_follow_the_cells_the_arguments_and_the_settings():
    bench, rng = Bench(game(TEXT).game), Random(0)
    expr, state = bench.game.hints[0].expr, list(bench.game.blank)
    assert key_for(expr)
    functions = [bench.world((bonus,)).function(expr) for bonus in (0, 1)]
    for _ in range(1000):
        state[rng.choice([1, 10, 20])], state[21] = rng.randrange(2), rng.randint(1, 20)
        ways = sum(state[n] * (abs(n - state[21]) + abs(n - 21 + state[21])) for n in range(1, 21))
        assert [function(state) for function in functions] == [2 * ways, 2 * ways + 80]
