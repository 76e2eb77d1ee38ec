"""The Phrasebook's words as data, from which a page tells moves and changes that nobody has made yet.

A pattern is a list of texts, with a number wherever the word of that place goes.
"""

import re
from collections.abc import Callable
from typing import Any

from ruleslawyer.explain.phrasebook import PLACES, Fact, Phrasebook, sentence, spaced
from ruleslawyer.model import code as c
from ruleslawyer.model.parts import Cell
from ruleslawyer.model.types import Type, Value

Data = dict[str, Any]
Pattern = list[str | int]
_MOST_LISTED = 1000  # values of a type
_GAP = re.compile("\0([0-9]+)\0")


def key(value: Value) -> str:
    """As JavaScript spells the value."""
    return "null" if value is None else str(int(value))


def number(value: Value) -> int | None:
    return None if value is None else int(value)


def _pattern(told: Callable[[Value], str], word: Callable[[Value], str], one: Value, other: Value) -> Pattern:
    """What two values' texts have in common, if the value's word is all that sets them apart."""
    text, own, wanted = told(one), word(one), told(other)
    for found in re.finditer(re.escape(own), text):
        before, after = text[: found.start()], text[found.end() :]
        if before + word(other) + after == wanted:
            return [before, 0, after]
    return [text] if text == wanted else []


class Vocabulary:
    def __init__(self, book: Phrasebook) -> None:
        self.book = book
        self.types: list[Data] = []
        self._numbers: dict[tuple[Type, str], int] = {}

    def type(self, type_: Type) -> int:
        """Its place in `types`. A long run of numbers is not listed."""
        if (type_, type_.name) not in self._numbers:
            self._numbers[type_, type_.name] = len(self.types)
            data: Data = {"size": type_.size, "low": type_.low, "optional": type_.optional}
            if type_.size > _MOST_LISTED and type_.contiguous and not type_.sort.labels:
                pattern = _pattern(lambda x: self.book.value(type_, x), str, type_.high, type_.high - 1)
                data["pattern"] = pattern or [0]
            else:
                data["values"] = list(map(number, type_.values))
                data["words"] = {key(x): self.book.value(type_, x) for x in type_.values}
            self.types.append(data)
        return self._numbers[type_, type_.name]

    def cell(self, cell: Cell) -> Data:
        """`special` has the values that the pattern does not tell. Of cards, only gains are news."""
        book, type_, name = self.book, cell.type, cell.variable.name

        def told(value: Value) -> str:
            return book.cell(cell, value)

        pattern: Pattern = []
        if len(type_.members[:5]) > 4 and book.kind(name) != "flow":  # each step has words of its own
            pattern = _pattern(told, lambda x: book.value(type_, x), type_.members[-1], type_.members[-2])
        if pattern or type_.size > _MOST_LISTED:
            special = [x for x in (None, 0, 1) if type_.holds(x)]
        else:
            special = list(type_.values)
        news = "all"
        if book.kind(name) in PLACES and not book.is_single(Fact.of(cell, None)):
            news = "none" if "." in name or book.kind(name) == "deck" else "gains"
        return {
            "type": self.type(type_),
            "pattern": pattern or [f"{book.noun(*Fact.of(cell, None)[:2])} is ", 0],
            "special": {key(x): told(x) for x in special},
            "news": news,
        }

    def action(self, routine: c.Routine) -> Data:
        """A move that the author has silenced still needs words on its button."""
        gaps = [f"\0{n}\0" for n in range(len(routine.parameters))]
        text = self.book.call_in_words(routine, gaps) or " ".join([spaced(routine.name), *gaps])
        return {
            "pattern": [int(part) if n % 2 else part for n, part in enumerate(_GAP.split(text))],
            "types": [self.type(parameter.type) for parameter in routine.parameters],
        }

    def decision(self, node: c.Decision) -> Data:
        book, own = self.book, self.book.pick(node)
        type_ = book.type_of(node) if isinstance(node, c.Select) else node.local.type
        rules = book.game.sites[node.site].rules
        where = f", in {book.rule(rules[0])}" if rules else ""
        verb = (
            "choosing" if isinstance(node, c.Select) else "rolling" if isinstance(node, c.Roll) else "drawing"
        )
        text = own.text if own else ""
        if text:
            question = sentence(text.replace("{}", "what"), "?")
        elif isinstance(node, c.Select):
            noun = book.sort(type_, "")
            question = (
                f"Which {noun}{where}?" if noun else f"“{sentence(spaced(node.local.name), '')}”{where}?"
            )
        else:
            question = f"What is {'rolled' if isinstance(node, c.Roll) else 'drawn'}{where}?"
        before, _, after = (text if "{}" in text else f"{verb} {{}}").partition("{}")
        return {"question": question, "pattern": [before, 0, after], "type": self.type(type_)}
