"""What both back ends offer: exhaustive play under one setting of the parameters, and following a trace."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from ruleslawyer.execute.trace import Lead, Trace, Turn
from ruleslawyer.explore.graph import Graph
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Position
from ruleslawyer.model.parts import Check, Variable

# A node's status is one of a position's, or one of the first two of these. MET is added to it.
START, INNER, MET = 4, 5, 8
# What an aim does: stop at the first position that meets it, not go on from those that do, only flag them,
# find the highest value, or flag the positions right after set-up and go no further.
NO_AIM, FIRST, PRUNE, FLAG, HIGHEST, SET_UP_ONLY = range(6)
# What is kept of the graph: nothing, which positions follow which, or also the rolls and choices between.
NOTHING, EDGES, WHOLE = range(3)


@dataclass(frozen=True)
class Aim:
    """`value` works `expr` out in Python, and raises the error for a fault in it."""

    mode: int
    expr: c.Expr
    value: Callable[[Position], int]


class Survey(ABC):
    """Breadth first, so that each trace is a shortest one. The starts are the first nodes."""

    statuses: Sequence[int]  # by node; any node past its end is inner
    best: int | None  # the first node that meets the aim, or the one with the highest value
    leads: dict[Check, Lead]  # for each watched mark that was left
    untried: set[Check]  # watched checks that were somewhere too large to try

    @abstractmethod
    def explore(self, starts: Sequence[Position], watched: Collection[Check]) -> None:
        """May raise `OverBudget`, after which `leads` and `positions` still hold."""

    @property
    @abstractmethod
    def positions(self) -> int: ...

    @abstractmethod
    def position(self, node: int) -> Position: ...

    @abstractmethod
    def trace(self, node: int) -> Trace: ...

    @abstractmethod
    def turn(self, node: int, successor: int) -> Turn: ...

    @abstractmethod
    def readings(self, parameters: Collection[Variable]) -> Iterator[tuple[Position, Turn | None, int]]:
        """Each position, or move from it, that may depend on the parameters; and its node."""

    @abstractmethod
    def toward_win(self, draws: Collection[int] = ()) -> Sequence[int]:
        """For each position the next on a way to a win: itself if it is won, and -1 if there is no way.

        `draws` are ends that count as no win.
        """

    @abstractmethod
    def locking_traces(self) -> Iterator[Trace]:
        """For each action that leads from a node that is not locked to one that is, a shortest such play."""

    @abstractmethod
    def graph(self) -> Graph:
        """With all rolls and choices. Its nodes are ours."""

    def close(self) -> None:  # noqa: B027 (only one back end holds anything)
        """Frees its memory."""

    def ends(self) -> list[int]:
        """The positions with the status WON: with seats, every ending."""
        return [node for node, status in enumerate(self.statuses) if status & ~MET == c.WON]

    def meeting(self) -> list[int]:
        return [node for node, status in enumerate(self.statuses) if status & MET]

    def is_position(self, node: int) -> bool:
        return node < len(self.statuses) and self.statuses[node] not in (START, INNER)


class Follower(Protocol):
    def follow(self, trace: Trace, serves: Callable[[Position], bool]) -> Trace | None:
        """The trace without the turns that do not fit, if its last position serves."""
