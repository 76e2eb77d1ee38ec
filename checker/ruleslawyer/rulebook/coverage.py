"""What accounts for each passage of a rulebook."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import Any

from ruleslawyer.model.parts import Heading
from ruleslawyer.results import FORMAT
from ruleslawyer.rulebook.links import SourceLink, source_links
from ruleslawyer.rulebook.text import Rulebook, Stretches

STATUSES = TRANSCRIBED, STORY, LEFT_OUT, UNACCOUNTED = "transcribed", "story", "left out", "unaccounted"
# Of the links to one line the last kind here decides: a card spans its story, and no omission is hidden.
_STATUS_BY_KIND = {
    "assumed": TRANSCRIBED,
    "section": TRANSCRIBED,
    "card": TRANSCRIBED,
    "story": STORY,
    "says": TRANSCRIBED,
    "omitted": LEFT_OUT,
}


@dataclass(frozen=True)
class Passage:
    """Neighbouring lines with one status. `by` is the card's title, or the reason for leaving them out."""

    first: int
    last: int
    status: str
    by: str
    text: tuple[str, ...]
    pages: tuple[int, ...] = ()


@dataclass(frozen=True)
class Coverage:
    """`counts` are lines that are not blank, by status."""

    source: str
    counts: dict[str, int]
    passages: tuple[Passage, ...]
    links: tuple[SourceLink, ...]

    @property
    def stale(self) -> list[SourceLink]:
        return [link for link in self.links if link.is_stale]

    @property
    def exit_status(self) -> int:
        return 1 if self.counts[UNACCOUNTED] or self.stale else 0

    def place(self, lines: Stretches) -> Stretches:
        """Where the text of the link with these `lines` stands now; nowhere if it has changed."""
        places = {link.now for link in self.links if link.lines == lines}
        return places.pop() if len(places) == 1 else ()

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}


def coverage(headings: Iterable[Heading], book: Rulebook) -> Coverage:
    """A link whose text has moved counts at its new place, and one whose text has changed counts nowhere."""
    links, kinds = source_links(headings, book), list(_STATUS_BY_KIND)
    accounts = dict.fromkeys(book.numbers([(1, len(book.lines))]), (UNACCOUNTED, ""))
    for link in sorted(links, key=lambda link: (kinds.index(link.kind), -_size(link.now))):
        status = _STATUS_BY_KIND[link.kind]
        for number in book.numbers(link.now):
            if link.kind != "says" or accounts[number][0] != TRANSCRIBED:
                accounts[number] = status, "" if link.kind in ("story", "says") else link.title
    passages = []
    for (status, by), run in groupby(accounts, accounts.__getitem__):
        numbers = list(run)
        lines = ((numbers[0], numbers[-1]),)
        passages.append(Passage(*lines[0], status, by, book.quote(lines), book.pages(lines)))
    counts = {status: sum(len(p.text) for p in passages if p.status == status) for status in STATUSES}
    return Coverage(book.name, counts, tuple(passages), links)


def _size(stretches: Stretches) -> int:
    return sum(last - first + 1 for first, last in stretches)
