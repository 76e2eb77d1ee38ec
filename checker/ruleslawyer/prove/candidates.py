"""Guessing facts about all positions from a sample of them. Induction then keeps the true ones."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations, islice, permutations
from math import gcd

from ruleslawyer.model.types import NUMBER, TRUTH
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.expressions import TooLarge
from ruleslawyer.symbolic.steps import System
from ruleslawyer.symbolic.terms import Term

Sample = Mapping[Term, int]
FEW_CELLS = 120  # up to which something is guessed about every cell
_MOST_MEASURES = 90
_MOST_LINKS = 100
_MOST_PAIRED = 6
_LARGEST_FACTOR = 50


def stated(system: System) -> list[Term]:
    """What the file says is always so: its claims and its `hint always` lines."""
    game = system.game
    conditions = [claim.condition for claim in game.claims] + [hint.expr for hint in game.hinted("always")]
    found = []
    for condition in conditions:
        try:
            found += system.parts(condition)
        except TooLarge:
            continue
    return found


def bounds(measures: Collection[Term], samples: Sequence[Sample]) -> Iterator[Term]:
    valuations = [t.Valuation(sample) for sample in samples]
    for measure in measures:
        seen = (
            [sample[measure] for sample in samples]
            if measure.op == "var"
            else [value(measure) for value in valuations]
        )
        yield from (t.le(t.const(min(seen)), measure), t.le(measure, t.const(max(seen))))


def inferred(system: System, samples: Sequence[Sample]) -> list[Term]:
    """Bounds on cells, on totals and on pairs, and sums that never change. A large game has too many."""
    if not samples or len(system.cells) > FEW_CELLS:
        return []
    varying = {cell for cell in samples[0] if any(sample[cell] != samples[0][cell] for sample in samples)}
    singles, totals = list[Term](), list[Term]()
    for variable in (*system.game.states[1:], *system.game.parameters):
        terms = (system.parameters if variable.is_parameter else system.cells)[
            variable.offset : variable.cells.stop
        ]
        if not variable.type.optional and not varying.isdisjoint(terms):
            singles += [term for term in terms if term in varying]
            if variable.type.sort in (NUMBER, TRUTH) or len(terms) == 1:
                totals.append(t.add(terms))
    paired = list(combinations(singles, 2)) if len(singles) <= _MOST_PAIRED else []
    related = [t.add(pair, (1, sign)) for pair in paired for sign in (1, -1)]
    measures = singles if len(singles) <= _MOST_MEASURES else totals[:_MOST_MEASURES]
    ranges = bounds([*system.cells, *totals, *related], samples)
    return [*_constant_sums(measures, samples), *ranges, *islice(_linked(system, samples), _MOST_LINKS)]


def _linked(system: System, samples: Sequence[Sample]) -> Iterator[Term]:
    """While a flag is set or a piece is in play, a cell with the same index has just one value."""
    for flags, values in permutations(system.game.states[1:], 2):
        if flags.indices != values.indices or not (flags.type.optional or flags.type.sort == TRUTH):
            continue
        pairs = [(system.cells[a], system.cells[b]) for a, b in zip(flags.cells, values.cells, strict=True)]
        if not all(a in samples[0] and b in samples[0] for a, b in pairs):
            continue
        for is_set in (True, False):
            seen = {sample[b] for sample in samples for a, b in pairs if (sample[a] != a.low) == is_set}
            if len(seen) != 1:
                continue
            for a, b in pairs:
                unset = t.eq(a, t.const(a.low))
                yield t.implies(t.not_(unset) if is_set else unset, t.eq(b, t.const(min(seen))))


def _constant_sums(measures: Sequence[Term], samples: Sequence[Sample]) -> Iterator[Term]:
    """A basis of the linear equations that all samples meet."""
    rows = [[1, *map(t.Valuation(sample), measures)] for sample in samples]
    basis = [{place: 1} for place in range(len(measures) + 1)]
    for row in rows:
        errors = [sum(factor * row[place] for place, factor in equation.items()) for equation in basis]
        if not any(errors):
            continue
        pivot = next(n for n, error in enumerate(errors) if error)
        spent, scale = basis.pop(pivot), errors.pop(pivot)
        for n, error in enumerate(errors):
            if error:
                mixed = {p: scale * basis[n].get(p, 0) - error * spent.get(p, 0) for p in basis[n] | spent}
                common = gcd(*mixed.values())
                basis[n] = {place: factor // common for place, factor in mixed.items() if factor}
    for equation in basis:
        constant = equation.pop(0, 0)
        if equation and max(map(abs, equation.values())) <= _LARGEST_FACTOR:
            yield t.eq(
                t.add([measures[place - 1] for place in equation], equation.values()), t.const(-constant)
            )
