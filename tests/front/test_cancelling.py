"""Rules that cancel other rules."""

import pytest

from inline import answered, checked, game
from ruleslawyer import RulesError

CURSE = """
enum Hero = ida, jon, kai
state got[Hero]: 0..9 = 0
ruling might(h: Hero): 0..9
rule usual: might(h) = 3
rule curse overrides usual: might(h) = 1
rule shield cancels curse(x) when x != ida
rule rust cancels shield(x) when x == kai
action fight:
    for h in Hero:
        got[h] = might(h)
"""


def holds(rules, condition):
    return answered(rules, f"possible {condition}").answer == "yes"


def dead(rules):
    return [finding.rules[0] for finding in checked(rules).findings if finding.kind == "dead"]


def test_what_was_overridden_applies_again_unless_the_canceller_is_cancelled():
    assert holds(CURSE, "got[ida] == 1 and got[jon] == 3 and got[kai] == 1")
    assert dead(CURSE) == []


def test_a_chain_of_overrides_passes_through_a_cancelled_rule():
    assert holds(CURSE + "rule giant overrides curse: might(h) = 7 when h == jon", "got[jon] == 7")


def test_a_rule_that_is_always_cancelled_is_dead_and_so_is_one_with_nothing_to_cancel():
    more = """
rule bonus: might(h) += 1 when h == ida
rule no_bonus cancels bonus
rule idle cancels bonus(h) when h == jon
"""
    assert dead(CURSE + more) == ["bonus", "idle"]


def test_reactions_and_endings():
    rules = """
        state day: 0..3 = 0
        state hurt: 0..3 = 0
        event dusk
        rule wolves on dusk: hurt += 1
        rule fire cancels wolves when day == 2
        action wait:
            day += 1
            do dusk
        rule late: lose when day >= 2
        rule grace cancels late when day <= 3 and hurt < 3
        rule dawn: win when day == 3
    """
    assert holds(rules, "won and hurt == 2")


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("rule a cancels b\nrule b cancels a", "cancel one another in a circle"),
        ("rule a cancels curs", "Did you mean `curse`?"),
        ("rule end: win when false\nrule a cancels curse, end", "not a rule of the same"),
        ("rule a cancels curse(x, y)", "has 1 parameter"),
    ],
)
def test_refusals(more, expected):
    with pytest.raises(RulesError) as error:
        game(CURSE + more)
    assert expected in str(error.value)


def test_no_rule_cancels_anything_while_another_when_meets_a_fault():
    rules = """
state zero: 0..1 = 0
event dusk
rule howl on dusk: pass
rule hush cancels howl
rule prowl on dusk when 1 / zero == 1: pass
action wait: do dusk
"""
    assert sorted(dead(rules)) == ["howl", "hush", "prowl"]
