"""What every way of searching shares: the goal, the work done and the best positions so far."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from ruleslawyer.execute.trace import Trail
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Position
from ruleslawyer.search.gauge import Gauge
from ruleslawyer.search.successors import Stepper


@dataclass(frozen=True)
class Guide:
    """What steers a search. Only `is_goal` bears on its result."""

    is_goal: Callable[[Position], bool]
    gauge: Gauge
    progress: Callable[[Position], float] | None = None
    milestone: Callable[[Position], Hashable] = lambda _: ()
    hopeless: Callable[[Position], bool] = lambda _: False
    day: Callable[[Position], Hashable] = lambda _: ()

    def score(self, position: Position) -> float:
        return self.progress(position) if self.progress else -sum(self.gauge.gaps(position))


@dataclass
class Result:
    found: Trail | None = None
    best: dict[Hashable, tuple[float, Trail]] = field(default_factory=dict)  # for each day
    positions: int = 0
    sample: list[Position] = field(default_factory=list)  # ever more thinly spread

    @property
    def peak(self) -> float:
        return max((score for score, _ in self.best.values()), default=float("-inf"))

    def note(self, day: Hashable, score: float, trail: Trail) -> None:
        if self.positions > len(self.sample) ** 2.2:
            self.sample.append(trail.position)
        if day not in self.best or score > self.best[day][0]:
            self.best[day] = score, trail


class Quest:
    def __init__(self, stepper: Stepper, guide: Guide) -> None:
        self.stepper, self.guide, self.result = stepper, guide, Result()

    def goes_on(self, limit: float) -> bool:
        return self.result.found is None and self.stepper.work < limit

    def meets(self, trail: Trail) -> bool:
        """Looks at a position, and says whether the search goes on."""
        self.result.positions += 1
        if self.result.found is None and self.guide.is_goal(trail.position):
            self.result.found = trail
        return self.result.found is None

    def is_alive(self, position: Position) -> bool:
        return self.stepper.world.status(position) == c.PLAYING and not self.guide.hopeless(position)

    def gaps(self, trail: Trail) -> tuple[float, ...]:
        gaps = self.guide.gauge.gaps(trail.position)
        if self.guide.progress is None:
            self.result.note(self.guide.day(trail.position), -sum(gaps), trail)
        return gaps
