"""Typed expressions and statements: the small core that both back ends implement.

Rulings, endings, overrides and dice pools are lowered to it. Wherever the types cannot rule a fault out,
the tree holds a node with a `Hazard`, so a back end adds no check of its own.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import dataclass_transform

from ruleslawyer.errors import Span
from ruleslawyer.model.parts import Board, Check, CheckKind, Variable
from ruleslawyer.model.types import Type, Value

Constant = Value | tuple[Value, ...]

# Cell 0 of a position records a `win` or `lose` statement. The endings can also give STOPPED.
PLAYING, WON, LOST, STOPPED = range(4)
RELAXED = "relaxed"  # the mode in which nothing can lose the game
REST = "the other rules"  # the last member of an event's `Reorder`
DISTANCE = "(distance)"
CAPPED = "capped"  # the mode in which a number that is stored stops at the bounds of its type


@dataclass_transform(frozen_default=True, eq_default=False)
class Node:
    """Nodes are immutable and compared by identity."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False, repr=False)(cls)


@dataclass(frozen=True)
class Hazard:
    """Where an expression can fail, and what it was for, such as "`gold`" or "the divisor"."""

    span: Span
    what: str
    situation: str = ""  # the whole of a gap, where the lowering can word it: "`stock` is empty"


class _Typed(Node):
    type: Type


class Const(_Typed):
    value: Constant


class Local(_Typed):
    name: str


class Relaxed(_Typed):
    """True while the game is RELAXED."""


class Read(_Typed):
    variable: Variable
    indices: tuple[Expr, ...]


class Lookup(_Typed):
    """An entry of a fixed table. With a hazard, entries are missing, which is a gap."""

    entries: Mapping[tuple[int, ...], Constant]
    indices: tuple[Expr, ...]
    hazard: Hazard | None
    name: str = ""  # for explanations: as it is written, or DISTANCE
    fixed: tuple[Const, ...] = ()  # further indices, which were known when the table was cut out


class Fit(_Typed):
    """`value`, which must lie in `wanted`: a gap if it is none, else out of range."""

    value: Expr
    wanted: Type
    hazard: Hazard
    stored: bool = False  # it is a number on its way into a state or a `var`, which a cap could hold back


class Sum(_Typed):
    operands: tuple[Expr, ...]
    signs: tuple[int, ...]


class Arithmetic(_Typed):
    """`*`, `/` or `%`. With a hazard, the divisor may be zero."""

    operator: str
    left: Expr
    right: Expr
    hazard: Hazard | None = None


class Extreme(_Typed):
    """`min`, `max` or `abs`."""

    operator: str
    operands: tuple[Expr, ...]


class Compare(_Typed):
    operator: str
    left: Expr
    right: Expr


class Not(_Typed):
    operand: Expr


class Logic(_Typed):
    """`and` or `or`, stopping early."""

    operator: str
    operands: tuple[Expr, ...]


class Cases(_Typed):
    conditions: tuple[Expr, ...]
    results: tuple[Expr, ...]  # one more than the conditions


class SetOf(_Typed):
    """An item that is itself a set gives all its members."""

    items: tuple[Expr, ...]


class Interval(_Typed):
    low: Expr
    high: Expr


class Member(_Typed):
    value: Expr
    among: Expr


class Binder(Node):
    local: Local
    among: Expr
    filter: Expr


class Fold(_Typed):
    """With a hazard, a `min` or `max` that may have nothing to look at."""

    operator: str
    body: Expr
    binders: tuple[Binder, ...]
    hazard: Hazard | None = None


class Distance(_Typed):
    """Steps between two spaces, entering only those that `passable` binds.

    With a `cost`, it binds every link instead, and gives the least sum over links that are not CLOSED.
    """

    board: Board
    start: Expr
    goal: Expr
    passable: Binder
    cost: Expr | None = None


class Call(_Typed):
    routine: Routine
    arguments: tuple[Expr, ...]


class Status(_Typed):
    """What the endings say of the position, for questions: STOPPED where they run into a fault."""

    endings: Routine


class _Sited(Node):
    """A fault in any of a statement's own expressions is reported at `site`."""

    site: int


class Routine(Node):
    """A def, ruling, event or action. A def has no body, and its faults are its caller's."""

    name: str
    parameters: tuple[Local, ...]
    body: Block
    result: Expr | None = None


class Let(_Sited):
    """Binds a local, or assigns it again."""

    local: Local
    value: Expr


class Assign(_Sited):
    target: Read
    value: Expr


class Branch(_Sited):
    condition: Expr
    body: Block


class If(_Sited):
    branches: tuple[Branch, ...]
    otherwise: Block = ()


class While(_Sited):
    condition: Expr
    body: Block


class For(_Sited):
    local: Local
    among: Expr
    body: Block


class Do(_Sited):
    routine: Routine
    arguments: tuple[Expr, ...]


class End(_Sited):
    status: int


class Note(_Sited):
    """Leaves a mark and goes on."""

    check: Check


class Halt(_Sited):
    """Stops play at a ruling or at the endings. For a contradiction, `flags` tell which `rules` apply."""

    kind: CheckKind
    rules: tuple[int, ...] = ()
    flags: tuple[Expr, ...] = ()


class Require(_Sited):
    """An `assume`: a start that fails it does not exist."""

    condition: Expr


class Reorder(_Sited):
    """Tries `body` for the members of `among` in every allowed order, and changes nothing.

    The members are the rounds of a loop or the rules of an event. Where swapping two of them changes the
    result, it leaves their check in `pairs`; a loop has one check, under the key none, for any two.
    """

    local: Local
    among: Expr
    body: Block
    pairs: Mapping[tuple[Value, Value] | None, Check]
    earlier: Mapping[Value, frozenset[Value]]  # the members that have to go before each
    carried: frozenset[Local] = frozenset()  # each `var` from outside that the body assigns


class _Deciding(_Sited):
    """A point where a play can go several ways."""

    local: Local


class Roll(_Deciding):
    faces: tuple[int, ...]
    weights: tuple[int, ...]


class Draw(_Deciding):
    """Picks from the last index of `bag`, weighted by the counts."""

    bag: Variable
    row: tuple[Expr, ...]
    stocked: bool = False  # by the way in which the rules were lowered, the bag is never empty here


class Criterion(Node):
    """Keeps the candidates whose key is highest, or else lowest."""

    key: Expr
    highest: bool


class Select(_Deciding):
    """`choose` and `select`. Several candidates left are a tie unless `by_players` holds."""

    among: Expr
    filter: Expr
    criteria: tuple[Criterion, ...]
    by_players: Expr


# Unions, so that mypy holds every `match` over the core to all of its kinds.
Expr = (
    Const | Local | Relaxed | Read | Lookup | Fit | Sum | Arithmetic | Extreme | Compare | Not | Logic | Cases
    | SetOf | Interval | Member | Fold | Distance | Call | Status
)  # fmt: skip
Decision = Roll | Draw | Select
Statement = Let | Assign | If | While | For | Do | End | Note | Halt | Require | Reorder | Decision
Fallible = Fit | Arithmetic | Lookup | Fold | Halt | Draw | Select | While  # where a play can meet a fault
Block = tuple[Statement, ...]
