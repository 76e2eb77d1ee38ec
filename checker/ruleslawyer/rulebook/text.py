"""A rulebook's text by lines, and fingerprints of them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property
from hashlib import sha256
from itertools import accumulate, groupby
from pathlib import Path

from ruleslawyer.errors import Span, refusal
from ruleslawyer.front.text import plain, read_text
from ruleslawyer.rulebook.documents import read_document
from ruleslawyer.rulebook.paragraphs import Document

Stretches = tuple[tuple[int, int], ...]  # first and last lines, counted from 1

# What word processors and converters change without anyone having edited a word.
_PLAIN = str.maketrans(
    dict.fromkeys("‘’‚‛‹›′`´", "'")
    | dict.fromkeys("“”„‟«»″", '"')
    | dict.fromkeys("\u2010\u2011", "-")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufeff", "")
)
# What a new export changes besides: bullets, hyphens that may have ended a line, and spaces outside numbers.
_BULLET = re.compile(r"^(?:#+|[-–*+])\s+(?=[^\W\d])|[•◦▪■●○‣►]")
_SPACING = re.compile(r"(?<=[^\W\d])-(?=\s*[^\W\d])|(?<!\d)\s+|\s+(?!\d)")
MARK = re.compile(r"[0-9a-f]{8}x([0-9]{1,9})")  # of one stretch: a hash, and its count of letters and digits


def _plain(line: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", line.translate(_PLAIN)).split())


def written(stretches: Stretches) -> str:
    """As in a link: `3..5, 9`."""
    return ", ".join(f"{first}..{last}" if first < last else str(first) for first, last in stretches)


def cited_pages(pages: Iterable[int]) -> str:
    """As in `page 3` or `pages 3–5, 9`; empty if there are none."""
    pages = sorted(set(pages))
    runs = ([page for _, page in run] for _, run in groupby(enumerate(pages), lambda x: x[1] - x[0]))
    listed = ", ".join(f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return listed and f"{'pages' if pages[1:] else 'page'} {listed}"


class Rulebook:
    """Plain text has no `headings`, `paragraphs` or pages of its own."""

    def __init__(self, text: str, name: str = "") -> None:
        self.name = name
        self.lines = text.removesuffix("\n").split("\n")
        self._plain = [_plain(line) for line in self.lines]
        self._pages: dict[int, tuple[int, ...]] = {}
        self.headings: list[int] = []
        self.paragraphs: list[tuple[int, int]] = []
        self.notes: tuple[str, ...] = ()
        self.margins: tuple[str, ...] = ()

    @classmethod
    def read(cls, path: str | Path) -> "Rulebook":
        document = read_document(Path(path))
        book = cls._of(document, str(path)) if document else cls(read_text(Path(path)), str(path))
        if not any(book._plain):
            raise refusal(Span(str(path)), "There is no text in this file.")
        return book

    @classmethod
    def _of(cls, document: Document, name: str) -> "Rulebook":
        paragraphs = [(paragraph, list(paragraph.sentences())) for paragraph in document.paragraphs]
        sentences = [sentence for _, its in paragraphs for sentence in its]
        book, last = cls(plain("\n".join(text for text, _ in sentences)), name), 0
        book._pages = {number: pages for number, (_, pages) in enumerate(sentences, 1)}
        book.notes, book.margins = document.notes, document.margins
        for paragraph, its in paragraphs:
            book.paragraphs.append((last + 1, last := last + len(its)))
            if paragraph.is_heading:
                book.headings.append(last)
        return book

    def pages(self, stretches: Stretches) -> tuple[int, ...]:
        return tuple(sorted({page for n in self.numbers(stretches) for page in self._pages.get(n, ())}))

    def holds(self, stretches: Stretches) -> bool:
        return all(1 <= first <= last <= len(self.lines) for first, last in stretches)

    def numbers(self, stretches: Iterable[tuple[int, int]]) -> Iterator[int]:
        """The lines among these that exist and are not blank."""
        for first, last in stretches:
            yield from (n for n in range(first, min(last, len(self.lines)) + 1) if self._plain[n - 1])

    def quote(self, stretches: Stretches) -> tuple[str, ...]:
        return tuple(self.lines[number - 1].rstrip() for number in self.numbers(stretches))

    def mark(self, stretches: Stretches) -> str:
        """The same wherever the lines break. It holds the text's length, by which `find` looks for it."""
        return "_".join(self._mark(first, last) for first, last in stretches)

    def _mark(self, first: int, last: int) -> str:
        text = _SPACING.sub("", " ".join(filter(None, self._unlisted[first - 1 : last])))
        return f"{_hash(text)}x{self._letters[last] - self._letters[first - 1]}"

    def find(self, mark: str) -> list[tuple[int, int]]:
        """Every stretch with this mark. Only whole lines count, or words added to a line would go unseen."""
        if not (found := MARK.fullmatch(mark)):
            return []
        return [
            (first, last)
            for first in self.numbers([(1, len(self.lines))])
            for last in self._ends.get(self._letters[first - 1] + int(found[1]), ())
            if first <= last and self._mark(first, last) == mark
        ]

    def short_mark(self, stretches: Stretches) -> str:
        """The older mark of eight signs, which holds only while the lines break at the same words."""
        lines = (line for first, last in stretches for line in self._plain[first - 1 : last] if line)
        return _hash("\n".join(lines))

    @cached_property
    def by_paragraph(self) -> "Rulebook":
        return Rulebook("\n".join(" ".join(self.lines[first - 1 : last]) for first, last in self.paragraphs))

    @cached_property
    def _unlisted(self) -> list[str]:
        return [_BULLET.sub("", line).strip() for line in self._plain]

    @cached_property
    def _letters(self) -> list[int]:
        """How many letters and digits there are up to the end of each line."""
        return [0, *accumulate(sum(map(str.isalnum, line)) for line in self._plain)]

    @cached_property
    def _ends(self) -> dict[int, list[int]]:
        numbers = self.numbers([(1, len(self.lines))])
        return {count: list(run) for count, run in groupby(numbers, self._letters.__getitem__)}


def _hash(text: str) -> str:
    return sha256(text.encode("utf-8", "replace")).hexdigest()[:8]
