"""Exact odds on a finished graph."""

from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction
from math import gcd, lcm
from operator import mul
from typing import TypeVar

from ruleslawyer.explore.equations import Equation, separate, solve
from ruleslawyer.explore.graph import Graph, components, is_cycle, reaching

T = TypeVar("T")
_NEVER, _CERTAIN = Fraction(0), Fraction(1)
_MOST_SWEEPS, _CALM_SWEEPS = 12, 2  # a round of exact values costs about as much as ten sweeps
_CLEAR_GAIN = 1 + 1e-12  # more than rounding can feign


class Chances:
    """Each node's chance. Fractions run to thousands of digits, so one is reduced only when it is read."""

    def __init__(self, nodes: int) -> None:
        self.tops, self.bottoms = [0] * nodes, [1] * nodes

    def __getitem__(self, node: int) -> Fraction:
        return Fraction(self.tops[node], self.bottoms[node])

    def shares(self, nodes: Collection[int]) -> tuple[list[int], int]:
        """The nodes' chances over one denominator, and that."""
        tops, bottoms = [self.tops[node] for node in nodes], [self.bottoms[node] for node in nodes]
        if len(factors := dict.fromkeys(bottoms, 1)) == 1:
            return tops, bottoms[0]
        whole = lcm(*sorted(factors, reverse=True))
        factors = {bottom: whole // bottom for bottom in factors}
        return [top * factors[bottom] for top, bottom in zip(tops, bottoms, strict=True)], whole


def best_chances(graph: Graph, targets: Collection[int]) -> Chances:
    """For each node, the chance of reaching a target with the best choices."""
    toward, chances = reaching(graph, targets), Chances(len(graph.successors))
    tops, bottoms = chances.tops, chances.bottoms
    nearness = {node: place for place, node in enumerate(toward)}
    for target in targets:
        tops[target] = 1
    for part in components(graph.successors, toward.keys() - set(targets)):
        if is_cycle(graph.successors, part):
            _Cycle(graph, sorted(part, key=nearness.__getitem__), toward, chances).settle()
            continue
        shares, whole = chances.shares(graph.successors[node := part[0]])
        if weights := graph.weights.get(node):
            top, total = sum(map(mul, weights, shares)), sum(weights)
            common = gcd(total, top)
            tops[node], bottoms[node] = top // common, whole * (total // common)
        else:
            best = graph.successors[node][shares.index(max(shares))]
            tops[node], bottoms[node] = tops[best], bottoms[best]
    return chances


class _Cycle:
    """Policy iteration on one component. Its unknowns are the choices, in units of `1 / whole`.

    It starts with choices that lead out and switches only for a gain, so it never circles. Floating point
    suggests the first choices; every value, and the test that no choice is better, is exact.
    """

    def __init__(self, graph: Graph, part: list[int], toward: dict[int, int], chances: Chances) -> None:
        self.graph, self.part, self.toward, self.chances = graph, part, toward, chances
        exits = {next_ for node in part for next_ in graph.successors[node]}.difference(part)
        shares, self.whole = chances.shares(exits)
        self.exits = dict(zip(exits, shares, strict=True))
        self.rolls = {node: self._roll(node) for node in part if node in graph.weights}
        separate(self.rolls)
        self.options = {
            node: {next_: self._option(node, next_) for next_ in graph.successors[node]}
            for node in part
            if node not in self.rolls
        }

    def _roll(self, node: int) -> Equation:
        weights, constant, terms = self.graph.weights[node], 0, dict[int, int]()
        for next_, weight in zip(self.graph.successors[node], weights, strict=True):
            if next_ in self.exits:
                constant += weight * self.exits[next_]
            else:
                terms[next_] = terms.get(next_, 0) + weight
        return Equation(sum(weights), constant, terms)

    def _option(self, node: int, next_: int) -> Equation:
        """What the choice is worth if it is made again whenever it comes straight back."""
        if next_ in self.exits:
            return Equation(1, self.exits[next_])
        option = self.rolls[next_].copy() if next_ in self.rolls else Equation(1, 0, {next_: 1})
        option.total = option.total - option.terms.pop(node, 0) or 1  # one that always does is worth 0
        return option

    def settle(self) -> None:
        policy = self._leading_out(self._guess())
        while True:
            values, scale = solve({node: self.options[node][next_].copy() for node, next_ in policy.items()})
            if not (gains := dict(self._gains(policy, values, scale))):
                break
            policy |= gains
        totals = lcm(*{roll.total for roll in self.rolls.values()})
        tops = {node: value * totals for node, value in values.items()}
        tops |= {
            node: roll.right(values, scale) * (totals // roll.total) for node, roll in self.rolls.items()
        }
        common = gcd(bottom := self.whole * scale * totals, *tops.values())
        bottom //= common
        for node, top in tops.items():
            self.chances.tops[node], self.chances.bottoms[node] = top // common, bottom

    def _gains(self, policy: dict[int, int], values: dict[int, int], scale: int) -> Iterator[tuple[int, int]]:
        for node, options in self.options.items():
            best, most = policy[node], values[node]
            for next_, option in options.items():
                # Rounded up, it is above the whole number `values[node]` exactly if it is a gain.
                if (
                    next_ != policy[node]
                    and (worth := -(-option.right(values, scale) // option.total)) > most
                ):
                    best, most = next_, worth
            if best != policy[node]:
                yield node, best

    def _guess(self) -> dict[int, int]:
        """Value iteration, to and fro, until the choices stay as they are."""
        policy, most = {node: self.toward[node] for node in self.options}, max(self.exits.values())
        if all(len(options) == 1 for options in self.options.values()):
            return policy
        rough = [
            (
                node,
                next_,
                one.constant / (one.total * most),
                [(k, w / one.total) for k, w in one.terms.items()],
            )
            for node, options in self.options.items()
            for next_, one in options.items()
        ]
        values, calm = dict.fromkeys(policy, 0.0), 0
        for _ in range(_MOST_SWEEPS):
            calm += 1
            for node, next_, worth, terms in rough:
                for key, share in terms:
                    worth += share * values[key]
                if worth > values[node] * _CLEAR_GAIN:
                    values[node] = worth
                    if policy[node] != next_:
                        policy[node], calm = next_, 0
            if calm == _CALM_SWEEPS:
                break
            rough.reverse()
        return policy

    def _leading_out(self, policy: dict[int, int]) -> dict[int, int]:
        """The policy, with the shortest way to a target wherever it would keep play here for ever."""
        before: dict[int, list[int]] = {node: [] for node in policy}
        queue = []
        for node, next_ in policy.items():
            option = self.options[node][next_]
            for key in option.terms:
                before[key].append(node)
            if option.constant:
                queue.append(node)
        for node in queue:
            queue += before.pop(node, ())
        return policy | {node: self.toward[node] for node in before}


def outcome_odds(graph: Graph, root: int, outcomes: Mapping[T, int]) -> dict[T, Fraction]:
    """The chance of each outcome of one move, which must have no choices in it."""
    parts = list(components(graph.successors, range(len(graph.successors))))
    if any(is_cycle(graph.successors, part) for part in parts):
        return {outcome: best_chances(graph, [node])[root] for outcome, node in outcomes.items()}
    chances = [_NEVER] * len(graph.successors)
    chances[root] = _CERTAIN
    for [node] in reversed(parts):
        weights = graph.weights.get(node, (1,))
        for next_, weight in zip(graph.successors[node], weights, strict=False):
            chances[next_] += chances[node] * weight / sum(weights)
    return {outcome: chances[node] for outcome, node in outcomes.items()}
