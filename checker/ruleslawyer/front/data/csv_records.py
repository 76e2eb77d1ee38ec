"""Splitting CSV into records, each with the lines that it stands on."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from ruleslawyer.errors import RulesError, Span, refusal

SEPARATORS = ",;\t|"
TITLE_LINES = 50  # that may stand above the header


@dataclass(frozen=True, slots=True)
class Record:
    line: int
    last_line: int  # a quoted cell may hold line ends
    cells: list[str]
    is_closed: bool

    @property
    def has_hash(self) -> bool:
        return self.cells[0].startswith("#")


def read_record(span: Span, line: str, rest: Iterable[str], separator: str) -> Record:
    """Takes from `rest` as many lines as its quotes span."""
    added = iter([""])  # only a quote that is never closed reaches this line
    reader = csv.reader(chain([line], rest, added), delimiter=separator, skipinitialspace=True)
    try:
        cells = next(reader)
    except csv.Error as error:
        raise refusal(span, f"This is not CSV: {error}.", "Check the quotes.") from None
    is_closed = next(added, None) is not None
    return Record(span.line, span.line + reader.line_num - (1 if is_closed else 2), cells, is_closed)


def check_quotes(span: Span, record: Record, lines: Sequence[str], separator: str) -> None:
    if not record.is_closed:
        raise open_quote(span, "is never closed")
    if record.last_line > record.line:
        own = map(str.rstrip, lines[record.line - 1 : record.last_line])
        try:
            next(csv.reader(own, delimiter=separator, strict=True))
        except csv.Error:
            raise open_quote(span, f"runs on to line {record.last_line}") from None


def open_quote(span: Span, fault: str) -> RulesError:
    return refusal(span, f"A quote in this row {fault}.", "Close it, or remove it.")
