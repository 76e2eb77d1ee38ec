"""Landmarks by regression, and the faults that they lead to without a hint."""

from inline import checked, game
from ruleslawyer.analysis.playtest import playtest
from ruleslawyer.analysis.reach import Reach
from ruleslawyer.analysis.verdicts import Found
from ruleslawyer.bench import Bench
from ruleslawyer.explain.narration import phrase
from ruleslawyer.search.atoms import UP, Atoms
from ruleslawyer.search.regression import Regression
from ruleslawyer.search.statistics import Statistics

VAULT = """
game "The vault"
board Field = squares(9, 9)
clock hour: 0..60 = 0
state at: Field = 0
state has_key: bool = false
state has_lamp: bool = false
state vault_open: bool = false
state looted: bool = false
state prayed: bool = false
state mood[1..8]: 0..9 = 0
action walk(to: Field) when to in Field.neighbours[at]:
    at = to
    hour += 1
action fidget(n: 1..8, m: 0..9) when mood[n] != m:
    mood[n] = m
    hour += 1
action take_key when at == 80 and not has_key:
    has_key = true
action take_lamp when at == 8 and has_key and not has_lamp:
    has_lamp = true
action pray when at == 8 and not prayed:
    prayed = true
action unlock when at == 72 and has_lamp and not vault_open:
    vault_open = true
action loot when at == 73 and vault_open:
    looted = true
rule rich overrides late: win when looted
rule late: lose when hour == 60
"""


def regression(text):
    bench = Bench(game(text).game)
    world = bench.world(())
    start = world.play(bench.game.blank, (-1, ()), None)
    atoms = Atoms(bench.operators, Statistics(bench.system(), [(start, ())] * 2))
    return bench, Regression(atoms, {}, {})


def test_the_landmarks_go_back_through_every_guard():
    bench, made = regression(VAULT)
    landmarks = made.landmarks(bench.operators.condition(bench.game.won))
    said = {phrase(bench.system(), one.holds) for one in landmarks.every}
    assert {"vault_open == true", "has_lamp == true", "has_key == true", "at == 80"} <= said
    assert not any("mood" in one or "prayed" in one for one in said)


def test_the_clock_that_loses_is_a_danger():
    bench, made = regression(VAULT)
    dangers = made.dangers(bench.operators.condition(bench.game.losses[0]))
    assert {made.atoms.cells[cell].name: way for cell, way in dangers.items()} == {"hour": UP}


def test_a_fault_at_the_end_of_the_chain_is_played():
    text = VAULT.replace("    looted = true", "    looted = true\n    mood[1] += 10")
    findings = checked(text, ("search",), scale=0.25).findings
    assert [(one.kind, one.evidence) for one in findings] == [("range", "played")]
    assert len(findings[0].line.steps) > 40


def test_a_variation_on_a_win_meets_the_fault_that_the_win_avoids():
    text = VAULT.replace(
        "    looted = true", "    looted = true\n    mood[1] = 0 if prayed else mood[1] - 10"
    )
    bench = Bench(game(text.replace("win when looted", "win when looted and prayed")).game)
    [win] = [case.line for case in Reach(bench, ["search"], 1).cases(bench.game.won, [{}])]
    faults = [check for check in bench.game.checks if check.kind == "range"]
    found = [one for one in playtest(faults, [], [win], 0, 0.3, bench) if isinstance(one, Found)]
    assert {one.finding.rules[0] for one in found} == {"loot"}
