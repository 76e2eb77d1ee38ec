"""Whether two runs differ: in where they can end or, with no choice on the way, in their odds."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from ruleslawyer.budget import Budget
from ruleslawyer.execute.python.runtime import Runtime, State
from ruleslawyer.execute.python.unfolding import ENDLESS, STOPPED, Kind, Unfolding
from ruleslawyer.explore.odds import outcome_odds
from ruleslawyer.model.types import Value


@dataclass(frozen=True)
class Difference:
    """An outcome of each run, at least one of which the other cannot have; or one outcome and its two odds.

    At a position it is two statuses or, with `moves`, a move on the side where it is open.
    """

    one: Hashable
    other: Hashable
    odds: tuple[Fraction, Fraction] | None = None
    moves: bool = False
    orders: tuple[Sequence[str], Sequence[str]] = ((), ())  # of an `order` check, what ran in each
    seats: tuple[Sequence[Value], Sequence[Value]] | None = (
        None  # the winners in each, or those `whose` it is
    )
    whose: str = ""  # "move" or "choice", if that belongs to different seats and all else is equal

    @classmethod
    def between(cls, whose: str, ours: Iterable[Value], theirs: Iterable[Value]) -> "Difference":
        return cls(None, None, seats=(sorted(ours, key=str), sorted(theirs, key=str)), whose=whose)


class Outcomes:
    """All that one run can lead to. Trying it out leaves no mark and tries no `order` check.

    Plays that a fault stops and plays that never end have one end, STOPPED.
    """

    def __init__(
        self, runtime: Runtime, state: Sequence[Value], run: Callable[[State], Hashable], budget: Budget
    ) -> None:
        marks, trials = dict(runtime.marks), {mode for mode in runtime.modes if not isinstance(mode, str)}
        runtime.modes -= trials
        self.graph = Unfolding(runtime, budget)
        try:
            self.root = self.graph.unfold(state, run)
        finally:
            runtime.modes |= trials
            if len(marks) != len(runtime.marks):
                runtime.marks.clear()
                runtime.marks |= marks
        self.ends = list(dict.fromkeys(STOPPED if end == ENDLESS else end for end in self.graph.outcomes))
        is_endless = self.graph.rounds and any(check.kind == "loop" for check, _ in self.graph.loop_faults())
        if is_endless and STOPPED not in self.ends:
            self.ends.append(STOPPED)

    @property
    def has_choice(self) -> bool:
        return Kind.CHOICE in self.graph.kinds

    def odds(self) -> dict[Hashable, Fraction]:
        """The chance of each end; with a choice on the way, 1 for each."""
        if self.has_choice or len(self.ends) == 1:
            return dict.fromkeys(self.ends, Fraction(1))
        positions = {end: node for end, node in self.graph.outcomes.items() if end not in (STOPPED, ENDLESS)}
        odds = outcome_odds(self.graph, self.root, positions)
        if STOPPED in self.ends:
            odds[STOPPED] = Fraction(1) - sum(odds.values())
        return odds

    def difference(self, other: "Outcomes") -> Difference | None:
        ours, theirs = set(self.ends), set(other.ends)
        if ours != theirs:
            one = next((end for end in self.ends if end not in theirs), self.ends[0])
            return Difference(one, next((end for end in other.ends if end not in ours), other.ends[0]))
        if len(ours) == 1 or self.has_choice or other.has_choice:
            return None
        mine, yours = self.odds(), other.odds()
        uneven = (end for end in self.ends if mine[end] != yours[end])
        return next((Difference(end, end, (mine[end], yours[end])) for end in uneven), None)
