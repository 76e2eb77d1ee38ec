"""Every name in one file: what it declares, and what it uses. Local names are settled here, by scope."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from ruleslawyer.editor.documents import KEYWORDS, Document, Place, words_of
from ruleslawyer.front.parser import Syntax, parts_of
from ruleslawyer.front.sources import RULES
from ruleslawyer.model.parts import BLANK

HEADINGS = ("card", "section", "assumed")
_REMARKS = ("title", "import", "omitted", "story", "accept")
_UNNAMED = ("assume", "hint", "amend", "change", "printed", "phrase", "seats", "secret", "start")
_BINDERS = ("let", "var", "roll", "pool", "draw", "draw_card", "choose", "select", "parameter", "binder")
_BINDING_WORDS = ("let", "var", "roll", "draw", "choose", "select", "for")
_SCOPES = ("block", "for", "generator", "contents", "action")


class Symbol(NamedTuple):
    """`space` is `global`, `ask`, `erratum`, `member` (a value, column or step of `owner`) or `local`."""

    space: str
    name: str
    owner: str = ""
    bound_at: Place | None = None  # tells apart the locals of one name in one declaration


@dataclass(frozen=True)
class Definition:
    symbol: Symbol
    place: Place
    kind: str
    node: Syntax
    heading: Syntax | None
    says: Syntax | None
    last_line: int  # of a local's scope


class Use(NamedTuple):
    """A name that only the whole game can settle. It stands after `owner` and a dot, or speaks of `about`."""

    name: str
    place: Place
    owner: str = ""
    about: str = ""
    is_value: bool = False


@dataclass
class Mentions:
    definitions: list[Definition] = field(default_factory=list)
    locals: list[tuple[Place, Symbol]] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    added: list[Definition] = field(default_factory=list)  # values, if the change is to an enum
    phrases: list[Syntax] = field(default_factory=list)


@lru_cache(maxsize=256)
def mentions(document: Document) -> Mentions:
    reader = _Reader(document)
    reader.declarations(document.declarations)
    return reader.found


class _Reader:
    def __init__(self, document: Document) -> None:
        self.document, self.found = document, Mentions()
        self.heading: Syntax | None = None
        self.says: Syntax | None = None
        self.owner, self.scope_ends = "", 0
        self.scope: dict[str, Symbol] = {}

    def declarations(self, nodes: list[Syntax]) -> None:
        for node in nodes:
            if node.kind in HEADINGS:
                self.heading = node
            elif node.kind == "says":
                self.says = node
            elif node.kind not in _REMARKS:
                self.scope, self.scope_ends = {}, node.end[0]
                self._declaration(node)
                self.says = None

    def _declaration(self, node: Syntax) -> None:
        first, *rest = node.parts
        if node.kind in _UNNAMED:
            self.owner = f"({self.document.path}:{node.start[0]})"
            self._unnamed(node)
            return
        space = node.kind if node.kind in ("ask", "erratum") else "global"
        self.owner = first.text if space == "global" else f"({space} {first.text})"
        self._define(Symbol(space, first.text), first, "rule" if node.kind in RULES else node.kind, node)
        if node.kind in ("enum", "reading"):
            for label in rest[0].parts:
                self._define(Symbol("member", label.text, self.owner), label, "value", node)
        elif node.kind == "ask":
            self._visit(*(part for part in rest if part and part.kind != "STRING"))
        elif node.kind == "erratum":
            for mended in parts_of(rest[1]):
                self._visit(*mended.parts[1:])
            self._visit(rest[2])
        elif node.kind in ("board", "table"):
            self._visit(*(part for part in rest if part and part.kind != "STRING"))
        else:
            self._visit(*rest)

    def _unnamed(self, node: Syntax) -> None:
        first, *rest = node.parts
        if node.kind == "hint":
            self._visit(*rest)
        elif node.kind == "seats":
            self._bind(first, node)
            self._visit(*rest)
        elif node.kind == "secret":
            self._visit(first)
            for index in parts_of(rest[0]):
                if index.kind == "reference":
                    self._bind(index.parts[0], node)
            self._visit(rest[1])
        elif node.kind == "phrase":
            self._phrase(node)
        elif node.kind == "printed":
            self._visit(first)
            for quote in rest:
                self._quoted(quote, first.text)
        elif node.kind == "change":
            self._dotted(first)
            self.owner = first.parts[0].text
            self._visit(*rest)
        else:
            self._visit(*node.parts)

    def _phrase(self, node: Syntax) -> None:
        target, blanks, *texts = node.parts
        self.found.phrases.append(node)
        self._dotted(target)
        for blank in parts_of(blanks):
            self._bind(blank, node)
        for text in filter(None, texts):
            for found in (found for found in BLANK.finditer(text.written) if found[1]):
                self._use(found[1], self._inside(text, found.start(1), found[1]), target.parts[0].text)

    def _visit(self, *nodes: Syntax | None) -> None:
        for node in filter(None, nodes):
            outer = self.scope, self.scope_ends
            if node.kind in _SCOPES:
                self.scope, self.scope_ends = dict(self.scope), node.end[0]
            self._node(node)
            self.scope, self.scope_ends = outer

    def _node(self, node: Syntax) -> None:
        kind, parts = node.kind, node.parts
        if kind == "NAME":
            self._use(node.text, self._place(node), self.owner)
        elif kind == "STRING":
            self.found.uses.append(Use(node.text, self._place(node), is_value=True))
        elif kind == "reference":
            self._dotted(node)
        elif kind in (*_BINDERS, "for", "winners"):
            self._bind(parts[0], node)
            self._visit(*parts[1:])
        elif kind in ("look", "reveal"):
            for name in parts[0].parts:
                self._bind(name, node)
            self._visit(*parts[1:])
        elif kind in ("generator", "contents"):
            self._visit(*parts[1:], parts[0])
        elif kind == "subject":
            self._visit(parts[0])
            for name in parts[1:]:
                self._bind(name, node, is_shared=True)
        elif kind in ("step", "action", "column"):
            self._define(Symbol("member", parts[0].text, self.owner), parts[0], kind, node)
            self._visit(*parts[1:])
        elif kind == "declarations":
            heading, self.says = self.heading, None
            self.declarations(list(parts))
            self.heading = heading
        elif kind == "quote":
            self._quoted(parts[0], self.owner)
        elif kind in ("wording", "worded"):
            words = [(part.text, self._place(part)) for part in parts if part.kind == "WORD"]
            self._loose(words, self.owner, node)
            self._visit(*(part for part in parts if part.kind != "WORD"))
        elif kind == "says":
            self.says = node
        elif kind == "setting":
            self._visit(node.part("layout"))
        elif kind not in ("sources", "side"):
            self._visit(*parts)

    def _dotted(self, node: Syntax) -> None:
        first, *rest = node.parts
        self._visit(first)
        for member in filter(None, rest):
            self.found.uses.append(Use(member.text, self._place(member), owner=first.text))

    def _quoted(self, quote: Syntax, about: str) -> None:
        words = words_of(quote.written[1:-1])
        self._loose([(word.text, self._inside(quote, word.column, word.text)) for word in words], about)

    def _loose(self, words: list[tuple[str, Place]], about: str, wording: Syntax | None = None) -> None:
        """Words that are parsed only once they stand in the declaration that they are about."""
        texts = ["", "", *(text for text, _ in words), ""]
        for at, (text, place) in enumerate(words, 2):
            before, after = texts[at - 1], texts[at + 1]
            if text.startswith('"'):
                inner = Place(place.path, place.line, place.start + 1, place.end - 1)
                self.found.uses.append(Use(text[1:-1], inner, is_value=True))
            elif before == ".":
                self.found.uses.append(Use(text, place, owner=texts[at - 2]))
            elif text.isidentifier() and not _reads_as_keyword(before, text, after):
                if wording and self._declares(before, text, after, place, wording):
                    continue
                self.found.uses.append(Use(text, place, about=about))

    def _declares(self, before: str, name: str, after: str, place: Place, wording: Syntax) -> bool:
        """Notes what a word of a change's new wording declares, if anything."""
        member = Symbol("member", name, self.owner)
        new = Definition(member, place, "value", wording, self.heading, self.says, wording.end[0])
        if before in ("step", "action"):
            self.found.definitions.append(replace(new, kind=before))
            return True
        if before in _BINDING_WORDS and after in ("=", ":", "in", "from"):
            # It is noted as a use too, which joins it to the other locals of its name.
            local = Symbol("local", name, self.owner, place)
            self.found.definitions.append(replace(new, symbol=local, kind="local"))
        else:
            self.found.added.append(new)
        return False

    def _use(self, name: str, place: Place, about: str) -> None:
        if name in self.scope:
            self.found.locals.append((place, self.scope[name]))
        else:
            self.found.uses.append(Use(name, place, about=about))

    def _bind(self, name: Syntax, node: Syntax, is_shared: bool = False) -> None:
        if is_shared and name.text in self.scope:
            self._visit(name)
        else:
            self.scope[name.text] = Symbol("local", name.text, self.owner, self._place(name))
            self._define(self.scope[name.text], name, "local", node)

    def _define(self, symbol: Symbol, name: Syntax, kind: str, node: Syntax) -> None:
        says = None if kind == "local" else self.says
        self.found.definitions.append(
            Definition(symbol, self._place(name), kind, node, self.heading, says, self.scope_ends)
        )

    def _place(self, token: Syntax) -> Place:
        quote = 1 if token.kind == "STRING" else 0
        return Place(self.document.path, token.start[0], token.start[1] + quote, token.end[1] - quote)

    def _inside(self, string: Syntax, offset: int, word: str) -> Place:
        start = string.start[1] + offset
        return Place(self.document.path, string.start[0], start, start + len(word))


def _reads_as_keyword(before: str, word: str, after: str) -> bool:
    """A keyword opens its line or follows a value. Elsewhere the same word is a name."""
    follows_value = before in (")", "]") or (before.isalnum() and before not in KEYWORDS)
    is_placed = follows_value or (before in ("", ":") and after != "")
    return word in KEYWORDS and is_placed and after not in ("=", "+=", "-=", "[", ".")
