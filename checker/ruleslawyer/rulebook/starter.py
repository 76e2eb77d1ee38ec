"""The text of a new rules file."""

import re
from collections.abc import Iterator
from importlib.resources import files

from ruleslawyer.rulebook.text import Rulebook, cited_pages, written

_LONGEST_HEADING = 70
_MOST_WORDS = 9
_LIST_ITEM = re.compile(r"[-*+•◦▪–—>|]|\(?\w[.)]\s+[a-z]")
_HASHED = re.compile(r"#{1,6}\s+(.*?)[\s#]*")
_RULED = re.compile(r"[-=_*]{3,}")
_CARD = re.compile(r"\bcard\b", re.IGNORECASE)


def starter(title: str, book: Rulebook | None = None) -> str:
    template = files("ruleslawyer.rulebook") / "templates" / ("outline.rules" if book else "starter.rules")
    parts = [f"game {_quoted(title)}\n", template.read_text("utf-8")]
    if book:
        parts += _outline(book)
    return "\n".join(parts)


def _quoted(text: str) -> str:
    shown = " ".join("".join(x if x.isprintable() else " " for x in text).split())
    return '"' + shown.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _outline(book: Rulebook) -> Iterator[str]:
    """Each passage starts out as left out, so that no result takes it for transcribed."""
    numbers = list(book.numbers([(1, len(book.lines))]))
    titles = {numbers[0]: "Opening"} | _headings(book, numbers)
    starts = [place for place, number in enumerate(numbers) if number in titles]
    for start, stop in zip(starts, [*starts[1:], len(numbers)], strict=True):
        title, lines = titles[numbers[start]], ((numbers[start], numbers[stop - 1]),)
        link = f'lines {written(lines)} mark "{book.mark(lines)}"'
        pages = cited_pages(book.pages(lines))
        yield (
            f"{'card' if _CARD.search(title) else 'section'} {_quoted(title)} {link}"
            f"{pages and f'  # {pages}'}\n"
            f"omitted {_quoted(f'Not transcribed yet: {title}')} {link}\n"
        )


def _headings(book: Rulebook, numbers: list[int]) -> dict[int, str]:
    """The document's or Markdown's own headings, or else short lines that read as no sentence."""
    lines = {number: book.lines[number - 1].strip() for number in numbers}
    marked = {n: lines[n] for n in book.headings if n in lines} or {
        n: found[1] for n, line in lines.items() if len(line) < 200 and (found := _HASHED.fullmatch(line))
    }
    if marked:
        return marked
    titled = {n for n, line in lines.items() if _reads_as_title(line) and not _goes_on(lines.get(n + 1, ""))}
    # Of several titles in a row, as in a table of contents, the first and the last start a passage.
    neighbours = zip([0, *numbers], numbers, [*numbers[1:], 0], strict=False)
    return {n: lines[n] for above, n, below in neighbours if n in titled and not {above, below} <= titled}


def _reads_as_title(line: str) -> bool:
    is_short = len(line) <= _LONGEST_HEADING and len(line.split()) <= _MOST_WORDS
    is_sentence = line[0].islower() or line.rstrip("\"'”’)")[-1:] in ".,;:!?。"
    return is_short and not (is_sentence or _LIST_ITEM.match(line) or _RULED.fullmatch(line))


def _goes_on(line: str) -> bool:
    return line[:1].islower()
