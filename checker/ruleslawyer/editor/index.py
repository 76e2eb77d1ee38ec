"""The names of a whole game: what each place means, and where each name stands."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ruleslawyer.editor.documents import Document, Place
from ruleslawyer.editor.mentions import Definition, Symbol, Use, mentions
from ruleslawyer.editor.project import Project


class Index:
    def __init__(self, documents: Sequence[Document]) -> None:
        found = [mentions(document) for document in documents]
        definitions = [definition for its in found for definition in its.definitions]
        enums = {x.symbol.name for x in definitions if x.kind in ("enum", "reading")}
        definitions += [value for its in found for value in its.added if value.symbol.owner in enums]
        self._named: dict[str, dict[Symbol, None]] = defaultdict(dict)
        for definition in definitions:
            self._named[definition.symbol.name][definition.symbol._replace(bound_at=None)] = None
        uses = [(use.place, symbol) for its in found for use in its.uses for symbol in self._meant(use)]
        # A quote or a `flow.name` means every local of that name in its declaration, so these are one.
        joined = {symbol for _, symbol in uses if symbol.space == "local"}

        def settled(symbol: Symbol) -> Symbol:
            return whole if (whole := symbol._replace(bound_at=None)) in joined else symbol

        self.phrases = [phrase for its in found for phrase in its.phrases]
        self.words = {*self._named, *(use.name for its in found for use in its.uses)}
        self.definitions: dict[Symbol, list[Definition]] = defaultdict(list)
        self.meanings: dict[Place, dict[Symbol, None]] = defaultdict(dict)
        for definition in definitions:
            symbol = settled(definition.symbol)
            self.definitions[symbol].append(replace(definition, symbol=symbol))
            self.meanings[definition.place][symbol] = None
        for place, symbol in (*uses, *(local for its in found for local in its.locals)):
            self.meanings[place][settled(symbol)] = None

    def _meant(self, use: Use) -> list[Symbol]:
        """Several, where only the types can tell which enum's value or which flow's step it is."""
        named = self._named.get(use.name, {})
        if use.owner:
            return [x for x in named if x.owner == use.owner]
        members = [x for x in named if x.space == "member"]
        if use.is_value:
            return members
        abouts = {use.about, *(x.owner for x in self._named.get(use.about, ()) if x.space == "member")}
        own = [x for x in named if x.space == "local" and x.owner in abouts]
        return [x for x in named if x.space == "global"] or own or members

    def at(self, path: Path, line: int, column: int) -> tuple[Place, list[Symbol]] | None:
        for place, symbols in self.meanings.items():
            if place.line == line and place.start <= column <= place.end and place.path == path:
                return place, list(symbols)
        return None

    def places(self, symbol: Symbol) -> list[Place]:
        return sorted(place for place, symbols in self.meanings.items() if symbol in symbols)


def index_for(project: Project, path: Path) -> Index:
    """Of every game that the file is part of."""
    return _index(project.files(*project.mains(path), path))


@lru_cache(maxsize=4)
def _index(documents: tuple[Document, ...]) -> Index:
    return Index(documents)
