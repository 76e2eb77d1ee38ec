"""A board's spaces from CSV. Each line and cell is read, refused or remarked on, unless it is prose."""

from collections.abc import Iterator
from typing import Any

from ruleslawyer import limits
from ruleslawyer.errors import Span, refusal
from ruleslawyer.front.data.board_rows import (
    OWN_COLUMNS,
    BoardRow,
    OtherForm,
    Sheet,
    is_id,
    listed,
    remark,
    require_plain_ids,
    title_of,
    titles_of,
)
from ruleslawyer.front.data.cells import THOUSANDS, number
from ruleslawyer.front.data.csv_records import (
    SEPARATORS,
    TITLE_LINES,
    Record,
    check_quotes,
    open_quote,
    read_record,
)

_WORDS = {"true": True, "false": False, "none": None, "null": None}
_LIST = "Put a list in one cell, with spaces between its members."


def from_csv(file: str, text: str) -> Sheet:
    return _Reader(file, text.split("\n")).sheet()


class _Reader:
    def __init__(self, file: str, lines: list[str]) -> None:
        self.file, self.lines = file, lines
        self.above, self.separator = _header(file, lines)
        self.remarks: dict[str, str] = {}  # the first of each kind
        self.header, *self.records = self._records()
        self.titles = titles_of(self.header.cells, self._span(self.header.line))
        self.places = {title: place for place, title in enumerate(self.titles) if title}
        self.width, self.gist = max(self.places.values(), default=0) + 1, _gist(self.header.cells)
        self.plain = [record for record in self.records if not record.has_hash]
        self.ids = {one for record in self.plain if is_id(one := self._get(record.cells, "id"))}
        self.id_kinds = set(map(type, self.ids)) or {int, str}
        self.wanted = {n for record in self.plain for n in listed(self._get(record.cells, "neighbours"))}
        self.known = self.ids | {one for r in self.records if is_id(one := self._get(r.cells, "id"))}

    def sheet(self) -> Sheet:
        require_plain_ids([self._get(record.cells, "id") for record in self.plain])
        self._check_quotes(self.header)
        self._check_title_lines()
        rows = []
        for record in self.records:
            if not self._is_comment(record) and not self._is_header(record):
                self._check_quotes(record)
                self._check_width(record)
                rows.append(self._row(record))
            if len(rows) > limits.SPACES:
                break
        self._check_slips()
        return Sheet(rows, tuple(self.remarks.values()))

    def _records(self) -> Iterator[Record]:
        """Those that are not empty, until they are past the limit on spaces."""
        lines = (f"{line}\n" for line in self.lines[self.above :])
        last, header, rows, spaces = self.above, None, 0, 0
        for line in lines:
            first = last = last + 1
            has_hash = header is not None and line.lstrip(" ").startswith("#")
            if not line.strip(f"{self.separator} \n") or has_hash and self.separator not in line:
                continue
            # A quote in a comment opens nothing.
            record = read_record(self._span(first), line, () if has_hash else lines, self.separator)
            last, cells = record.last_line, record.cells
            if "".join(cells).strip() or not record.is_closed:
                if (rows := rows + 1) > limits.CSV_ROWS:
                    raise refusal(self._span(first), f"This row is past the limit of {limits.CSV_ROWS:,}.")
                yield record
                header = header or _gist(cells)
                if not record.has_hash and _gist(cells) != header:
                    spaces += 1
            if spaces > limits.SPACES:
                return

    def _span(self, line: int) -> Span:
        return Span(self.file, line, 1, self.lines[line - 1])

    def _remark(self, line: int, text: str) -> None:
        if text not in self.remarks:
            self.remarks[text] = remark(self._span(line), text)

    def _get(self, cells: list[str], title: str) -> Any:
        place = self.places.get(title, len(cells))
        return _cell(title, cells[place]) if place < len(cells) else None

    def _split(self, line: int) -> list[str]:
        return [cell.strip(' "') for cell in self.lines[line - 1].split(self.separator)]

    def _is_new_space(self, cells: list[str]) -> bool:
        """Whether cells that might be prose would make sense as a space that no plain row gives."""
        one, links = self._get(cells, "id"), listed(self._get(cells, "neighbours"))
        if not is_id(one) or type(one) not in self.id_kinds or one in self.ids:
            return False
        if one in self.wanted or any(link in self.known for link in links):
            return True
        if type(one) is int:
            return len(cells) >= min(2, self.width) and all(type(link) is int for link in links)
        return len(cells) >= self.width and not links

    def _check_title_lines(self) -> None:
        for line in range(1, self.above + 1):
            cells = self._split(line)
            if cells[0].startswith("#") or not self._is_new_space(cells):
                continue
            if any(link in self.ids for link in listed(self._get(cells, "neighbours"))):
                mend = "Move the row of column names above it."
                raise refusal(self._span(line), "This space stands above the header.", mend)
            if int in self.id_kinds or len(list(filter(None, cells))) > 1:
                self._remark(line, "A line above the header is taken as a title, though it may be a space.")

    def _check_quotes(self, record: Record) -> None:
        span = self._span(record.line)
        if record.is_closed and record.last_line > record.line:
            for line in range(record.line, record.last_line + 1):
                if self._is_new_space(self._split(line)):
                    raise open_quote(span, f"takes in the space on line {line}")
        check_quotes(span, record, self.lines, self.separator)

    def _is_comment(self, record: Record) -> bool:
        """A `#` may also begin a name or a colour in the first column."""
        if not record.has_hash:
            return False
        first, *rest = record.cells
        is_spaced = first.lstrip("#").startswith(" ")
        is_quoted = self.lines[record.line - 1].lstrip().startswith('"')
        if self._is_new_space(record.cells):
            if is_quoted or self._get(record.cells, "id") in self.wanted:
                return False
            if not is_spaced:
                self._remark(
                    record.line, "A row that starts with `#` is read as a space, since it has an `id`."
                )
                return False
            if len(record.cells) >= self.width:
                mend = "If it is a space, put its first cell in quotes. If not, remove it."
                raise refusal(self._span(record.line), "This row may be a comment or a space.", mend)
        if is_quoted and not record.is_closed or record.last_line > record.line:
            self._check_quotes(record)
        is_full = not is_spaced and len(record.cells) >= self.width and any(map(str.strip, rest))
        if is_full or self._is_new_space([first.lstrip("# "), *rest]) and any(map(str.strip, rest)):
            self._remark(record.line, "A row that starts with `#` is left out as a comment.")
        return True

    def _is_header(self, record: Record) -> bool:
        """A printed or joined sheet repeats its header. `ID` may also be a space."""
        titles, named = set(map(title_of, record.cells)), self.places.keys()
        if "id" not in titles:
            return False
        if record.cells == self.header.cells or len(named) > 1 and _gist(record.cells) == self.gist:
            return True
        one = self._get(record.cells, "id")
        is_linked = any(n in self.ids for n in listed(self._get(record.cells, "neighbours")))
        is_alike = one == self._get(self.header.cells, "id") and one not in self.wanted and not is_linked
        if is_alike or len(named & titles) > 1:
            mend = "Give the file one header, and keep each column in its place."
            raise refusal(
                self._span(record.line), "This is a second header, and differs from the first.", mend
            )
        return False

    def _check_width(self, record: Record) -> None:
        if "".join(record.cells[len(self.titles) :]).strip():
            raise refusal(self._span(record.line), "This row has more cells than the header.", _LIST)
        if len(record.cells) < self.width:
            self._remark(record.line, "A row is shorter than the header. Its last cells are taken as empty.")

    def _check_slips(self) -> None:
        """A comma in the list of neighbours pushes one of them into the next column."""
        place = self.places.get("neighbours", self.width) + 1
        if place >= self.width or not (title := self.titles[place]):
            return
        regular = [record for record in self.plain if not self._is_long(record)]
        slipped = [r for r in self.plain if self._is_long(r) and self._holds_space(r, title)]
        if slipped and regular and not any(self._holds_space(record, title) for record in regular):
            raise refusal(self._span(slipped[0].line), f"The neighbours run on into `{title}`.", _LIST)
        if slipped and regular:
            self._remark(slipped[0].line, "A row is longer than the header. Its cells may have slipped.")

    def _is_long(self, record: Record) -> bool:
        return len(record.cells) > len(self.titles) or any(map(str.strip, record.cells[self.width :]))

    def _holds_space(self, record: Record, title: str) -> bool:
        return is_id(one := self._get(record.cells, title)) and one in self.known

    def _row(self, record: Record) -> BoardRow:
        cells: dict[str, Any] = {}
        unnamed: dict[str, list[Any]] = {}
        left = ""
        for title, text in zip(self.titles, record.cells, strict=False):
            left = title or left
            if title:
                cells[title] = _cell(title, text)
            elif items := listed(_cell("", text)):
                if left == "neighbours" and all(is_id(item) and item in self.known for item in items):
                    message = "The neighbours run on under a column that has no name."
                    raise refusal(self._span(record.line), message, f"{_LIST} Or name the column.")
                unnamed.setdefault(left, []).extend(items)
                self._remark(record.line, "Cells under a column that has no name are not read.")
        return BoardRow(self._span(record.line), cells, unnamed)


def _gist(cells: list[str]) -> str:
    """What stays the same when a header is typed again."""
    return "\n".join(map(title_of, cells)).rstrip().lower()


def _header(file: str, lines: list[str]) -> tuple[int, str]:
    """How many lines stand above the header, and the sign between its cells."""
    found = [
        (above, separator)
        for above, line in enumerate(lines[:TITLE_LINES])
        for separator in sorted(SEPARATORS, key=line.count, reverse=True)
        if "id" in (cell.strip(' "').lower() for cell in line.split(separator))
    ]
    if not found:
        raise OtherForm
    # A comment may list the columns, but a header may also start with `#`.
    start = next((n for n, line in enumerate(lines) if n > found[0][0] and line.strip()[:1] not in "#"), 0)
    is_comment = lines[found[0][0]].startswith("# ")
    return next((one for one in found if is_comment and one[0] == start), found[0])


def _cell(title: str, text: str) -> Any:
    """A comma is a decimal sign in a place for drawing; all other numbers are whole, so there it lists."""
    text = text.replace("\u2212", "-").strip()
    if title not in OWN_COLUMNS and THOUSANDS.fullmatch(text):
        return text  # one number or several: refused, if the column is used
    parts = text.replace(",", "." if title in ("x", "y") else " ").replace(";", " ").split()
    values = [_WORDS[part.lower()] if part.lower() in _WORDS else number(part) for part in parts]
    return values[0] if len(values) == 1 else values or None
