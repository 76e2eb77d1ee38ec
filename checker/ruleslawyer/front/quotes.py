"""Finding the line, or the part of a line, that a `change` quotes."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from ruleslawyer.errors import RulesError, refusal
from ruleslawyer.front.lexer import Source, line_words
from ruleslawyer.front.outline import Line, Token
from ruleslawyer.front.parser import Syntax

_OPERATIONS = ("sum", "product", "minus", "comparison", "not", "conjunction", "disjunction", "conditional")
ENTRIES = ("entry", "default")


class Found(NamedTuple):
    line: Line
    tokens: list[Token]
    kind: str = ""  # of its node, if it is only a part of the line
    is_operand: bool = False


def find(quote: Syntax, target: Line, syntax: Syntax, name: str, any_part: bool) -> Found:
    """Lines as first written go before parts of lines, and those before the lines of other changes."""
    text, number = quote.parts
    words, is_start = quoted_words(text)

    def fits(own: list[str]) -> bool:
        return own == words or (is_start and own[: len(words)] == words)

    lines = [Found(x, x.tokens) for x in target.walk() if fits(x.words) or _in_one_line(x) == words]
    parts = (part for part in _parts(target, syntax) if any_part or part.kind in ENTRIES)
    found = (
        [one for one in lines if not one.line.is_new]
        or [part for part in parts if fits([token.text for token in part.tokens])]
        or lines
    )
    if not found:
        raise refusal(text.span, f"`{name}` has no such line.", _suggestion(words, target))
    if number and not 1 <= int(number.text) <= len(found):
        mend = f"Count from 1 to {len(found)}."
        raise refusal(number.span, f"`{name}` does not have this {number.text} times.", mend)
    if len(found) > 1 and not number:
        places = ", ".join(str(x.tokens[0].source.span(*x.tokens[0].place).line) for x in found)
        mend = "Quote more of it, or write `number 1` after the quote for the first, and so on."
        raise refusal(text.span, f"`{name}` has this {len(found)} times, at lines {places}.", mend)
    return found[int(number.text) - 1 if number else 0]


def quoted_words(quote: Syntax) -> tuple[list[str], bool]:
    """The words of a quote, and whether it breaks off with dots."""
    try:
        words = [word.text for word in line_words(Source("", [quote.text.replace("…", "...")]), 1)]
    except RulesError as error:
        raise refusal(quote.span, error.problems[0].message, error.problems[0].mend) from None
    is_start = words[-2:] == ["..", "."]
    if is_start:
        del words[-2:]
    elif words[-1:] in ([":"], [","]):
        del words[-1]
    if not words:
        raise refusal(quote.span, "Nothing is quoted here.", "Quote a line of the rule.")
    return words, is_start


def _in_one_line(line: Line) -> list[str]:
    block = [inner for inner in line.block if not inner.is_new]
    return [*line.words, ":", *block[0].words] if len(block) == 1 else line.words


def _parts(target: Line, syntax: Syntax) -> Iterator[Found]:
    """Each stretch of a line that is one node of the tree, from left to right."""
    for line in (line for line in target.walk() if not line.is_new):
        first, last, seen = line.tokens[0].place, line.tokens[-1].place, set()
        for node, parent in _with_parents(syntax):
            if first <= node.start <= last and node.end <= (last[0], last[1] + len(line.words[-1])):
                tokens = [token for token in line.tokens if node.start <= token.place < node.end]
                if tokens and (node.start, node.end) not in seen:
                    seen.add((node.start, node.end))
                    is_sign = node.kind in ("comparing", "adding", "multiplying")
                    yield Found(line, tokens, node.kind, parent.kind in _OPERATIONS and not is_sign)


def _with_parents(parent: Syntax) -> Iterator[tuple[Syntax, Syntax]]:
    for node in filter(None, parent.parts):
        yield node, parent
        yield from _with_parents(node)


def _suggestion(words: list[str], target: Line) -> str:
    lines = {" ".join(line.words): line for line in target.walk()}
    starts = [text for text, line in lines.items() if line.words[: len(words)] == words]
    close = starts or get_close_matches(" ".join(words), lines, n=1, cutoff=0.5)
    if not close:
        return "Quote a whole line, or its start and then `...`."
    shown = "".join(f"{' ' if token.gap else ''}{token.text}" for token in lines[close[0]].tokens)
    return f'Did you mean "{shown.strip()}"?'
