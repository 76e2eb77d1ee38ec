"""Whether each link still points at the text that it was made for."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product

from ruleslawyer.model.parts import Heading, Link
from ruleslawyer.rulebook.text import MARK, Rulebook, Stretches

_SEARCHED_LINES = 2_000_000  # fingerprinted while looking for one link's text
_COMBINATIONS = 5000


@dataclass(frozen=True)
class SourceLink:
    """`state` is `good`, `unmarked`, `moved`, `changed`, or `empty` where the lines hold no text.

    `now` is where its text stands today, and `mark_now` the fingerprint of the lines as written.
    `pages` are those of `now`, if the rulebook has pages.
    """

    kind: str
    title: str
    file: str
    line_number: int
    lines: Stretches
    mark: str
    state: str
    now: Stretches
    mark_now: str
    pages: tuple[int, ...] = ()

    @property
    def has_short_mark(self) -> bool:
        return bool(self.mark) and not MARK.match(self.mark)

    @property
    def is_stale(self) -> bool:
        return self.state not in ("good", "unmarked")


def source_links(headings: Iterable[Heading], book: Rulebook) -> tuple[SourceLink, ...]:
    linked = [(heading, heading.link) for heading in headings if heading.link]
    links = list(dict.fromkeys(link for _, link in linked))
    places = _places([link for link in links if MARK.match(link.mark)], book)
    places |= _places_by_lines([link for link in links if link not in places], book, places)
    return tuple(_judged(heading, link, places[link], book) for heading, link in linked)


def _judged(heading: Heading, link: Link, now: Stretches, book: Rulebook) -> SourceLink:
    has_text = book.holds(link.stretches) and any(book.numbers(link.stretches))
    if now and now != link.stretches:
        state = "moved"
    elif not has_text:
        state, now = "empty", ()
    else:
        state = "changed" if not now else "good" if link.mark else "unmarked"
    span, mark_now = heading.span, book.mark(link.stretches) if has_text else ""
    return SourceLink(
        heading.kind,
        heading.title,
        span.file,
        span.line,
        link.stretches,
        link.mark,
        state,
        now,
        mark_now,
        book.pages(now),
    )


def _places(links: Sequence[Link], book: Rulebook) -> dict[Link, Stretches]:
    """Where each link's text is. Text that stands twice is taken to have moved as its neighbours did."""
    places = {x: x.stretches for x in links if book.holds(x.stretches) and book.mark(x.stretches) == x.mark}
    found = {
        link: [[at] for at in link.stretches] if link in places else [*map(book.find, link.mark.split("_"))]
        for link in links
    }
    moves = {
        old: new
        for link, its in found.items()
        for stretch, fits in zip(link.stretches, its, strict=False)
        if len(fits) == 1
        for old, new in zip(stretch, fits[0], strict=True)
    }

    def likeliest(first: int, fits: list[tuple[int, int]]) -> tuple[int, int]:
        neighbour = min(moves, key=lambda old: abs(old - first), default=first)
        return min(fits, key=lambda fit: abs(fit[0] - first - moves.get(neighbour, first) + neighbour))

    for link, its in found.items():
        if len(its) == len(link.stretches) and all(its):
            places[link] = tuple(likeliest(at[0], fits) for at, fits in zip(link.stretches, its, strict=True))
        else:
            places[link] = ()
    return places


def _places_by_lines(
    links: Sequence[Link], book: Rulebook, others: dict[Link, Stretches]
) -> dict[Link, Stretches]:
    """For short marks. Stretches that have drifted apart try the distances that others moved by."""
    places = {link: _first_fit(link, _shifted(link, book), book) for link in links}
    known = (places | others).items()
    distances = sorted({0, *(now[0][0] - link.stretches[0][0] for link, now in known if now)})
    for link in links:
        if not places[link]:
            shifts = islice(product(distances, repeat=len(link.stretches)), _COMBINATIONS)
            places[link] = _first_fit(link, (_moved(link.stretches, by) for by in shifts), book)
        if not places[link] and book.paragraphs:
            places[link] = _among_paragraphs(link, book)
    return places


def _among_paragraphs(link: Link, book: Rulebook) -> Stretches:
    """A short mark made on plain text with a paragraph to a line also fits a PDF or Word file of it."""
    if len(link.stretches) > 1:
        return ()
    (top, bottom), count = link.stretches[0], len(book.paragraphs)
    starts = sorted(range(1, count + 1), key=lambda start: abs(start - top))
    runs = (
        ((first, last),) for first in starts for last in range(first, min(first + bottom - top, count) + 1)
    )
    found = _first_fit(link, runs, book.by_paragraph)
    return tuple((book.paragraphs[first - 1][0], book.paragraphs[last - 1][1]) for first, last in found)


def _first_fit(link: Link, places: Iterable[Stretches], book: Rulebook) -> Stretches:
    if not link.mark:
        return link.stretches
    tries = _SEARCHED_LINES // sum(last - first + 1 for first, last in link.stretches) + 1
    return next(
        (at for at in islice(places, tries) if book.holds(at) and book.short_mark(at) == link.mark), ()
    )


def _shifted(link: Link, book: Rulebook) -> Iterator[Stretches]:
    """The link at every place in the text, nearest first."""
    top, bottom = min(first for first, _ in link.stretches), max(last for _, last in link.stretches)
    for distance in sorted(range(1 - top, len(book.lines) - bottom + 1), key=abs):
        yield _moved(link.stretches, [distance] * len(link.stretches))


def _moved(stretches: Stretches, distances: Sequence[int]) -> Stretches:
    return tuple((first + by, last + by) for (first, last), by in zip(stretches, distances, strict=True))
