"""Exact odds on random graphs, against trying every policy with a dense solver."""

from fractions import Fraction
from itertools import product
from random import Random

import pytest

from ruleslawyer.budget import Budget
from ruleslawyer.execute.python.unfolding import Kind, Unfolding
from ruleslawyer.explore import odds, policies
from ruleslawyer.explore.equations import Chain, Equation
from ruleslawyer.explore.graph import reaching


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


@pytest.mark.parametrize("guessing", ["well", "at random", "not at all"])
def test_best_chances_are_those_of_the_best_policy_whatever_is_guessed(guessing, monkeypatch):
    rng, uncertain, guess = Random(4), 0, policies.PolicyIteration._guess
    if guessing == "at random":
        monkeypatch.setattr(
            policies.PolicyIteration,
            "_guess",
            lambda solver, exits: guess(solver, {n: rng.randrange(9) for n in exits}),
        )
    elif guessing == "not at all":
        monkeypatch.setattr(policies.PolicyIteration, "_guess", lambda solver, exits: None)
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
    chain = Chain({1: Equation(2, {2: 1}), 2: Equation(2, {1: 1})})
    assert chain.solve({1: 1}) == ({1: 2, 2: 1}, 3)
    assert chain.solve({1: 3, 2: 0}) == ({1: 2, 2: 1}, 1)


def layered_graph(rng, layers, size):
    """Every layer has the same edges inside it, and its own ways out into those before it."""
    pattern = []
    for _ in range(size):
        inside = rng.choices(range(size), k=rng.randint(1, 3))
        pattern.append((inside, rng.choice([0, 0, 1, 2]), rng.random() < 0.6))
    graph = graph_of([], {0: 1, 1: 2}, *([] for _ in range(layers * size)))
    for first in range(3, 3 + layers * size, size):
        for node, (inside, exits, is_roll) in enumerate(pattern, first):
            successors = [first + place for place in inside] + rng.choices(range(first), k=exits)
            graph.successors[node] = successors
            if is_roll:
                graph.weights[node] = list(range(1, len(successors) + 1))
    return graph


def assert_optimal(graph, chances):
    """No choice is better than these chances, and choices that keep them do lead to the target."""
    keeping = graph_of()
    keeping.successors = []
    for node, successors in enumerate(graph.successors):
        if weights := graph.weights.get(node):
            worth = sum(w * chances[next_] for w, next_ in zip(weights, successors, strict=True)) / sum(
                weights
            )
            keeping.successors.append(successors)
        else:
            worth = max((chances[next_] for next_ in successors), default=0)
            keeping.successors.append([next_ for next_ in successors if chances[next_] == worth])
        assert chances[node] == (1 if node == 0 else worth)
    assert reaching(keeping, [0]).keys() == {node for node, chance in enumerate(chances) if chance}


@pytest.mark.parametrize("is_forgetful", [False, True])
def test_components_of_one_shape_each_get_their_own_best_choices(is_forgetful, monkeypatch):
    if is_forgetful:
        monkeypatch.setattr(odds, "_KEPT_NODES", 10)
        monkeypatch.setattr(policies, "_KEPT_POLICIES", 1)
    rng = Random(5)
    for _ in range(100):
        graph = layered_graph(rng, layers=8, size=rng.randint(2, 25))
        assert_optimal(graph, best(graph))


def test_components_of_one_shape_share_an_elimination(monkeypatch):
    made = []
    monkeypatch.setattr(policies, "Chain", lambda equations: made.append(1) or Chain(equations))
    nodes = [[], [0]]
    for node in range(3, 43, 2):
        nodes += [{node + 1: 1, 1: 1}, {node: 1, node - 1: 2}]
    assert best(graph_of(*nodes))[-1] == Fraction(4, 5) ** 20
    assert len(made) == 1


def test_roots_get_the_chances_that_they_have_among_all():
    rng = Random(6)
    for _ in range(100):
        expected = best(graph := layered_graph(rng, layers=5, size=rng.randint(1, 10)))
        roots = rng.choices(range(len(expected)), k=3)
        chances = odds.best_chances(graph, [0], roots)
        assert [chances[root] for root in roots] == [expected[root] for root in roots]


def test_a_node_that_is_no_root_has_no_chance_to_misread():
    with pytest.raises(KeyError):
        odds.best_chances(graph_of([], [0], [2]), [0], [3])[2]


def test_play_ends_at_a_target_that_has_successors():
    graph = graph_of([], {0: 1, 1: 1})
    graph.successors[0] = [2]
    assert best(graph) == [1, 0, Fraction(1, 2)]
