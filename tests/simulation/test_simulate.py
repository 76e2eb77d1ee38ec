"""`simulate`, against figures that can be worked out by hand."""

from pathlib import Path

import pytest

from inline import checked, game
from ruleslawyer import RulesError
from ruleslawyer.schedule.effort import Effort
from ruleslawyer.simulation.plan import planned
from ruleslawyer.simulation.run import simulate

NOUGHTS = (Path(__file__).parents[2] / "benchmarks" / "games" / "tic_tac_toe.rules").read_text("utf-8")
GUESS = """
    type Player = 1..2
    seats p in Player
    state prize: 0..4 = 0
    {secret}
    rule hide on setup:
        roll r: 1..4
        prize = r
    action guess(box: 1..4) by 1:
        if box == prize:
            win for 1
        win for 2
"""
RACE = """
    option faces: 2..3
    enum Runner = ann, bo
    state pace[Runner]: 0..3 = 0
    action race:
        for r in Runner:
            roll thrown: 1..6
            pace[r] = thrown % faces
        select first in Runner:
            highest pace[first]
        if first == ann:
            win
        lose
    action give_up:
        lose
"""


def simulated(text, **wishes):
    rules = game(text)
    return simulate(planned(rules.game, rules.names, **wishes), Effort(workers=0, scale=0.1))


def is_near(rate, share):
    return abs(rate.share - share) < rate.high - rate.low < 0.15


def test_random_noughts_and_crosses_has_its_known_rates_and_repeats():
    done = simulated(NOUGHTS, players="random", plays=4000)
    first, second = done.seats.values()
    assert is_near(first, 737 / 1260) and is_near(second, 121 / 420)
    assert (done.lengths[0].shortest, done.lengths[0].longest) == (5, 9)
    assert simulated(NOUGHTS, players="random", plays=4000).lengths == done.lengths


def test_tree_search_beats_random_play_from_the_weaker_seat():
    weaker = list(planned((rules := game(NOUGHTS)).game, rules.names).seats)[1]
    assert simulated(NOUGHTS, players={"": "random", weaker: "mcts"}, plays=100).seats[weaker].low > 0.7


@pytest.mark.parametrize("player", ["greedy", "mcts"])
def test_no_player_peeks(player):
    hidden = simulated(GUESS.format(secret="secret prize"), players=player, plays=400, playouts=20)
    shown = simulated(GUESS.format(secret=""), players=player, plays=20, playouts=20)
    assert is_near(hidden.seats["1"], 1 / 4) and shown.seats["1"].share == 1


def test_it_counts_faults_settings_teams_and_worthless_moves():
    done = simulated(RACE, players="random", plays=3000, teams={"ann ahead": "pace[ann] > pace[bo]"})
    [fault] = done.faults
    assert fault.number in {finding.number for finding in checked(RACE).findings}
    assert is_near(fault.rate, (1 / 2 + 1 / 3) / 4) and fault.line.steps[-1].action == "race"
    two, three = done.by_setting
    assert is_near(two.teams["ann ahead"], 1 / 8) and is_near(three.teams["ann ahead"], 1 / 6)
    assert [x.rule for x in done.options if x.worth == "never worth taking"] == ["give_up"]


@pytest.mark.parametrize(
    ("wishes", "cause"),
    [({"players": "clever"}, "no player"), ({"players": {9: "mcts"}}, "no seat"), ({"plays": 0}, "no whole")],
)
def test_a_wish_that_makes_no_sense_is_refused(wishes, cause):
    with pytest.raises(RulesError, match=cause):
        simulated(NOUGHTS, **wishes)
