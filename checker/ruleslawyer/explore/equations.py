"""Sparse linear equations of a Markov chain, solved exactly in whole numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from math import gcd

from ruleslawyer.budget import Budget


@dataclass(slots=True)
class Equation:
    """For one unknown x: `total * x = constant + sum(weight * unknown)` over `terms`."""

    total: int
    terms: dict[int, int]


class Chain:
    """Equations that are eliminated once and then solved for any constants, which may be very long.

    The chain must have a way out of every state. The equations are rewritten in place.
    """

    def __init__(self, equations: dict[int, Equation], budget: Budget | None = None) -> None:
        self._equations, self._budget = equations, budget
        # Each unknown as it was eliminated, and what `_substitute` did to each equation that used it.
        self._steps: list[tuple[int, list[tuple[int, int, int, int]]]] = []
        users: dict[int, set[int]] = {key: set() for one in equations.values() for key in one.terms}
        self._eliminate(users)
        self._order = [unknown for unknown, _ in reversed(self._steps)]
        self._order += [unknown for unknown in equations if unknown not in users]

    def _eliminate(self, users: dict[int, set[int]]) -> None:
        """Takes the sparsest unknown first (Markowitz's rule). One that no equation uses is left alone."""
        equations = self._equations
        for unknown in users:
            for key in equations[unknown].terms:
                users[key].add(unknown)
        queue = [(len(equations[unknown].terms) * len(using), unknown) for unknown, using in users.items()]
        heapify(queue)
        while queue:
            cost, unknown = heappop(queue)
            equation, using = equations[unknown], users[unknown]
            if (now := len(equation.terms) * len(using)) > cost:
                heappush(queue, (now, unknown))
                continue
            if self._budget:  # numbers grow as they are multiplied
                self._budget.spend((1 + now / 8) * (1 + (equation.total.bit_length() / 1000) ** 2))
            equation.total -= equation.terms.pop(unknown, 0)
            using.discard(unknown)
            for key in equation.terms:
                users[key].discard(unknown)
                users[key] |= using
            self._steps.append((unknown, [self._substitute(user, unknown) for user in using]))

    def _substitute(self, user: int, unknown: int) -> tuple[int, int, int, int]:
        """The user's equation becomes `(scale * itself + factor * the unknown's) / common`."""
        equation, other = self._equations[user], self._equations[unknown]
        terms, total = equation.terms, equation.total
        factor, scale = terms.pop(unknown), other.total
        if (common := gcd(factor, scale)) > 1:
            factor, scale = factor // common, scale // common
        if scale > 1:
            total *= scale
            for key in terms:
                terms[key] *= scale
        for key, weight in other.terms.items():
            terms[key] = terms.get(key, 0) + factor * weight
        if (common := gcd(total, *terms.values())) > 1:
            total //= common
            for key in terms:
                terms[key] //= common
        equation.total = total
        return user, scale, factor, common

    def solve(self, constants: Mapping[int, int]) -> tuple[dict[int, int], int]:
        """Each unknown's numerator, and the least denominator of all. A missing constant is 0."""
        rewritten = self._rewritten(constants)
        tops: dict[int, int] = {}
        bottoms: dict[int, int] = {}  # `whole` as it was when the numerator was last used
        whole = 1
        for unknown in self._order:
            equation, top = self._equations[unknown], 0
            for key, weight in equation.terms.items():
                if bottoms[key] != whole:
                    tops[key] *= whole // bottoms[key]
                    bottoms[key] = whole
                top += weight * tops[key]
            divisor = equation.total
            if unknown in rewritten:
                above, below = rewritten[unknown]
                top, divisor = top * below + above * whole, divisor * below
            quotient, rest = divmod(top, divisor)
            if rest:
                common = gcd(divisor, rest)
                quotient = quotient * (divisor // common) + rest // common
                whole *= divisor // common
            tops[unknown], bottoms[unknown] = quotient, whole
        factors = {bottom: whole // bottom for bottom in set(bottoms.values())}
        for unknown, bottom in bottoms.items():
            if bottom != whole:
                tops[unknown] *= factors[bottom]
        return tops, whole

    def _rewritten(self, constants: Mapping[int, int]) -> dict[int, tuple[int, int]]:
        """The constants of the eliminated equations, each as a numerator and a denominator."""
        rewritten = {unknown: (constant, 1) for unknown, constant in constants.items() if constant}
        for unknown, substitutions in self._steps:
            top, bottom = rewritten.get(unknown, (0, 1))
            if bottom > 1 and (shared := gcd(bottom, top)) > 1:
                top, bottom = rewritten[unknown] = top // shared, bottom // shared
            for user, scale, factor, common in substitutions:
                if user in rewritten:
                    above, below = rewritten[user]
                    shared = gcd(below, bottom)
                    mine, other = bottom // shared, below // shared
                    rewritten[user] = above * (scale * mine) + top * (factor * other), below * mine * common
                elif top:
                    rewritten[user] = top * factor, bottom * common
        return rewritten
