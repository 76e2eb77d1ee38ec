"""Kinds of game on which a verdict is easy to get wrong. Each engine has to get them right by itself."""

import pytest

from inline import answered, checked, cleared, faults

ALONE = pytest.mark.parametrize("engines", [("exhaustive",), ("z3",)], ids=" ".join)
DAWN = """
state pot: 0..3 = 0
state bonus: bool = false
state slept: bool = false
event dawn
action sleep when not slept:
    slept = true
    do dawn
"""


@ALONE
def test_an_order_that_only_a_third_rule_brings_about_is_found(engines):
    rules = """
rule collect on dawn: bonus = pot == 3
rule tax on dawn: pot += 1
rule toll on dawn: pot += 1
rule tithe on dawn: pot += 1
"""
    found = faults(checked(DAWN + rules, engines))
    assert found == ["order:collect:tax", "order:collect:tithe", "order:collect:toll"]


@ALONE
def test_an_order_that_after_forbids_is_not_tried(engines):
    rules = """
rule collect on dawn before toll: bonus = pot == 2
rule tax on dawn: pot += 1
rule toll on dawn after tax: pot += 1
"""
    result = checked(DAWN + rules, engines)
    assert not faults(result) and "order:collect:tax" in cleared(result)


def test_a_difference_that_a_later_rule_wipes_out_is_no_fault():
    rules = """
rule one on dawn: pot = 1
rule two on dawn: pot = 2
rule empty on dawn after one, two: pot = 0
"""
    result = checked(DAWN + rules)
    assert not faults(result) and "order:one:two" in cleared(result)


@pytest.mark.parametrize(
    ("body", "wanted"),
    [("gold[h] = 1", []), ("gold[h] = 1 if gold[7] == 1 and h == 3 else 2", ["order:pay"])],
)
def test_a_long_unordered_loop_is_settled(body, wanted):
    text = f"""
    state gold[1..30]: 0..2 = 0
    action pay when gold[1] == 0:
        gold[7] = 1
        for h in 1..30 unordered:
            {body}
    """
    result = checked(text)
    assert faults(result) == wanted and not result.undecided


@pytest.mark.parametrize(
    ("loop", "kind"),
    [
        ("while pile > 0: pile += 1", "loop"),
        ("while pile != 0: pile += 1", "loop"),
        ("while left > 0: pile -= 1", "loop"),
        ("while left > 0: do grow", "loop"),
        ("while pile < 10: pile += 1", "range"),
        ("while left > 0: do spend", "range"),
    ],
)
def test_a_pile_that_overflows_is_a_loop_only_if_nothing_would_end_it(loop, kind):
    text = f"""
    state pile: 0..5 = 1
    state left: 0..9 = 9
    event grow:
        roll r: 1..2
        pile += r
    event spend:
        left -= 1
        pile += 1
    action go:
        {loop}
    """
    result = checked(text, ("exhaustive",))
    assert [finding.kind for finding in result.findings if finding.kind != "unbounded"] == [kind]
    assert kind == "range" or "loop:go" not in cleared(checked(text, ("z3",)))


@ALONE
def test_a_choice_whose_filter_rules_none_out_can_have_no_candidate(engines):
    text = """
    state turn: 0..2 = 0
    action hunt:
        choose s in 1..2? where s != none and s == turn
    """
    assert faults(checked(text, engines)) == ["gap:hunt"]


@pytest.mark.parametrize("fact", ["hint always", "rule cap: always"])
def test_a_fact_that_holds_only_after_the_set_up_hides_nothing_in_it(fact):
    text = f"""
    option purse: 0..9
    state bank: 0..8 = 0
    rule pay on setup: bank = 8 - purse
    {fact} purse <= 8
    action idle: pass
    """
    assert faults(checked(text, ("z3",))) == ["range:pay"]


@pytest.mark.parametrize("hint", ["always torch <= 5", "always lit or torch + 1 < 7", "hopeless torch > 0"])
def test_a_hint_that_faults_changes_no_answer(hint):
    text = f"""
    state torch: 0..7? = 1
    state lit: bool = false
    hint {hint}
    action drop: torch = none
    """
    assert answered(text, "possible torch == none", ("z3",)).answer == "yes"


@pytest.mark.parametrize(
    ("declared", "die", "chance"),
    [
        ("type Other = black", "Other", "2/3"),
        ("def best(big: bool) = black if big else 1..2", "best(true)", "2/3"),
        ("die more = black, 0", "more", "1/2"),
        ("const both = {black, 0}", "both", "1/2"),
        ("const zone = {5..6, 6..7}", "zone", "1/3"),
    ],
)
def test_a_die_keeps_its_weights_under_any_name(declared, die, chance):
    text = f"""
    die black = 6, 6, 8
    {declared}
    state x: 0..8 = 0
    rule throw on setup:
        roll r: highest 1 of {die}
        x = r
    """
    assert answered(text, "chance x == 6").answer == chance


def test_a_win_that_is_always_overridden_still_asks_for_a_win():
    text = """
    state lit: bool = false
    event dawn
    rule triumph on dawn: win
    rule curfew overrides triumph on dawn: lit = true
    action wait when not lit: do dawn
    """
    assert faults(checked(text)) == ["stuck", "unwinnable"]


def test_braces_in_a_die_line_keep_the_weight_of_an_overlap():
    text = "die d = {1..2, 1..3}\nstate x: 0..3 = 0\nask q: chance x == 1 after:\n    roll r: d\n    x = r\n"
    assert answered(text, "q").answer == "2/5"


def test_readings_do_not_differ_in_how_play_fails_to_go_on():
    text = "reading p = u, v\nstate x: 0..1 = 0\naction a:\n    if p == u: x = 2\n    while true: pass\n"
    assert faults(checked(text)) == ["loop:a", "range:a"]
