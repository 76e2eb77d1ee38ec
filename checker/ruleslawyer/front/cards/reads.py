"""Typing what an expression asks about a deck, hand, pile or row."""

from dataclasses import replace

from ruleslawyer.errors import RulesError, did_you_mean, refusal
from ruleslawyer.front.cards.places import KINDS, ONE, Cards, Place, fold
from ruleslawyer.front.demands import Demands
from ruleslawyer.front.names import Names
from ruleslawyer.front.parser import Syntax, parts_of
from ruleslawyer.front.quoting import quoted
from ruleslawyer.model import build
from ruleslawyer.model import code as c

FUNCTIONS = ("size", "top")


def place_named(names: Names, name: Syntax) -> Place:
    if names.kind(name.text) not in KINDS:
        known = [declaration.name for declaration in names.of_kind(*KINDS)]
        mend = did_you_mean(name.text, known, f"Declare it as in `deck {name.text}: Card`.")
        raise refusal(name.span, f"`{name.text}` is no deck, hand, pile or row.", mend)
    if name.text in names.places:
        names.note_use(name.text)
        return names.places[name.text]
    if names.problems:
        raise RulesError()  # its own problem is already listed
    raise refusal(name.span, f"This must be known before play, and `{name.text}` changes.", "Use a `const`.")


def cards_at(typer: Demands, node: Syntax, name: Syntax, subscript: Syntax | None) -> Cards:
    place = place_named(typer.names, name)
    return Cards(place, typer.indices(name, subscript, place.indices), quoted(node))


def name_in(node: Syntax) -> Syntax | None:
    """The plain name that an expression such as `stock` or `held[p]` begins with."""
    reference = node.parts[0] if node.kind == "indexed" else node
    return reference.parts[0] if reference.kind == "reference" and len(reference.parts) == 1 else None


def cards_in(typer: Demands, node: Syntax) -> Cards | None:
    """The cards that an expression names, if it names a place."""
    name = name_in(node)
    if not name or typer.names.kind(name.text) not in KINDS:
        return None
    return cards_at(typer, node, name, node.parts[1] if node.kind == "indexed" else None)


def reference(typer: Demands, node: Syntax, suffix: Syntax | None) -> c.Expr:
    """`held[p][c]`, or a table such as `market.card[2]`."""
    place = place_named(typer.names, node.parts[0])
    if len(node.parts) == 1:
        if len(parts_of(suffix)) == len(place.indices):
            mend = (
                "Ask for its `size(...)`, whether a card is `in` it, or how many it has of one with `[CARD]`."
            )
            raise refusal(node.span, f"`{place.name}` is a {place.kind}, not a value.", mend)
        *row, card = typer.indices(node, suffix, (*place.indices, place.pack.type))
        return Cards(place, tuple(row)).count(card)
    name = f"{place.name}.{node.parts[1].text}"
    shown = {table.name: table for table in place.tables if table.name.startswith(f"{place.name}.")}
    if name not in shown:
        mend = f"It has: {', '.join(shown)}."
        raise refusal(node.span, f"This game keeps no `{name}`.", mend)
    return typer.read(node, suffix, shown[name])


def function(typer: Demands, name: Syntax, arguments: Syntax) -> c.Expr:
    cards = cards_in(typer, arguments.parts[0]) if len(arguments.parts) == 1 else None
    if cards is None:
        message = f"`{name.word}` takes one deck, hand, pile or row."
        raise refusal(name.span, message, f"Write it as in `{name.word}(discards)`.")
    if name.word == "size":
        return cards.size
    if cards.place.kind == "deck":
        mend = f"Turn it up first, with `reveal c from {cards.place.name}` or `look c at {cards.place.name}`."
        raise refusal(name.span, f"The top card of {cards.label} is not settled until it is seen.", mend)
    if cards.place.kind == "hand":
        raise refusal(name.span, f"{cards.label} is a hand, which has no order.", "Declare it as a `pile`.")
    if not cards.place.listed:
        message = f"The file never asks for the top of `{cards.place.name}`, so its order is not kept."
        raise refusal(name.span, message, "Save this question in the file, with `ask`.")
    return cards.read(cards.place.listed, ONE)


def contains(typer: Demands, node: Syntax, cards: Cards) -> c.Expr:
    """`none`, and a value that is no such card, are in no place."""
    return _holds(cards, typer.check(node, typer.expr(node, cards.type.sort), cards.type.sort))


def _holds(cards: Cards, card: c.Expr) -> c.Expr:
    if cards.type.covers(card.type) and not card.type.optional:
        return cards.has(card)
    return fold("any", cards.type, lambda each: build.both(build.compare(each, "==", card), cards.has(each)))


def candidates(typer: Demands, domain: Syntax, may_decline: bool) -> tuple[c.Expr, Cards | None]:
    """The set after the `in` of a choice or a fold. For a place: every card, which `present` filters."""
    is_optional = may_decline and domain.kind == "optional"
    if cards := cards_in(typer, domain.parts[0] if is_optional else domain):
        return build.every(replace(cards.type, optional=is_optional)), cards
    return typer.set(domain), None


def present(cards: Cards | None, card: c.Local) -> c.Expr:
    if cards is None:
        return build.TRUE
    declined = build.compare(card, "==", build.NONE) if card.type.optional else build.FALSE
    return build.either(declined, _holds(cards, card))
