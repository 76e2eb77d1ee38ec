"""Text to words, numbers and signs, with line ends and indentation made explicit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ruleslawyer import limits
from ruleslawyer.errors import Span, refusal

_TOKEN = re.compile(
    r"""(?P<blank>\s+|\#.*)
      | (?P<NAME>[^\W\d]\w*)
      | (?P<NUMBER>[0-9]++(?!\w|\.[0-9]))
      | (?P<STRING>"(?:[^"\\]|\\.)*+" | ["“”„](?:[^"“”\\]|\\.)*+["“”])
      | (?P<sign>\.\.|[-+=!<>]=|[-–−+*/%<>=()\[\]{},:?.])""",
    re.VERBOSE,
)
_DASHES = ("–", "−")  # what a word processor makes of a minus
_MENDS = {
    **dict.fromkeys("'‘’`«»", "Put text in double quotes."),
    **{sign: f"Write `{ours}`." for sign, ours in {"&": "and", "|": "or", "!": "not", "…": ".."}.items()},
    **{sign: f"Write `{ours}`." for sign, ours in {"≤": "<=", "≥": ">=", "≠": "!=", "×": "*"}.items()},
    ";": "Put each statement on a line of its own.",
}
_CLOSER = {"(": ")", "[": "]", "{": "}"}


class Word(NamedTuple):
    kind: str  # NAME, NUMBER, STRING, sign, _NEWLINE, _INDENT or _DEDENT
    text: str
    line: int
    column: int


@dataclass(frozen=True)
class Source:
    file: str
    lines: list[str]

    def span(self, line: int, column: int) -> Span:
        return Span(self.file, line, column, self.lines[line - 1])

    def added_by(self, line: int, column: int) -> str:
        """The erratum whose `change` put the word here, if any did."""
        return ""


def words(source: Source) -> Iterator[Word]:
    indents = [""]
    brackets: list[Word] = []
    line_end = Word("_NEWLINE", "", 1, 1)
    for number, line in enumerate(source.lines, 1):
        if not line or line.lstrip().startswith("#"):
            continue  # these count towards no limit but the file's size, so they have to be quick
        word = None
        for place, word in enumerate(line_words(source, number)):
            if not place and not brackets:
                yield from _indentation(source, word, indents, line_end)
            _match_bracket(source, word, brackets)
            yield word
        if word and not brackets:
            line_end = Word("_NEWLINE", "", number, word.column + len(word.text))
            yield line_end
    if brackets:
        last = brackets[-1]
        span = source.span(last.line, last.column)
        raise refusal(span, f"This `{last.text}` is never closed.", f"Add the `{_CLOSER[last.text]}`.")
    yield from (line_end._replace(kind="_DEDENT") for _ in indents[1:])


def line_words(source: Source, number: int) -> Iterator[Word]:
    line, column = source.lines[number - 1], 0
    while column < len(line):
        match = _TOKEN.match(line, column)
        if not match:
            raise refusal(source.span(number, column + 1), *_stray(line[column]))
        kind, text = match.lastgroup or "", match[0]
        if len(text) > limits.NAME_LENGTH and kind in ("NAME", "NUMBER"):
            message = f"This {kind.lower()} is past the limit of {limits.NAME_LENGTH} characters."
            raise refusal(source.span(number, column + 1), message)
        if kind != "blank":
            yield Word(kind, "-" if text in _DASHES else text, number, column + 1)
        column = match.end()


def _stray(character: str) -> tuple[str, str]:
    if character in '"“”„':
        return "This text has no closing quote.", 'End it with `"` on the same line.'
    if character.isdigit():
        return "This is not a whole number.", "Use whole numbers, and start a name with a letter."
    return f"The character {character!r} has no meaning here.", _MENDS.get(character, "Remove it.")


def _indentation(source: Source, first: Word, indents: list[str], line_end: Word) -> Iterator[Word]:
    indent = source.lines[first.line - 1][: first.column - 1]
    span = source.span(first.line, first.column)
    if indent != indents[-1] and indent.startswith(indents[-1]):
        indents.append(indent)
        if len(indents) > limits.NESTING:
            raise refusal(span, f"Blocks are nested past the limit of {limits.NESTING}.")
        yield first._replace(kind="_INDENT", text="")
    elif indent not in indents:
        if ("\t" in indent) != ("\t" in indents[-1]):
            raise refusal(span, "This block mixes tabs and spaces.", "Indent with one or the other.")
        raise refusal(span, "This line's indent matches no block above it.", "Line it up with its block.")
    while indent != indents[-1]:
        indents.pop()
        yield line_end._replace(kind="_DEDENT")


def _match_bracket(source: Source, word: Word, brackets: list[Word]) -> None:
    if word.text in _CLOSER:
        brackets.append(word)
        if len(brackets) > limits.NESTING:
            span = source.span(word.line, word.column)
            raise refusal(span, f"Brackets are nested past the limit of {limits.NESTING}.")
    elif word.text in _CLOSER.values() and not (brackets and _CLOSER[brackets.pop().text] == word.text):
        span = source.span(word.line, word.column)
        raise refusal(span, f"This `{word.text}` closes no bracket of its kind.", "Match the brackets up.")
