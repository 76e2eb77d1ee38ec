"""Exact odds on random graphs, against trying every policy with a dense solver."""

from fractions import Fraction
from itertools import product
from random import Random

import pytest

from ruleslawyer.budget import Budget
from ruleslawyer.execute.python.unfolding import Kind, Unfolding
from ruleslawyer.explore import odds
from ruleslawyer.explore.equations import Equation, solve


def graph_of(*nodes):
    """A list is a choice among nodes, and a dict a roll: the weight of each node. Node 0 is the target."""
    graph = Unfolding(None, Budget(0))
    for options in ([], *nodes):
        node = graph.add(Kind.CHANCE if isinstance(options, dict) else Kind.CHOICE)
        graph.successors[node] = list(options)
        if isinstance(options, dict):
            graph.weights[node] = list(options.values())
    return graph


def random_graph(rng):
    size = rng.randint(3, 9)
    graph = graph_of([], *([] for _ in range(size - 2)))
    for node in range(2, size):
        if rng.random() < 0.6:
            graph.successors[node] = rng.choices(range(size), k=rng.randint(2, 4))
            graph.weights[node] = [rng.randint(1, 6) for _ in graph.successors[node]]
        else:
            graph.successors[node] = rng.choices(range(1, size), k=rng.randint(1, 3))
    return graph


def under(graph, policy):
    """The chances of reaching node 0 with fixed choices, by Gauss-Jordan elimination."""
    size = len(graph.kinds)
    links = [
        [(policy[n], 1)] if n in policy else list(zip(successors, graph.weights.get(n, ()), strict=True))
        for n, successors in enumerate(graph.successors)
    ]
    hopeful = {0}
    for _ in range(size):
        hopeful |= {n for n in range(size) if any(next_ in hopeful for next_, _ in links[n])}
    rows = [[Fraction(n == m) for m in range(size)] + [Fraction(n == 0)] for n in range(size)]
    for n in hopeful:
        for next_, weight in links[n]:
            rows[n][next_] -= Fraction(weight, sum(w for _, w in links[n]))
    for n in range(size):
        pivot = rows[n] = [x / rows[n][n] for x in rows[n]]
        for m, row in enumerate(rows):
            if m != n and row[n]:
                rows[m] = [x - row[n] * y for x, y in zip(row, pivot, strict=True)]
    return [row[-1] for row in rows]


def by_every_policy(graph):
    choices = {n: set(s) for n, s in enumerate(graph.successors) if s and n not in graph.weights}
    results = [under(graph, dict(zip(choices, picks, strict=True))) for picks in product(*choices.values())]
    return [max(chances) for chances in zip(*results, strict=True)]


def best(graph):
    chances = odds.best_chances(graph, [0])
    return [chances[node] for node in range(len(graph.kinds))]


@pytest.mark.parametrize("guessing", ["well", "at random"])
def test_best_chances_are_those_of_the_best_policy_whatever_is_guessed(guessing, monkeypatch):
    rng, uncertain = Random(4), 0
    if guessing == "at random":
        monkeypatch.setattr(
            odds._Cycle, "_guess", lambda c: {n: rng.choice([*o]) for n, o in c.options.items()}
        )
    for _ in range(150):
        expected = by_every_policy(graph := random_graph(rng))
        assert best(graph) == expected, (graph.successors, graph.weights)
        uncertain += any(0 < chance < 1 for chance in expected)
    assert uncertain > 50


def test_a_gain_too_small_for_floating_point_is_taken():
    vast = 10**40
    graph = graph_of([], [3, 4], {0: vast, 1: vast, 2: 1}, {0: vast + 1, 1: vast, 2: 1})
    assert best(graph)[2] == Fraction(vast + 1, 2 * vast + 1)


def test_chances_too_small_for_floating_point_are_exact():
    vast = 10**400
    graph = graph_of([], [2, 3, 4], {0: 1, 1: vast, 2: 1}, {0: 2, 1: vast, 2: 1})
    assert best(graph)[2] == Fraction(2, vast + 2)


def test_a_long_walk_has_the_gamblers_odds():
    """Two steps in three go towards node 0, and node `length` is ruin."""
    length = 300
    graph = graph_of(*({n - 1: 2, n + 1: 1} for n in range(1, length)), [])
    assert best(graph) == [Fraction(2**length - 2**n, 2**length - 1) for n in range(length + 1)]


def test_outcomes_of_a_roll_that_is_repeated_add_up():
    graph = graph_of([], {0: 1, 1: 3, 2: 2})
    graph.outcomes = {"hit": 0, "miss": 1}
    assert odds.outcome_odds(graph, 2, graph.outcomes) == {"hit": Fraction(1, 4), "miss": Fraction(3, 4)}


def test_solutions_share_their_least_denominator():
    assert solve({1: Equation(2, 1, {2: 1}), 2: Equation(2, 0, {1: 1})}) == ({1: 2, 2: 1}, 3)
