"""A graph of positions, rolls and choices, and what can be reached or forced in it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Protocol


class Graph(Protocol):
    """Nodes are numbers. Chance picks the successor of one with `weights`; elsewhere the players do."""

    @property
    def successors(self) -> Sequence[Sequence[int]]: ...

    @property
    def weights(self) -> Mapping[int, Sequence[int]]: ...


def predecessors(graph: Graph) -> list[list[int]]:
    before: list[list[int]] = [[] for _ in graph.successors]
    for node, successors in enumerate(graph.successors):
        for next_ in successors:
            before[next_].append(node)
    return before


def reaching(graph: Graph, targets: Iterable[int]) -> dict[int, int]:
    """The nodes from which some play reaches a target, each with its next node on a shortest way there."""
    before = predecessors(graph)
    toward = {target: target for target in targets}
    queue = list(toward)
    for node in queue:
        for earlier in before[node]:
            if earlier not in toward:
                toward[earlier] = node
                queue.append(earlier)
    return toward


def forcing(graph: Graph, targets: Iterable[int], players_help: bool = True) -> set[int]:
    """The nodes from which a target is reached whatever is rolled.

    With `players_help` off, the roles are swapped: it is reached by some rolls, whatever is chosen.
    """
    before = predecessors(graph)
    missing = [
        len(s) if (node in graph.weights) == players_help else 1 for node, s in enumerate(graph.successors)
    ]
    forced = set(targets)
    queue = list(forced)
    for node in queue:
        for earlier in before[node]:
            missing[earlier] -= 1
            if missing[earlier] == 0 and earlier not in forced:
                forced.add(earlier)
                queue.append(earlier)
    return forced


def is_cycle(successors: Sequence[Sequence[int]], component: Sequence[int]) -> bool:
    return len(component) > 1 or component[0] in successors[component[0]]


def components(successors: Sequence[Sequence[int]], nodes: Iterable[int]) -> Iterator[list[int]]:
    """The strongly connected components among `nodes`, each after all that it leads to (Tarjan's method)."""
    order = dict.fromkeys(sorted(nodes), -1)  # -1 before a visit; then its lowest link; gone when finished
    stack: list[int] = []
    for root in list(order):
        if root not in order:
            continue
        order[root] = 0
        stack.append(root)
        path = [(root, 0, iter(successors[root]))]
        while path:
            node, place, remaining = path[-1]
            for next_ in remaining:
                if (link := order.get(next_)) is None:
                    continue
                if link < 0:
                    order[next_] = len(stack)
                    path.append((next_, len(stack), iter(successors[next_])))
                    stack.append(next_)
                    break
                order[node] = min(order[node], link)
            else:
                path.pop()
                if order[node] < place:
                    order[path[-1][0]] = min(order[path[-1][0]], order[node])
                    continue
                component, stack[place:] = stack[place:], []
                for member in component:
                    del order[member]
                yield component
