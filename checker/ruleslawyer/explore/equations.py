"""Sparse linear equations of a Markov chain, solved exactly in whole numbers."""

from collections import defaultdict
from dataclasses import dataclass, field
from heapq import heapify, heappop, heappush
from math import gcd, lcm


@dataclass(slots=True)
class Equation:
    """For one unknown x: `total * x = constant + sum(weight * unknown)` over `terms`."""

    total: int
    constant: int = 0
    terms: dict[int, int] = field(default_factory=dict)

    def copy(self) -> "Equation":
        return Equation(self.total, self.constant, self.terms.copy())

    def right(self, numerators: dict[int, int], denominator: int) -> int:
        """The right side's numerator."""
        top = self.constant * denominator
        for key, weight in self.terms.items():
            top += weight * numerators[key]
        return top

    def substitute(self, unknown: int, other: "Equation") -> None:
        common = gcd(self.terms[unknown], other.total)
        factor, scale = self.terms.pop(unknown) // common, other.total // common
        terms = {key: weight * scale for key, weight in self.terms.items()}
        for key, weight in other.terms.items():
            terms[key] = terms.get(key, 0) + factor * weight
        total, constant = self.total * scale, self.constant * scale + factor * other.constant
        if (common := gcd(total, *terms.values(), constant)) > 1:
            total, constant = total // common, constant // common
            terms = {key: weight // common for key, weight in terms.items()}
        self.total, self.constant, self.terms = total, constant, terms


def solve(equations: dict[int, Equation]) -> tuple[dict[int, int], int]:
    """Each unknown's numerator, and the denominator of all. The chain must have a way out of every state."""
    tops: dict[int, int] = {}
    bottoms: dict[int, int] = {}
    for unknown in reversed(_eliminate(equations)):
        equation = equations[unknown]
        bottom = lcm(*map(bottoms.__getitem__, equation.terms))
        top = equation.constant * bottom
        for key, weight in equation.terms.items():
            top += weight * (bottom // bottoms[key]) * tops[key]
        common = gcd(bottom := bottom * equation.total, top)
        tops[unknown], bottoms[unknown] = top // common, bottom // common
    whole = lcm(*set(bottoms.values()))
    return {unknown: top * (whole // bottoms[unknown]) for unknown, top in tops.items()}, whole


def separate(equations: dict[int, Equation]) -> None:
    """Rewrites the equations so that each has only unknowns without an equation here."""
    for unknown in reversed(_eliminate(equations)):
        equation = equations[unknown]
        for key in [key for key in equation.terms if key in equations]:
            equation.substitute(key, equations[key])


def _eliminate(equations: dict[int, Equation]) -> list[int]:
    """Orders the unknowns, sparsest first, and rewrites each equation to be free of the earlier ones."""
    users = defaultdict[int, set[int]](set)
    for unknown, equation in equations.items():
        for key in equation.terms:
            users[key].add(unknown)
    queue = [(len(equation.terms) * len(users[unknown]), unknown) for unknown, equation in equations.items()]
    heapify(queue)
    order = []
    while queue:
        cost, unknown = heappop(queue)
        equation = equations[unknown]
        if (now := len(equation.terms) * len(users[unknown])) > cost:
            heappush(queue, (now, unknown))
            continue
        equation.total -= equation.terms.pop(unknown, 0)
        users[unknown].discard(unknown)
        for key in equation.terms:
            users[key].discard(unknown)
            users[key] |= users[unknown]
        for user in users[unknown]:
            equations[user].substitute(unknown, equation)
        order.append(unknown)
    return order
