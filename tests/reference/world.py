"""A game under one setting of its parameters: its types, boards and the cells of its state."""

from functools import cached_property
from itertools import product
from math import prod

from . import boards
from .book import PLACES, STATES
from .expressions import Reader
from .source import name_of
from .values import collect, distinct, labels_of

WAITING = ("#waiting", ())  # the cell that holds the flows that wait, the last of which goes first


class World:
    def __init__(self, book, setting, budget):
        self.book = book
        self.setting = setting  # {(name, keys): value}
        self.budget = budget
        self.fixed = Reader(self, ())  # for what reads no state
        self.domains = {}
        self.boards = {}

    def domain(self, node):
        """The members of a type that is written in a declaration."""
        if node not in self.domains:
            self.domains[node] = distinct(self.fixed.needed(node, {}))
        return self.domains[node]

    def members(self, declaration):
        """What the name of an enum, type, die or board stands for."""
        if declaration not in self.domains:
            if declaration.kind in ("enum", "reading"):
                members = labels_of(self.book.enums[name_of(declaration)])
            elif declaration.kind == "board":
                members = self.board(name_of(declaration)).spaces
            elif declaration.kind == "die":
                members = self.fixed.faces(declaration.parts[1].parts)
            else:
                members = self.fixed.flatten(declaration.parts[1].parts, {})
            self.domains[declaration] = members
        return self.domains[declaration]

    def index_types(self, declaration):
        indices = None if declaration.kind == "reading" else declaration.parts[1]
        return [self.domain(index) for index in indices.parts] if indices else []

    def cells(self, *kinds):
        """The type of each cell of these declarations."""
        return {
            (name_of(d), keys): self.members(d) if d.kind == "reading" else self.domain(d.parts[2])
            for d in self.book.all(*kinds)
            for keys in self.combinations(self.index_types(d))
        }

    def combinations(self, collections):
        self.budget.spend(prod(map(len, collections)))
        return product(*collections)

    @cached_property
    def types(self):
        return self.cells(*STATES)

    @cached_property
    def slots(self):
        """Where each cell lies in the tuple that is a state. Places and flows follow the states."""
        return {cell: slot for slot, cell in enumerate([*self.types, *self.places, *self.idle_flows])}

    @cached_property
    def places(self):
        return self.cells(*PLACES)

    @cached_property
    def idle_flows(self):
        flows = {(name_of(flow), ()): None for flow in self.book.all("flow")}
        return flows | {WAITING: ()} if flows else {}

    @cached_property
    def seats(self):
        if not self.book.seats:
            return ()
        name, domain, where = self.book.seats.parts
        return tuple(seat for seat in self.domain(domain) if self.fixed.holds(where, {name.text: seat}))

    def board(self, name):
        if name not in self.boards:
            self.boards[name] = self.build_board(name, self.book.named[name].parts[1])
        return self.boards[name]

    def build_board(self, name, node):
        book = self.book
        if node.kind == "STRING":
            ids = [row["id"] for row in book.rows[name]]
            return boards.from_rows(
                book.rows[name], labels_of(ids) if name in book.enums else ids, book.labels
            )
        if node.kind == "call":
            shape, sizes = node.parts
            return boards.grid(name_of(shape), *(self.fixed.needed(size, {}) for size in sizes.parts))
        spaces, links = [], []
        for entry in node.parts:
            starts, ends = (self.fixed.flatten([part], {}) for part in entry.parts)
            spaces += [*starts, *ends]
            links += product(starts, ends)
        return boards.Board(distinct(collect(spaces)), links)
