"""Rows from one sheet of an Excel workbook."""

import warnings
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError, iterparse
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils import range_boundaries

from ruleslawyer import limits
from ruleslawyer.errors import RulesError, Span, did_you_mean, refusal
from ruleslawyer.front.data.cells import is_plural, tidy
from ruleslawyer.front.data.layout import Layout
from ruleslawyer.front.data.rows import Row, Unreadable
from ruleslawyer.front.text import plain, read_workbook
from ruleslawyer.model.spelling import Spellings

_DATE = Unreadable(
    "this is a date or a time, which Excel makes of entries such as 1-2 or 3/4.",
    "Format the column as text, and type the entry again.",
)
_NOT_WORKED_OUT = Unreadable(
    "the file holds this formula, but not its result.", "Open it in a spreadsheet program, and save it."
)


def from_excel(path: Path, asked_at: Span, layout: Layout, name: str) -> list[Row]:
    data = read_workbook(path, asked_at)
    try:
        has_formulas = _survey(data, path, asked_at)
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which are not read
            book = load_workbook(BytesIO(data), data_only=True, keep_links=False)
            written = load_workbook(BytesIO(data), keep_links=False) if has_formulas else book
    except RulesError:
        raise
    except Exception:  # openpyxl lets through whatever a damaged part raises
        mend = "Save it again as .xlsx without a password, or as CSV."
        raise refusal(asked_at, f"{path.name} is no Excel workbook, or is damaged.", mend) from None
    sheet = _sheet(book, path, asked_at, layout, name)
    formulas = _cells(written[sheet.title])
    values = {at: _value(cell, formulas[at]) for at, cell in _cells(sheet).items()}
    for merged in sheet.merged_cells.ranges:
        values |= dict.fromkeys(merged.cells, values.get((merged.min_row, merged.min_col)))
    lines: dict[int, dict[int, Any]] = {}
    for (line, column), value in sorted(values.items()):
        if value is not None:
            lines.setdefault(line, {})[column] = value
    width = max(map(max, lines.values()), default=0)
    if width > limits.TABLE_COLUMNS or width * len(lines) > limits.CELLS:
        most = f"{limits.TABLE_COLUMNS:,} columns or {limits.CELLS:,} cells"
        raise refusal(asked_at, f"The sheet `{sheet.title}` is past the limit of {most}.")
    return [
        Row(Span(str(path), n, 1), f"Row {n} of `{sheet.title}`", [cells.get(x + 1) for x in range(width)], n)
        for n, cells in lines.items()
    ]


def _survey(data: bytes, path: Path, asked_at: Span) -> bool:
    """Whether there are formulas. Refuses a small file that stands for a vast one."""
    has_formulas, cells = False, 0
    with ZipFile(BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.UNPACKED_BYTES:
            message = f"{path.name} is past the limit of {limits.UNPACKED_BYTES:,} bytes when unpacked."
            raise refusal(asked_at, message, "Save the sheet in a workbook of its own.")
        for part in archive.infolist():
            with archive.open(part) as file, suppress(ParseError):  # a picture, say
                for _, element in iterparse(file):
                    tag = element.tag.rpartition("}")[2]
                    has_formulas |= tag == "f"
                    if tag in ("c", "row", "si"):
                        cells += 1
                    elif tag in ("mergeCell", "hyperlink"):  # openpyxl makes every cell that these cover
                        cells += _area(element.get("ref", "A1"))
                    if cells > limits.WORKBOOK_CELLS:
                        message = f"{path.name} is past the limit of {limits.WORKBOOK_CELLS:,} cells."
                        raise refusal(asked_at, message, "Save the sheet in a workbook of its own.")
                    element.clear()
    return has_formulas


def _area(cells: str) -> int:
    left, top, right, bottom = range_boundaries(cells)
    if not (left and top and right and bottom):  # whole rows or columns
        return limits.WORKBOOK_CELLS + 1
    return (abs(right - left) + 1) * (abs(bottom - top) + 1)


def _cells(sheet: Any) -> dict[tuple[int, int], Any]:
    """`iter_rows` would make every cell up to the last one that has a format, which may be a million down."""
    cells: dict[tuple[int, int], Any] = sheet._cells
    return cells


def _sheet(book: Any, path: Path, asked_at: Span, layout: Layout, name: str) -> Any:
    sheets = {plain(sheet.title): sheet for sheet in book.worksheets}
    known = f"The sheets are: {', '.join(sheets)}."
    for wanted in layout.words("sheet"):
        if (place := Spellings(sheets).place(wanted)) is None:
            message = f"{path.name} has no sheet `{wanted}`."
            raise refusal(layout.settings["sheet"].span, message, did_you_mean(wanted, sheets, known))
        return list(sheets.values())[place]
    used = [
        title
        for title, sheet in sheets.items()
        if sheet.sheet_state == "visible" and any(cell.value is not None for cell in _cells(sheet).values())
    ]
    used = [title for title in used if is_plural(title, name)] or used
    if not used:
        raise refusal(asked_at, f"{path.name} has no rows of data.", "Check that it was saved.")
    if len(used) > 1:
        mend = f'Say which, with a colon and `sheet "{used[0]}"` below it. {known}'
        raise refusal(asked_at, f"{path.name} has several sheets.", mend)
    return sheets[used[0]]


def _value(cell: Any, written: Any) -> Any:
    value = cell.value
    if value is None:  # a formula whose result is empty text has the type `str`
        return _NOT_WORKED_OUT if written.data_type == "f" and cell.data_type != "str" else None
    if cell.data_type == "e":
        return Unreadable(f"this formula ends in the error {value}.", "Mend it in the spreadsheet.")
    if isinstance(value, float):
        value = float(f"{value:.15g}")  # Excel shows and compares no more digits
        return int(value) if value.is_integer() else value
    if isinstance(value, str):
        return tidy(plain(value.replace("_x000D_", "")))
    return value if isinstance(value, int) else _DATE
