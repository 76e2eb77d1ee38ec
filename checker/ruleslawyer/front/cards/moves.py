"""Taking cards out of a place and putting them in, as code of the core."""

from dataclasses import dataclass

from ruleslawyer.errors import Span
from ruleslawyer.front.cards.places import ONE, ZERO, Cards, clamped, either_way, fold, interval, loop
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.build import compare, plus
from ruleslawyer.model.parts import Variable
from ruleslawyer.model.types import BOOL, Type, numbers


@dataclass(frozen=True)
class Moves:
    """The parts of one statement. Each that takes a card must be followed by one that puts it down."""

    site: int
    span: Span

    def needs(self, condition: c.Expr, otherwise: str) -> c.Block:
        """A gap unless the condition holds."""
        hazard = c.Hazard(self.span, "a card", otherwise)
        checked = build.fit(build.cases([condition], [build.TRUE, build.NONE]), BOOL, hazard)
        return (c.Let(self.site, c.Local(BOOL, "possible"), checked),)

    def store(self, cards: Cards, table: Variable | None, value: c.Expr, *key: c.Expr) -> c.Block:
        return (c.Assign(self.site, cards.read(table, *key), value),) if table else ()

    def add(self, cards: Cards, table: Variable | None, more: c.Expr, *key: c.Expr, sign: int = 1) -> c.Block:
        if not table:
            return ()
        return self.store(cards, table, clamped(plus(cards.read(table, *key), more, sign), table.type), *key)

    def counted(self, cards: Cards, card: c.Expr, sign: int) -> c.Block:
        place = cards.place
        return self.add(cards, place.counts, ONE, card, sign=sign) + self.add(
            cards, place.size, ONE, sign=sign
        )

    # Taking

    def draw(self, cards: Cards, card: c.Local, from_bottom: bool = False) -> c.Block:
        """The top card, or from a hand any one. The caller has made sure that there is one."""
        place = cards.place
        if not place.length:
            assert place.counts
            return (
                c.Draw(self.site, card, place.counts, cards.row, stocked=True),
                *self.counted(cards, card, -1),
            )
        length = cards.read(place.length)
        taken = self._draw_listed(cards, card, clamped(length, cards.slots) if from_bottom else ONE)
        if place.shuffled:
            drawn = c.Local(card.type, card.name)
            by_chance = (
                c.Draw(self.site, drawn, place.shuffled, cards.row, stocked=True),
                c.Let(self.site, card, drawn),
                *self._out_of_shuffled(cards, card),
            )
            is_bare = compare(cards.read(place.above), "==", length if from_bottom else ZERO)
            taken = either_way(self.site, build.both(is_bare, cards.has_shuffled), by_chance, taken)
        return (self._blank(card), *taken, *self.counted(cards, card, -1))

    def draw_at(self, cards: Cards, card: c.Local, slot: c.Expr) -> c.Block:
        return (*self._draw_listed(cards, card, slot), *self.counted(cards, card, -1))

    def take(self, cards: Cards, card: c.Expr) -> c.Block:
        """The topmost copy of a card that is there."""
        place = cards.place
        if not place.length:
            return self.counted(cards, card, -1)
        slot = c.Local(cards.slots, "slot")
        taken = self._unlist(cards, slot)
        if place.shuffled:
            is_above = build.both(
                compare(slot, "<=", cards.read(place.above)),
                compare(cards.read(place.listed, slot), "==", card),
            )
            is_shuffled = build.both(
                compare(cards.read(place.shuffled, card), ">", ZERO), build.negate(is_above)
            )
            taken = either_way(self.site, is_shuffled, self._out_of_shuffled(cards, card), taken)
        return (c.Let(self.site, slot, _slot_of(cards, card, ONE)), *taken, *self.counted(cards, card, -1))

    def _blank(self, card: c.Local) -> c.Statement:
        return c.Let(self.site, card, _any_card(card.type))

    def _out_of_shuffled(self, cards: Cards, card: c.Expr) -> c.Block:
        merged = self.store(cards, cards.place.above, ZERO)
        return (
            *self.add(cards, cards.place.shuffled, ONE, card, sign=-1),
            *build.when(self.site, build.negate(cards.has_shuffled), *merged),
        )

    def listed(self, cards: Cards, slot: c.Expr) -> c.Expr:
        """The card in a slot that has one. Proofs see that it is never none without knowing why."""
        hazard = c.Hazard(self.span, "a card", f"{cards.label} has no card there")
        card = cards.read(cards.place.listed, slot)
        certain = build.cases([compare(card, "==", build.NONE)], [_any_card(cards.type), card])
        return build.fit(certain, cards.type, hazard)

    def _draw_listed(self, cards: Cards, card: c.Local, at: c.Expr) -> c.Block:
        place, site = cards.place, self.site
        if not place.mixed:
            return (c.Let(site, card, self.listed(cards, at)), *self._unlist(cards, at))
        # Any card of the run around `at` may be the one that lies there.
        first, last, slot = (c.Local(cards.slots, name) for name in ("first", "last", "slot"))
        loose, bag, drawn = place.pack.loose, Cards(place, ()), c.Local(card.type, card.name)
        assert loose

        def ends_run(n: c.Expr, side: str) -> c.Expr:
            return build.both(compare(n, side, at), build.negate(cards.read(place.mixed, n)))

        before = fold("max", cards.slots, lambda n: build.cases([ends_run(n, "<")], [n, ZERO]))
        end = build.number(cards.slots.high)
        return (
            c.Let(site, first, clamped(plus(before, ONE), cards.slots)),
            c.Let(site, last, fold("min", cards.slots, lambda n: build.cases([ends_run(n, ">=")], [n, end]))),
            *loop(site, interval(first, last), lambda n: self.add(bag, loose, ONE, self.listed(cards, n))),
            c.Draw(site, drawn, loose, (), stocked=True),
            c.Let(site, card, drawn),
            *loop(site, build.every(cards.type), lambda each: self.store(bag, loose, ZERO, each)),
            c.Let(site, slot, _slot_of(cards, card, first)),
            *self._unlist(cards, slot),
        )

    def _unlist(self, cards: Cards, slot: c.Expr) -> c.Block:
        place, site, code = cards.place, self.site, list[c.Statement]()
        if place.mixed:
            closed = self.store(cards, place.mixed, build.FALSE, clamped(plus(slot, ONE, -1), cards.slots))
            code += build.when(site, build.negate(cards.read(place.mixed, slot)), *closed)
        if place.above:
            is_above = compare(slot, "<=", cards.read(place.above))
            code += build.when(site, is_above, *self.add(cards, place.above, ONE, sign=-1))

        def slide(n: c.Expr) -> c.Block:
            has_next, after = (
                compare(n, "<", build.number(cards.slots.high)),
                clamped(plus(n, ONE), cards.slots),
            )
            return tuple(
                c.Assign(
                    site, cards.read(table, n), build.cases([has_next], [cards.read(table, after), blank])
                )
                for table, blank in ((place.listed, build.NONE), (place.mixed, build.FALSE))
                if table
            )

        code += loop(site, interval(slot, cards.read(place.length)), slide)
        return (*code, *self.add(cards, place.length, ONE, sign=-1))

    # Putting

    def put(self, cards: Cards, card: c.Expr, where: str) -> c.Block:
        """`where` is `on` (in a row, first), `beneath` (last) or `into`."""
        place, code = cards.place, list[c.Statement]()
        if place.limit:
            code += self.needs(compare(cards.size, "<", build.number(place.limit)), f"{cards.label} is full")
        code += self.counted(cards, card, 1)
        if where == "into":
            code += self.shuffle(cards)
        elif place.length:
            code += self._list(cards, card, where, ZERO, build.FALSE)
        else:
            code += self.store(cards, place.listed, card, ONE)
        return tuple(code)

    def _list(self, cards: Cards, card: c.Expr, where: str, under: c.Expr, is_mixed: c.Expr) -> c.Block:
        """Lists a card last, or `under` so many from the top."""
        place, site = cards.place, self.site
        assert place.listed
        end = clamped(plus(cards.read(place.length), ONE), cards.slots)
        code = list[c.Statement]()
        for table, value in ((place.listed, card), (place.mixed, is_mixed)):
            if where == "beneath":
                code += self.store(cards, table, value, end)
            elif table:
                carried = c.Local(table.type, "carried")
                among = interval(clamped(plus(under, ONE), cards.slots), end)
                n = c.Local(among.type.element, "each")
                old = c.Local(table.type, "old")
                shift = (
                    c.Let(site, old, cards.read(table, n)),
                    *self.store(cards, table, carried, n),
                    c.Let(site, carried, old),
                )
                code += (c.Let(site, carried, value), c.For(site, n, among, shift))
        if where == "on":
            code += build.when(site, cards.has_shuffled, *self.add(cards, place.above, ONE))
        return (*code, *self.add(cards, place.length, ONE))

    # Whole places

    def _unlist_all(self, cards: Cards) -> c.Block:
        place = cards.place
        if not place.length:
            return self.store(cards, place.listed, build.NONE, ONE)

        def blank(n: c.Expr) -> c.Block:
            return self.store(cards, place.listed, build.NONE, n) + self.store(
                cards, place.mixed, build.FALSE, n
            )

        blanked = loop(self.site, interval(ONE, cards.read(place.length)), blank)
        return blanked + self.store(cards, place.length, ZERO) + self.store(cards, place.above, ZERO)

    def shuffle(self, cards: Cards) -> c.Block:
        shuffled = cards.place.shuffled
        if not shuffled:
            return ()
        every = build.every(cards.type)
        mixed = loop(self.site, every, lambda card: self.store(cards, shuffled, cards.count(card), card))
        return self._unlist_all(cards) + mixed

    def _emptied(self, source: Cards, target: Cards, table: Variable | None) -> c.Block:
        """Adds the counts of `source`, which may be `target` itself, to a table."""
        place, copies = source.place, c.Local(source.place.pack.copies, "copies")

        def one(card: c.Expr) -> c.Block:
            return (
                c.Let(self.site, copies, source.count(card)),
                *self.store(source, place.counts, ZERO, card),
                *self.store(source, place.shuffled, ZERO, card),
                *self.add(target, table, copies, card),
            )

        moved = loop(self.site, build.every(source.type), one)
        return moved + self._unlist_all(source) + self.store(source, place.size, ZERO)

    def pour(self, source: Cards, target: Cards) -> c.Block:
        """All of `source` goes to a place that keeps no order, or is shuffled into a deck."""
        size = c.Local(source.size.type, "size")
        return (
            c.Let(self.site, size, source.size),
            *self._emptied(source, target, target.place.counts),
            *self.add(target, target.place.size, size),
            *self.shuffle(target),
        )

    def stack(self, source: Cards, deck: Cards, where: str) -> c.Block:
        """All of `source` is shuffled, and goes `on` or `beneath` a deck as one run."""
        site, loose, bag = self.site, deck.place.pack.loose, Cards(deck.place, ())
        assert loose
        size, done = (c.Local(numbers(0, deck.place.pack.most), name) for name in ("size", "done"))

        def copies_of(card: c.Expr) -> c.Block:
            one = (
                *self.counted(deck, card, 1),
                *self._list(deck, card, where, done, compare(plus(done, ONE), "<", size)),
                c.Let(site, done, clamped(plus(done, ONE), done.type)),
            )
            copies = interval(ONE, bag.read(loose, card))
            return loop(site, copies, lambda _: one) + self.store(bag, loose, ZERO, card)

        stacked = (
            c.Let(site, size, source.size),
            c.Let(site, done, ZERO),
            *self._emptied(source, bag, loose),
            *loop(site, build.every(deck.type), copies_of),
        )
        return either_way(site, compare(deck.size, "==", ZERO), self.pour(source, deck), stacked)

    def swap(self, one: Cards, other: Cards) -> c.Block:
        code = list[c.Statement]()
        for mine, theirs in zip(one.place.tables, other.place.tables, strict=True):
            key = [c.Local(index, "each") for index in mine.indices[len(one.row) :]]
            kept = c.Local(mine.type, "kept")
            swapped = (
                c.Let(self.site, kept, one.read(mine, *key)),
                *self.store(one, mine, other.read(theirs, *key), *key),
                *self.store(other, theirs, kept, *key),
            )
            code += (c.For(self.site, key[0], build.every(key[0].type), swapped),) if key else swapped
        return tuple(code)


def _any_card(type_: Type) -> c.Expr:
    return build.constant(type_.sort, type_.values[0])


def _slot_of(cards: Cards, card: c.Expr, first: c.Expr) -> c.Expr:
    """Where the card is listed, from `first` on; the last slot if it is not."""

    def here(n: c.Expr) -> c.Expr:
        fits = build.both(compare(n, ">=", first), compare(cards.read(cards.place.listed, n), "==", card))
        return build.cases([fits], [n, build.number(cards.slots.high)])

    return fold("min", cards.slots, here)
