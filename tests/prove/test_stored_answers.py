"""Stored answers and shared terms save time, and change nothing else."""

import gc
import json
import subprocess
import sys
import weakref

import pytest

import inline
from ruleslawyer.budget import Budget
from ruleslawyer.prove import candidates, solver
from ruleslawyer.prove.houdini import invariants
from ruleslawyer.prove.prover import Prover
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.fingerprint import fingerprint
from ruleslawyer.symbolic.steps import System

GAME = """
state x: 0..20 = 0
state y: 0..20 = 9
action give when y > 0:
    x += 1
    y -= 1
hint always x + y == 9
hint always x <= 9
hint always x <= 3
"""


def questions():
    x, y = t.variable("x", range(50)), t.variable("y", range(-5, 50))
    low, high, product = t.le(x, t.const(3)), t.le(t.const(7), x), t.arithmetic("*", x, y)
    return [[low, t.lt(y, x), high], [high, t.lt(y, t.const(0))], [t.eq(product, t.const(391))], [low, high]]


def transcript(asked, store):
    budget = Budget(10**9)
    one, told = solver.Solver(10**6, budget, store), []
    for conditions in asked:
        answer = one.check(*conditions)
        told.append((answer.core if isinstance(answer, solver.Refuted) else answer.given, budget.left))
    return told


@pytest.mark.parametrize("stored", range(5))
def test_a_store_changes_neither_answers_nor_costs(stored):
    asked, store = questions(), {}
    transcript(asked[:stored], store)
    assert transcript(asked, json.loads(json.dumps(store))) == transcript(asked, None)


def test_a_warm_run_starts_no_session(monkeypatch):
    def run():
        system = System(inline.game(GAME).game, 3000)
        prover = Prover(system, 1, store=store)
        prover.allow(6)
        proved = invariants(prover, candidates.stated(system))
        return len(proved), fingerprint(proved), prover.budget.left

    store = {}
    cold = run()
    monkeypatch.setattr(solver, "_Session", None)
    assert run() == cold
    assert cold[0] == 2


def test_another_process_has_the_same_fingerprint():
    code = (
        "from ruleslawyer.symbolic import terms as t, fingerprint as f\n"
        "print(f.fingerprint([t.add([t.variable('x', range(9)), t.variable('y', (1, 4))], [2, -1], 5)]))"
    )
    here = t.add([t.variable("x", range(9)), t.variable("y", (1, 4))], [2, -1], 5)
    there = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert there.stdout.strip() == fingerprint([here])


def test_different_terms_have_different_fingerprints():
    members = [range(3), (0, 1, 2), (0, 2), range(4), range(1, 4)]
    terms = [t.variable(name, some) for name in "xy" for some in members]
    for a in terms[:4]:
        terms += [
            t.add([a], [2]),
            t.add([a], [2], 1),
            t.narrow(a, 1, 2),
            t.le(a, terms[9]),
            t.le(terms[9], a),
        ]
    assert len({fingerprint([term]) for term in terms}) == len(set(terms))


def test_a_long_chain_of_terms_is_freed():
    term = t.variable("unused", range(9))
    first = weakref.ref(term)
    for n in range(50_000):
        term = t.add([term], [-1], n)
    gc.disable()
    try:
        del term
        assert first() is None
    finally:
        gc.enable()
