"""The game's named parts, and where each stands in the rulebook."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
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


@dataclass(frozen=True, eq=False)
class Board:
    """Spaces and their neighbours. `places` holds x and y for drawing, where they are known."""

    name: str
    type: Type
    neighbours: Mapping[int, tuple[int, ...]]
    places: Mapping[int, tuple[float, float]]
    hexes: bool = False
    data: str = ""  # all its columns as text, to tell when its file has changed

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
