"""A search that follows the hints: a beam within each day, and many passes over the days."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from operator import attrgetter
from random import Random
from typing import NamedTuple

from ruleslawyer.execute.trace import Trail
from ruleslawyer.search.quest import Quest

_PATIENCE = 14  # layers without a better score, before the day is left
_LEAN_DAYS = 2  # days without a better score, before most passes are given up
_OUTCOMES = 3  # of one move
_NARROWEST, _WIDEST = 6, 256
_GROWTH = 0.4  # the power of the number of passes by which the beam widens


class _Entry(NamedTuple):
    score: float
    lot: float
    trail: Trail


_RANK = attrgetter("score", "lot")


class Beam:
    def __init__(self, quest: Quest, roots: Callable[[], Sequence[Trail]], rng: Random) -> None:
        self.quest, self.roots, self.rng = quest, roots, rng
        self._passes = 0
        self._peak = float("-inf")  # the best score of all passes
        self._mornings: list[list[_Entry]] = []  # of the pass that got there

    def run(self, limit: float, passes: float) -> None:
        while self.quest.goes_on(limit) and self._passes < passes:
            self._pass(limit)

    def _pass(self, limit: float) -> None:
        """From set-up, or from some morning of the best pass so far, while the days bring progress."""
        self._passes += 1
        self.quest.stepper.work += 20
        width = min(_WIDEST, int(_NARROWEST * self._passes**_GROWTH))
        lean_days = _LEAN_DAYS if self._passes % 4 else width + _LEAN_DAYS
        if self._mornings and self._passes % 3 != 1:
            mornings = self._mornings[: self.rng.randint(1, len(self._mornings))]
        else:
            mornings = [self._scored(self.roots())]
        peak, peak_day = float("-inf"), len(mornings)
        while mornings[-1] and self.quest.goes_on(limit) and len(mornings) - peak_day <= lean_days:
            top, following = self._day(mornings[-1], width, limit)
            if top > peak:
                peak, peak_day = top, len(mornings)
            mornings.append(self._chosen(following, 3 * width, set()))
        if peak >= self._peak:
            self._peak, self._mornings = peak, mornings[:peak_day]

    def _day(self, morning: list[_Entry], width: int, limit: float) -> tuple[float, list[_Entry]]:
        """The best score of the day, and the positions that begin the next."""
        quest, stepper, day_of = self.quest, self.quest.stepper, self.quest.guide.day
        used: set[Hashable] = set()
        beam = self._chosen([e for e in morning if self.rng.random() < 0.7] or morning, width, used)
        today = {day_of(entry.trail.position) for entry in beam}
        seen, following = {entry.trail.position for entry in beam}, list[_Entry]()
        top, stale = float("-inf"), 0
        while beam and stale < _PATIENCE * (1 if following else 3 + width):
            best = beam[0]
            quest.result.note(day_of(best.trail.position), best.score, best.trail)
            top, stale = (best.score, 0) if best.score > top else (top, stale + 1)
            layer: list[_Entry] = []
            for entry in beam:
                for move in stepper.open_moves(entry.trail):
                    fresh = []
                    for after in stepper.outcomes(entry.trail, move):
                        if after.position not in seen:
                            seen.add(after.position)
                            fresh.append(after)
                    outcomes = self._scored(fresh)
                    if len(outcomes) > 1:
                        outcomes.sort(key=_RANK, reverse=True)
                        if outcomes[0].score > outcomes[-1].score:
                            stepper.prefer(outcomes[0].trail)
                    for one in outcomes[:_OUTCOMES]:
                        (layer if day_of(one.trail.position) in today else following).append(one)
                if not quest.goes_on(limit):
                    return top, []
            beam = self._chosen(layer, width, used)
        return top, following

    def _scored(self, trails: Iterable[Trail]) -> list[_Entry]:
        quest, guide, entries = self.quest, self.quest.guide, []
        for trail in trails:
            if quest.meets(trail) and quest.is_alive(position := trail.position):
                quest.stepper.work += 1
                entries.append(_Entry(guide.score(position), self.rng.random(), trail))
        return entries

    def _chosen(self, entries: list[_Entry], width: int, used: set[Hashable]) -> list[_Entry]:
        """The best; last come crowded milestones, and a score that the same action has given before."""
        chosen, crowded, repeated = list[_Entry](), list[_Entry](), list[_Entry]()
        plans: Counter[Hashable] = Counter()
        for entry in sorted(entries, key=_RANK, reverse=True):
            look = entry.score, entry.trail.turn and entry.trail.turn.move[0]
            if look in used:
                repeated.append(entry)
                continue
            used.add(look)
            plans[plan := self.quest.guide.milestone(entry.trail.position)] += 1
            (chosen if plan == () or plans[plan] <= max(2, width // 3) else crowded).append(entry)
            if len(chosen) == width:
                break
        return sorted([*chosen, *crowded, *repeated][:width], key=_RANK, reverse=True)
