"""Facts that nobody has stated: what they clear, what they must not clear, and what questions gain."""

import pytest

from inline import AT_FULL_SIZE, checked, cleared, game
from ruleslawyer.analysis.ask import ask
from ruleslawyer.analysis.inferring import guesser_for, infer
from ruleslawyer.analysis.verdicts import Learnt, Never
from ruleslawyer.api import typed
from ruleslawyer.bench import Bench
from ruleslawyer.explain import reasons
from ruleslawyer.prove.inference import Inference
from ruleslawyer.prove.prover import Prover
from ruleslawyer.prove.targets import targets
from ruleslawyer.schedule.effort import Effort

DECK = """
    enum Card = copper, silver, gold
    state deck[Card]: 0..5 = 5
    state discards[Card]: 0..5 = 0
    state held: Card? = none
    state padding[1..200]: bool = false
    action take when held == none and any(deck[c] > 0 for c in Card):
        draw c from deck
        held = c
    action drop when held != none:
        discards[held] += 1
        held = none
    action dig when held == none:
        while held == none and any(deck[c] > 0 for c in Card):
            draw c from deck
            if c == gold:
                held = c
            else:
                discards[c] += 1
    action reshuffle:
        for c in Card:
            deck[c] += discards[c]
            discards[c] = 0
"""
# Random play never finds the combination, so every sample speaks for a fact that the rest breaks.
SECRET = """
    state code: 0..6 = 0
    action dial(n: 0..99) when code < 6:
        code = code + 1 if n == 7 * code + 3 else 0
"""


def ranges_left(text):
    bench = Bench(game(text).game)
    checks = [check for check in bench.game.checks if check.kind == "range"]
    never = {x.check for x in infer(checks, [], Learnt(), 1, bench) if isinstance(x, Never)}
    return {bench.game.sites[check.site].rules[0] for check in checks if check not in never}


def test_cards_are_conserved_through_hands_and_loops_in_a_large_game():
    assert ranges_left(DECK) == set()


def test_a_card_that_no_sample_takes_from_its_pile_still_counts_towards_a_score():
    text = """
    enum Card = copper, tin, silver, gold
    const worth[Card] = {copper: 1, tin: 2, silver: 3, gold: 5}
    state deck[Card]: 0..3 = 3
    state spare: Card? = none
    state held: Card? = none
    state score: 0..33 = 0
    rule deal on setup:
        draw c from deck
        spare = c
    action take when held == none and any(deck[c] > 0 for c in Card):
        draw c from deck
        held = c
    action peek when held == none and spare != none and (spare != gold or code == 6):
        held = spare
        spare = none
    action cash when held != none:
        score += worth[held]
        held = none
    """
    assert ranges_left(SECRET + text) == set()
    assert ranges_left(SECRET + text.replace("0..33", "0..32")) == {"cash"}


@pytest.mark.parametrize(
    "forgery",
    [
        "held = gold",
        "while deck[gold] < 5:\n            deck[gold] += 1",
        "while deck[gold] < 5:\n            deck[gold] += 1\n            if code == 6:\n                win",
        "while held == none:\n            held = gold",
    ],
)
def test_a_sum_that_an_unseen_move_raises_is_not_proved(forgery):
    """The samples are from the game without the forgery."""
    action = "    action forge when code == 6:\n        "
    guesser = guesser_for(Bench(game(f"{DECK}{SECRET}{action}pass\n").game), (), 1)
    for depth in (0.1, 1):
        system = Bench(game(f"{DECK}{SECRET}{action}{forgery}\n").game).system(depth)
        [check] = [
            x
            for x in system.game.checks
            if x.kind == "range" and system.game.sites[x.site].rules == ("drop",)
        ]
        assert not Inference(Prover(system, 1), guesser).rules_out(targets(system, check))


def test_a_fact_is_carried_through_a_long_loop_only_if_every_round_keeps_it():
    text = """
        state open: bool = false
        state key: 1..3? = none
        state laps: 0..900 = 0
        state used: 0..3 = 0
        action run when laps == 0:
            while laps < 900:
                laps += 1
                open = laps % 3 > 0
                key = laps % 3 if open else none
        action unlock when not open:
            open = true
            key = 1
        action use when open:
            used = 3 + (1 if key == none else 0)
    """
    assert "use" not in ranges_left(text)
    rare = "open = laps % 3 > 0\n                key = laps % 3 if open else none"
    assert "use" in ranges_left(text.replace(rare, rare + "\n                open = open or laps == 900"))


def test_what_a_round_can_add_bounds_a_score():
    text = """
        state round: 0..40 = 0
        state score: 0..240 = 0
        action throw when round < 40:
            roll r: 1..6
            score += r
            round += 1
    """
    assert ranges_left(text) == set()
    assert ranges_left(text.replace("240", "239")) == {"throw"}


def test_a_position_that_the_file_says_nothing_about_is_no_suspicion():
    text = """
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
    plain = checked(text, ("z3",))
    assert not plain.findings
    assert ("range", ("share",)) in [(check.kind, check.rules) for check in plain.undecided]
    hinted = checked(text + "    hint always tally <= 999 - rounds + rounds * rounds\n", ("z3",))
    assert [(found.rules, found.evidence) for found in hinted.findings] == [(("share",), "position")]


def test_a_game_in_which_every_play_wins_has_no_soft_lock():
    text = """
        state steps: 0..9 = 0
        action go(far: bool):
            steps = min(9, steps + (2 if far else 1))
        rule home: win when steps == 9
    """
    assert "softlock" in cleared(checked(text, AT_FULL_SIZE))
    assert "softlock" not in cleared(
        checked(text.replace("(2 if far else 1)", "(2 if far else 0)"), AT_FULL_SIZE)
    )


def test_an_open_extreme_gives_its_best_line_and_its_bound():
    text = """
        state round: 0..30 = 0
        state seed: 0..100002 = 1
        state score: 0..999 = 0
        action sow(n: 1..3) when round < 30:
            round += 1
            seed = (seed * seed + n) % 100003
            score += seed % 7
    """
    answer = ask(typed(game(text), "highest score"), Effort(workers=0, engines=AT_FULL_SIZE, scale=0.09))
    assert answer.answer == "unknown"
    assert answer.line
    assert answer.reason.startswith("The best line so far reaches")


def test_a_win_under_some_settings_is_said_first():
    assert reasons.partly_settled("possible", True, "yes", False).startswith("A win was found")
