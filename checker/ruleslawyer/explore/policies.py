"""The best choices inside one strongly connected component, by policy iteration in whole numbers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ruleslawyer.explore.equations import Chain, Equation

# A node's successors inside the component, their weights, and the weight of all its successors.
# A choice has no weights and a total of 0. It leaves the component through a roll without successors.
Row = tuple[tuple[int, ...], tuple[int, ...], int]
Shape = tuple[Row, ...]

_MOST_SWEEPS = 16  # an elimination costs about as much
_GUESS_BITS = 60
_KEPT_POLICIES = 8


class _Policy(NamedTuple):
    rolls: list[int]  # for each node, the roll that the choices lead to
    chain: Chain


class PolicyIteration:
    """Solves every component of one shape. Each starts from the choices that were best in the last.

    The first choices lead out, and one is changed only for a strict gain, so play never circles for ever.
    Values are returned only when they are exactly those of the choices, and no other choice is better.
    """

    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        self._options = {node: row[0] for node, row in enumerate(shape) if not row[2]}
        self._rolls = [node for node, row in enumerate(shape) if row[2]]
        self._terms = [tuple(zip(successors, weights, strict=False)) for successors, weights, _ in shape]
        self._nearest_first, self._choices = self._ways_out()
        self._policies: dict[tuple[int, ...], _Policy] = {}

    def best(self, constants: Mapping[int, int]) -> tuple[list[int], int]:
        """Each node's value as a numerator, and the denominator of all.

        `constants` has, for each roll that can leave, the weighted sum of the values outside.
        """
        if not self._policies:
            self._guess(constants)
        while True:
            policy = self._policy()
            tops, whole = policy.chain.solve(constants)
            values = [tops[roll] for roll in policy.rolls]
            if not self._can_gain(values):
                return values, whole
            self._improve(values, {node: constant * whole for node, constant in constants.items()})

    def _ways_out(self) -> tuple[list[int], dict[int, int]]:
        """The nodes by their distance from an exit, and for each choice a shortest way to one."""
        before: list[list[int]] = [[] for _ in self._shape]
        queue = []
        for node, (successors, weights, total) in enumerate(self._shape):
            for next_ in successors:
                before[next_].append(node)
            if total > sum(weights):
                queue.append(node)
        toward = {node: node for node in queue}
        for node in queue:
            for earlier in before[node]:
                if earlier not in toward:
                    toward[earlier] = node
                    queue.append(earlier)
        return queue, {node: toward[node] for node in self._options}

    def _guess(self, constants: Mapping[int, int]) -> None:
        """Finds good first choices from the constants' leading bits."""
        length = max(constants.values()).bit_length()
        rough = {node: (constant << _GUESS_BITS) >> length for node, constant in constants.items()}
        self._improve([0] * len(self._shape), rough)

    def _can_gain(self, values: Sequence[int]) -> bool:
        for node, options in self._options.items():
            value = values[node]
            for next_ in options:
                if values[next_] > value:
                    return True
        return False

    def _improve(self, values: list[int], constants: Mapping[int, int]) -> None:
        """Value iteration, to and fro, until the choices stay. It rounds down, so no gain is feigned."""
        choices, calm = self._choices, 0
        rows = [
            (node, self._options.get(node), self._terms[node], self._shape[node][2], constants.get(node, 0))
            for node in self._nearest_first
        ]
        for _ in range(_MOST_SWEEPS):
            calm += 1
            for node, options, terms, total, top in rows:
                if options is None:
                    for next_, weight in terms:
                        top += weight * values[next_]
                    values[node] = top // total
                    continue
                for next_ in options:
                    if values[next_] > values[node]:
                        values[node] = values[next_]
                        if choices[node] != next_:
                            choices[node], calm = next_, 0
            if calm == 2:
                return
            rows.reverse()

    def _policy(self) -> _Policy:
        key = tuple(self._choices.values())
        policy = self._policies.pop(key, None) or self._eliminated()
        self._policies[key] = policy
        if len(self._policies) > _KEPT_POLICIES:
            del self._policies[next(iter(self._policies))]
        return policy

    def _eliminated(self) -> _Policy:
        rolls = list(range(len(self._shape)))
        waiting = self._choices.copy()
        for node in self._choices:
            path = []
            while node in waiting:
                path.append(node)
                node = waiting.pop(node)
            for passed in path:
                rolls[passed] = rolls[node]
        equations = {}
        for node in self._rolls:
            terms: dict[int, int] = {}
            for next_, weight in self._terms[node]:
                roll = rolls[next_]
                terms[roll] = terms.get(roll, 0) + weight
            equations[node] = Equation(self._shape[node][2], terms)
        return _Policy(rolls, Chain(equations))
