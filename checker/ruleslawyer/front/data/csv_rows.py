"""Rows from CSV, whichever sign parts its cells."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ruleslawyer import limits
from ruleslawyer.errors import RulesError, Span, refusal
from ruleslawyer.front.data.cells import tidy
from ruleslawyer.front.data.csv_records import SEPARATORS, Record, check_quotes, read_record
from ruleslawyer.front.data.layout import Layout
from ruleslawyer.front.data.rows import Row

_SAMPLE = 200  # rows from which the separator is told


def from_csv(path: Path, lines: list[str], layout: Layout) -> list[Row]:
    file, separator = str(path), _separator(path, lines, layout)
    records = list(islice(_records(file, lines, separator), limits.CSV_ROWS + 1))
    if len(records) > limits.CSV_ROWS:
        raise refusal(Span(file, records[-1].line, 1), f"This row is past the limit of {limits.CSV_ROWS:,}.")
    widths = Counter(len(record.cells) for record in records if not _is_prose(record))
    width = max(widths, key=widths.__getitem__, default=0)
    records = [record for record in records if not _is_prose(record) or len(record.cells) == width > 1]
    are_hashes_usual = 2 * sum(record.has_hash for record in records) > len(records)
    rows = list[Row]()
    for record in records:
        span = Span(file, record.line, 1, lines[record.line - 1])
        check_quotes(span, record, lines, separator)
        cells = list(map(tidy, record.cells))
        if rows and not are_hashes_usual and span.text.lstrip().startswith("#") and cells != rows[0].cells:
            mend = "If it is a row, put its first cell in quotes. If not, remove it."
            raise refusal(span, "This may be a comment or a row.", mend)
        if any(cells):
            rows.append(Row(span, f"Row {record.line}", cells, record.line))
    return rows


def _is_prose(record: Record) -> bool:
    """A `#` may also begin a title, a name or a colour."""
    return record.cells[0].startswith("# ") or record.has_hash and len(record.cells) == 1


def _records(file: str, lines: list[str], separator: str) -> Iterator[Record]:
    rest, last = (f"{line.strip(' ')}\n" for line in lines), 0
    for line in rest:
        last += 1
        is_comment = line.startswith("# ")  # in which a quote opens nothing
        if line.strip() and not (last == 1 and line.lower().startswith("sep=")):
            record = read_record(Span(file, last, 1, line), line, () if is_comment else rest, separator)
            last = record.last_line
            yield record


def _separator(path: Path, lines: list[str], layout: Layout) -> str:
    for given in layout.words("separator"):
        if len(sign := given.replace("\\t", "\t")) != 1 or sign == '"':
            span = layout.settings["separator"].span
            raise refusal(span, "A separator is one sign.", 'Write `separator ";"`.')
        return sign
    widths = {sign: _widths(str(path), lines, sign) for sign in SEPARATORS}
    if path.suffix.lower() != ".csv":
        widths[" "] = _widths(str(path), lines, " ")

    def regularity(sign: str) -> tuple[int, int]:
        """How many rows the sign parts, and how many of them into equally many cells."""
        return widths[sign].total(), max(widths[sign].values(), default=0)

    return max(widths, key=lambda sign: (regularity(sign)[0], sign != " ", regularity(sign)[1]))


def _widths(file: str, lines: list[str], separator: str) -> Counter[int]:
    with suppress(RulesError):
        records = islice(_records(file, lines, separator), _SAMPLE)
        return Counter(len(one.cells) for one in records if len(one.cells) > 1 and not _is_prose(one))
    return Counter()
