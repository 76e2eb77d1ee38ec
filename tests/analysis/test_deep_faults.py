"""Faults that random play does not meet, and suspicions of them."""

import pytest

from inline import AT_FULL_SIZE, checked, cleared, faults

# The gate opens only after a long run of right answers, which nothing but the hint's measure shows.
GATE = """
    state answers: 0..40 = 0
    state hall: 0..6 = 0
    state at: 0..25 = 0
    state gold: 0..9 = 1
    action answer(n: 0..9) when answers < 40 and hall == 0:
        answers = answers + 1 if n == answers * 7 % 10 else 0
    action enter when answers == 40 and hall == 0:
        roll door: 1..6
        hall = door
    action walk(to: 0..25) when hall > 0 and abs(to - at) == 1 and at < 25:
        at = to
    rule out: win when at == 25 and hall != 4
    hint visit hall == 1 by answers
"""
ALTAR = """
    event pray
    action kneel when hall == 4 and at == 25:
        do pray
    rule tithe on pray:
        gold = 0
    rule gift on pray:
        gold = 2
"""


@pytest.mark.parametrize(("more", "fault"), [("", "stuck"), (ALTAR, "order:tithe:gift")])
def test_a_fault_is_hunted_from_a_visit_with_another_roll(more, fault):
    result = checked(GATE + more, ("search",), only=lambda check: fault.startswith(check.kind))
    assert faults(result) == [fault]
    assert {finding.evidence for finding in result.findings} == {"played"}


# No engine can prove that the tally is even: the loop is too long to write out.
TALLY = """
    state tally: 0..999 = 0
    state rounds: 0..400 = 0
    state spare: 0..1 = 0
    action count_up when rounds == 0:
        while rounds < 400:
            rounds += 1
            tally = (tally + 2) % 1000
    action share when rounds == 400:
        spare = 1 + tally % 2
"""


def suspicions(result):
    return [finding for finding in result.findings if finding.evidence == "position"]


def test_a_position_that_the_hints_allow_is_a_suspicion():
    result = checked(TALLY + "    hint always tally <= 800\n", ("z3",))
    assert [found.rules for found in suspicions(result)] == [("share",)]


@pytest.mark.parametrize("hint", ["", "    hint always tally % 2 == 0\n"], ids=["no hint", "ruled out"])
def test_a_position_that_no_hint_allows_is_no_suspicion_and_no_pass(hint):
    result = checked(TALLY + hint, ("z3",))
    assert not suspicions(result)
    assert ("range", ("share",)) in [(check.kind, check.rules) for check in result.undecided]


def test_a_claim_is_suspected_only_with_a_move_that_breaks_it():
    text = TALLY.replace("1 + tally % 2", "tally % 2") + "    rule none_spare: always spare == 0\n"
    [suspicion] = suspicions(checked(text, ("z3",)))
    assert [step.action for step in suspicion.line.steps] == ["share"]
    assert "spare" not in suspicion.line.start
    assert not suspicions(
        checked(TALLY.replace("1 + tally", "tally") + "    rule even: always tally % 2 == 0\n", ("z3",))
    )


@pytest.mark.parametrize(("last", "ends"), [(0, True), (7, False)])
def test_a_loop_along_arrows_is_settled_however_often_it_is_called(last, ends):
    arrows = ", ".join(f"{n}: {n - 1}" for n in range(2, 40))
    text = f"""
        const arrow[1..39] = {{1: {last}, {arrows}}}
        state full[0..39]: bool
        event advance(s: 1..39):
            var goal: 0..39 = arrow[s]
            while goal > 0 and full[goal]:
                goal = arrow[goal]
            full[s] = false
            full[goal] = true
        action march:
            for s in 1..39:
                if full[s]:
                    do advance(s)
    """
    assert ("loop:advance" in cleared(checked(text, AT_FULL_SIZE))) == ends


def test_a_hopeless_hint_leads_past_the_positions_in_which_the_game_is_already_lost():
    text = """
        state at: 0..9 = 0
        state has_key: bool = true
        action walk when at < 9:
            at += 1
        action drop_key when has_key:
            has_key = false
        rule door: win when at == 9 and has_key
        rule seen: lose when not has_key and at < 5
        hint hopeless not has_key
    """
    [lock] = checked(text, AT_FULL_SIZE, only=lambda check: check.kind == "softlock").findings
    assert [step.action for step in lock.line.steps][-6:] == ["walk"] * 5 + ["drop_key"]
