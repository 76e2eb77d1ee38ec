"""The game's named parts, and where each stands in the rulebook."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import heappop, heappush
from itertools import product
from math import prod
from typing import Literal, NamedTuple

from ruleslawyer.errors import Span
from ruleslawyer.model.types import Type, Value


@dataclass(frozen=True)
class Link:
    """Lines of the rulebook's text, and their fingerprint when the link was made."""

    stretches: tuple[tuple[int, int], ...]
    mark: str


@dataclass(frozen=True)
class Heading:
    """A `card`, `section` or `assumed` heading, or an `omitted`, `story` or `says` remark."""

    kind: str
    title: str
    span: Span
    link: Link | None = None


@dataclass(frozen=True)
class Origin:
    """Where a declaration comes from. `kind` is the word that declares it."""

    kind: str
    span: Span
    text: str
    heading: Heading | None = None
    says: Heading | None = None
    severity: str = ""

    @property
    def assumed(self) -> bool:
        return self.heading is not None and self.heading.kind == "assumed"


@dataclass(frozen=True)
class Phrase:
    """An author's words for a name. `{}` is its value, and each of `blanks` an index or argument."""

    blanks: tuple[str, ...]
    text: str
    otherwise: str | None = None  # for false or none


BLANK = re.compile(r"\{(\w*)\}")


@dataclass(frozen=True)
class Site:
    """A statement or declaration that a finding can point at.

    `rules` names what it belongs to. `subject` tells it from its fellows without a line number.
    """

    rules: tuple[str, ...]
    span: Span
    subject: str = ""


CheckKind = Literal[
    "contradiction",
    "tie",
    "gap",
    "order",
    "range",
    "loop",
    "unbounded",
    "violation",
    "stuck",
    "softlock",
    "unwinnable",
    "dead",
    "wording",
    "unprinted",
    # Only marks, and never checks of a game:
    "overridden",  # the rule applied, and another overrode it
    "clashing",  # the rule is one of those in a contradiction
]


class Check(NamedTuple):
    """One kind of fault at one site; also the mark that a play leaves when it meets that fault.

    `site` and `others` are places in `Game.sites`. A `dead` mark means that the rule took effect.
    """

    kind: CheckKind
    site: int = 0
    others: tuple[int, ...] = ()


SOFTLOCK, UNWINNABLE = Check("softlock"), Check("unwinnable")


def listed_as(mark: Check) -> Check:
    """The check behind a mark. A contradiction's mark names its rules, and a soft-lock's its action."""
    if mark.kind == "softlock":
        return SOFTLOCK
    return mark._replace(others=()) if mark.kind == "contradiction" else mark


GAME_SITE = 0  # the game as a whole
ASKED_SITE = 1  # a question or a hint
SETUP_SITE = 2


MOVER = "(mover)"  # the state that says, within a move, which seat is choosing


@dataclass(frozen=True, eq=False)
class Variable:
    """A table of cells. States lie in the position, parameters in a list of their own."""

    name: str
    role: Literal["state", "clock", "option", "unknown", "reading"]
    indices: tuple[Type, ...]
    type: Type
    offset: int
    start: tuple[Value, ...] | None = None  # none: any value
    site: int = GAME_SITE

    @property
    def is_parameter(self) -> bool:
        return self.role not in ("state", "clock")

    @property
    def is_hidden(self) -> bool:
        """Whether the compiler keeps it for itself. No user is shown its name."""
        return self.name.startswith("(")

    @property
    def is_sightings(self) -> bool:
        """Whether it lists the cards that each seat was shown in this move. No rule can read that."""
        return self.name.startswith("(seen ") and len(self.indices) == 2

    @property
    def cells(self) -> range:
        return range(self.offset, self.offset + prod(index.size for index in self.indices))

    @property
    def strides(self) -> list[int]:
        return [prod(index.size for index in self.indices[n + 1 :]) for n in range(len(self.indices))]

    def cell(self, key: Sequence[int]) -> int:
        place = 0
        for index, member in zip(self.indices, key, strict=True):
            place = place * index.size + index.place(member)
        return self.offset + place

    def each_cell(self) -> Iterator[Cell]:
        keys = product(*(index.members for index in self.indices))
        return (Cell(self, key) for key in keys)


class Cell(NamedTuple):
    variable: Variable
    key: tuple[int, ...]

    @property
    def type(self) -> Type:
        return self.variable.type

    @property
    def name(self) -> str:
        labels = ", ".join(map(Type.label, self.variable.indices, self.key))
        return f"{self.variable.name}[{labels}]" if self.key else self.variable.name


CLOSED = -1  # the cost of a link that may not be taken


class Edge(NamedTuple):
    """A link of a board. Several may join the same spaces."""

    start: int
    end: int
    is_one_way: bool = False

    @property
    def ways(self) -> list[tuple[int, int]]:
        there, back = (self.start, self.end), (self.end, self.start)
        return [there] if self.is_one_way or there == back else [there, back]


@dataclass(frozen=True, eq=False)
class Board:
    """Spaces and their links. `places` holds x and y for drawing, where they are known."""

    name: str
    type: Type
    edges: tuple[Edge, ...]
    places: Mapping[int, tuple[float, float]]
    hexes: bool = False

    @cached_property
    def has_arrows(self) -> bool:
        return any(edge.is_one_way for edge in self.edges)

    @cached_property
    def leaving(self) -> dict[int, list[tuple[int, int]]]:
        """For each space, the number and the far end of each link that leads to another."""
        ways: dict[int, list[tuple[int, int]]] = {space: [] for space in self.type.members}
        for number, edge in enumerate(self.edges):
            for start, end in edge.ways if edge.start != edge.end else ():
                ways[start].append((number, end))
        return ways

    @cached_property
    def neighbours(self) -> dict[int, tuple[int, ...]]:
        return {space: tuple(sorted({end for _, end in ways})) for space, ways in self.leaving.items()}

    @cached_property
    def sources(self) -> dict[int, list[int]]:
        """The spaces of which each is a neighbour."""
        sources: dict[int, list[int]] = {space: [] for space in self.neighbours}
        for space, near in self.neighbours.items():
            for other in near:
                sources[other].append(space)
        return sources

    def cheapest(self, start: int, costs: Sequence[int]) -> dict[int, int]:
        """Dijkstra's algorithm: the least cost of each space that can be reached."""
        best, queue = dict[int, int](), [(0, start)]
        while queue:
            so_far, space = heappop(queue)
            if space not in best:
                best[space] = so_far
                for number, end in self.leaving[space]:
                    if costs[number] != CLOSED and end not in best:
                        heappush(queue, (so_far + costs[number], end))
        return best

    def cost_between(self, start: int, goal: int, costs: Sequence[int]) -> Value:
        return self.cheapest(start, costs).get(goal)

    @cached_property
    def all_distances(self) -> dict[tuple[int, ...], Value]:
        rows = {start: self.distances(start, self.neighbours) for start in self.neighbours}
        return {(start, goal): row.get(goal) for start, row in rows.items() for goal in rows}

    def distances(self, start: int, passable: Iterable[int]) -> dict[int, int]:
        allowed = set(passable)
        steps = {start: 0}
        queue = [start]
        for space in queue:
            for neighbour in self.neighbours[space]:
                if neighbour not in steps and neighbour in allowed:
                    steps[neighbour] = steps[space] + 1
                    queue.append(neighbour)
        return steps
