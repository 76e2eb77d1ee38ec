"""Finding deep wins, with hints and without."""

import pytest

from inline import answered
from search_games import CLIMB, DOORS, POST, TOWER

SEARCH = ("search",)


def won(text, scale=0.09, seed=0):
    """Below a scale of 0.1, a question gets one round of search."""
    return answered(text, "possible won", SEARCH, scale, seed)


@pytest.mark.parametrize("text", [POST, DOORS, TOWER], ids=["post", "doors", "tower"])
def test_a_deep_win_needs_no_hints(text):
    answer = won(text, 1)
    assert answer.answer == "yes" and len(answer.line.steps) > 40


@pytest.mark.parametrize("seed", range(3))
def test_the_beam_gets_past_nights_and_throws_luckily(seed):
    assert won(CLIMB, seed=seed).answer == "yes"


def test_a_seed_repeats_its_search():
    assert won(CLIMB, seed=1).line == won(CLIMB, seed=1).line is not None


def test_a_failed_search_keeps_the_best_position_of_each_day():
    answer = won(CLIMB.replace("summit = 6", "summit = 8").replace("day < 8", "day < 7"))
    assert answer.line is None
    assert [attempt.day for attempt in answer.attempts][:3] == ["1", "2", "3"]


def test_a_failed_search_is_no_answer_and_says_what_is_unmet():
    answer = won(CLIMB.replace("day < 8", "day < 3"))
    assert answer.answer == "unknown"
    assert [attempt.day for attempt in answer.attempts] == ["1", "2", "3"]
    assert answer.attempts[-1].unmet == ("height == 6",)


@pytest.mark.parametrize("hint", ["hint hopeless true", "hint progress 0 - n", "hint progress 1 / (n - n)"])
def test_a_bad_hint_changes_no_answer(hint):
    text = f"state n: 0..9 = 0\naction up when n < 9:\n    n += 1\nrule top: win when n == 5\n{hint}\n"
    assert answered(text, "possible won", ("search", "z3")).answer == "yes"
    assert answered(text, "possible n == 6", ("search", "z3")).answer == "no"
