"""The library leaves its caller's process as it found it."""

import gc
import sys
from contextlib import suppress

import pytest
import z3

import inline
import ruleslawyer
from front.oversized import AT_THE_LIMITS
from ruleslawyer import limits
from ruleslawyer.prove import solver
from ruleslawyer.prove.smtlib import Integers
from ruleslawyer.stack import deep_stack

COUNTING = "state x: 0..9 = 0\naction go when x < 9: x += 1\nrule low: always x <= 9\n"


def state():
    z3_options = [z3.get_param(name) for name in ("rlimit", "timeout", "unsat_core", "model")]
    return sys.getrecursionlimit(), gc.get_threshold(), gc.isenabled(), gc.get_freeze_count(), z3_options


@pytest.fixture(autouse=True)
def own_settings():
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(500)
    z3.set_param(rlimit=987_654_321, timeout=123_456)
    before = state()
    yield
    after = state()
    sys.setrecursionlimit(limit)
    z3.reset_params()
    assert after == before


def test_z3_in_the_callers_process():
    assert inline.checked(COUNTING, ("z3",)).cleared
    assert inline.answered(COUNTING, "always x < 10", ("z3",)).answer == "yes"


def test_a_refusal():
    with suppress(ruleslawyer.RulesError):
        inline.game("def d = missing")


@pytest.mark.parametrize("name", ["elif", "else", "calls", "rules of an event"])
def test_a_game_at_the_limits_reaches_the_workers(name):
    rules = inline.game(AT_THE_LIMITS[name])
    assert ruleslawyer.ask(rules, "possible x == 1").answer == "yes"


def test_a_game_at_the_limits_is_checked():
    assert not ruleslawyer.check(inline.game(AT_THE_LIMITS["elif"])).undecided
    assert not inline.checked(AT_THE_LIMITS["elif"]).undecided


def test_calls_in_two_threads_may_end_in_either_order():
    first, second = deep_stack(), deep_stack()
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        assert sys.getrecursionlimit() == limits.STACK


def test_z3_forgets_an_earlier_error():
    session = solver._Session(Integers())
    with pytest.raises(z3.Z3Exception):
        session._ask("(assert missing)")
    assert session._ask("(check-sat)").strip() == "sat"
