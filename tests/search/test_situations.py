"""Reaching what the hints name, under settings that allow it."""

from random import Random

from inline import game
from ruleslawyer.bench import Bench
from ruleslawyer.checks import playtest
from ruleslawyer.checks.visits import line_to
from ruleslawyer.execute.python.replay import end_of
from ruleslawyer.parameters.venues import plain_settings


def test_a_situation_is_sought_under_the_few_settings_that_allow_it():
    text = """
        option a: 1..6
        option b: 1..6
        state n: 0..50 = 0
        action up when n < 50:
            n += 1
        hint visit a == 5 and b == 2 and n == 40 by n
    """
    bench = Bench(game(text).game)
    line = line_to(bench, bench.game.hints[0], playtest.Tester(bench, (), (), Random(0)), 1)
    assert line.settings == (5, 2)
    assert end_of(bench.world(line.settings), line)[-1] == 40


def test_plain_settings_vary_the_team_and_leave_variants_off():
    text = "option plays[1..3]: bool\noption hard: bool\nassume count(plays[n] for n in 1..3) == 1\n"
    setups = Bench(game(text).game).setups
    found = {plain_settings(setups, {}, Random(seed)) for seed in range(20)}
    assert found == {(True, False, False, False), (False, True, False, False), (False, False, True, False)}
