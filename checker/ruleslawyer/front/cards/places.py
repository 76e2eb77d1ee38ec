"""Decks, hands, piles and rows as tables of state, and what can be read off them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.parts import Variable
from ruleslawyer.model.types import BOOL, NUMBER, Type, numbers

KINDS = ("deck", "hand", "pile", "row")
ZERO, ONE = build.number(0), build.number(1)


@dataclass(frozen=True, eq=False)
class Pack:
    """All the cards of one type, wherever they lie."""

    type: Type
    copies: Type  # how many of one card a place can hold
    most: int  # cards in all, under the settings that have most
    loose: Variable | None  # counts of the cards that are being shuffled; all 0 between statements
    seen: Variable | None  # for each seat, the cards that it was shown in this move
    seen_length: Variable | None


@dataclass(frozen=True, eq=False)
class Place:
    """Each table has the place's own indices first. The optional ones exist where order matters."""

    name: str
    kind: str
    pack: Pack
    counts: Variable | None  # a row that `holds` only so many is short enough to be counted when asked
    size: Variable  # their sum: seats see it where the cards are hidden, and proofs need add nothing up
    listed: Variable | None = None  # the cards whose order is fixed, from the top, and then none
    length: Variable | None = None  # of that list; without it, a pile lists just its top card
    shuffled: Variable | None = None  # counts of a deck's cards that are not listed
    above: Variable | None = None  # how many listed cards lie above those; 0 if there are none
    mixed: Variable | None = None  # whether a listed card was shuffled with the next; such a run ascends
    limit: int | None = None  # a row's `holds`

    @property
    def indices(self) -> tuple[Type, ...]:
        return self.size.indices

    @property
    def tables(self) -> list[Variable]:
        return [part for part in vars(self).values() if isinstance(part, Variable)]


@dataclass(frozen=True)
class Cards:
    """One deck, hand, pile or row, such as `held[p]`. `label` is how messages name it."""

    place: Place
    row: tuple[c.Expr, ...]
    label: str = ""

    @property
    def type(self) -> Type:
        return self.place.pack.type

    @property
    def slots(self) -> Type:
        assert self.place.listed
        return self.place.listed.indices[-1]

    def read(self, table: Variable | None, *key: c.Expr) -> c.Read:
        assert table
        return build.read(table, *self.row, *key)

    def count(self, card: c.Expr) -> c.Expr:
        if self.place.counts:
            return self.read(self.place.counts, card)
        return clamped(self.times_listed(card), self.place.pack.copies)

    def times_listed(self, card: c.Expr) -> c.Expr:
        return fold("count", self.slots, lambda n: build.compare(self.read(self.place.listed, n), "==", card))

    def has(self, card: c.Expr) -> c.Expr:
        return build.compare(self.count(card), ">", ZERO)

    def total(self, table: Variable | None) -> c.Expr:
        return fold("sum", self.type, lambda card: self.read(table, card))

    @property
    def size(self) -> c.Expr:
        return self.read(self.place.size)

    @property
    def has_shuffled(self) -> c.Expr:
        if not self.place.shuffled:
            return build.FALSE
        return build.compare(self.total(self.place.shuffled), ">", ZERO)


def fold(operator: str, over: Type, body: Callable[[c.Local], c.Expr]) -> c.Expr:
    """`all`, `any`, `sum`, `count`, `min` or `max` over a whole type."""
    local = c.Local(over, "each")
    expr = body(local)
    type_ = expr.type
    if operator in ("all", "any"):
        type_ = BOOL
    elif operator in ("sum", "count"):
        type_ = numbers(0, over.size * expr.type.high)
    return c.Fold(type_, operator, expr, (c.Binder(local, build.every(over), build.TRUE),))


def clamped(value: c.Expr, type_: Type) -> c.Expr:
    """A number that conservation keeps within `type_`, so that it needs no check."""
    if value.type.low < type_.low:
        value = build.extreme("max", [value, build.number(type_.low)])
    if value.type.high > type_.high:
        value = build.extreme("min", [value, build.number(type_.high)])
    return value


def interval(low: c.Expr, high: c.Expr) -> c.Expr:
    type_ = Type(NUMBER, range(low.type.low, high.type.high + 1), is_set=True)
    if not type_.members or (isinstance(low, c.Const) and isinstance(high, c.Const)):
        return build.every(type_)
    return c.Interval(type_, low, high)


def loop(site: int, among: c.Expr, body: Callable[[c.Local], c.Block]) -> c.Block:
    local = c.Local(replace(among.type, is_set=False), "each")
    return (c.For(site, local, among, body(local)),) if among.type.members else ()


def either_way(site: int, condition: c.Expr, then: c.Block, otherwise: c.Block) -> c.Block:
    if isinstance(condition, c.Const):
        return then if condition.value else otherwise
    return (c.If(site, (c.Branch(site, condition, then),), otherwise),)
