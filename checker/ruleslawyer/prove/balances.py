"""Weighted sums that no sampled move changes, or that none raises: the conservation of cards and tokens."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress, count, permutations
from math import gcd
from operator import ne

from ruleslawyer.prove.samples import Samples
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.terms import Term

Weights = dict[int, int]  # by the place of an amount
_LARGEST_FACTOR = 60
_MOST_SUMMED = 90
_MOST_OFFSET = 14  # amounts that are added to one, to make a sum that never rises
_TRIES = 3


class Balances:
    """Each of the `piles` lists the amounts that count the cards of one table, kind by kind."""

    def __init__(self, samples: Samples, amounts: Sequence[Term], piles: Sequence[Sequence[Term]]) -> None:
        self.samples, self.amounts = samples, [x for x in dict.fromkeys(amounts) if x.op != "const"]
        self._places = {amount: place for place, amount in enumerate(self.amounts)}
        self._piles = [[self._places[x] for x in pile] for pile in piles if self._places.keys() >= set(pile)]

    @cached_property
    def _changes(self) -> list[Weights]:
        """What the moves did to the amounts; each once, the plainest first."""
        moves = self.samples.moves
        befores, afters = [move[0] for move in moves], [move[1] for move in moves]
        rows: list[list[tuple[int, int]]] = [[] for _ in moves]
        for place, amount in enumerate(self.amounts):
            at = self.samples.column(amount).__getitem__
            for n in compress(count(), map(ne, map(at, befores), map(at, afters))):
                rows[n].append((place, at(afters[n]) - at(befores[n])))
        self.samples.work += 2 * len(self.amounts)
        return [dict(row) for row in sorted(dict.fromkeys(map(tuple, rows)), key=len) if row]

    @cached_property
    def _touching(self) -> dict[int, list[tuple[int, int]]]:
        """For each amount, the changes that it is in, and by how much."""
        found = defaultdict(list)
        for n, change in enumerate(self._changes):
            for place, delta in change.items():
                found[place].append((n, delta))
        return found

    @cached_property
    def conserved(self) -> list[Term]:
        """A basis of the sums that never change, by elimination. The shortest come first."""
        basis = {place: {place: 1} for place in sorted(self._touching)}
        users = {place: {place} for place in basis}  # the sums that an amount may be in
        for change in self._changes:
            errors = Counter[int]()
            for place, delta in change.items():
                for key in users[place]:
                    errors[key] += delta * basis[key][place]
            if not (wrong := sorted(key for key, error in errors.items() if error)):
                continue
            pivot = min(wrong, key=lambda key: (len(basis[key]), abs(errors[key])))
            spent = basis[pivot]
            for key in wrong:
                for place in basis[key]:
                    users[place].discard(key)
                basis[key] = _mixed(basis[key], errors[pivot], spent, -errors[key])
                for place in basis[key]:
                    users[place].add(key)
            del basis[pivot]
        sums = _shortened([weights for weights in basis.values() if len(weights) <= _MOST_SUMMED])
        sums += _semipositive(sums)
        return [self._sum(self._completed(x)) for x in sums if max(map(abs, x.values())) <= _LARGEST_FACTOR]

    def _completed(self, weights: Weights) -> Weights:
        """A card that no sampled move took from a pile counts there as it does in a like pile."""
        piles = [pile for pile in self._piles if not weights.keys().isdisjoint(pile)]
        for pile, other in permutations(piles, 2):
            if len(pile) != len(other):
                continue
            factors = {own: weights.get(its, 0) for own, its in zip(pile, other, strict=True)}
            if all(weights.get(place, 0) == factors[place] for place in pile if place in self._touching):
                weights = {place: factor for place, factor in factors.items() if factor} | weights
        return weights

    def never_rising(self, amount: Term, sign: int) -> Iterator[Term]:
        """Sums with `sign * amount` in them: what raises it uses something else up, such as a round."""
        if (first := self._places.get(amount)) is None or first not in self._touching:
            return
        for choice in range(_TRIES):
            weights, rises = Counter[int](), Counter[int]()
            offset: tuple[int, int] | None = (first, sign)
            for _ in range(_MOST_OFFSET):
                if not offset or abs(weights[offset[0]] + offset[1]) > _LARGEST_FACTOR:
                    break
                weights[offset[0]] += offset[1]
                for n, delta in self._touching[offset[0]]:
                    rises[n] += offset[1] * delta
                if not (rising := +rises):
                    if len(weights) > 1:
                        yield self._sum(weights)
                    break
                offset = self._offset(weights, rising, choice if len(weights) == 1 else 0)

    def _offset(self, weights: Weights, rising: Weights, choice: int) -> tuple[int, int] | None:
        """An amount and its factor that make up for the plainest change that raises the sum, and for most."""
        options = []
        for place, delta in self._changes[min(rising)].items():
            sign = -1 if delta > 0 else 1
            if weights.get(place, 0) * sign < 0:
                continue
            touching = self._touching[place]
            self.samples.work += 1 + len(touching) // 1000
            factors = [-(rising[n] // (sign * d)) for n, d in touching if sign * d < 0 and n in rising]
            harm = sum(1 for _, d in touching if sign * d > 0)
            options.append((-len(factors), harm, place, sign * max(factors)))
        return sorted(options)[choice][2:] if choice < len(options) else None

    def _sum(self, weights: Weights) -> Term:
        places = sorted(weights)
        return t.add([self.amounts[place] for place in places], [weights[place] for place in places])


def _mixed(a: Weights, times_a: int, b: Weights, times_b: int) -> Weights:
    mixed = {place: times_a * a.get(place, 0) + times_b * b.get(place, 0) for place in a | b}
    common = gcd(*mixed.values())
    if sum(mixed.values()) < 0:
        common = -common
    return {place: factor // common for place, factor in mixed.items() if factor}


def _shortened(sums: list[Weights]) -> list[Weights]:
    """Elimination leaves short sums mixed into long ones, which would have to be proved together."""
    done: list[Weights] = []
    for weights in sorted(sums, key=len):
        for other in done:
            shared = [place for place in other if place in weights]
            if 2 * len(shared) > len(other):
                mixed = _mixed(weights, other[shared[0]], other, -weights[shared[0]])
                weights = min(weights, mixed, key=len)
        done.append(weights)
    return sorted(done, key=len)


def _semipositive(sums: Sequence[Weights]) -> list[Weights]:
    """Those that subtract only because a shorter sum is mixed into them, with that one taken out again."""

    def subtracted(weights: Weights) -> list[int]:
        return [place for place, factor in weights.items() if factor < 0]

    found = []
    for weights in filter(subtracted, sums):
        for other in [x for x in sums if len(x) < len(weights)]:
            shared = (place for place in subtracted(weights) if place in other)
            mixes = (_mixed(weights, other[place], other, -weights[place]) for place in shared)
            weights = min([weights, *mixes], key=lambda x: len(subtracted(x)))
        if not subtracted(weights):
            found.append(weights)
    return found
