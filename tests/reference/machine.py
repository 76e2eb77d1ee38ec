"""Whole runs of statements, and what they come to."""

from functools import cached_property
from typing import NamedTuple

from .cards import CardStride
from .chances import best_chances
from .graphs import Step, explore, leading_to
from .statements import NEVER, STOPPED, End, Point


class Result(NamedTuple):
    ends: frozenset
    odds: dict | None  # None if there is a choice on the way

    def differs(self, other):
        return self.ends != other.ends or (None not in (self.odds, other.odds) and self.odds != other.odds)


class Machine:
    """`capped` holds overflowing numbers at their bounds; `lenient` passes over `lose`."""

    def __init__(self, world, capped=False, lenient=False):
        self.world = world
        self.capped = capped
        self.lenient = lenient
        self.steps = {}
        self.results = {}

    def step(self, node):
        self.world.budget.spend()
        if isinstance(node, End):
            return Step()
        if node not in self.steps:
            self.steps[node] = CardStride(self, node).run()
        return self.steps[node]

    def graph(self, point):
        return explore([point], self.step)

    def ends(self, point):
        return exits(self.graph(point))

    @cached_property
    def with_caps(self):
        return Machine(self.world, capped=True, lenient=self.lenient)

    def cap_is_no_help(self, start):
        return not ways_out(self.with_caps.graph(start), start)

    def result(self, point):
        if point not in self.results:
            self.results[point] = self.work_out(point)
        return self.results[point]

    def work_out(self, point):
        graph = self.graph(point)
        ends = [end for end in exits(graph) if end != STOPPED]
        # Plays that a fault stops and plays that never end are one result, which has the odds that are left.
        rest = [STOPPED] if len(leading_to(graph, ends)) < len(graph) else []
        if any(step.odds is None and len(step.successors) > 1 for step in graph.values()):
            odds = None
        elif len(ends) + len(rest) == 1:
            odds = dict.fromkeys(ends, 1)
        else:
            self.world.budget.spend(len(ends) * len(graph))
            odds = {end: best_chances(graph, {end}, self.world.budget)[point] for end in ends}
        return Result(frozenset([*ends, *rest]), odds)


def rounds_of(graph, start):
    """Where the `while` that `start` runs alone is about to read its condition."""
    return {node for node in graph if isinstance(node, Point) and node.todo == start.todo}


def ways_out(graph, start):
    """Where no further round can follow, which includes an inner loop that cannot end."""
    return graph.keys() - leading_to(graph, rounds_of(graph, start))


def exits(graph):
    return [node for node in graph if isinstance(node, End) and node != NEVER]
