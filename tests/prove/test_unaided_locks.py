"""Soft-locks and settings without a win, in games that have no hints."""

from itertools import islice
from random import Random

import pytest

from inline import AT_FULL_SIZE, answered, checked, faults, game
from random_games.generator import random_game
from ruleslawyer.analysis.cases import Case
from ruleslawyer.analysis.ceilings import Ceilings
from ruleslawyer.analysis.culprits import Culprits
from ruleslawyer.analysis.softlocks import prove_lock
from ruleslawyer.analysis.suspects import suspects
from ruleslawyer.bench import Bench
from ruleslawyer.bounds.horizon import Horizon, rows_of, set_up
from ruleslawyer.bounds.precisions import ladder
from ruleslawyer.bounds.slicing import influences
from ruleslawyer.bounds.statements import Interpreter, Precision
from ruleslawyer.budget import Budget
from ruleslawyer.execute.python.deciders import Dice
from ruleslawyer.execute.python.replay import end_of
from ruleslawyer.execute.trace import SETUP, Trace, Turn
from ruleslawyer.model import build
from ruleslawyer.model import code as c

FERRY = """
    option rowers: 1..3
    clock day: 1..9 = 1
    state ticket: bool = true
    state across: bool = false
    state songs: 0..50 = 0
    state stroke: 0..2 = 0
    def pull = 2 * rowers + stroke
    action sing when songs < 50:
        songs += 1
    action practise:
        stroke = min(2, stroke + 1)
    action burn when ticket:
        ticket = false
    action rest when day < 9:
        day += 1
    action cross when ticket and pull >= 5:
        across = true
    rule home: win when across
    rule late: lose when day == 9
"""

# Each coin is fine to spend, as long as three are left. No bound on one cell shows that.
TOLL = """
    state found[1..4]: bool = false
    state coins: 0..4 = 0
    state paid: bool = false
    action find(n: 1..4) when not found[n]:
        found[n] = true
        coins += 1
    action drink when coins > 0:
        coins -= 1
    action pay when coins >= 3:
        paid = true
    action wait:
        pass
    rule through: win when paid
"""


def test_a_lock_and_a_hopeless_setting_are_both_found():
    result = checked(FERRY, AT_FULL_SIZE)
    assert faults(result) == ["softlock:burn", "unwinnable"]
    [lock] = [finding for finding in result.findings if finding.kind == "softlock"]
    assert lock.needs["rowers"] != "1" and "never again so that “ticket” applies" in lock.account.problem


def test_a_question_gets_the_amount_that_falls_short():
    rules = game(FERRY).game
    assert "`pull` reaches at most 4 against 5" in Ceilings(Bench(rules), 1).rule_out({0: 1})
    assert not Ceilings(Bench(rules), 1).rule_out({0: 2})
    assert answered(FERRY.replace("1..3", "1..1"), "possible won", AT_FULL_SIZE).answer == "no"


def test_running_out_of_time_is_no_lock():
    text = (
        FERRY.replace("1..3", "2..3").replace("ticket = false", "pass").replace("ticket and", "day < 3 and")
    )
    assert faults(checked(text, AT_FULL_SIZE)) == []


def test_the_move_to_blame_may_come_before_the_bounds_can_tell():
    moves = [(0, (1,)), (0, (2,)), (1, ()), (1, ()), (0, (3,)), (0, (4,))]
    rules = game(TOLL).game
    trace = Trace((), rules.blank, tuple(map(Turn, [SETUP, *moves])))
    assert Culprits(Bench(rules), [], 2, ()).along(trace).finding.rules == ("drink",)


def test_the_slice_leaves_out_what_cannot_affect_a_win():
    rules = game(FERRY).game
    assert {x.name for x in influences(rules, rules.won)} >= {"across", "ticket", "stroke"}
    assert "songs" not in {x.name for x in influences(rules, rules.won)}


@pytest.mark.parametrize("seed", range(25))
def test_the_bounds_hold_every_position_of_random_play(seed):
    assert_bounds_hold(game(random_game(seed)).game, Random(seed))


def assert_bounds_hold(rules, rng):
    bench = Bench(rules)
    if not (found := bench.any_world(rng)):
        return
    world, start = found
    positions = []
    for _ in range(20):
        position = world.play(start, SETUP, Dice(rng))
        for _ in range(40):
            if position is None:
                break
            positions.append(position)
            if world.status(position) != c.PLAYING or not (moves := world.moves(position)):
                break
            position = world.play(position, rng.choice(moves), Dice(rng))
    everything = frozenset(rules.states)
    for precision in (Precision(everything, (), 1, 2), *ladder(rules, rules.won, False)):
        interpreter = Interpreter(rules, Budget(10**8), False, precision)
        horizon = Horizon(interpreter, build.FALSE)
        assert horizon.excludes_goal(set_up(interpreter, dict(enumerate(world.settings))))
        for position in set(positions):
            rows = rows_of(interpreter, position, world.settings)
            part = horizon.parts[tuple(rows[n][place] for n, place in precision.controls)]
            assert all(
                x & y for row, held in zip(rows, part, strict=True) for x, y in zip(row, held, strict=True)
            )


def test_a_lock_from_the_last_check_is_proved_again():
    rules = game(FERRY).game
    trace = Trace((2,), rules.blank, (Turn(SETUP), Turn((2, ()))))
    [found] = prove_lock(trace, [], 1, Bench(rules), is_short=True)
    assert found.finding.rules == ("burn",)


def test_only_the_open_settings_that_bounds_rule_out_get_a_no():
    rules = game(FERRY).game
    cases = Ceilings(Bench(rules), 1).applied([{}], [Case({})], ())
    assert {case.cube[0]: case.answer for case in cases} == {1: "no", 2: "unknown", 3: "unknown"}


def test_where_time_never_runs_out_an_early_suspect_has_used_everything_up():
    bench = Bench(
        game("""
    state at: 0..9 = 0
    state opened[0..9, 1..4]: bool = false
    state sealed: bool = true
    action walk(to: 0..9) when abs(to - at) == 1:
        at = to
    action open(chest: 1..4) when not opened[at, chest]:
        opened[at, chest] = true
    rule out: win when not sealed
    """).game
    )
    ends = (end_of(bench.world(x.settings), x) for x in islice(suspects(bench, [], None, 0, 0.1), 6))
    chests = [n for n, cell in enumerate(bench.game.cells) if "opened" in cell.name]
    assert any(all(end[n] for n in chests) for end in ends)
