"""Graphs of play. A graph maps each node to its Step."""

from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple


class Step(NamedTuple):
    """Where play may go next. `odds` has one chance a successor, or is None if the players pick.

    `owner` is the seat that picks, if any. `sight` is who sees something here (None for all), and what.
    """

    successors: tuple = ()
    odds: tuple | None = None
    notes: frozenset = frozenset()
    owner: object = None
    sight: tuple | None = None


def reach(roots, successors):
    seen = set(roots)
    waiting = list(seen)
    while waiting:
        for node in successors(waiting.pop()):
            if node not in seen:
                seen.add(node)
                waiting.append(node)
    return seen


def explore(roots, step):
    graph, waiting = {}, list(roots)
    while waiting:
        node = waiting.pop()
        if node not in graph:
            graph[node] = step(node)
            waiting += graph[node].successors
    return graph


def predecessors(graph):
    before = defaultdict(list)
    for node, step in graph.items():
        for successor in step.successors:
            before[successor].append(node)
    return before


def leading_to(graph, goals):
    return reach(goals, predecessors(graph).__getitem__)


def forced(graph, goals, seat=None):
    """The nodes from which the players, or one seat, can reach a goal whatever else happens."""
    before, sure = predecessors(graph), set(goals)
    waiting = list(sure)
    while waiting:
        for node in before[waiting.pop()]:
            step = graph[node]
            if node not in sure and (
                (step.odds is None and seat in (None, step.owner))
                or all(successor in sure for successor in step.successors)
            ):
                sure.add(node)
                waiting.append(node)
    return sure


def can_go_on_for_ever(graph):
    """Whether there are nodes among which the players can stay whatever is rolled."""
    before = predecessors(graph)
    leaky = {node for node, step in graph.items() if not step.successors}
    waiting = list(leaky)
    while waiting:
        for node in before[waiting.pop()]:
            step = graph[node]
            if node not in leaky and (step.odds or all(successor in leaky for successor in step.successors)):
                leaky.add(node)
                waiting.append(node)
    return len(leaky) < len(graph)


def components(graph):
    """The strongly connected components, each after all that it leads to (Kosaraju)."""
    before = predecessors(graph)
    seen, finished = set(), []
    stack = [(None, iter(graph))]
    while stack:
        for node in stack[-1][1]:
            if node not in seen:
                seen.add(node)
                stack.append((node, iter(before[node])))
                break
        else:
            finished.append(stack.pop()[0])
    placed = set()

    def unplaced(node):
        return [successor for successor in graph[node].successors if successor not in placed]

    for root in reversed(finished[:-1]):
        if root not in placed:
            component = reach([root], unplaced)
            placed.update(component)
            yield component


def on_cycles(graph):
    return {n for part in components(graph) for n in part if len(part) > 1 or n in graph[n].successors}


def odds_of(weights):
    total = sum(weights)
    return tuple(Fraction(weight, total) for weight in weights)
