"""Which of many known positions lie nearest to a goal."""

from collections.abc import Sequence
from math import log
from random import Random

from ruleslawyer.model.game import Position, Settings
from ruleslawyer.search.gauge import Gauge
from ruleslawyer.search.roam import Place


class Nearness:
    """A part of the goal that few places meet is hard to bring about, so it counts for more.

    The weights are shaken, so that a second try starts elsewhere.
    """

    def __init__(self, gauge: Gauge, places: Sequence[Place], rng: Random) -> None:
        gaps = [gauge.gaps(trail.position + table.world.settings) for table, trail in places]
        rarities = (log((2 + len(gaps)) / (1 + part.count(0))) for part in zip(*gaps, strict=True))
        self._gauge, self._weights = gauge, [rarity * rng.uniform(0.3, 1) for rarity in rarities]
        far = [self._weighed([gap + (gap > 0) for gap in row], 1) + rng.random() / 4 for row in gaps]
        order = sorted(range(len(places)), key=far.__getitem__)
        self.nearest = [places[n] for n in order]
        self.met = [places[n] for n in order if not any(gaps[n])]

    def _weighed(self, gaps: Sequence[float], power: int) -> float:
        return sum(weight**power * gap for weight, gap in zip(self._weights, gaps, strict=True))

    def progress(self, settings: Settings, position: Position) -> float:
        """For a search, in which the easy parts come and go and must not drown out the hard one."""
        return -self._weighed(self._gauge.gaps(position + settings), 3)
