"""A declaration as nested lines of tokens, which can be edited and parsed again.

Every token knows where it was written, and what is struck out stays in place. So messages point at the
right file, and an edit still finds its line after another has replaced it.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ruleslawyer.errors import Span
from ruleslawyer.front.lexer import Source, line_words
from ruleslawyer.front.parser import Syntax

Place = tuple[int, int]
_DEPTHS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


@dataclass(eq=False)
class Token:
    text: str
    gap: str  # the space and comments before it
    source: Source
    place: Place
    added_by: str = ""
    before: list[Token] = field(default_factory=list)
    instead: list[Token] | None = None
    stretch: int = 0  # how many tokens, from this one on, `instead` stands for

    def beside(self, text: str, gap: str = " ") -> Token:
        """A token that nobody wrote, which is blamed on this one."""
        return Token(text, gap, self.source, self.place, self.added_by)


@dataclass(eq=False)
class Line:
    tokens: list[Token]  # as first written, without the colon that opens its block
    opens: bool = False
    tail: str = ""  # the comments after it
    block: list[Line] = field(default_factory=list)
    is_new: bool = False
    follows: Line | None = None  # the line that it was put after
    instead: list[Token] | None = None  # empty if it is struck out, with its block
    successors: list[Line] = field(default_factory=list)  # the lines that it was struck out for
    guards: list[tuple[str, list[Token]]] = field(default_factory=list)  # each `when` or `where` added

    @property
    def words(self) -> list[str]:
        return [token.text for token in self.tokens]

    @property
    def is_struck(self) -> bool:
        return self.instead == []

    def walk(self) -> Iterator[Line]:
        yield self
        for line in self.block:
            yield from line.walk()


def tokens_of(node: Syntax) -> list[Token]:
    source, tokens, end = node.source, list[Token](), node.start
    for number in range(node.start[0], node.end[0] + 1):
        for word in line_words(source, number):
            if node.start <= (place := (number, word.column)) < node.end:
                gap = _between(source, end, place) if tokens else " "
                tokens.append(Token(word.text, gap, source, place, source.added_by(*place)))
                end = number, word.column + len(word.text)
    return tokens


def _between(source: Source, start: Place, end: Place) -> str:
    lines = source.lines[start[0] - 1 : end[0]]
    lines[-1] = lines[-1][: end[1] - 1]
    return "\n".join(lines)[start[1] - 1 :]


def outline(node: Syntax) -> list[Line]:
    """The lines of a node. A block that follows its colon on the same line becomes a line of its own."""
    blocks = {part.start for part in node.walk() if part.kind in ("block", "criteria")}
    lines: list[Line] = []
    depth = 0
    for token in tokens_of(node):
        if not lines or (not depth and "\n" in token.gap) or token.place in blocks:
            if lines:
                lines[-1].tail = token.gap.rstrip()
            lines.append(Line([]))
            token.gap = " "
        lines[-1].tokens.append(token)
        depth += _DEPTHS.get(token.text, 0)
    top: list[Line] = []
    above: list[Line] = []
    for line in lines:
        if len(line.tokens) > 1 and line.tokens[-1].text == ":":
            line.tokens, line.opens = line.tokens[:-1], True
        while above and above[-1].tokens[0].place[1] >= line.tokens[0].place[1]:
            above.pop()
        (above[-1].block if above else top).append(line)
        above.append(line)
    return top


def outermost(tokens: Iterable[Token]) -> Iterator[Token]:
    """The tokens that stand in no bracket."""
    depth = 0
    for token in tokens:
        depth += _DEPTHS.get(token.text, 0)
        if not depth:
            yield token


def bracketed(tokens: list[Token]) -> list[Token]:
    first = tokens[0]
    opening, tight = first.beside("(", first.gap), first.beside(first.text, "")
    return [opening, tight, *tokens[1:], tokens[-1].beside(")", "")]


@dataclass(frozen=True)
class Edited(Source):
    """Text that was put together from tokens. A place in it leads back to where the token was written."""

    starts: list[Place]
    tokens: list[Token]

    def _token(self, line: int, column: int) -> Token:
        return self.tokens[bisect_right(self.starts, (line, column)) - 1]

    def span(self, line: int, column: int) -> Span:
        token = self._token(line, column)
        return token.source.span(*token.place)

    def added_by(self, line: int, column: int) -> str:
        return self._token(line, column).added_by


def written(line: Line) -> Edited:
    text, starts, tokens = "", [], []
    for piece in _pieces(line, ""):
        if isinstance(piece, Token):
            starts.append((text.count("\n") + 1, len(text) - text.rfind("\n")))
            tokens.append(piece)
        text += piece.text if isinstance(piece, Token) else piece
    return Edited(line.tokens[0].source.file, text.split("\n"), starts, tokens)


def _pieces(line: Line, indent: str) -> Iterator[Token | str]:
    tokens = line.instead or _current(line.tokens)
    for keyword, guard in line.guards:
        if keyword == "if":
            yield from _spaced([guard[0].beside("if"), *guard], indent)
            yield ":\n"
            indent += "    "
        else:
            tokens = _guarded(tokens, keyword, guard)
    yield from _spaced(tokens, indent)
    block = [inner for inner in line.block if not inner.is_struck]
    if line.block and not block and tokens[0].text != "select":
        block = [Line([tokens[0].beside("pass")])]
    yield f"{':' if block or (line.opens and not line.block) else ''}{line.tail}\n"
    for inner in block:
        yield from _pieces(inner, indent + "    ")


def _spaced(tokens: list[Token], indent: str) -> Iterator[Token | str]:
    for place, token in enumerate(tokens):
        yield from (token.gap if place else indent, token)


def _current(tokens: list[Token]) -> list[Token]:
    """With the edits within the line, and without the commas that they leave over."""
    current: list[Token] = []
    for token in tokens:
        for one in (*token.before, *([token] if token.instead is None else token.instead)):
            if one.text != "," or (current and current[-1].text not in (",", "{")):
                current.append(one)
    return current


def _guarded(tokens: list[Token], keyword: str, guard: list[Token]) -> list[Token]:
    """A condition is the last thing on its line. The new one is read after the old."""
    opening = next((token for token in outermost(tokens) if token.text == keyword), None)
    if tokens[0].text in ("if", "elif", "while"):
        opening = tokens[0]
    if not opening:
        return [*tokens, guard[0].beside(keyword), *guard]
    start = tokens.index(opening) + 1
    return [*tokens[:start], *_conjunct(tokens[start:]), guard[0].beside("and"), *_conjunct(guard)]


def _conjunct(tokens: list[Token]) -> list[Token]:
    is_loose = any(token.text in ("or", "if") for token in outermost(tokens))
    return bracketed(tokens) if is_loose else tokens
