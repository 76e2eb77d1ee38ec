"""Components, reaching and forcing on random graphs, against their definitions."""

from random import Random
from types import SimpleNamespace

import pytest

from ruleslawyer.explore.graph import components, forcing, reaching


def random_graphs():
    rng = Random(1)
    for _ in range(300):
        size = rng.randint(1, 12)
        successors = [rng.choices(range(size), k=rng.randint(0, 3)) for _ in range(size)]
        weights = {node: [1] * len(row) for node, row in enumerate(successors) if row and rng.random() < 0.5}
        some = rng.sample(range(size), rng.randint(0, size))
        yield SimpleNamespace(successors=successors, weights=weights), some


def distances(graph, start, among):
    found = {start: 0}
    queue = [start]
    for node in queue:
        for next_ in graph.successors[node]:
            if next_ in among and next_ not in found:
                found[next_] = found[node] + 1
                queue.append(next_)
    return found


def assert_components(graph, parts, among):
    assert sorted(node for part in parts for node in part) == sorted(among)
    finished = set()
    for part in parts:
        finished.update(part)
        for node in part:
            assert set(part) <= distances(graph, node, among).keys() <= finished


def test_components_come_after_all_that_they_lead_to():
    for graph, some in random_graphs():
        for among in (range(len(graph.successors)), some):
            assert_components(graph, list(components(graph.successors, among)), among)


def test_components_are_only_those_that_a_root_leads_to():
    for graph, some in random_graphs():
        nodes, roots, without = range(len(graph.successors)), some[:2], some[2:4]
        among = {node for root in roots for node in distances(graph, root, set(nodes) - set(without))}
        assert_components(graph, list(components(graph.successors, nodes, roots, without)), among)


def test_reaching_gives_a_shortest_way():
    for graph, some in random_graphs():
        nodes, targets, nearest = range(len(graph.successors)), some[:2], {}
        for node in nodes:
            if ways := [far for end, far in distances(graph, node, nodes).items() if end in targets]:
                nearest[node] = min(ways)
        toward = reaching(graph, targets)
        assert toward.keys() == nearest.keys()
        for node in toward.keys() - targets:
            assert toward[node] in graph.successors[node]
            assert nearest[toward[node]] == nearest[node] - 1


@pytest.mark.parametrize("players_help", [True, False])
def test_forcing_is_the_least_fixed_point(players_help):
    for graph, some in random_graphs():
        forced = set(some[:3])
        for _ in graph.successors:
            for node, successors in enumerate(graph.successors):
                needs = all if (node in graph.weights) == players_help else any
                if successors and needs(next_ in forced for next_ in successors):
                    forced.add(node)
        assert forcing(graph, some[:3], players_help) == forced
