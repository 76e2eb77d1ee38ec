"""One file as the editor has it, and the way between its places and the lexer's."""

import re
from bisect import bisect_right
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.resources import files
from pathlib import Path

from ruleslawyer.errors import RulesError
from ruleslawyer.front.lexer import Source, Word, line_words
from ruleslawyer.front.parser import Syntax, parse_file
from ruleslawyer.front.size import Meter
from ruleslawyer.front.text import encoding_of, plain, read_text

_GRAMMAR = re.sub("//.*", "", files("ruleslawyer.grammar").joinpath("rules.lark").read_text("utf-8"))
KEYWORDS = frozenset(re.findall(r'"([a-z]+)"', _GRAMMAR))
_MENDS = 8  # rounds of setting broken lines aside


@dataclass(frozen=True, order=True)
class Place:
    """Part of a line as the lexer sees it, with accents composed. All count from 1; `end` is past it."""

    path: Path
    line: int
    start: int
    end: int


@dataclass(frozen=True)
class Document:
    path: Path
    raw: str

    @cached_property
    def raw_lines(self) -> list[str]:
        return re.split(r"\r\n|\r|\n", self.raw)

    @cached_property
    def text(self) -> str:
        return plain("\n".join(self.raw_lines))

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def raw_line(self, line: int) -> str:
        return self.raw_lines[line - 1] if 1 <= line <= len(self.raw_lines) else ""

    def before(self, line: int, column: int) -> str:
        """What the editor has in front of the lexer's column."""
        raw = self.raw_line(line)
        return raw[: bisect_right(range(len(raw) + 1), column - 1, key=lambda n: len(plain(raw[:n]))) - 1]

    def rest_of(self, line: int, column: int = 0) -> Place:
        """From a column, or else from its first word, to the end of a line."""
        line = min(max(line, 1), len(self.lines))
        text = self.lines[line - 1].rstrip()
        start = column or len(text) - len(text.lstrip()) + 1
        return Place(self.path, line, start, max(start, len(text) + 1))

    @cached_property
    def imports(self) -> list[tuple[Place, str]]:
        """Read without parsing, since every file near by is asked."""
        lines = ((n, words_of(line)) for n, line in enumerate(self.lines, 1) if line.startswith("import"))
        return [
            (self.rest_of(number, words[1].column), words[1].text[1:-1])
            for number, words in lines
            if [word.kind for word in words] == ["NAME", "STRING"]
        ]

    @cached_property
    def declarations(self) -> list[Syntax]:
        """Those that can be made out. A line that is half typed does not hide the others."""
        lines = list(self.lines)
        for _ in range(_MENDS):
            try:
                return parse_file(str(self.path), "\n".join(lines), Meter())
            except RulesError as error:
                for number in sorted({problem.span.line for problem in error.problems} - {0}):
                    _set_aside(lines, number - 1)
        return []


def words_of(line: str) -> list[Word]:
    """As far as they can be read."""
    words: list[Word] = []
    with suppress(RulesError):
        words += line_words(Source("", [line]), 1)
    return words


def _set_aside(lines: list[str], broken: int) -> None:
    """First the line alone, which keeps the local names around it. Then its whole declaration."""
    indent = _indent(lines[broken])
    below = next((line for line in lines[broken + 1 :] if line.strip()), "")
    filler = indent + ("if true:" if len(_indent(below)) > len(indent) else "pass")
    if indent and lines[broken] != filler:
        lines[broken] = filler
        return
    starts = [n for n, line in enumerate(lines) if line[:1].isalpha()]
    first = max((n for n in starts if n <= broken), default=0)
    last = min((n for n in starts if n > broken), default=len(lines))
    lines[first:last] = [""] * (last - first)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


@lru_cache(maxsize=512)
def document(path: Path, raw: str) -> Document:
    """The same text gives the same object, and so is parsed once."""
    return Document(path, raw)


def on_disk(path: Path) -> Document:
    """Empty if it cannot be read; loading the game says why."""
    try:
        status = path.stat()
        return _read(path, status.st_mtime_ns, status.st_size) if path.is_file() else document(path, "")
    except (OSError, ValueError, RulesError):
        return document(path, "")


@lru_cache(maxsize=2048)
def _read(path: Path, *_version: int) -> Document:
    read_text(path)  # refuses what is too large, or no text
    data = path.read_bytes()
    return document(path, data.decode(encoding_of(data) or "utf-8").removeprefix("\ufeff"))
