"""A game with its errata and pinned parameters."""

from functools import cached_property

from ruleslawyer.front.parser import parse_fragment

from .book import PARAMETERS, Book
from .expressions import parts_of
from .faults import Budget, NoStart
from .findings import all_findings
from .play import Play
from .questions import answers
from .source import name_of
from .values import cell_name, written
from .world import World


class Game:
    def __init__(self, path, errata=(), settings=None):
        self.book = Book(path, errata if errata == "all" else tuple(errata))
        self.budget = Budget()
        self.pins = {name.replace(" ", ""): label for name, label in (settings or {}).items()}
        self.unset = World(self.book, {}, self.budget)

    @cached_property
    def plays(self):
        """A Play for each allowed setting. One that has no start still has positions for `given`."""
        cells = self.unset.cells(*PARAMETERS)
        options = [[v for v in domain if self.allows(cell, v)] for cell, domain in cells.items()]
        plays = [
            Play(World(self.book, dict(zip(cells, values, strict=True)), self.budget))
            for values in self.unset.combinations(options)
        ]
        return [play for play in plays if play.is_allowed()]

    def allows(self, cell, value):
        label = self.pins.get(cell_name(*cell).replace(" ", ""), self.pins.get(cell[0]))
        return label in (None, written(value))

    @property
    def unjudged(self):
        """A deck has a real order here, by which a position may be locked though nobody could know."""
        return {"softlock"} if self.book.all("deck") else set()

    def findings(self):
        self.budget.refill()
        if plays := [play for play in self.plays if play.starts]:
            return all_findings(self.book, plays)
        raise NoStart

    def answers(self, question, given=None):
        """Maps each setting, as a frozenset of (cell, label), to its answers."""
        self.budget.refill()
        pins, givens, after = {}, [], None
        if saved := self.book.saved.get(question):
            pins = dict(map(self.pinned, parts_of(saved.parts[1])))
            node, givens = saved.parts[2], list(filter(None, [saved.parts[3]]))
            after = saved.parts[5] if len(saved.parts) > 5 else None
        else:
            node = parse_fragment("question", question, "lone_question")
        if given:
            givens.append(parse_fragment("given", given, "lone_expression"))
        table = {}
        for play in self.plays:
            setting = play.world.setting
            asked = all(setting[cell] == value for cell, value in pins.items())
            if asked and (said := answers(play, node, givens, after)):
                table[frozenset((cell_name(*cell), written(value)) for cell, value in setting.items())] = said
        if not table:
            raise NoStart
        return table

    def pinned(self, pin):
        target, value = pin.parts
        reference, subscript = target.parts if target.kind == "indexed" else (target, None)
        name, reader = name_of(reference), self.unset.fixed
        return (name, reader.keys(self.book.named[name], subscript, {})), reader.value(value, {})
