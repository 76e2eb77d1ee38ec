"""A graph in which one side plays for a target and the other against it: what it can force, and its odds."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ruleslawyer.budget import Budget
from ruleslawyer.explore.equations import Chain, Equation
from ruleslawyer.explore.graph import attractor, components
from ruleslawyer.explore.odds import Chances, Odds

MISSED, MET = 0, 1  # the first two nodes of every duel, which are also their keys
_BITS_PER_RUN = 20_000  # of a sum of long numbers that costs as much as a move


class Fork(NamedTuple):
    """The keys of a node's successors. Without weights, it is a choice."""

    successors: Sequence[Hashable]
    weights: Sequence[int] | None = None
    is_against: bool = False


@dataclass
class Duel:
    successors: list[Sequence[int]] = field(default_factory=lambda: [(), ()])
    weights: dict[int, Sequence[int]] = field(default_factory=dict)
    against: set[int] = field(default_factory=set)  # the other side's choices

    def forced(self, also: Iterable[int] = ()) -> dict[int, int]:
        """The nodes from which the target can be forced, and at our choices the successor to go on to."""
        return attractor(self, [MET, *also], lambda node: node in self.weights or node in self.against)

    def solved(
        self, roots: Collection[int], budget: Budget, also: Iterable[int] = ()
    ) -> tuple[Chances, dict[int, int]]:
        """The roots' chances when both sides play their best, and our choices wherever there is hope."""
        targets = [MET, *also]
        choices = attractor(self, targets, self.against.__contains__)
        nodes = range(len(self.successors))
        known = [*targets, *(node for node in nodes if node not in choices)]
        odds = _OpposedOdds(self, targets, roots, choices, budget)
        return odds.settled(components(self.successors, nodes, roots, known)), choices


class Spanned(Duel):
    """The duel of all that some keys lead to. A key without a fork is left open, in `frontier`."""

    def __init__(self, roots: Iterable[Hashable], fork: Callable[..., Fork | None]) -> None:
        super().__init__()
        self.keys: list[Hashable] = [MISSED, MET]
        self.nodes: dict[Hashable, int] = {MISSED: MISSED, MET: MET}
        self.frontier: list[int] = []
        self.roots = list(map(self._node, roots))
        while (node := len(self.successors)) < len(self.keys):
            if (found := fork(self.keys[node])) is None:
                self.frontier.append(node)
                found = Fork(())
            self.successors.append(list(map(self._node, found.successors)))
            if found.weights is not None:
                self.weights[node] = found.weights
            elif found.is_against:
                self.against.add(node)

    def _node(self, key: Hashable) -> int:
        if (node := self.nodes.setdefault(key, len(self.keys))) == len(self.keys):
            self.keys.append(key)
        return node


class _OpposedOdds(Odds):
    """Strategy iteration, on the nodes at which there is hope.

    Our first choices keep a chance of the target alive whatever the other side does, so no play circles for
    ever. A choice is changed only for a strict gain against the best reply, which keeps that so.
    """

    def __init__(
        self, duel: Duel, targets: list[int], roots: Collection[int], choices: dict[int, int], budget: Budget
    ) -> None:
        super().__init__(duel, targets, roots)
        self._against, self._choices, self._budget = duel.against, choices, budget

    def settle_node(self, node: int, successors: Sequence[int]) -> None:
        self._charge(len(successors), [self.bottoms[next_] for next_ in successors])
        super().settle_node(node, successors)

    def _charge(self, terms: int, numbers: Iterable[int]) -> None:
        bits = max(map(int.bit_length, numbers), default=0)
        self._budget.spend(1 + terms * (0.1 + bits / _BITS_PER_RUN))

    def best_place(self, node: int, shares: list[int]) -> int:
        place = shares.index(min(shares) if node in self._against else max(shares))
        self._choices[node] = self.successors[node][place]
        return place

    def best_in_cycle(
        self,
        rows: Mapping[int, Sequence[int]],
        arrivals: Mapping[int, int],
        exits: dict[int, int],
        needed: list[int],
    ) -> tuple[list[int], int]:
        theirs = [node for node in rows if node in self._against]
        ours = [node for node in rows if node not in self._against and node not in self.weights]
        while True:
            values, scale = self._evaluated(rows, exits)
            self._charge(3 * sum(arrivals.values()), [max(exits.values()) * scale])
            if theirs or ours:
                values |= {node: value * scale for node, value in exits.items()}
            if not (self._switched(theirs, values, min) or self._switched(ours, values, max)):
                return [values[node] for node in needed], scale

    def _evaluated(
        self, rows: Mapping[int, Sequence[int]], exits: dict[int, int]
    ) -> tuple[dict[int, int], int]:
        equations, constants = {}, {}
        for node, successors in rows.items():
            weights = self.weights.get(node)
            terms: dict[int, int] = {}
            constant = 0
            for next_, weight in (
                zip(successors, weights, strict=True) if weights else [(self._choices[node], 1)]
            ):
                if next_ in exits:
                    constant += weight * exits[next_]
                else:
                    terms[next_] = terms.get(next_, 0) + weight
            equations[node], constants[node] = Equation(sum(weights or [1]), terms), constant
        return Chain(equations, self._budget).solve(constants)

    def _switched(self, nodes: list[int], values: dict[int, int], best: Callable[..., int]) -> bool:
        picks = ((node, best(self.successors[node], key=values.__getitem__)) for node in nodes)
        gains = {node: pick for node, pick in picks if values[pick] != values[node]}
        self._choices |= gains
        return bool(gains)
