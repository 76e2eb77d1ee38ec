"""Both engines share what the front end lowers, so comparing them cannot check it. Arithmetic does."""

import pytest

from ruleslawyer import api
from ruleslawyer.analysis.ask import ask
from ruleslawyer.schedule.effort import Effort


def answer(rules, question):
    return ask(api.typed(rules, question), Effort(workers=0, engines=("exhaustive",))).answer


@pytest.mark.parametrize(
    ("roll", "result", "chance"),
    [
        ("skewed", "r == 1", "1/2"),
        ("highest 2 of 1..6", "r == 6", "11/36"),
        ("lowest 2 of 1..6", "r == 6", "1/36"),
        ("highest 2 of -2..-1", "r == -2", "1/4"),
        ("sum 2 of 1..6", "r == 7", "1/6"),
        ("highest 0 of 1..6", "r == 0", "1"),
        ("3 of skewed", "r[1] == 2", "3/8"),
        ("2 of skewed", "r[2] == 0 and r[r[0]] == 1", "1/4"),
    ],
)
def test_odds_of_a_pool(load, roll, result, chance):
    text = f"die skewed = 0, 1, 1, 3\nrule a on setup:\n roll r: {roll}\n if {result}: win"
    assert answer(load(text), "chance won") == chance


def test_an_override_reaches_through_a_rule_that_does_not_apply(load):
    text = """ruling toll: 0..9
rule base: toll = 1
rule middle overrides base: toll = 2 when false
rule top overrides middle: toll = 3
rule tip: toll += 4
rule rebate: toll -= 1 when false"""
    assert answer(load(text), "highest toll") == "7"


def test_rules_run_in_file_order_as_far_as_after_and_before_allow(load):
    rules = {"a on setup after c": 1, "b on setup": 2, "c on setup": 3, "d on setup before b": 4}
    text = "".join(f"rule {head}: log = 10 * log + {digit}\n" for head, digit in rules.items())
    assert answer(load(text + "state log: 0..9999 = 0"), "highest log") == "3142"


def test_a_later_amendment_replaces_what_an_earlier_one_added(load):
    blocks = "".join(f"amend:\n state x: 0..2 = {n}\n hint progress x\n" for n in (1, 2))
    game = load(blocks).game
    assert game.states[-1].start == (2,) and len(game.hints) == 2
