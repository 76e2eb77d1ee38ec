"""What holds of the cards at every position, since no statement can break it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product

from ruleslawyer.front.cards.places import ONE, ZERO, Cards, Pack, Place, fold
from ruleslawyer.model import build
from ruleslawyer.model import code as c
from ruleslawyer.model.build import both, compare, either, negate
from ruleslawyer.model.types import Type


def rows(place: Place) -> Iterator[Cards]:
    keys = product(*([build.constant(index.sort, x) for x in index.values] for index in place.indices))
    return (Cards(place, key) for key in keys)


def added(terms: Sequence[c.Expr]) -> c.Expr:
    return build.total(terms, [1] * len(terms))


def conserved(pack: Pack, places: Sequence[Place], copies: Mapping[int, c.Expr]) -> Iterator[c.Expr]:
    everywhere = [cards for place in places for cards in rows(place)]
    for value, total in copies.items():
        card = build.constant(pack.type.sort, pack.type.typed(value))
        yield compare(added([cards.count(card) for cards in everywhere]), "==", total)
    yield compare(added([cards.size for cards in everywhere]), "==", added(list(copies.values())))
    if loose := pack.loose:
        yield fold("all", pack.type, lambda card: compare(build.read(loose, card), "==", ZERO))
    if (seen := pack.seen) and (length := pack.seen_length):
        seats, slots = seen.indices

        def is_list(seat: c.Expr) -> c.Expr:
            return _is_list(slots, lambda n: build.read(seen, seat, n), build.read(length, seat))

        yield fold("all", seats, is_list)


def _is_list(slots: Type, card: Callable[[c.Expr], c.Expr], length: c.Expr) -> c.Expr:
    return fold(
        "all", slots, lambda n: compare(compare(card(n), "==", build.NONE), "==", compare(n, ">", length))
    )


def well_formed(cards: Cards, takes_beneath: bool) -> Iterator[c.Expr]:
    place = cards.place
    if place.counts:
        yield compare(cards.size, "==", cards.total(place.counts))
    if not place.listed:
        return

    def listed(n: c.Expr) -> c.Expr:
        return cards.read(place.listed, n)

    if not place.length:
        yield compare(compare(listed(ONE), "==", build.NONE), "==", compare(cards.size, "==", ZERO))
        yield fold("all", cards.type, lambda card: either(compare(listed(ONE), "!=", card), cards.has(card)))
        return

    def is_counted(card: c.Expr) -> c.Expr:
        found = cards.times_listed(card)
        if place.shuffled:
            found = build.plus(found, cards.read(place.shuffled, card))
        return compare(cards.count(card), "==", found)

    length = cards.read(place.length)
    yield _is_list(cards.slots, listed, length)
    yield compare(
        cards.size, "==", build.plus(length, cards.total(place.shuffled)) if place.shuffled else length
    )
    if place.counts:
        yield fold("all", cards.type, is_counted)
    if not place.above:
        return
    above = cards.read(place.above)
    is_split = compare(above, "<=" if takes_beneath else "==", length)
    yield build.cases([cards.has_shuffled], [is_split, compare(above, "==", ZERO)])

    def stays_in_its_part(n: c.Expr) -> c.Expr:
        return either(
            negate(cards.read(place.mixed, n)), both(compare(n, "<", length), compare(n, "!=", above))
        )

    if place.mixed:
        yield fold("all", cards.slots, stays_in_its_part)
