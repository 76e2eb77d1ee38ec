"""The whole game, and the questions that can be asked about it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import log2

from ruleslawyer.errors import Span
from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants, effects
from ruleslawyer.model.build import both, compare, constant, number
from ruleslawyer.model.cost import typical_work
from ruleslawyer.model.parts import Board, Cell, Check, CheckKind, Heading, Origin, Phrase, Site, Variable
from ruleslawyer.model.types import BOOL, Type, Value, numbers

Position = tuple[Value, ...]
Settings = tuple[Value, ...]  # a value for every parameter cell

_FEW_POSITIONS = 1_000_000

ENDED = Variable("(ended)", "state", (), numbers(c.PLAYING, c.LOST), 0, (c.PLAYING,))


class Action(c.Node):
    site: int
    guard: c.Expr
    routine: c.Routine
    owner: c.Expr | None = None  # the seat whose move it is; it may use the routine's parameters


@dataclass(frozen=True, eq=False)
class Seats:
    """The parties who play against one another.

    With seats, every ending has the status WON, a draw too, so a way to WON is a way to any ending.
    """

    type: Type
    seated: c.Routine  # whether a seat takes part; it reads parameters alone
    mover: Variable  # within a move, the seat whose choice it is; at a position, none
    declared: Variable  # the winner that a `win for` statement has named
    winner: c.Routine | None = None  # whether a seat has won, at a position with the status WON
    tests: Mapping[str, c.Routine] = field(default_factory=dict)  # by rule, whether it names a seat
    can_win: bool = False


class Claim(c.Node):
    site: int
    condition: c.Expr


@dataclass(frozen=True)
class Hint:
    """`kind` is the word after `hint`; `by` measures progress towards its condition."""

    kind: str
    expr: c.Expr
    by: c.Expr | None = None
    says: str = ""


@dataclass(frozen=True)
class Erratum:
    name: str
    wording: str
    mends: tuple[tuple[str, ...], ...]  # each a kind of finding, then names of rules
    changes: tuple[str, ...]  # the names that it declares or assumes something about
    origin: Origin
    applied: bool


@dataclass(frozen=True)
class Question:
    """`game` is what it is asked of: `with`, `given` and `after` are already worked in."""

    text: str
    kind: str
    expr: c.Expr
    span: Span
    game: Game
    name: str = ""
    expect: str | None = None
    seat: int | None = None  # the one after `for`
    clash: str = ""  # how its `with` contradicts the settings in force, which `game` keeps


@dataclass(frozen=True, eq=False)
class Game:
    title: str
    states: tuple[Variable, ...]  # ENDED comes first
    parameters: tuple[Variable, ...]
    restrictions: tuple[c.Require, ...]  # each `assume` that speaks of parameters alone
    opening: c.Routine  # starting values that depend on parameters, then every other `assume`
    setup: c.Routine
    actions: tuple[Action, ...]
    claims: tuple[Claim, ...]
    endings: c.Routine  # gives PLAYING, WON or LOST
    ending_rules: tuple[str, ...]
    wins: tuple[c.Expr, ...]  # the conditions of the rules that win, to steer searches by
    losses: tuple[c.Expr, ...]
    can_end: bool
    can_win: bool
    sites: tuple[Site, ...]
    origins: Mapping[str, Origin]
    uses: Mapping[str, frozenset[str]]  # the names that each declaration needs; "" is the game itself
    headings: tuple[Heading, ...] = ()
    boards: tuple[Board, ...] = ()
    hints: tuple[Hint, ...] = ()
    errata: tuple[Erratum, ...] = ()
    accepted: Mapping[str, str] = field(default_factory=dict)  # reasons, by finding number
    pins: Mapping[int, Value] = field(default_factory=dict)  # by parameter cell
    files: tuple[str, ...] = ()
    data: tuple[str, ...] = ()  # a digest of each data file, to tell when one has changed
    remarks: tuple[str, ...] = ()  # on what was read but may not be what the author meant
    phrases: Mapping[str, Phrase] = field(default_factory=dict)  # a value's is under "Type.value"
    seats: Seats | None = None
    secrets: Mapping[Variable, int | None] = field(
        default_factory=dict
    )  # which index names the seat that sees
    invariants: tuple[c.Expr, ...] = ()  # true of every position, by the way in which the rules were lowered
    starts_anywhere: bool = False  # no state keeps its starting value
    is_one_event: bool = False  # `setup` is the block of a question's `after:`, and no action follows

    @cached_property
    def cells(self) -> tuple[Cell, ...]:
        return tuple(cell for state in self.states for cell in state.each_cell())

    @cached_property
    def parameter_cells(self) -> tuple[Cell, ...]:
        return tuple(cell for parameter in self.parameters for cell in parameter.each_cell())

    @cached_property
    def free_cells(self) -> tuple[int, ...]:
        free = (state for state in self.states[1:] if state.start is None or self.starts_anywhere)
        return tuple(cell for state in free for cell in state.cells)

    @cached_property
    def clock_cells(self) -> tuple[int, ...]:
        return tuple(cell for state in self.states if state.role == "clock" for cell in state.cells)

    @cached_property
    def blank(self) -> Position:
        """The state before the opening: starting values, and the plainest value where there is none."""
        starts = (state.start or (state.type.plainest,) * len(state.cells) for state in self.states)
        return tuple(value for start in starts for value in start)

    @cached_property
    def checks(self) -> tuple[Check, ...]:
        """Everything that `check` has to settle, in the order of the files."""
        found = set(effects(self.opening, self.setup, self.endings, *self.actions, *self.claims).checks)
        for action in self.actions:
            found.update(Check(kind, action.site) for kind in effects(action.guard).faults)
        for claim in self.claims:
            found.add(Check("violation", claim.site))
            found.update(Check(kind, claim.site) for kind in effects(claim).faults)
        found = {check for check in found if check.kind not in ("dead", "overridden")}
        for place, site in enumerate(self.sites):
            if site.subject in _DECLARED_CHECKS and not self.origins[site.rules[0]].assumed:
                found.add(Check(_DECLARED_CHECKS[site.subject], place))
        for parameter in self.parameters:
            if all(cell in self.pins for cell in parameter.cells):
                found -= {Check("wording", parameter.site), Check("unprinted", parameter.site)}
        checks = sorted(found, key=lambda check: (check.site, check))
        if self.can_end:
            checks.append(Check("stuck"))
        if self.can_win:
            checks.append(Check("softlock"))
        if self.has_a_winner:
            checks.append(Check("unwinnable"))
        return tuple(checks)

    @property
    def has_a_winner(self) -> bool:
        """Whether a `win` is written. With seats, `can_win` holds of a draw too."""
        return self.seats.can_win if self.seats else self.can_win

    @cached_property
    def loops(self) -> dict[int, c.While]:
        """Each `while`, by its site."""
        code = descendants([self.setup, *self.actions])
        return {node.site: node for node in code if isinstance(node, c.While)}

    @cached_property
    def weight(self) -> float:
        """Roughly how many times dearer a move is than in a toy game. Budgets of work are divided by it."""
        size = sum(1 for _ in descendants([self.endings, *self.actions, *self.claims]))
        moves = typical_work(self.actions) or [0]
        return 1 + max((size + 4 * len(self.cells)) / 1000, sum(moves) / len(moves) / 600)

    @cached_property
    def has_few_positions(self) -> bool:
        """Whether the types alone show that all its positions would fit in memory."""
        sizes = (len(state.cells) * log2(state.type.size) for state in self.states[1:])
        return sum(sizes) <= log2(_FEW_POSITIONS)

    @property
    def is_heavy(self) -> bool:
        """Whether moves are so dear that playing everything out is worth one try at most."""
        return self.weight >= 3

    @cached_property
    def won(self) -> c.Expr:
        return self.has_status(c.WON)

    def has_status(self, status: int) -> c.Expr:
        return compare(c.Status(numbers(c.PLAYING, c.STOPPED), self.endings), "==", number(status))

    def won_by(self, seat: c.Expr) -> c.Expr:
        assert self.seats and self.seats.winner
        return both(self.won, c.Call(BOOL, self.seats.winner, (seat,)))

    @cached_property
    def seat_wins(self) -> dict[Value, c.Expr]:
        seats = self.seats
        return {x: self.won_by(constant(seats.type.sort, x)) for x in seats.type.values} if seats else {}

    def parameter_at(self, site: int) -> Variable:
        return next(parameter for parameter in self.parameters if parameter.site == site)

    def hinted(self, kind: str) -> list[Hint]:
        return [hint for hint in self.hints if hint.kind == kind]

    def needed_by(self, names: Iterable[str]) -> set[str]:
        reached = set(names)
        queue = list(reached)
        for name in queue:
            queue += (new := self.uses.get(name, frozenset()) - reached)
            reached |= new
        return reached


# The checks that a declaration brings by being there, by the subject of its site.
_DECLARED_CHECKS: dict[str, CheckKind] = {
    "(rule)": "dead",
    "(action)": "dead",
    "(reading)": "wording",
    "(unknown)": "unprinted",
}
