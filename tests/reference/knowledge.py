"""A chance when something is hidden: every play is listed, with all that each side has seen on the way.

The game must be acyclic. With seats there are two, and every real choice must be one's or the other's.
"""

from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache, lru_cache

import z3

from .cards import order_kept
from .expressions import Reader
from .faults import TooLarge
from .graphs import components, reach
from .play import is_position
from .source import name_of
from .statements import Point
from .values import collect
from .world import WAITING


@lru_cache(maxsize=4)
def hidden_names(book):
    """Values that come from a secret, and rolls that go into one. No two local names may be alike."""

    def words(node):
        return {name_of(part) for part in node.walk() if part.kind == "reference"}

    hidden = set(map(name_of, book.all("secret")))
    nodes = [node for declaration in book.declarations for node in declaration.walk()]
    stored = [words(node.parts[3]) for node in nodes if node.kind == "assign" and name_of(node) in hidden]
    lets = [node for node in nodes if node.kind == "let"]
    sources = reach(
        set().union(*stored), lambda name: [w for n in lets if name_of(n) == name for w in words(n)]
    )
    hidden |= {name_of(node) for node in nodes if node.kind == "roll"} & sources
    return reach(hidden, lambda name: [name_of(node) for node in lets if name in words(node)])


def visible(world, state, seat):
    """Without seats, only decks are hidden."""
    book, seen = world.book, []
    secrets = {name_of(secret): secret for secret in book.all("secret")}
    for (name, keys), slot in world.slots.items():
        if (name, keys) in world.places:
            seen.append(visible_cards(world, name, keys, Reader(world, state).cards((name, keys)), seat))
        elif (name, keys) == WAITING:
            hidden = hidden_names(book)
            seen += [(flow.step, *(n for n in flow.names if n[0] not in hidden)) for flow in state[slot]]
        elif name not in secrets or (secrets[name].parts[2] and keys[0] == seat):
            seen.append(state[slot])
    return tuple(seen)


def visible_cards(world, name, keys, cards, seat):
    place = world.book.named[name]
    face = place.part("face") and place.part("face").parts[0].word
    is_open = face == "up" if face else place.kind != "hand" or seat in keys
    if place.kind == "deck" or (seat is not None and not is_open):
        return len(cards)
    kept = order_kept(world.book, name)
    return collect(cards), tuple(cards[: {"all": None, "top": 1, None: 0}[kept]])


def pick_made(node, successor):
    """A move or a choice as all seats see it."""
    if is_position(node):
        return successor.todo
    return successor.todo[-1:] if successor.names == node.names else successor.names[-1]


class Plays:
    """A side is (what it has seen, its last own pick), and a pick is (what it had seen, what it picked)."""

    def __init__(self, play, graph, seat):
        self.world, self.graph = play.world, graph
        self.sides = (seat, *(other for other in play.world.seats if other != seat))
        self.memories = {}
        self.options = [defaultdict(dict) for _ in self.sides]  # by the last pick and what has been seen
        self.visible = cache(lambda state, seat: visible(self.world, state, seat))

    def remember(self, memory, *what):
        return self.memories.setdefault((memory, what), len(self.memories))

    def look(self, node, step, seat, memory):
        if step.sight and step.sight[0] in (None, seat):
            memory = self.remember(memory, step.sight[1])
        if seat is None and isinstance(node, Point):
            # Players who choose together see every roll, and so where play has got to.
            where = [task for task in node.todo if task[0] not in ("stack", "pull")]
            return self.remember(memory, *where, node.names, self.visible(node.state, seat))
        if is_position(node) or step.owner is not None:
            return self.remember(memory, step.owner, self.visible(node.state, seat))
        return memory

    def follow(self, node, step, sides):
        """Each successor, with its chance and with the sides as they are there."""
        sides = [
            (self.look(node, step, seat, m), last) for seat, (m, last) in zip(self.sides, sides, strict=True)
        ]
        if step.odds or (len(step.successors) == 1 and step.owner is None):
            yield from ((n, p, tuple(sides)) for n, p in zip(step.successors, step.odds or [1], strict=True))
            return
        if step.owner not in self.sides or len(self.sides) > 2:
            raise TooLarge
        mover, picks = self.sides.index(step.owner), [pick_made(node, n) for n in step.successors]
        memory, last = sides[mover]
        memory = self.remember(memory, *picks)  # a seat knows what is open to it
        self.options[mover][last][memory] = picks
        for successor, pick in zip(step.successors, picks, strict=True):
            after = [(self.remember(seen, pick), own) for seen, own in sides]
            after[mover] = self.remember(memory, pick), (memory, pick)
            yield successor, 1, tuple(after)

    def payoffs(self, root, goals):
        """The chance of a goal for each pair of last picks, if both sides pick so as to allow them."""
        parts = list(components(self.graph))
        if any(len(part) > 1 for part in parts):
            raise TooLarge
        arriving, payoffs = defaultdict(Counter), Counter()
        arriving[root][((None, None),) * len(self.sides)] = Fraction(1)
        for [node] in reversed(parts):
            step = self.graph[node]
            for sides, chance in arriving.pop(node, {}).items():
                self.world.budget.spend(3)
                if node in goals:
                    payoffs[sides[0][1], sides[1][1] if sides[1:] else None] += chance
                elif step.successors:
                    for successor, share, after in self.follow(node, step, sides):
                        arriving[successor][after] += chance * share
        return payoffs


def chance_without_peeking(play, graph, root, goals, seat):
    plays = Plays(play, graph, seat)
    payoffs = plays.payoffs(root, goals)
    ours, theirs = [*plays.options, {}][:2]
    if theirs:
        return value_of(payoffs, ours, theirs, play.world.budget)

    def best(last):
        later = (max(best((seen, pick)) for pick in picks) for seen, picks in ours[last].items())
        return payoffs[last, None] + sum(later)

    return best(None)


def value_of(payoffs, ours, theirs, budget):
    """The sequence form of a zero-sum game, as a linear program in exact fractions."""
    budget.spend(50 * len(payoffs))
    solver, weight, gains = z3.Optimize(), {None: z3.RealVal(1)}, defaultdict(list)

    def spread(last):
        for seen, picks in ours[last].items():
            shares = {(seen, pick): z3.FreshReal() for pick in picks}
            weight.update(shares)
            solver.add(z3.Sum(*shares.values()) == weight[last], *(share >= 0 for share in shares.values()))
            for pick in shares:
                spread(pick)

    def worth(last):
        total = [z3.RealVal(0), *gains[last]]
        for seen, picks in theirs[last].items():
            total.append(least := z3.FreshReal())
            solver.add(*(least <= worth((seen, pick)) for pick in picks))
        return z3.Sum(total)

    spread(None)
    for (our, their), chance in payoffs.items():
        gains[their].append(z3.RealVal(chance) * weight[our])
    best = solver.maximize(worth(None))
    assert solver.check() == z3.sat
    return Fraction(best.value().as_string())
