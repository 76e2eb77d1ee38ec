"""What a search aims for besides the goal's own guards: gates, counts of facts, aids and deeds."""

from random import Random

import pytest

from inline import game
from ruleslawyer.bench import Bench
from ruleslawyer.explain.narration import phrase
from ruleslawyer.search.directed import Directed
from ruleslawyer.search.guide import Guide

KEEP = """
game "The keep"
board Road = {1: {2, 6}, 2: {3}, 3: {4}, 4: {5}}
enum Errand = eggs, wood, wool
enum Stage = open, taken, done
die d6 = 1..6
clock hour: 0..90 = 0
state at: Road = 1
state stage[Errand]: Stage = open
state has_pass: bool = false
state sword: 0..1 = 0
state throw: 0..12 = 0
state luck: 0..3 = 0
state slain: bool = false
action walk(to: Road) when to in Road.neighbours[at] and (to != 4 or has_pass):
    at = to
    hour += 1
action accept(e: Errand) when stage[e] == open and at == 6 and hour > 40:
    stage[e] = taken
action finish(e: Errand) when stage[e] == taken and at == 3:
    stage[e] = done
action get_pass when at == 2 and count(stage[e] == done for e in Errand) >= 2:
    has_pass = true
action forge when at == 6 and has_pass and sword == 0:
    sword += 1
action punch when at == 5:
    roll r: d6
    throw = r
action swing when at == 5 and sword > 0:
    roll r: d6
    throw = 2 * r
action pray when at == 5 and luck < 3:
    luck += 1
action strike when at == 5:
    if throw + luck >= 14:
        slain = true
    throw = 0
rule victory overrides late: win when slain
rule late: lose when hour == 90
"""


@pytest.fixture(scope="module")
def aimed():
    bench = Bench(game(KEEP).game)
    with bench.arena(Guide(bench.game.won), 2, Random(0)) as arena:
        directed, root = Directed(arena, bench.operators), arena.plant((), bench.start(bench.world(())))
        directed.aim(bench.operators.condition(bench.game.won), [root], ())
        landmarks, atoms = directed._landmarks, directed._regression.atoms
        directed.by_rules([root], 1.5)
        return bench, landmarks, atoms, arena.take_found()


def said(aimed, landmarks):
    return {phrase(aimed[0].system(), one.holds) for one in landmarks}


def test_a_gate_halfway_along_a_walk_is_planned_for(aimed):
    assert "has_pass == true" in said(aimed, aimed[1].every)


def test_a_count_of_facts_is_planned_fact_by_fact(aimed):
    assert {"stage[eggs] == done", "stage[wool] == done"} <= said(aimed, aimed[1].every)


def test_what_allows_a_better_throw_is_an_aid(aimed):
    assert "sword == 1" in said(aimed, aimed[1].aids)


def test_what_is_done_for_good_is_a_deed_and_a_throw_is_none(aimed):
    atoms = aimed[2]
    names = {atoms.cells[count].name for count, _ in atoms.deeds if count in atoms.cells}
    assert "has_pass" in names
    assert not names & {"throw", "at", "hour"}


def test_the_keep_is_won(aimed):
    assert len(aimed[3].turns) > 50
