"""Flows mean what they say from top to bottom."""

import pytest

from inline import answered, checked, faults, game
from ruleslawyer import RulesError
from ruleslawyer.model.analysis import effects

ENDS = (("highest", 0), ("lowest", 999999))
LOG = "state log: 0..999999 = 0\nevent note(n: 0..9):\n    log = 10 * log + n\nstart main\n"


def only_log(text):
    """The digits noted by the one way to play the game."""
    answers = {
        answered(LOG + text, f"{end} (log if main == none else {other})").answer for end, other in ENDS
    }
    assert len(answers) == 1
    return answers.pop()


@pytest.mark.parametrize(
    ("text", "log"),
    [
        ("flow main:\n for n in 1..3:\n  if n != 2:\n   step a\n  do note(n)\n do note(9)", "1239"),
        ("flow main:\n for n in 1..2:\n  for m in n..2:\n   step a:\n    do note(n + m)", "234"),
        ("flow main:\n var n: 0..3 = 0\n step a while n < 3:\n  n += 1\n  do note(n)", "123"),
        ("flow main:\n do sub(1)\n do sub(2)\n do note(9)\n"
         "flow sub(n: 1..2):\n do note(n)\n if n == 1:\n  done\n step a\n do note(n)", "1229"),
        ("flow main:\n let k = log + 4\n step a:\n  do note(k % 10)\n  step b\n"
         "  if log < 9:\n   again\n do note(1)", "441"),
        ("event e:\n start x(1)\n start y\n do note(3)\nflow x(n: 1..2):\n step a\n do note(n)\n"
         "flow y:\n step b\n do note(2)\nflow main:\n do e\n do note(4)", "3214"),
    ],
)  # fmt: skip
def test_a_flow_runs_in_the_order_written(text, log):
    assert only_log(text) == log


def test_a_value_that_is_no_longer_needed_adds_no_positions():
    text = "state x: 0..1 = 0\nstart main\nflow main:\n roll r: 1..6\n step a\n x = r / 6\n step b"
    assert answered(text, "setups true", ("exhaustive",)).answer == "6"
    assert "all 10 positions" in answered(text, "chance false").reason


def test_findings_name_the_move_and_its_words():
    text = """
        state gold: 0..1 = 1
        start main
        card "Tax"
        flow main:
            says "Pay two gold."
            step pay:
                gold -= 2
    """
    [finding] = checked(text).findings
    assert (finding.kind, finding.rules, finding.cards) == ("range", ("pay",), ("Tax",))
    assert finding.citations[0].says == "Pay two gold."


def test_beginning_a_flow_twice_is_a_gap():
    [finding] = checked("action ring:\n start alarm\nflow alarm:\n step answer").findings
    assert finding.kind == "gap" and "under way already" in finding.title


def test_a_loop_that_may_never_reach_a_step_is_found():
    text = "option open: bool\nstart main\nflow main:\n while true:\n  if open:\n   step a"
    assert faults(checked(text)) == ["loop:main"]


def test_a_kept_secret_stays_secret():
    text = """
        seats p in 1..2
        state bag[1..2]: 0..1 = 1
        secret bag
        state sum: 0..9 = 0
        start main
        flow main:
            draw hidden from bag
            roll open: 1..2
            step a by 1
            sum = hidden + open
    """
    assert {state.name for state in game(text).game.secrets} == {"bag", "main.hidden"}


def test_old_files_keep_the_new_words_as_names():
    text = """
        enum Word = flow, again
        state step: Word = flow
        state start[1..2]: bool = false
        state done: 0..1 = 0
        action by when done == 0:
            step = again
            start[1] = true
            if start[1]: done += 1
    """
    assert answered(text, "possible step == again and done == 1").answer == "yes"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("action a:\n step b", "only in a flow"),
        ("flow f:\n again", "inside none"),
        ("flow f:\n step a\n do f", "reaches itself"),
        ("flow f:\n step a\n step a", "two steps"),
        ("flow f:\n step a\nflow g:\n step a", "declared twice"),
        ("flow f:\n step a\naction b:\n do f", "only a flow can wait"),
        ("flow f:\n for n in 1..2 unordered:\n  step a", "unordered"),
        ("flow f:\n step a\nstart f\nstart f", "one flow"),
        ("flow f:\n step a\naction b when f.c == 1:\n pass", "no parameter or step"),
        ("start nothing", "not declared"),
    ],
)
def test_a_misuse_is_refused_with_its_cause(text, cause):
    with pytest.raises(RulesError, match=cause):
        game(text)


SPENDING = "state gold: 0..2 = 2\nstart main\n"


def test_a_proof_knows_the_condition_that_led_to_a_step():
    text = SPENDING + "flow main:\n if gold > 0:\n  step spend: gold -= 1\n win"
    facts = game(text).game.invariants
    assert any(state.name == "gold" for fact in facts for state in effects(fact).reads)
    assert faults(checked(text, ("z3",))) == []


@pytest.mark.parametrize(
    "text",
    [
        "flow main:\n if gold > 0:\n  step spend: gold -= 1\n win\naction rob when gold > 0: gold = 0",
        "flow main:\n if gold > 0:\n  step rob: gold = 0\n  step spend: gold -= 1\n win",
        "flow main:\n if gold > 0:\n  do thief\n  step spend: gold -= 1\n win\n"
        "flow thief:\n step lurk\n step rob: gold = 0",
        "flow main:\n if gold > 0:\n  step spend:\n   gold -= 1\n   again\n win",
    ],
)
def test_a_condition_that_may_have_lapsed_is_not_relied_on(text):
    assert "range:spend" in faults(checked(SPENDING + text, ("z3",)))
