"""The raw counts that the tables send in. They add up, in any order."""

from collections import Counter
from dataclasses import dataclass, field, fields
from typing import NamedTuple

from ruleslawyer.model.parts import Check
from ruleslawyer.model.types import Value
from ruleslawyer.results import Finding
from ruleslawyer.simulation.worth import Trials

Group = tuple[int, Value] | None  # the plays in which a parameter cell had a value, or else all plays


class Outcome(NamedTuple):
    """The last three have a bit for each seat or team."""

    status: int
    seated: int
    winners: int
    teams: int


@dataclass
class Tally:
    outcomes: Counter[tuple[Group, Outcome]] = field(default_factory=Counter)
    moves: Counter[tuple[Group, int]] = field(default_factory=Counter)  # this and `dates` of plays that ended
    dates: Counter[int] = field(default_factory=Counter)
    met: Counter[Check] = field(default_factory=Counter)
    met_in_ended: Counter[Check] = field(default_factory=Counter)
    opened: Counter[int] = field(default_factory=Counter)  # by label
    taken: Counter[int] = field(default_factory=Counter)
    thoughts: Counter[bool] = field(default_factory=Counter)  # by whether a position was found that fits
    shown: dict[Check, Finding] = field(default_factory=dict)  # what a mark has turned out to be
    trials: Trials = field(default_factory=Trials)

    @property
    def plays(self) -> int:
        return sum(count for (group, _), count in self.outcomes.items() if group is None)

    def add(self, more: "Tally") -> None:
        for part in fields(self):
            getattr(self, part.name).update(getattr(more, part.name))
