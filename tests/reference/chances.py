"""Exact chances of reaching a goal, with best play."""

from collections import defaultdict
from fractions import Fraction

from .graphs import Step, components, leading_to


def best_chances(graph, goals, budget):
    hopeful = leading_to(graph, goals)
    chances = {node: Fraction(1 if node in goals else 0) for node in graph}
    # Numbers, unlike nodes, are quick to look up and come in the same order in every run.
    number = {node: at for at, node in enumerate(graph)}
    values = list(chances.values())
    open_graph = {
        number[node]: Step(tuple(number[n] for n in step.successors), step.odds)
        if node in hopeful and node not in goals
        else Step()
        for node, step in graph.items()
    }
    for component in components(open_graph):
        steps = {node: open_graph[node] for node in sorted(component) if open_graph[node].successors}
        improve(steps, values, budget)
    return dict(zip(graph, values, strict=True))


def improve(steps, values, budget):
    """Policy iteration. A choice is changed only for a better one, so none is traded for going in circles."""
    policy = {node: step.successors[0] for node, step in steps.items() if step.odds is None}
    while True:
        rows = {node: defaultdict(Fraction) for node in steps}
        for node, step in steps.items():
            branches = [(policy[node], 1)] if node in policy else zip(step.successors, step.odds, strict=True)
            for successor, chance in branches:
                rows[node][successor] += chance
        solve(rows, values, budget)
        best = {node: max(steps[node].successors, key=values.__getitem__) for node in policy}
        better = {node: pick for node, pick in best.items() if values[pick] > values[policy[node]]}
        if not better:
            return
        policy |= better


def solve(rows, values, budget):
    """Sets each node's value to the weighted sum in its row, by eliminating one node after another."""
    users = defaultdict(set)
    for node, row in rows.items():
        for successor in row:
            users[successor].add(node)
    done = set()
    order = sorted(rows, key=lambda node: len(rows[node]) * len(users[node]))
    for node in order:
        done.add(node)
        row = rows[node]
        # A node that only leads to itself is left with an empty row, which is worth 0.
        if staying := row.pop(node, 0):
            for successor in row:
                row[successor] /= 1 - staying
        for user in users[node] - done:
            budget.spend(len(row))
            share = rows[user].pop(node)
            for successor, chance in row.items():
                rows[user][successor] += share * chance
                users[successor].add(user)
    for node in reversed(order):
        values[node] = sum((chance * values[n] for n, chance in rows[node].items()), Fraction(0))
