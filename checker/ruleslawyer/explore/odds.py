"""Exact odds on a finished graph."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import chain
from math import gcd, lcm
from operator import mul
from typing import TypeVar

from ruleslawyer.explore.graph import Graph, components, is_cycle
from ruleslawyer.explore.policies import PolicyIteration, Row, Shape

T = TypeVar("T")
_NEVER, _CERTAIN = Fraction(0), Fraction(1)
_KEPT_NODES = 100_000  # in all the shapes whose solvers are kept
_LEAVING: Row = ((), (), 1)


class Chances:
    """The roots' chances. Fractions run to thousands of digits, so one is reduced only when it is read."""

    def __init__(self, fractions: dict[int, tuple[int, int]]) -> None:
        self._fractions = fractions

    def __getitem__(self, node: int) -> Fraction:
        return Fraction(*self._fractions[node])


def best_chances(graph: Graph, targets: Collection[int], roots: Collection[int] | None = None) -> Chances:
    """For each root, or else each node, the chance of reaching a target with the best choices.

    Naming the roots saves memory: any other node's chance is dropped once all that need it are settled.
    """
    nodes = range(len(graph.successors))
    if roots is None:
        roots = nodes
    return Odds(graph, targets, roots).settled(components(graph.successors, nodes, roots, targets))


class Odds:
    """Settles components, each after all that it leads to."""

    def __init__(self, graph: Graph, targets: Collection[int], roots: Collection[int]) -> None:
        self.successors, self.weights = graph.successors, graph.weights
        self.roots, size = roots, len(self.successors)
        self.tops, self.bottoms = [0] * size, [1] * size
        for target in targets:
            self.tops[target] = 1
        self.readers = readers = [0] * size  # how often each node's chance will yet be read
        for node in chain(roots, chain.from_iterable(map(self.successors.__getitem__, range(size)))):
            readers[node] += 1
        self.solvers: dict[Shape, PolicyIteration] = {}
        self.kept_nodes = 0

    def settled(self, parts: Iterable[list[int]]) -> Chances:
        for part in parts:
            if len(part) == 1 and part[0] not in (successors := self.successors[part[0]]):
                self.settle_node(part[0], successors)
            else:
                self.settle_cycle(part)
        return Chances({root: (self.tops[root], self.bottoms[root]) for root in self.roots})

    def settle_node(self, node: int, successors: Sequence[int]) -> None:
        if not successors:
            return
        shares, whole = self._shares(successors)
        if weights := self.weights.get(node):
            top, total = sum(map(mul, weights, shares)), sum(weights)
            common = gcd(total, top)
            self.tops[node], self.bottoms[node] = top // common, whole * (total // common)
        else:
            best = successors[self.best_place(node, shares)]
            self.tops[node], self.bottoms[node] = self.tops[best], self.bottoms[best]
        for next_ in successors:
            self._release(next_, 1)

    def best_place(self, node: int, shares: list[int]) -> int:
        return shares.index(max(shares))

    def settle_cycle(self, part: list[int]) -> None:
        rows = {node: self.successors[node] for node in part}
        arrivals = Counter(chain.from_iterable(rows.values()))
        outside = [node for node in arrivals if node not in rows]
        shares, whole = self._shares(outside)
        for node in outside:
            self._release(node, arrivals[node])
        needed = [node for node in part if self.readers[node] > arrivals[node]]
        if not shares or min(shares) == max(shares):  # every way out is as good as any other
            tops = [max(shares, default=0)] * len(needed)
        else:
            tops, scale = self.best_in_cycle(rows, arrivals, dict(zip(outside, shares, strict=True)), needed)
            whole *= scale
        common = gcd(whole, *tops)
        whole //= common
        for node, top in zip(needed, tops, strict=True):
            self.tops[node], self.bottoms[node] = top // common, whole
            self.readers[node] -= arrivals[node]

    def best_in_cycle(
        self,
        rows: Mapping[int, Sequence[int]],
        arrivals: Mapping[int, int],
        exits: dict[int, int],
        needed: list[int],
    ) -> tuple[list[int], int]:
        """The needed nodes' values in the units of the exits', each as a numerator, and their denominator."""
        places = _numbered(rows, arrivals)
        shape, constants = self._shape(rows, places, exits)
        values, scale = self._solver(shape).best(constants)
        return [values[places[node]] for node in needed], scale

    def _shares(self, nodes: Sequence[int]) -> tuple[list[int], int]:
        """The nodes' chances over one denominator, and that."""
        tops, bottoms = [self.tops[node] for node in nodes], [self.bottoms[node] for node in nodes]
        if bottoms and bottoms.count(bottoms[0]) == len(bottoms):
            return tops, bottoms[0]
        distinct = set(bottoms)
        whole = lcm(*sorted(distinct, reverse=True))
        factors = {bottom: whole // bottom for bottom in distinct}
        return list(map(mul, tops, map(factors.__getitem__, bottoms))), whole

    def _release(self, node: int, reads: int) -> None:
        self.readers[node] -= reads
        if not self.readers[node]:
            self.tops[node], self.bottoms[node] = 0, 1

    def _shape(
        self, rows: Mapping[int, Sequence[int]], places: dict[int, int], exits: dict[int, int]
    ) -> tuple[Shape, dict[int, int]]:
        """The component without the values of its exits, and what those add to each roll."""
        shape: list[Row] = []
        constants: dict[int, int] = {}
        size, weights_of = len(places), self.weights.get
        for node, place in places.items():
            successors, weights = rows[node], weights_of(node, ())
            inside = tuple([places[next_] for next_ in successors if next_ in places])
            if len(inside) == len(successors):
                shape.append((inside, tuple(weights), sum(weights)))
            elif weights:
                constant, staying = 0, []
                for next_, weight in zip(successors, weights, strict=True):
                    if next_ in exits:
                        constant += weight * exits[next_]
                    else:
                        staying.append(weight)
                constants[place] = constant
                shape.append((inside, tuple(staying), sum(weights)))
            else:
                constants[size] = max([exits[next_] for next_ in successors if next_ in exits])
                shape.append(((*inside, size), (), 0))
                size += 1
        shape += [_LEAVING] * (size - len(places))
        return tuple(shape), constants

    def _solver(self, shape: Shape) -> PolicyIteration:
        if solver := self.solvers.get(shape):
            return solver
        if self.kept_nodes > _KEPT_NODES:
            self.solvers.clear()
            self.kept_nodes = 0
        self.kept_nodes += len(shape)
        solver = self.solvers[shape] = PolicyIteration(shape)
        return solver


def _numbered(rows: Mapping[int, Sequence[int]], arrivals: Mapping[int, int]) -> dict[int, int]:
    """Numbers a component's nodes so that others of the same shape mostly get the same numbers.

    It goes breadth first from a node whose count of arrivals is the rarest, wherever play came in.
    """
    nodes = sorted(rows)
    counts = [arrivals[node] for node in nodes]
    _, rarest = min((times, count) for count, times in Counter(counts).items())
    queue = [nodes[counts.index(rarest)]]
    places = {queue[0]: 0}
    for node in queue:
        for next_ in rows[node]:
            if next_ not in places and next_ in rows:
                places[next_] = len(queue)
                queue.append(next_)
    return places


def outcome_odds(graph: Graph, root: int, outcomes: Mapping[T, int]) -> dict[T, Fraction]:
    """The chance of each outcome of one move, which must have no choices in it."""
    parts = list(components(graph.successors, range(len(graph.successors))))
    if any(is_cycle(graph.successors, part) for part in parts):
        return {outcome: best_chances(graph, [node], [root])[root] for outcome, node in outcomes.items()}
    chances = [_NEVER] * len(graph.successors)
    chances[root] = _CERTAIN
    for [node] in reversed(parts):
        weights = graph.weights.get(node, (1,))
        for next_, weight in zip(graph.successors[node], weights, strict=False):
            chances[next_] += chances[node] * weight / sum(weights)
    return {outcome: chances[node] for outcome, node in outcomes.items()}
