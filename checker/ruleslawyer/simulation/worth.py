"""Which options are worth taking, judged by playing each option of a decision out many times.

One set of trials picks the best option with a label and the best without it, and a second set compares the
two, so that the luck which made an option look good cannot also confirm it.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import sqrt
from statistics import fmean, stdev
from typing import NamedTuple

VOID = 3  # a trial that came to no ending; the others give 0, 1 or 2 halves of a win
SCOUTING, TRIALS = 32, 128  # of each option: the first set, and both together
_FEWEST_PAIRS, _FEWEST_DECISIONS = 24, 30
_CLEARLY = 4  # standard errors; so many since thousands of comparisons are made

Labelled = frozenset[int]  # an option, by its labels


class Comparison(NamedTuple):
    gain: float  # in the chance of winning
    looked_best: bool


@dataclass
class Trials:
    compared: defaultdict[int, list[Comparison]] = field(default_factory=lambda: defaultdict(list))
    proven: set[int] = field(default_factory=set)  # labels that were best at some decision
    twins: set[frozenset[Labelled]] = field(default_factory=set)  # options that were best together

    def update(self, more: "Trials") -> None:
        for label, comparisons in more.compared.items():
            self.compared[label] += comparisons
        self.proven |= more.proven
        self.twins |= more.twins

    def doubtful(self, options: Sequence[Labelled]) -> frozenset[int]:
        """The labels that this decision can teach something about."""
        return frozenset[int]().union(*options) - frozenset.intersection(*options) - self.proven

    def learn(self, options: Sequence[Labelled], results: Sequence[bytes], prospects: Sequence[int]) -> None:
        """Random play hides a small edge, so it also counts as best to leave the best `prospects`."""
        highest = max(prospects)
        favourites = [x for x, prospect in zip(options, prospects, strict=True) if prospect == highest]
        self.proven |= self.doubtful(options).intersection(*favourites)
        scouted = [_total(one[:SCOUTING]) for one in results]
        ranked = sorted(range(len(options)), key=lambda n: -scouted[n])
        for label in self.doubtful(options):
            own = next(n for n in ranked if label in options[n])
            rival = next(n for n in ranked if label not in options[n])
            pairs = Counter(zip(results[own][SCOUTING:], results[rival][SCOUTING:], strict=True))
            gains = Counter[float]()
            for (one, other), count in pairs.items():
                gains[(one - other) / 2] += 0 if VOID in (one, other) else count
            if gains.total() >= _FEWEST_PAIRS:
                gain, error = mean_and_error(gains)
                self.compared[label].append(Comparison(gain, scouted[own] > scouted[rival]))
                if scouted[own] > scouted[rival] and gain > _CLEARLY * error:
                    self.proven.add(label)
        totals = list(map(_total, results))
        best = frozenset(x for x, total in zip(options, totals, strict=True) if total == max(totals))
        if 1 < len(best) < len(options):
            self.twins.add(best)

    def worthless(self) -> set[int]:
        """Labels that clearly cost something, gained nothing where they looked best, and have a stand-in."""
        found = {label for label in self.compared.keys() - self.proven if self._only_costs(label)}
        needed = (option for twins in self.twins if all(found & x for x in twins) for option in twins)
        return found.difference(*needed)

    def _only_costs(self, label: int) -> bool:
        gains = [one.gain for one in self.compared[label]]
        if len(gains) < _FEWEST_DECISIONS or sum(x.gain for x in self.compared[label] if x.looked_best) > 0:
            return False
        return -fmean(gains) > _CLEARLY * stdev(gains) / sqrt(len(gains))


def _total(results: bytes) -> int:
    return sum(results) - (VOID - 1) * results.count(VOID)


def mean_and_error(counts: Counter[float] | Counter[int]) -> tuple[float, float]:
    """Of values that came up so many times each, two at least. The error is the standard error."""
    total = counts.total()
    mean = sum(value * count for value, count in counts.items()) / total
    squares = sum((value - mean) ** 2 * count for value, count in counts.items())
    return mean, sqrt(squares / (total - 1) / total)
