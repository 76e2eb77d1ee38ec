"""Words to a syntax tree, through Lark. One bad declaration does not hide the next."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from lark import Lark, Token, Tree, UnexpectedToken
from lark.lexer import Lexer

from ruleslawyer import limits
from ruleslawyer.errors import Problem, RulesError, Span, refusal
from ruleslawyer.front.lexer import Source, Word, words
from ruleslawyer.front.size import GiveUp, Meter
from ruleslawyer.front.syntax_errors import RESERVED, explain
from ruleslawyer.front.text import plain
from ruleslawyer.storage.folders import private_cache_file

# A word that could be a keyword is a name when one of these follows it.
_AFTER_A_NAME = {"=", "+=", "-=", "[", "of"}


@dataclass(frozen=True, eq=False)
class Syntax:
    """A node of the tree, named as in the grammar. A token is a node with `text` and no parts."""

    kind: str
    parts: Sequence[Any]  # Syntax, or None for a part that was left out
    source: Source
    start: tuple[int, int]
    end: tuple[int, int]
    text: str = ""
    rework: Callable[[Any], Any] | None = None  # alters what an expression or a statement is lowered to

    @property
    def span(self) -> Span:
        return self.source.span(*self.start)

    @property
    def word(self) -> str:
        """The text of a token, or of the tokens right below this node."""
        return self.text or " ".join(part.text for part in self.parts)

    @property
    def written(self) -> str:
        lines = self.source.lines[self.start[0] - 1 : self.end[0]]
        if len(lines) == 1:
            return lines[0][self.start[1] - 1 : self.end[1] - 1].rstrip()
        lines[-1] = lines[-1][: self.end[1] - 1]
        lines[0] = lines[0][self.start[1] - 1 :]
        return "\n".join(line.rstrip() for line in lines).rstrip()

    def part(self, kind: str) -> Syntax | None:
        """The part of this kind, if there is one."""
        return next((part for part in self.parts if part and part.kind == kind), None)

    def without(self, *kinds: str) -> list[Any]:
        """The parts that are always in the same place, since they leave a gap when they are left out."""
        return [part for part in self.parts if not part or part.kind not in kinds]

    def walk(self) -> Iterator[Syntax]:
        yield self
        for part in filter(None, self.parts):
            yield from part.walk()


def parts_of(node: Syntax | None) -> Sequence[Any]:
    """The parts of a list that may have been left out."""
    return node.parts if node else []


class _FedByHand(Lexer):
    def __init__(self, *_: object) -> None:
        pass

    def lex(self, *_: Any) -> Iterator[Token]:
        return iter(())


@cache
def _lark() -> tuple[Lark, dict[str, str]]:
    """The parser, and its terminals by their text."""
    grammar = files("ruleslawyer.grammar").joinpath("rules.lark").read_text("utf-8")
    starts = ["file", "lone_question", "lone_expression"]
    kept = private_cache_file("parser")  # building the parser takes half a second
    lark = Lark(
        grammar,
        parser="lalr",
        lexer=_FedByHand,
        start=starts,
        propagate_positions=True,
        cache=str(kept) if kept else False,
    )
    return lark, {terminal.pattern.value: terminal.name for terminal in lark.terminals}


def parse_file(file: str, text: str, meter: Meter) -> list[Syntax]:
    return parse_source(Source(file, [line.rstrip() for line in text.split("\n")]), meter)


def parse_source(source: Source, meter: Meter) -> list[Syntax]:
    chunks: list[list[Word]] = []
    declarations: list[Syntax] = []
    problems: list[Problem] = []
    unreadable: tuple[Problem, ...] = ()
    try:
        chunks += _chunks(meter.counted(source, words(source)))  # keeps those before an error
    except GiveUp:
        raise
    except RulesError as error:
        unreadable = error.problems
    for chunk in chunks:
        try:
            declarations += _parse(source, chunk, "file").parts
        except RulesError as error:
            problems += error.problems
            if len(problems) >= limits.PROBLEMS:
                break
    if problems or unreadable:
        raise RulesError(*problems, *unreadable)
    return declarations


def parse_fragment(place: str, text: str, start: str) -> Syntax:
    """A `lone_question` or `lone_expression` that was typed at `place`."""
    source = Source(place, [" ".join(plain(text).split())])
    if not (chunk := list(words(source))):
        raise refusal(Span(place), "Nothing is written here.")
    fragment: Syntax = _parse(source, chunk, start).parts[0]
    return fragment


def _chunks(stream: Iterator[Word]) -> Iterator[list[Word]]:
    """The words of each declaration: a new one starts at every line that is not indented."""
    chunk: list[Word] = []
    for word in stream:
        if word.text and word.column == 1 and chunk and chunk[-1].kind in ("_NEWLINE", "_DEDENT"):
            yield chunk
            chunk = []
        chunk.append(word)
    if chunk:
        yield chunk


def _parse(source: Source, chunk: list[Word], start: str) -> Syntax:
    lark, terminals = _lark()
    parser: Any = lark.parse_interactive(start=start)
    chunk = [*chunk, chunk[-1]._replace(kind="$END", text="")]
    for place, word in enumerate(chunk):
        kind = word.kind
        if word.text and "WORD" in parser.choices():
            kind = "WORD"
        elif word.text in terminals:
            keyword, open_now = terminals[word.text], parser.choices()
            as_name = "NAME" in open_now and chunk[place + 1].text in _AFTER_A_NAME
            if kind == "sign" or word.text in RESERVED or (keyword in open_now and not as_name):
                kind = keyword
        line, end = word.line, word.column + len(word.text)
        try:
            tree = parser.feed_token(Token(kind, word.text, 0, line, word.column, line, end, 0))
        except UnexpectedToken:
            texts = {name: text for text, name in terminals.items()}
            expected = {texts.get(name, name) for name in parser.accepts()}
            raise RulesError(explain(source, chunk, place, expected, terminals)) from None
    return _convert(source, tree, 0)


def _convert(source: Source, node: Tree[Token] | Token, depth: int) -> Syntax:
    if isinstance(node, Token):
        line, column = node.line or 1, node.column or 1
        text = re.sub(r'\\(["“”\\])', r"\1", node[1:-1]) if node.type == "STRING" else str(node)
        return Syntax(node.type, (), source, (line, column), (line, column + len(node)), text)
    meta = node.meta
    start, end = (
        ((1, 1), (1, 1)) if meta.empty else ((meta.line, meta.column), (meta.end_line, meta.end_column))
    )
    if depth > limits.TREE_DEPTH:
        raise refusal(source.span(*start), "This is nested past the limit.", "Name a part of it with `def`.")
    parts = [None if child is None else _convert(source, child, depth + 1) for child in node.children]
    return Syntax(str(node.data), parts, source, start, end)
