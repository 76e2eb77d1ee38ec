"""Exact chances of reaching a goal, with best play."""

from collections import defaultdict
from fractions import Fraction

from .graphs import Step, components, forced, leading_to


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


def contested_chances(graph, goals, seat, budget):
    """The seat improves its plan, each time against the best reply, for as long as it can."""
    number = {node: at for at, node in enumerate(graph)}
    steps = {
        number[node]: Step()
        if node in goals
        else step._replace(successors=tuple(map(number.get, step.successors)))
        for node, step in graph.items()
    }
    plan = {n: step.successors[0] for n, step in steps.items() if step.successors and step.owner == seat}
    while True:
        fixed = steps | {node: Step((pick,)) for node, pick in plan.items()}
        values = worst_chances(fixed, {number[goal] for goal in goals}, budget)
        best = {node: max(steps[node].successors, key=values.__getitem__) for node in plan}
        better = {node: pick for node, pick in best.items() if values[pick] > values[plan[node]]}
        if not better:
            return dict(zip(graph, values, strict=True))
        plan |= better


def worst_chances(graph, goals, budget):
    """The chances when every pick is made against the goals."""
    # Where only chance has a say, one way is enough for a chance above 0; the pickers must have no other.
    flipped = {node: step._replace(odds=None if step.odds else (1,)) for node, step in graph.items()}
    hopeful = forced(flipped, goals)
    values = [Fraction(1 if node in goals else 0) for node in graph]
    open_graph = {node: step if node in hopeful else Step() for node, step in graph.items()}
    for component in components(open_graph):
        steps = {node: open_graph[node] for node in sorted(component) if open_graph[node].successors}
        improve(steps, values, budget, min)
    return values


def improve(steps, values, budget, aim=max):
    """Policy iteration. A choice is changed only for a better one, so none is traded for going in circles."""
    policy = {node: step.successors[0] for node, step in steps.items() if step.odds is None}
    while True:
        rows = {node: defaultdict(Fraction) for node in steps}
        for node, step in steps.items():
            branches = [(policy[node], 1)] if node in policy else zip(step.successors, step.odds, strict=True)
            for successor, chance in branches:
                rows[node][successor] += chance
        solve(rows, values, budget)
        best = {node: aim(steps[node].successors, key=values.__getitem__) for node in policy}
        better = {node: pick for node, pick in best.items() if values[pick] != values[policy[node]]}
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
