"""Reading from the text how much of each place's order the game can observe."""

from collections import defaultdict
from dataclasses import dataclass

from ruleslawyer.front.cards.places import KINDS
from ruleslawyer.front.cards.reads import name_in
from ruleslawyer.front.names import Names
from ruleslawyer.front.parser import Syntax


@dataclass
class Uses:
    """What the file does with one place."""

    put: bool = False  # a card goes on it or beneath it
    put_beneath: bool = False
    stacked: bool = False  # shuffled cards go on it or beneath it
    looked: int = 0  # the most cards that one statement looks at
    drawn: bool = False  # a card is taken or read by where it lies
    searched: bool = False  # a card is taken by its name
    topped: bool = False  # `top` asks about it
    shown: bool = False  # a seat may get to see one of its cards


def depth(kind: str, uses: Uses, most: int) -> int:
    """How many cards can lie in an order that matters. No play needs more."""
    if kind == "deck":
        return most if uses.put or uses.stacked else min(most, uses.looked)
    return most if is_ordered(kind, uses) else 0


def is_ordered(kind: str, uses: Uses) -> bool:
    """Whether a pile or a row has to list all its cards."""
    if kind == "pile":
        return uses.drawn or (uses.topped and (uses.searched or uses.put_beneath))
    return kind == "row"


def uses_of(names: Names) -> dict[str, Uses]:
    uses, poured = defaultdict[str, Uses](Uses), list[tuple[str, Syntax]]()
    if not names.of_kind(*KINDS):
        return uses
    for node in (node for declaration in names.sources.declarations for node in declaration.syntax.walk()):
        if node.kind == "reference" and node.parts[-1].text == "card" and len(node.parts) == 2:
            uses[node.parts[0].text].drawn = True
        elif (
            node.kind == "call" and node.parts[0].word == "top" and names.kind("top") not in ("def", "ruling")
        ):
            for name in filter(None, map(name_in, node.parts[1].parts)):
                uses[name.text].topped = True
        elif source := node.part("place"):
            _note(node, uses[source.parts[0].text], uses)
            if node.kind == "move_all":
                poured.append((source.parts[0].text, node.parts[-1]))
    for _ in poured:  # where the order of a heap matters, so does that of the heap that it came from
        for name_, destination in poured:
            target = destination.parts[1].parts[0].text
            kind, its = names.kind(target), uses[target]
            if destination.parts[0].word != "into" and (kind in ("deck", "row") or its.drawn or its.topped):
                uses[name_].drawn |= kind != "hand"
    return uses


def _note(node: Syntax, source: Uses, uses: dict[str, Uses]) -> None:
    if node.kind in ("draw_card", "deal", "look", "reveal"):
        source.drawn = True
    if node.kind in ("look", "reveal"):
        source.looked = max(source.looked, len(node.parts[0].parts))
    if node.kind in ("look", "reveal", "look_all", "reveal_all", "show"):
        source.shown = True
    if node.kind == "move_card":
        source.searched = True
    if (destination := node.part("destination")) and destination.parts[0].word != "into":
        target = uses[destination.parts[1].parts[0].text]
        target.put |= node.kind != "shuffle"
        target.stacked |= node.kind == "shuffle"
        target.put_beneath |= destination.parts[0].word == "beneath"
