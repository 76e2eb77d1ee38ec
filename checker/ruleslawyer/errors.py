"""Bad input, as data: where it is, what is wrong, and how to mend it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path


@dataclass(frozen=True)
class Span:
    """A place in a user's file. `text` is its first line, whole."""

    file: str
    line: int = 0
    column: int = 0
    text: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}" if self.line else self.file


@dataclass(frozen=True)
class Problem:
    """One thing that is wrong with the input."""

    span: Span
    message: str
    mend: str = ""

    def __str__(self) -> str:
        lines = [f"{self.span}: {self.message}"]
        if self.span.text:
            start = max(0, self.span.column - 100)
            lines.append("    " + self.span.text[start : start + 200].replace("\t", " "))
            lines.append("    " + " " * (self.span.column - start - 1) + "^")
        if self.mend:
            lines.append("    " + self.mend)
        return "\n".join(lines)


class RulesError(Exception):
    """The one exception that the library raises for bad input."""

    files: Sequence[Path] = ()  # that the game was seen to need; the mend may lie in any of them

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.problems))


def refusal(span: Span, message: str, mend: str = "") -> RulesError:
    return RulesError(Problem(span, message, mend))


def did_you_mean(word: str, known: Iterable[str], otherwise: str = "") -> str:
    by_lowercase = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), by_lowercase, n=1, cutoff=0.7)
    return f"Did you mean `{by_lowercase[close[0]]}`?" if close else otherwise
