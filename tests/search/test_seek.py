"""Finding deep wins, with hints and without."""

import pytest

from inline import answered
from ruleslawyer.execute.python.replay import end_of
from ruleslawyer.execute.trace import SETUP, Trace, Turn
from ruleslawyer.model import code as c
from ruleslawyer.search.detours import without_detours
from search_games import CLIMB, DOORS, POST, TOWER, searched

SEARCH = ("search",)


@pytest.mark.parametrize("text", [POST, DOORS, TOWER], ids=["post", "doors", "tower"])
def test_a_deep_win_needs_no_hints(text):
    _, _, line = searched(text, 200_000)
    assert len(line.turns) > 40


@pytest.mark.parametrize("seed", range(3))
def test_the_beam_gets_past_nights_and_throws_luckily(seed):
    _, _, line = searched(CLIMB, 60_000, seed)
    assert line


def test_a_seed_repeats_its_search():
    assert searched(CLIMB, 60_000, 1)[2] == searched(CLIMB, 60_000, 1)[2]


def test_a_failed_search_keeps_the_best_position_of_each_day():
    _, result, line = searched(CLIMB.replace("summit = 6", "summit = -1").replace("== summit", "< 0"), 30_000)
    assert line is None
    assert list(result.best)[:3] == [(1,), (2,), (3,)]


def test_a_failed_search_is_no_answer_and_says_what_is_unmet(monkeypatch):
    monkeypatch.setattr("ruleslawyer.analysis.reach._SEARCH_WORK", 1000)
    answer = answered(CLIMB.replace("day < 8", "day < 3"), "possible won", SEARCH)
    assert answer.answer == "unknown"
    assert [attempt.day for attempt in answer.attempts] == ["1", "2", "3"]
    assert answer.attempts[-1].unmet == ("height == 6",)


@pytest.mark.parametrize("hint", ["hint hopeless true", "hint progress 0 - n", "hint progress 1 / (n - n)"])
def test_a_bad_hint_changes_no_answer(hint):
    text = f"state n: 0..9 = 0\naction up when n < 9:\n    n += 1\nrule top: win when n == 5\n{hint}\n"
    assert answered(text, "possible won", ("search", "z3")).answer == "yes"
    assert answered(text, "possible n == 6", ("search", "z3")).answer == "no"


def test_detours_are_left_out():
    world, _, _ = searched(POST, 0)
    lift, drop = Turn((1, (0, 4))), Turn((2, (0, 4)))
    walk = [Turn((0, (0, space))) for space in range(21, 29)]
    dawdle = [Turn((0, (1, 19))), Turn((0, (1, 20)))]
    line = Trace(world.settings, world.game.blank, (Turn(SETUP), *dawdle, *walk, lift, drop, lift))
    [bag] = [n for n, cell in enumerate(world.game.cells) if cell.name == "bag[ann]"]
    short = without_detours(world, line, lambda position: position[bag] == 4)
    assert short.turns == (Turn(SETUP), *walk, lift)
    assert world.status(end_of(world, short)) == c.PLAYING
