"""Outlines of large conditions, in which the deep parts are free variables (cut points).

Whatever meets the conditions meets their outlines. So an outline can refute, but its models mean nothing.
"""

from collections.abc import Sequence
from heapq import heappop, heappush

from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.terms import Term

_LIGHT = 100  # a term of up to this weight is never cut
_FAR = 8  # how many steps along a value count as one into a condition


def abstracted(conditions: Sequence[Term], detail: int) -> list[Term] | None:
    """Keeps about `detail` heavy terms, those nearest the top. None if that is most of the whole."""
    cuts = _cut_points(conditions, detail)
    rewrite = t.Substitution(lambda variable: variable)
    rewrite.fix({cut: t.variable(f"cut{n}", range(cut.low, cut.high + 1)) for n, cut in enumerate(cuts)})
    outlines = [rewrite(condition) for condition in conditions]
    twice = 2 * t.size(outlines)
    return outlines if t.size(conditions, twice) == twice else None


def _cut_points(conditions: Sequence[Term], detail: int) -> list[Term]:
    seen = dict.fromkeys(term for term in conditions if term.weight > _LIGHT)
    queue = [(0, number, term) for number, term in enumerate(seen)]
    while queue and detail > 0:
        distance, _, nearest = heappop(queue)
        detail -= 1
        chain = [nearest]
        for term in chain:
            for arg in term.args:
                if arg.weight <= _LIGHT or arg in seen:
                    continue
                seen[arg] = None
                # A path is a chain of `and` with its guards at the far end, so those links are free.
                if arg.op == "not" or arg.op == term.op == "and":
                    chain.append(arg)
                else:
                    heappush(queue, (distance + _length(term, arg), len(seen), arg))
    return [term for _, _, term in queue]


def _length(term: Term, arg: Term) -> int:
    """Where a value comes from matters more often than why that way was taken."""
    if term.op == "narrow" or (term.op == "ite" and arg is not term.args[0]):
        return 1
    return _FAR
