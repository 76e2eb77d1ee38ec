"""What counts as a finding, and what a finding tells."""

import pytest

from inline import AT_FULL_SIZE, BRIEF, checked, cleared, faults
from ruleslawyer import RulesError
from ruleslawyer.schedule.effort import LEVELS

KEY = """
    state at: 0..30 = 0
    state key: 0..31 = 5
    state dropped: bool = false
    state noise[1..12]: 0..9 = 0
    action walk(to: 0..30) when abs(to - at) == 1:
        at = to
    action shout(n: 1..12, v: 0..9):
        noise[n] = v
    action take when key == at and not dropped:
        key = 31
    action throw_in_well when key == 31 and at == 9:
        key = 9
        dropped = true
    rule door: win when key == 31 and at == 12
"""


def test_a_soft_lock_at_full_size_is_played_proved_and_explained():
    [lock] = checked(KEY, AT_FULL_SIZE, scale=LEVELS["quick"]).findings
    assert (lock.kind, lock.rules, lock.evidence) == ("softlock", ("throw_in_well",), "played")
    assert [step.action for step in lock.line.steps].count("shout") == 0
    assert "dropped" in lock.message and not lock.notes


def test_running_out_of_time_is_no_soft_lock():
    result = checked("""
        clock day: 0..3 = 0
        state done: 0..2 = 0
        action work:
            done += 1
            day += 1
        action rest:
            day += 1
        rule late: lose when day == 3
        rule finished overrides late: win when done == 2
    """)
    assert faults(result) == [] and "softlock" in cleared(result)


def test_a_deal_that_cannot_be_won_is_blamed_on_the_set_up():
    result = checked("""
        state keys: 0..1 = 0
        state open: bool = false
        rule deal on setup:
            roll r: 0..1
            keys = r
        action try_door:
            open = keys == 1
        rule out: win when open
    """)
    assert faults(result) == ["softlock:setup"]


def test_two_ties_in_one_action_are_two_findings_with_different_numbers():
    result = checked("""
        state x: 0..2 = 0
        action pick:
            select a in 0..2
            select b in 0..2
            x = min(a, b)
    """)
    assert faults(result) == ["tie:pick", "tie:pick"]
    assert len({finding.number for finding in result.findings}) == 2


def test_a_number_survives_edits_elsewhere():
    text = "state x: 0..2 = 0\naction up:\n    x += 1\n"
    edited = "state y: 0..1 = 0\naction flip:\n    y = 1 - y\n" + text.replace("x += 1", "y = 0\n    x += 2")
    assert checked(text).findings[0].number == checked(edited).findings[0].number


def test_a_finding_names_only_the_settings_that_it_needs():
    [finding] = checked("""
        option hard: bool
        option colour: 1..3
        state x: 0..2 = 0
        state shown: 0..3 = 0
        action up when x == 0:
            shown = colour
            x += 3 if hard else 1
    """).findings
    assert finding.needs == {"hard": "true"}


def test_orders_that_differ_only_in_their_odds_differ():
    result = checked("""
        state x: 0..1 = 0
        event dawn
        action wake:
            do dawn
        rule fair on dawn:
            roll r: 0..1
            x = r
        rule loaded on dawn:
            roll r: 1..3
            x = 1 if r == 1 else 0
    """)
    assert faults(result) == ["order:fair:loaded"] and "chance" in result.findings[0].message


def test_a_fault_in_a_guard_closes_only_that_move():
    result = checked("""
        const cost[1..3] = {1: 1, 3: 1}
        state bought: 0..3 = 0
        action buy(n: 1..3) when cost[n] == 1:
            bought = n
        ask third: possible bought == 3 expect "yes"
    """)
    assert faults(result) == ["gap:buy"] and result.expectations[0].as_expected


def test_the_inner_of_two_loops_is_the_one_blamed():
    result = checked("""
        state n: 0..2 = 0
        action go when n == 0:
            while n < 2:
                n += 1
                var face: 0..2 = 0
                while face < 2:
                    roll r: 1..2
                    face = r
    """)
    [note] = result.findings
    assert (note.kind, note.line_number) == ("unbounded", 7) and result.exit_status == 0


def test_thousands_of_settings_are_not_thousands_of_runs():
    options = "".join(f"option o{n}: bool\n" for n in range(14))
    result = checked(options + "state x: 0..1 = 0\naction go when o0 and o1 and x == 0:\n    x += 1\n")
    [entry] = [entry for entry in result.cleared if entry.kind == "range"]
    assert entry.reason == "All 4 positions were played."


def test_a_rule_that_looks_dead_behind_a_fault_says_so():
    result = checked("""
        state x: 0..1 = 0
        action jump when x == 0:
            x += 2
        action land when x == 1:
            x = 0
    """)
    [dead] = [finding for finding in result.findings if finding.kind == "dead"]
    assert "hide" in dead.notes[0]


def test_only_the_assumptions_that_clash_are_named():
    with pytest.raises(RulesError) as refusal:
        checked("option n: 1..9\nstate a: 0..9\nassume a > n\nassume a != 3\nassume n > 8\n")
    assert [problem.span.line for problem in refusal.value.problems] == [3, 5]


def test_a_result_names_the_assumptions_that_it_uses_and_no_others():
    result = checked("""
        assumed "The purse holds two."
        state gold: 0..2 = 0
        assumed "Nobody uses this."
        const spare = 4
        card "Work"
        action work:
            gold += 1
    """)
    assert result.assumptions == result.findings[0].assumptions == ("The purse holds two.",)


def test_a_saved_question_that_an_erratum_rules_out_is_not_asked():
    text = """
        reading side = left, right
        state x: bool = false
        erratum settle "It is the left.":
            assume side == left
        ask q with side = right: possible x expect "yes"
    """
    assert checked(text).exit_status == 1
    assert [answer.answer for answer in checked(text, errata=["settle"]).expectations] == ["not asked"]


TWO_CARDS = """
    reading near = same_space, next_door
    reading close = same_space, next_door
    reading spare = this, that
    state hits: 0..1 = 0
    action shoot when close == next_door:
        hits = 1
"""
ALIKE = "(near == next_door) == (close == next_door)"


@pytest.mark.parametrize("engines", [("exhaustive",), ("search",), ("z3",)])
@pytest.mark.parametrize(
    ("assumption", "found"),
    [
        (ALIKE, ["wording:close", "wording:near"]),
        (f"{ALIKE} or (spare == this and spare == that)", ["wording:close", "wording:near"]),
        ("near == same_space or close == same_space", ["wording:close"]),
    ],
)
def test_readings_that_can_only_change_together_are_compared_together(assumption, found, engines):
    text = f"{TWO_CARDS}    assume {assumption}\n"
    assert faults(checked(text, engines, lambda check: check.kind == "wording", BRIEF)) == found


@pytest.mark.parametrize("engines", [("exhaustive",), ("z3",)])
def test_a_rule_that_only_an_assumption_uses_is_not_dead(engines):
    text = """
        state purse: 0..9
        ruling most: 0..9
        rule poor: most = 3
        assume purse <= most
    """
    result = checked(text, engines)
    assert not result.findings and "dead:poor" in cleared(result)


def test_a_long_tie_says_how_many_more_are_tied():
    [tie] = checked("""
        state at: 0..6 = 0
        action go when at == 0:
            select n in 1..6
            at = n
        rule there: win when at > 0
    """).findings
    assert tie.title.endswith("1, 2, 3 or one of 3 more?") and "1, 2, 3, 4, 5 and 6 tied" in tie.message


@pytest.mark.parametrize(
    ("table", "entry", "key"),
    [
        ("const toll[Hero] = {ann: 1}", "toll[h]", "bo"),
        ("const toll[Hero, 1..2] = {ann: {2: 1}}", "toll[h, 2]", "bo, 2"),
    ],
)
def test_a_gap_in_a_table_names_the_missing_entry(table, entry, key):
    [gap] = checked(f"""
        enum Hero = ann, bo
        {table}
        state paid: 0..1 = 0
        action pay(h: Hero) when paid == 0:
            paid = {entry}
        rule through: win when paid == 1
    """).findings
    assert gap.message == f"The table `toll` has no entry for {key}."
