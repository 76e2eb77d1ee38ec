"""Ways to settle a move's rolls and choices."""

from collections.abc import Hashable, Sequence
from random import Random
from typing import NamedTuple

from ruleslawyer.execute.python.runtime import Abandoned, State
from ruleslawyer.model import code as c
from ruleslawyer.model.types import Value

_REPEATS = 300  # of the same round, before a move is given up as going in circles


class Taken(NamedTuple):
    """A decision as it was made, with what else was open."""

    node: c.Decision
    value: Value
    options: Sequence[Value]
    weights: Sequence[int] | None
    state: Sequence[Value] = ()  # in which a choice was made


class Dice:
    """Rolls fairly and chooses at random. `values` holds the decisions since `begin`."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.begin()

    def begin(self) -> None:
        self.values: list[Value] = []
        self.rounds: list[tuple[int, Hashable]] = []  # each round of a `while`: its site and where it stood

    def decide(
        self,
        node: c.Decision,
        options: Sequence[Value],
        weights: Sequence[int] | None,
        state: State,
        rest: Hashable,
    ) -> Value:
        value = options[0] if len(options) == 1 else self.pick(node, options, weights)
        self.values.append(value)
        return value

    def pick(self, node: c.Decision, options: Sequence[Value], weights: Sequence[int] | None) -> Value:
        if weights is None:
            return options[int(self.rng.random() * len(options))]
        left = self.rng.random() * sum(weights)
        for option, weight in zip(options, weights, strict=True):
            if (left := left - weight) < 0:
                return option
        return options[-1]

    def begin_round(self, node: c.While, state: State, rest: Hashable) -> None:
        self.rounds.append((node.site, (tuple(state), rest)))
        count = len(self.rounds)
        if count > _REPEATS and count.bit_count() == 1 and count - len(set(self.rounds)) > _REPEATS:
            raise Abandoned


class Script(Dice):
    """Follows given decisions. Past them it rolls, or with no `rng` gives the move up.

    `loose` also rolls in place of a given decision that is not open.
    """

    def __init__(self, script: Sequence[Value], rng: Random | None = None, loose: bool = False) -> None:
        super().__init__(rng or _UNUSED)
        self.script, self.may_roll, self.loose = script, rng is not None, loose
        self.taken: list[Taken] = []

    def decide(
        self,
        node: c.Decision,
        options: Sequence[Value],
        weights: Sequence[int] | None,
        state: State,
        rest: Hashable,
    ) -> Value:
        place = len(self.values)
        if place < len(self.script) and self.script[place] in options:
            value = options[options.index(self.script[place])]
        elif self.may_roll and (self.loose or place >= len(self.script)):
            value = self.pick(node, options, weights)
        else:
            raise Abandoned
        self.values.append(value)
        self.taken.append(Taken(node, value, options, weights, () if weights else tuple(state)))
        return value


_UNUSED = Random(0)
