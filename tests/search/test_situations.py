"""Reaching what the hints name, under settings that allow it."""

from random import Random

from inline import checked, game
from ruleslawyer.bench import Bench
from ruleslawyer.parameters.venues import plain_settings


def test_a_situation_is_sought_under_the_few_settings_that_allow_it():
    text = """
        option a: 1..6
        option b: 1..6
        state n: 0..50 = 0
        action up(key: 0..9) when n < 50:
            n = n + 1 if key == n * 7 % 10 else 0
        rule elsewhere: always not (a == 5 and b == 2 and n == 40)
        hint visit a == 5 and b == 2 and n == 40 by n
    """
    [found] = checked(text, ("search",), only=lambda check: check.kind == "violation").findings
    assert (found.evidence, found.needs) == ("played", {"a": "5", "b": "2"})
    assert len(found.line.steps) > 40


def test_plain_settings_vary_the_team_and_leave_variants_off():
    text = "option plays[1..3]: bool\noption hard: bool\nassume count(plays[n] for n in 1..3) == 1\n"
    setups = Bench(game(text).game).setups
    found = {plain_settings(setups, {}, Random(seed)) for seed in range(20)}
    assert found == {(True, False, False, False), (False, True, False, False), (False, False, True, False)}
