"""Typing the statements that move and show cards."""

from collections.abc import Callable
from dataclasses import replace

from ruleslawyer.errors import refusal
from ruleslawyer.front import seats
from ruleslawyer.front.cards.moves import Moves
from ruleslawyer.front.cards.places import ONE, ZERO, Cards, clamped, fold, interval, loop
from ruleslawyer.front.cards.reads import cards_at, place_named
from ruleslawyer.front.expressions import Typer
from ruleslawyer.front.names import Names
from ruleslawyer.front.parser import Syntax
from ruleslawyer.front.quoting import quoted
from ruleslawyer.front.scope import Scope
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.build import compare, plus
from ruleslawyer.model.game import Action

_Note = Callable[[c.Expr, c.Expr], c.Block]  # notes a card as the nth of those that are shown at once
KINDS = (
    "draw_card", "deal", "move_card", "move_all", "shuffle", "swap",
    "look", "look_all", "reveal", "reveal_all", "show",
)  # fmt: skip


def bound_by(node: Syntax) -> list[Syntax]:
    """The local names that a statement about cards binds."""
    if node.kind in ("look", "reveal"):
        return list(node.parts[0].parts)
    return [node.parts[0]] if node.kind == "draw_card" else []


def subject(node: Syntax) -> str:
    source = next(part for part in node.walk() if part.kind == "place")
    return f"{node.kind.partition('_')[0]} {source.parts[0].text}"


class CardStatement:
    """One statement. Afterwards `scope` holds any name that it has bound."""

    def __init__(self, scope: Scope, node: Syntax, site: int) -> None:
        self.scope, self.node, self.typer, self.names = scope, node, Typer(scope), scope.names
        self.site, self.moves = site, Moves(site, node.span)
        self.before: list[c.Statement] = []  # all its expressions are worked out before a card moves

    def lowered(self) -> c.Block:
        code: c.Block = getattr(self, f"_{self.node.kind}")(*self.node.without("by", "seen_by"))
        return (*self.before, *code)

    def _once(self, expr: c.Expr) -> c.Expr:
        if isinstance(expr, c.Const | c.Local):
            return expr
        self.before.append(c.Let(self.site, local := c.Local(expr.type, "value"), expr))
        return local

    def _cards(self, node: Syntax, like: Cards | None = None) -> Cards:
        cards = cards_at(self.typer, node, *node.parts)
        if like and like.place.pack is not cards.place.pack:
            message = f"{like.label} holds cards of {like.type}, and {cards.label} of {cards.type}."
            raise refusal(node.span, message, "Give both the same type.")
        return replace(cards, row=tuple(map(self._once, cards.row)))

    def _destination(self, node: Syntax, source: Cards) -> tuple[Cards, str]:
        word, target = node.parts[0].word, self._cards(node.parts[1], source)
        kind = target.place.kind
        if word == "into" and kind != "deck":
            message = f"`into` shuffles, and {target.label} is a {kind}."
            raise refusal(node.span, message, "Write `to`, or declare it as a `deck`.")
        if word != "to" and kind in ("hand", "row"):
            raise refusal(node.span, f"A {kind} has no top and no bottom.", "Write `to`.")
        if kind == "row":
            return target, "beneath"
        return target, "on" if word in ("to", "onto") else word

    def _named(self, node: Syntax, place: Syntax) -> tuple[c.Expr, Cards, c.Block]:
        """A card, its place, and the check that it is there."""
        type_ = place_named(self.names, place.parts[0]).pack.type
        card, cards = self._once(self.typer.into(node, type_, "the card")), self._cards(place)
        return card, cards, self.moves.needs(cards.has(card), f"{quoted(node)} is not in {cards.label}")

    def _drawn(self, cards: Cards, card: c.Local, from_bottom: bool = False) -> c.Block:
        place, code, empty = cards.place, list[c.Statement](), f"{cards.label} is empty"
        if source := self.names.declarations[place.name].syntax.part("refills"):
            other = place_named(self.names, source.parts[0])
            refill = self.moves.pour(Cards(other, cards.row if other.indices else ()), cards)
            code += build.when(self.site, compare(cards.size, "==", ZERO), *refill)
            empty = f"{cards.label} and `{other.name}` are both empty"
        code += self.moves.needs(compare(cards.size, ">", ZERO), empty)
        return (*code, *self.moves.draw(cards, card, from_bottom))

    def _draw_card(
        self, name: Syntax, end: Syntax | None, place: Syntax, at: Syntax | None, destination: Syntax
    ) -> c.Block:
        source = self._cards(place)
        self.scope, card = self.scope.with_local(name, source.type)
        if at and (end or source.place.kind not in ("row", "pile")):
            raise refusal(at.span, "`at` counts the cards of a row or a pile, from its start.", "Remove it.")
        if at:
            slot = self._once(self.typer.number(at.parts[0]))
            is_there = build.both(compare(slot, ">=", ONE), compare(slot, "<=", source.size))
            taken = self.moves.needs(is_there, f"{source.label} has no card at {quoted(at.parts[0])}")
            taken += self.moves.draw_at(source, card, self._once(clamped(slot, source.slots)))
        else:
            taken = self._drawn(source, card, _is_bottom(end, source))
        target, where = self._destination(destination, source)
        return taken + self.moves.put(target, card, where)

    def _deal(self, number: Syntax, end: Syntax | None, place: Syntax, destination: Syntax) -> c.Block:
        count, source = self._once(self.typer.number(number)), self._cards(place)
        self.scope.in_loop(number, count.type.high)
        target, where = self._destination(destination, source)
        card = c.Local(source.type, "card")
        one = self._drawn(source, card, _is_bottom(end, source)) + self.moves.put(target, card, where)
        return one if build.is_const(count, 1) else loop(self.site, interval(ONE, count), lambda _: one)

    def _move_card(self, named: Syntax, place: Syntax, destination: Syntax) -> c.Block:
        card, source, check = self._named(named, place)
        target, where = self._destination(destination, source)
        return check + self.moves.take(source, card) + self.moves.put(target, card, where)

    def _move_all(self, place: Syntax, destination: Syntax) -> c.Block:
        source = self._cards(place)
        target, where = self._destination(destination, source)
        if where == "into" or not target.place.listed:
            return self.moves.pour(source, target)
        card = c.Local(source.type, "card")
        if source.place.kind == "hand":  # nothing says which goes first
            first = c.Select(self.site, card, build.every(source.type), source.has(card), (), build.FALSE)
            taken = (first, *self.moves.take(source, card))
        else:
            taken = self.moves.draw(source, card)
        count = self._once(source.size)
        return loop(self.site, interval(ONE, count), lambda _: taken + self.moves.put(target, card, where))

    def _shuffle(self, place: Syntax, destination: Syntax | None) -> c.Block:
        source = self._cards(place)
        deck, where = self._destination(destination, source) if destination else (source, "")
        if deck.place.kind != "deck":
            message = f"Shuffled cards lie in a deck, and {deck.label} is a {deck.place.kind}."
            raise refusal(self.node.span, message, f"Write `shuffle {place.written} into DECK`.")
        if destination is None:
            return self.moves.shuffle(deck)
        if destination.parts[0].word == "to":
            raise refusal(
                destination.span, "This does not say where they go.", "Write `into`, `on` or `beneath`."
            )
        return self.moves.pour(source, deck) if where == "into" else self.moves.stack(source, deck, where)

    def _swap(self, first: Syntax, second: Syntax) -> c.Block:
        one = self._cards(first)
        other = self._cards(second, one)
        if one.place is not other.place and {one.place.kind, other.place.kind} != {"hand"}:
            message = "Only two hands, or two places of the same name, can be swapped."
            raise refusal(self.node.span, message, "Use `move all`, by way of a third place.")
        return self.moves.swap(one, other)

    def _look(self, bound: Syntax, place: Syntax) -> c.Block:
        source, cards = self._cards(place), []
        viewer = self._viewer()
        for name in bound.parts:
            self.scope, card = self.scope.with_local(name, source.type)
            cards.append(card)
        taken = (self._drawn(source, card) + self._seen(source, card, viewer) for card in cards)
        put_back = (self.moves.put(source, card, "on") for card in reversed(cards))
        return tuple(statement for code in (*taken, *put_back) for statement in code)

    def _look_all(self, place: Syntax) -> c.Block:
        source = self._cards(place)
        viewer = self._viewer()

        def listed(note: _Note) -> c.Block:
            def copies(card: c.Expr) -> c.Block:
                def is_lower(other: c.Expr) -> c.Expr:
                    return build.cases([compare(other, "<", card)], [source.count(other), ZERO])

                lower = fold("sum", source.type, is_lower)
                return loop(
                    self.site, interval(ONE, source.count(card)), lambda n: note(card, plus(lower, n))
                )

            return loop(self.site, build.every(source.type), copies)

        def ranked(note: _Note) -> c.Block:
            """A short row is quicker to go through by its slots than by every kind of card."""

            def one(slot: c.Expr) -> c.Block:
                card = self.moves.listed(source, slot)

                def is_before(n: c.Expr) -> c.Expr:
                    other = self.moves.listed(source, n)
                    is_earlier = build.both(compare(other, "==", card), compare(n, "<=", slot))
                    return build.both(
                        compare(n, "<=", source.size), build.either(compare(other, "<", card), is_earlier)
                    )

                return note(card, fold("count", source.slots, is_before))

            return loop(self.site, interval(ONE, source.size), one)

        return self._shown(source, source.size, listed if source.place.counts else ranked, viewer)

    _reveal, _reveal_all = _look, _look_all

    def _show(self, named: Syntax, place: Syntax) -> c.Block:
        card, source, check = self._named(named, place)
        return check + self._seen(source, card, self._viewer())

    def _viewer(self) -> c.Expr | None:
        """The one seat that sees, or none if all do."""
        if clause := self.node.part("by") or self.node.part("seen_by"):
            return self._once(seats.seat(self.typer, clause))
        if self.names.seats and self.node.kind in ("look", "look_all"):
            raise refusal(self.node.span, "With seats, a look has to say whose it is.", "Add `by SEAT`.")
        return None

    def _seen(self, cards: Cards, card: c.Expr, viewer: c.Expr | None) -> c.Block:
        return self._shown(cards, ONE, lambda note: note(card, ONE), viewer)

    def _shown(
        self, cards: Cards, count: c.Expr, listed: Callable[[_Note], c.Block], viewer: c.Expr | None
    ) -> c.Block:
        """Seats see nothing but state, so the cards are noted in theirs until the next move."""
        seen, length = cards.place.pack.seen, cards.place.pack.seen_length
        if not seen or not length:
            return ()
        everybody, slots = seen.indices

        def noted(seat: c.Expr) -> c.Block:
            own = Cards(cards.place, (seat,))
            fits = compare(plus(own.read(length), count), "<=", build.number(slots.high))

            def note(card: c.Expr, place: c.Expr) -> c.Block:
                return self.moves.store(own, seen, card, clamped(plus(own.read(length), place), slots))

            return (
                *self.moves.needs(fits, f"a seat is shown more than {slots.high} cards in one move"),
                *listed(note),
                *self.moves.add(own, length, count),
            )

        return noted(viewer) if viewer else loop(self.site, build.every(everybody), noted)


def _is_bottom(end: Syntax | None, cards: Cards) -> bool:
    if end and end.word not in ("top", "bottom"):
        raise refusal(end.span, f"`{end.word}` is no end of {cards.label}.", "Write `top of` or `bottom of`.")
    if end and cards.place.kind == "hand":
        raise refusal(end.span, "A hand has no top and no bottom.", f"Remove `{end.word} of`.")
    return end is not None and end.word == "bottom"


def each_copy(site: int, node: Syntax, cards: Cards, card: c.Local, body: c.Block) -> tuple[c.Block, c.Block]:
    """For a `for` over a place: what comes before the loop, and its round for one kind of card."""
    if cards.place.kind == "row" and not node.part("unordered"):
        mend = f"Run over its places and read `{cards.place.name}.card`, or add `unordered`."
        raise refusal(node.parts[1].span, "A `for` would not follow the order of this row.", mend)
    row = tuple(c.Local(index.type, "value") for index in cards.row)
    before = tuple(c.Let(site, local, index) for local, index in zip(row, cards.row, strict=True))
    return before, loop(site, interval(ONE, replace(cards, row=row).count(card)), lambda _: body)


def forgetting(names: Names, action: Action) -> Action:
    """A move begins by clearing what the last one showed, which the seats remember anyway."""
    site, code = action.site, list[c.Statement]()
    for pack in dict.fromkeys(place.pack for place in names.places.values()):
        if pack.seen and pack.seen_length:
            seat, slot = (c.Local(index, "each") for index in pack.seen.indices)
            length, everybody = build.read(pack.seen_length, seat), build.every(seat.type)
            blank = c.Assign(site, build.read(pack.seen, seat, slot), build.NONE)
            # Two loops, so that a proof which gives up on the long one still knows the lengths.
            code.append(c.For(site, seat, everybody, (c.For(site, slot, interval(ONE, length), (blank,)),)))
            code.append(c.For(site, seat, everybody, (c.Assign(site, length, ZERO),)))
    if not code:
        return action
    return replace(action, routine=replace(action.routine, body=(*code, *action.routine.body)))
