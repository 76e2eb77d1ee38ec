"""What the readers of PDF and Word give, and its division into sentences.

A line of such a rulebook is a sentence, since printed lines change with every export.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

# A stop after an initial, a list's number or a usual abbreviation ends no sentence.
_STOP = re.compile(
    r"""(?P<short>(?:^(?:[\d.]+|\w|[ivxIVX]+)|\b(?:\w\.\w|pp?|cf|vs|[Ff]ig|Nr|Mrs?|Dr|St))\.\s)
        | [.!?…]["'”’“»)\]]*\s+ | [。！？][」』）]*""",
    re.VERBOSE,
)


@dataclass
class Paragraph:
    """`turns` has the page of the text from each offset on. It is empty where pages are unknown."""

    text: str = ""
    is_heading: bool = False
    turns: dict[int, int] = field(default_factory=dict)

    def add(self, text: str, page: int) -> None:
        self.turns[len(self.text)] = page
        self.text += text

    def sentences(self) -> Iterator[tuple[str, tuple[int, ...]]]:
        """Each with the pages that it stands on."""
        stops = () if self.is_heading else _STOP.finditer(self.text)
        cuts = [x.end() for x in stops if not x["short"] and not self.text[x.end() : x.end() + 1].islower()]
        for start, stop in zip([0, *cuts], [*cuts, len(self.text)], strict=True):
            if words := self.text[start:stop].split():
                end = start + len(self.text[start:stop].rstrip())
                pages = [page for at, page in self.turns.items() if at <= start][-1:]
                pages += [page for at, page in self.turns.items() if start < at < end]
                yield " ".join(words), tuple(dict.fromkeys(pages))


@dataclass(frozen=True)
class Document:
    """`notes` warn of what could not be read. `margins` are the running headers and footers left out."""

    paragraphs: list[Paragraph]
    notes: tuple[str, ...] = ()
    margins: tuple[str, ...] = ()
