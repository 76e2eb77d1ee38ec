"""A graph of positions, rolls and choices, and what can be reached or forced in it."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from itertools import pairwise
from typing import Protocol

_UNSEEN, _FINISHED = -1, 2**31 - 1


class Graph(Protocol):
    """Nodes are numbers. Chance picks the successor of one with `weights`; elsewhere the players do."""

    @property
    def successors(self) -> Sequence[Sequence[int]]: ...

    @property
    def weights(self) -> Mapping[int, Sequence[int]]: ...


class _Rows(Sequence[Sequence[int]]):
    def __init__(self, firsts: Sequence[int], items: Sequence[int]) -> None:
        self.firsts, self.items = firsts, items

    def __len__(self) -> int:
        return len(self.firsts) - 1

    def __getitem__(self, node: int) -> Sequence[int]:  # type: ignore[override]
        return self.items[self.firsts[node] : self.firsts[node + 1]]


class FlatGraph:
    """From where each node's edges begin, their targets, and their weights, which are 0 for a choice."""

    def __init__(self, firsts: Sequence[int], targets: Sequence[int], weights: Sequence[int]) -> None:
        self.successors = _Rows(firsts, targets)
        shared: dict[tuple[int, ...], tuple[int, ...]] = {}
        spans = enumerate(pairwise(firsts))
        rows = ((node, tuple(weights[a:b])) for node, (a, b) in spans if a < b and weights[a])
        self.weights = {node: shared.setdefault(row, row) for node, row in rows}


def _edges_into(graph: Graph) -> tuple[Sequence[int], Sequence[int], Sequence[int]]:
    """Each node's first edge in, and each edge's source and next edge into the same node. Edge 0 is none.

    Lists linked through flat arrays take a fraction of the memory of a list for each node.
    """
    successors = graph.successors
    first, sources, following = array("I", [0]) * len(successors), array("I", [0]), array("I", [0])
    for node in reversed(range(len(successors))):
        for next_ in successors[node]:
            following.append(first[next_])
            first[next_] = len(sources)
            sources.append(node)
    return first, sources, following


def reaching(graph: Graph, targets: Iterable[int], within: Set[int] | None = None) -> dict[int, int]:
    """The nodes from which some play reaches a target, each with its next node on a shortest way there."""
    toward = {target: target for target in targets}
    if not toward:
        return toward
    first, sources, following = _edges_into(graph)
    queue = list(toward)
    for node in queue:
        edge = first[node]
        while edge:
            if (earlier := sources[edge]) not in toward and (within is None or earlier in within):
                toward[earlier] = node
                queue.append(earlier)
            edge = following[edge]
    return toward


def forcing(graph: Graph, targets: Iterable[int], players_help: bool = True) -> Set[int]:
    """The nodes from which a target is reached whatever is rolled.

    With `players_help` off, the roles are swapped: it is reached by some rolls, whatever is chosen.
    """
    weights = graph.weights
    return attractor(graph, targets, lambda node: (node in weights) == players_help).keys()


def attractor(graph: Graph, targets: Iterable[int], needs_all: Callable[[int], bool]) -> dict[int, int]:
    """The nodes that are drawn to a target, by all their successors or else by one; each with the last.

    Going on to that successor never leads round in a circle.
    """
    toward = {target: target for target in targets}
    if not toward:
        return toward
    first, sources, following = _edges_into(graph)
    successors = graph.successors
    missing = [0] * len(successors)  # successors yet to be drawn; 0 until the first one is
    queue = list(toward)
    for node in queue:
        edge = first[node]
        while edge:
            earlier, edge = sources[edge], following[edge]
            if earlier in toward:
                continue
            if needs_all(earlier):
                missing[earlier] = (missing[earlier] or len(successors[earlier])) - 1
            if not missing[earlier]:
                toward[earlier] = node
                queue.append(earlier)
    return toward


def is_cycle(successors: Sequence[Sequence[int]], component: Sequence[int]) -> bool:
    return len(component) > 1 or component[0] in successors[component[0]]


def components(
    successors: Sequence[Sequence[int]],
    nodes: Iterable[int],
    roots: Iterable[int] | None = None,
    without: Iterable[int] = (),
) -> Iterator[list[int]]:
    """The strongly connected components among `nodes`, each after all that it leads to (Tarjan's method).

    With `roots`, only those that a root leads to. The nodes in `without` are left out.
    """
    links: list[int] | dict[int, int]  # for a node on the stack, the lowest place there that it leads to
    if nodes == range(len(successors)):
        links = [_UNSEEN] * len(successors)
    else:  # a few nodes of a large graph must not cost as much as all
        nodes = sorted(nodes)
        links = defaultdict(lambda: _FINISHED, dict.fromkeys(nodes, _UNSEEN))
    for node in without:
        links[node] = _FINISHED
    stack: list[int] = []
    path: list[tuple[int, int, Iterator[int]]] = []
    for node in nodes if roots is None else roots:
        if links[node] != _UNSEEN:
            continue
        links[node] = low = place = 0
        remaining = iter(successors[node])
        stack.append(node)
        while stack:
            for next_ in remaining:
                if (link := links[next_]) >= low:
                    continue
                if link != _UNSEEN:
                    links[node] = low = link
                    continue
                path.append((node, place, remaining))
                node, remaining = next_, iter(successors[next_])
                links[node] = low = place = len(stack)
                stack.append(node)
                break
            else:
                if low == place:
                    component, stack[place:] = stack[place:], []
                    for member in component:
                        links[member] = _FINISHED
                    yield component
                if path:
                    node, place, remaining = path.pop()
                    links[node] = low = min(low, links[node])
