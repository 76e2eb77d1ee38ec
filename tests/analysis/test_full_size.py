"""Questions about games that are too large to play out."""

import pytest

from inline import AT_FULL_SIZE, answered, game
from ruleslawyer import RulesError
from ruleslawyer.bench import Bench
from ruleslawyer.budget import Budget
from ruleslawyer.parameters.classes import classes

MARKET = """
    clock day: 0..60 = 0
    state gold[1..8]: 0..30 = {1: 30, else: 0}
    state burnt: bool = false
    action give(a: 1..8, b: 1..8) when a != b and gold[a] > 0 and not burnt and day < 60:
        gold[a] -= 1
        gold[b] += 1
        day += 1
    action burn when not burnt and gold[8] < 3:
        burnt = true
    rule paid: win when gold[8] == 3
"""


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("possible won", "yes"),
        ("always sum(gold[p] for p in 1..8) == 30", "yes"),
        ("always gold[2] < 5", "no"),
        ("highest gold[8]", "3"),
        ("doomed burnt", "yes"),
        ("doomed gold[2] == 1", "no"),
        ("guaranteed won", "yes"),
        ("chance gold[8] == 4", "0"),
        ("terminates", "yes"),
    ],
)
def test_answer(question, expected):
    assert answered(MARKET, question, AT_FULL_SIZE).answer == expected


def test_going_in_circles_does_not_terminate():
    assert answered(MARKET.replace("day += 1", "pass"), "terminates", AT_FULL_SIZE).answer == "no"


def test_starts_are_counted_without_listing_them():
    text = "state at[1..20]: 0..9\nassume at[1] != at[2]\n"
    assert answered(text, "setups at[3] > 4").answer == str(90 * 5 * 10**17)


FAULTY = """
    state x: 1..3? = none
    state y: 0..2 = 0
    const toll[0..2] = {1: 4}
    ruling fee: 0..9
    ruling fine: 0..9
    rule low: fee = 1 when y == 0
    rule high: fee = 2 when y < 2
    rule late: fine = 1 when y == 2
"""


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("x > 1", "`x` is none"),
        ("toll[y] > 1", "the table `toll` has no entry"),
        ("toll[y + 3 - y * y] > 1", "is out of range"),
        ("6 / y > 1", "the divisor `y` is zero"),
        ("max(n for n in 0..2 if n < y) > 1", "has nothing to look at"),
        ("fee > 1", "the rules give `fee` two values"),
        ("fine > 1", "no rule decides `fine`"),
    ],
)
def test_a_fault_in_the_question_is_an_error_that_names_its_cause(condition, cause):
    with pytest.raises(RulesError, match=f"cannot be answered: .*{cause}"):
        answered(FAULTY, f"possible {condition}")


def test_the_table_of_an_answer_that_depends_is_condensed():
    answer = answered("option a: 1..4\noption b: bool\nstate x: 0..9 = a if b else a\n", "possible x > 1")
    assert {row.answer: row.settings for row in answer.table} == {
        "no": {"a": ("1",)},
        "yes": {"a": ("2", "3", "4")},
    }


def test_settings_that_do_not_exist_are_not_left_open_when_the_budget_ends():
    setups = Bench(
        game("option a: bool\noption b: bool\nassume not a and not b\nstate x: bool\n").game
    ).setups
    budget = Budget(100)

    def settle(_, settings):
        budget.left = 0
        return dict(enumerate(settings)), "yes"

    assert list(classes(setups, settle, budget)) == [({0: False, 1: False}, "yes")]


def test_a_fault_in_a_doomed_condition_does_not_cut_the_winning_play_short():
    text = """
        state stage: 0..4 = 0
        const lost_at[0..4] = {0: false, 1: true, 3: true, 4: false}
        action slip when stage == 0:
            stage = 1
        action climb when stage in {0, 2, 3}:
            stage = max(2, stage + 1)
        rule top: win when stage == 4
    """
    with pytest.raises(RulesError, match="cannot be answered"):
        answered(text, "doomed lost_at[stage]", ("z3",))


def test_a_line_through_a_very_long_loop_is_given_without_a_second_opinion():
    text = """
        state steps: 0..400 = 0
        action run:
            while steps < 400:
                roll stride: 1..2
                steps = min(400, steps + (1 if stride > 0 else 0))
    """
    answer = answered(text, "possible steps == 400", AT_FULL_SIZE)
    assert answer.answer == "yes" and not any("confirmed" in note for note in answer.notes)
