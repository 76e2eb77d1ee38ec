"""Cards, in the plain way: a shuffle at once picks one of all orders, and a draw takes what lies on top.

A place is a tuple of batches from the top. A batch is one card, or those that were shuffled together and
are still unseen, which only a `move` of a named card out of them needs to know.
"""

from collections import Counter
from functools import lru_cache
from itertools import permutations

from .book import PLACES
from .expressions import sign
from .faults import Fault
from .flows import FlowStride
from .graphs import Step, odds_of
from .source import name_of
from .values import collect, fit

HELD = "#held"  # among the local names: a card on its way


def singly(cards):
    return tuple((card,) for card in cards)


def starting_cards(world, place):
    contents, cards = world.book.named[place[0]].part("contents"), []
    for card in world.places[place] if contents else ():
        count, *binders = contents.parts
        if binders:
            env = dict(zip(map(name_of, reversed(binders)), reversed((*place[1], card)), strict=False))
            cards += [card] * world.fixed.needed(count, env)
            continue
        try:
            cards += [card] * world.fixed.entry(count, (card,))
        except Fault:
            continue  # a card that is left out has none
    return singly(cards)


@lru_cache(maxsize=64)
def order_kept(book, name):
    """`all`, `top` or None. Only ties and what seats see depend on it: here every order is kept."""
    kind = book.named[name].kind
    if kind != "pile":
        return None if kind == "hand" else "all"
    uses = set()
    for node in book.owner:
        if node.kind == "reference" and [part.text for part in node.parts] == [name, "card"]:
            uses.add("card")
        elif node.kind == "call" and name_of(node.parts[0]) == "top":
            uses.update("top" for word in node.parts[1].walk() if word.text == name)
        elif node.part("place"):
            to = node.part("destination")
            if to and name_of(to.parts[1]) == name:
                uses.add(sign(to.parts[0]))
            if name_of(node.part("place")) != name:
                continue
            onward = node.kind == "move_all" and sign(to.parts[0]) != "into" and name_of(to.parts[1]) != name
            uses.add("card" if onward and order_kept(book, name_of(to.parts[1])) else node.kind)
    if uses & {"draw_card", "deal", "look", "reveal", "card"}:
        return "all"
    if "top" in uses:
        return "all" if uses & {"move_card", "beneath"} else "top"
    return None


class CardStride(FlowStride):
    def kind(self, place):
        return self.book.named[place[0]].kind

    def batches(self, place):
        return self.state[self.world.slots[place]]

    def store(self, place, batches):
        batches = tuple(filter(None, batches))
        if self.kind(place) == "hand":
            batches = singly(collect([card for batch in batches for card in batch]))
        self.state[self.world.slots[place]] = batches

    def then(self, *tasks):
        self.todo += reversed(tasks)

    def branch(self, tasks, weights=None):
        """Goes on with one of the tasks."""
        points = tuple(self.here([*self.todo, task], self.rounds) for task in tasks)
        return Step(points, weights and odds_of(weights))

    def see(self, seat, what):
        return Step((self.here(self.todo, self.rounds),), sight=(seat, what))

    def set_up(self):
        decks = [place for place in self.world.places if self.kind(place) == "deck"]
        self.then(*(("shuffle", deck, deck, "into") for deck in decks), ("set_up_dealt",))

    def set_up_dealt(self):
        super().set_up()

    def shuffle(self, source, deck, how):
        cards = self.reader.cards(source)
        self.store(source, ())
        if how in ("into", "to"):
            cards += self.reader.cards(deck)
            self.store(deck, ())
        orders = dict.fromkeys(permutations(collect(cards)))
        self.world.budget.spend(len(orders))
        return self.branch([("stack", deck, order, how) for order in orders], [1] * len(orders))

    def stack(self, place, batch, how):
        old = self.batches(place)
        self.store(place, (*old, batch) if how == "beneath" or self.kind(place) == "row" else (batch, *old))

    def refill(self, place):
        refills = self.book.named[place[0]].part("refills")
        if refills and not self.batches(place):
            source = self.book.named[name_of(refills)]
            return self.shuffle((name_of(source), place[1] if source.parts[1] else ()), place, "into")
        return None

    def lift(self, node, place, at):
        """`at` counts from 0 at the top, and is -1 at the bottom."""
        cards = self.reader.cards(place)
        if not cards or at >= len(cards):
            raise Fault("gap")
        if self.kind(place) == "hand":
            return self.branch([("pull", place, at) for at in range(len(cards))], [1] * len(cards))
        return self.pull(place, at % len(cards))

    def pull(self, place, at):
        batches = [list(batch) for batch in self.batches(place)]
        for batch in batches:
            if at < len(batch):
                self.names.append((HELD, batch.pop(at), None))
                break
            at -= len(batch)
        self.store(place, map(tuple, batches))
        return None if self.book.seats else self.see(None, self.names[-1])

    def find(self, node, place, card):
        """Any copy in the first batch that has one, so that the rest of the batch stays as random."""
        above = 0
        for batch in self.batches(place):
            if copies := [("pull", place, at) for at, other in enumerate(batch, above) if other == card]:
                return self.branch(copies, [1] * len(copies))
            above += len(batch)
        raise Fault("gap")

    def lay(self, node, place, how, name=None):
        card = self.names.pop()[1]
        if self.book.named[place[0]].part("holds") and len(self.batches(place)) == self.reader.room(place):
            raise Fault("gap")
        self.stack(place, (card,), how)
        if name:
            self.names.append((name, card, None))
        return self.shuffle(place, place, how) if how == "into" else None

    def source(self, node):
        return self.reader.place(node.part("place"), self.env)

    def destination(self, node):
        how, place = node.part("destination").parts
        return self.reader.place(place, self.env), sign(how)

    def drawing(self, node, source, destination, at=0):
        side = node.part("side")
        at = -1 if side and name_of(side) == "bottom" else at
        return ("refill", source), ("lift", node, source, at), ("lay", node, *destination)

    def run_draw_card(self, node):
        source = self.source(node)
        at = self.reader.needed(node.part("slot").parts[0], self.env) if node.part("slot") else 1
        destination = self.destination(node)
        if at < 1:
            raise Fault("gap")
        self.then(*self.drawing(node, source, (*destination, name_of(node)), at - 1))

    def run_deal(self, node):
        count = self.reader.needed(node.parts[0], self.env)
        self.then(*self.drawing(node, self.source(node), self.destination(node)) * count)

    def named_card(self, node):
        card = self.reader.needed(node.parts[0], self.env)
        return fit(card, self.world.domain(self.book.named[name_of(node.part("place"))].parts[2]))

    def run_move_card(self, node):
        card = self.named_card(node)
        self.then(("find", node, self.source(node), card), ("lay", node, *self.destination(node)))

    def run_move_all(self, node):
        source, destination = self.source(node), self.destination(node)
        count = len(self.reader.cards(source))
        if self.kind(source) == "hand":
            self.then(*[("any_next", node, source, destination), ("lay", node, *destination)] * count)
        else:
            self.then(*self.drawing(node, source, destination) * count)

    def any_next(self, node, hand, destination):
        (name, _), how = destination
        cards = Counter(self.reader.cards(hand))
        if len(cards) == 1 or how == "into" or not order_kept(self.book, name):
            return self.pull(hand, 0)
        self.notes.add(self.book.blame("tie", node))
        return self.branch([("find", node, hand, card) for card in cards])

    def run_shuffle(self, node):
        source = self.source(node)
        return self.shuffle(source, *self.destination(node) if node.parts[1] else (source, "into"))

    def run_swap(self, node):
        one, other = (self.world.slots[self.reader.place(place, self.env)] for place in node.parts)
        self.state[one], self.state[other] = self.state[other], self.state[one]

    def run_look(self, node):
        place, names = self.source(node), tuple(name.text for name in node.parts[0].parts)
        seat = self.reader.seat(node.part("by"), self.env)
        lifts = [("refill", place), ("lift", node, place, 0)] * len(names)
        self.then(*lifts, ("put_back", node, place, names, seat))

    run_reveal = run_look

    def put_back(self, node, place, names, seat):
        cards = [card for _, card, _ in self.names[-len(names) :]]
        self.names[-len(names) :] = [(name, card, None) for name, card in zip(names, cards, strict=True)]
        self.store(place, singly(cards) + self.batches(place))
        return self.see(seat, (place, *cards))

    def run_look_all(self, node):
        place = self.source(node)
        return self.see(
            self.reader.seat(node.part("by"), self.env), (place, collect(self.reader.cards(place)))
        )

    run_reveal_all = run_look_all

    def run_show(self, node):
        card, place = self.named_card(node), self.source(node)
        seat = self.reader.seat(node.part("seen_by"), self.env)
        if card not in self.reader.cards(place):
            raise Fault("gap")
        return self.see(seat, (place, card))

    def run_for(self, node):
        over = node.parts[1].parts[0] if node.parts[1].kind == "indexed" else node.parts[1]
        declaration = self.book.named.get(name_of(over)) if over.kind == "reference" else None
        if not declaration or declaration.kind not in PLACES:
            return super().run_for(node)
        place = self.reader.place(node.parts[1], self.env)
        return self.then(*(("each_copy", node, place, card) for card in self.world.places[place]))

    def each_copy(self, node, place, card):
        self.then(*[("turn", node, card)] * self.reader.cards(place).count(card))
