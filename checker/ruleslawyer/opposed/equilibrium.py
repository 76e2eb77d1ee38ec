"""Strategies for a tree in sequence form, and the bounds that best replies to them prove.

How a strategy was found does not matter to a bound: the replies are worked out in fractions.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from math import lcm, prod
from typing import NamedTuple, TypeVar

from ruleslawyer.budget import Budget
from ruleslawyer.opposed.tree import Side, Tree

N = TypeVar("N", float, Fraction)
Weights = list[int]  # by sequence; only their ratio within a situation matters
_ROUNDS = 3000  # of regret matching, at most
_TERMS_PER_RUN, _Z3_PER_RUN = 25, 10  # that take about as long as a move
_GRAINS = (1, 12, 60, 2520, 10**6)  # to which chances are rounded; a coarse one may hit an equilibrium
_MOST_UNKNOWNS = 1500  # of a linear program
_RARE = 0.002  # an option that is taken less often is left out of it


class Bounds(NamedTuple):
    """Our `weights` get `low` against any reply, and no play of ours gets above `high`."""

    low: Fraction
    high: Fraction
    weights: Weights


def bounds(tree: Tree, has_z3: bool, work: float, budget: Budget) -> Bounds:
    """`work` is for finding strategies. A seat whose options would tell it a secret picks at random."""
    ours, *others, pooled = range(len(tree.sides))
    pair, apart = _Form(tree, [ours, pooled]), _Form(tree, [ours, *others])
    # Unless sharing tells the others anything, they can play as one.
    form = pair if tree.sides[pooled].size - 1 == sum(tree.sides[n].size - 1 for n in others) else apart
    share = work / (2 if form is pair else 4)
    mixes = pair.learnt(share, budget)
    tries = [[_rounded(mix, grain) for mix in mixes] for grain in _GRAINS]
    if has_z3 and (exact := pair.programmed(mixes, work)):
        tries = [exact, tries[-1]]
    candidates = [one[0] for one in tries] if tree.seats[0] not in tree.leaks else [[1] * pair.sides[0].size]
    low, weights = max(((pair.secured(one), one) for one in candidates), key=lambda found: found[0])
    if tree.leaks.keys() - {tree.seats[0]}:
        tries = [[[1] * side.size for side in form.sides]]
    elif form is apart:
        mixes = apart.learnt(share, budget)
        tries = [[_rounded(mix, grain) for mix in mixes] for grain in _GRAINS]
    return Bounds(low, min(form.conceded(one[1:]) for one in tries), weights)


def _rounded(mix: Sequence[float], grain: int) -> Weights:
    return [round(chance * grain) for chance in mix]


class _Form:
    """The game between some of the tree's sides. The first plays for the goal."""

    def __init__(self, tree: Tree, numbers: Sequence[int]) -> None:
        def kept(leaves: Mapping[tuple[int, ...], Fraction]) -> dict[tuple[int, ...], Fraction]:
            merged = defaultdict[tuple[int, ...], Fraction](Fraction)
            for sequences, chance in leaves.items():
                merged[tuple(sequences[n] for n in numbers)] += chance
            return merged

        self.sides = [tree.sides[n] for n in numbers]
        self._met, self._cut = kept(tree.met), kept(tree.cut)

    def secured(self, ours: Weights) -> Fraction:
        """Against the best reply of the one other side."""
        plans = [_plan(self.sides[0], list(map(Fraction, ours))), []]
        return _best(self.sides[1], self._gains(self._met, plans, 1), is_ours=False)

    def conceded(self, theirs: Sequence[Weights]) -> Fraction:
        """To our best reply, if all unfinished plays were to meet the goal."""
        plans = [
            [],
            *(_plan(side, list(map(Fraction, x))) for side, x in zip(self.sides[1:], theirs, strict=True)),
        ]
        gains = zip(self._gains(self._met, plans, 0), self._gains(self._cut, plans, 0), strict=True)
        return _best(self.sides[0], [met + cut for met, cut in gains], is_ours=True)

    def _gains(self, leaves: Mapping[tuple[int, ...], N], plans: Sequence[Sequence[N]], side: int) -> list[N]:
        """For each sequence of one side, the chance of the goal in plays where it is that side's last."""
        gains: list[N] = [0] * self.sides[side].size  # type: ignore[list-item]
        if len(plans) == 2:  # the hottest path
            plan = plans[1 - side]
            for sequences, chance in leaves.items():
                gains[sequences[side]] += chance * plan[sequences[1 - side]]
            return gains
        for sequences, chance in leaves.items():
            gains[sequences[side]] += prod(
                (plans[n][x] for n, x in enumerate(sequences) if n != side), start=chance
            )
        return gains

    def learnt(self, work: float, budget: Budget) -> list[list[float]]:
        """Each side's chances for its options, by counterfactual regret matching (CFR+)."""
        leaves = defaultdict(float, {sequences: float(chance) for sequences, chance in self._met.items()})
        for sequences, chance in self._cut.items():
            leaves[sequences] += float(chance) / 2
        regrets = [[0.0] * side.size for side in self.sides]
        totals = [[0.0] * side.size for side in self.sides]
        plans = list(map(_plan, self.sides, regrets))
        terms = (len(self.sides) - 1) ** 3 * len(leaves) + 10 * sum(map(len, regrets))
        rounds = 1 + int(min(_ROUNDS, 2 * terms, work * _TERMS_PER_RUN / terms))
        budget.left -= rounds * terms / _TERMS_PER_RUN
        for round_ in range(1, rounds + 1):
            for n, side in enumerate(self.sides):
                gains = self._gains(leaves, plans, n)
                _regret(side, regrets[n], [-gain for gain in gains] if n else gains)
                plans[n] = _plan(side, regrets[n])
                totals[n] = [total + round_**2 * x for total, x in zip(totals[n], plans[n], strict=True)]
        return list(map(_mix, self.sides, totals))

    def programmed(self, mixes: Sequence[Sequence[float]], work: float) -> list[Weights] | None:
        """An equilibrium of two sides by linear programming: each plan secures what the other concedes."""
        from ruleslawyer.prove.solver import Linear, rational_solution  # Z3 is slow to load

        used = [_usual(side, mix) for side, mix in zip(self.sides, mixes, strict=True)]
        if sum(side.size for side in self.sides) <= _MOST_UNKNOWNS / 10:
            used = [set(range(side.size)) for side in self.sides]
        if self._cut or sum(map(len, used)) > _MOST_UNKNOWNS:
            return None
        rows = [Linear({("plan", n, 0): 1}, "=", 1) for n in (0, 1)]
        rows.append(Linear({("worth", 0, 0): 1, ("worth", 1, 0): -1}, "<="))
        for n, side in enumerate(self.sides):
            rows += (Linear({("plan", n, x): 1}, ">=") for x in sorted(used[n]))
            # What a sequence gains, and is worth from there on, is no better than its situation's worth.
            surplus: list[dict[Hashable, Fraction | int]] = [{} for _ in range(side.size)]
            surplus[0]["worth", n, 0] = -1
            for before, sequences in side.situations.values():
                if before in used[n]:
                    shares: dict[Hashable, int] = {("plan", n, x): 1 for x in sequences if x in used[n]}
                    rows.append(Linear({**shares, ("plan", n, before): -1}, "="))
                surplus[before]["worth", n, sequences[0]] = 1
                for x in sequences:
                    surplus[x]["worth", n, sequences[0]] = -1
            for leaf, chance in self._met.items():
                if leaf[1 - n] in used[1 - n]:
                    surplus[leaf[n]]["plan", 1 - n, leaf[1 - n]] = chance
            rows += (Linear(terms, ">=" if n else "<=") for terms in surplus)
        if (solution := rational_solution(rows, 1 + int(_Z3_PER_RUN * max(0, work)))) is None:
            return None
        whole = lcm(*(value.denominator for value in solution.values()))
        return [
            [int(solution.get(("plan", n, x), 0) * whole) for x in range(side.size)]
            for n, side in enumerate(self.sides)
        ]


def _usual(side: Side, mix: Sequence[float]) -> set[int]:
    used = {0}
    for before, sequences in side.situations.values():
        if before in used:
            used.update(x for x in sequences if mix[x] > _RARE)
    return used


def _mix(side: Side, weights: Sequence[N]) -> list[N]:
    """The chance of each option in its situation. Where no option has a weight, all are alike."""
    mix = [weights[0] * 0 + 1]
    for _, sequences in side.situations.values():
        own = weights[sequences.start : sequences.stop]
        mix += [weight / total for weight in own] if (total := sum(own)) else [mix[0] / len(own)] * len(own)
    return mix


def _plan(side: Side, weights: Sequence[N]) -> list[N]:
    """The chance that the side takes all the options of each sequence, if it gets to."""
    plan = _mix(side, weights)
    for before, sequences in side.situations.values():
        for x in sequences:
            plan[x] *= plan[before]
    return plan


def _best(side: Side, gains: list[Fraction], is_ours: bool) -> Fraction:
    for before, sequences in reversed(side.situations.values()):
        gains[before] += (max if is_ours else min)(gains[x] for x in sequences)
    return Fraction(gains[0])


def _regret(side: Side, regrets: list[float], gains: list[float]) -> None:
    mix = _mix(side, regrets)
    for before, sequences in reversed(side.situations.values()):
        worth = sum([mix[x] * gains[x] for x in sequences])
        gains[before] += worth
        for x in sequences:
            regrets[x] = max(0.0, regrets[x] + gains[x] - worth)
