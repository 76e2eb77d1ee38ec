"""Reading the rows of a CSV, Excel or JSON file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ruleslawyer import limits
from ruleslawyer.errors import Span, did_you_mean, refusal
from ruleslawyer.front.data.cells import name_of
from ruleslawyer.front.data.csv_rows import from_csv
from ruleslawyer.front.data.headers import framed
from ruleslawyer.front.data.json_rows import from_json
from ruleslawyer.front.data.json_values import is_json
from ruleslawyer.front.data.layout import Layout
from ruleslawyer.front.data.rows import Frame, Row
from ruleslawyer.front.names import Names
from ruleslawyer.front.parser import Syntax
from ruleslawyer.front.text import read_text
from ruleslawyer.model.spelling import gist


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def read_frame(
    names: Names, path: Path, at: Span, layout: Layout, name: str, is_board: bool = False
) -> Frame:
    """`name` is that of the table or board, which may tell its sheet or its key."""
    names.sources.note_file(path)
    found = _read(path, at, layout, name, is_board)
    if isinstance(found, Frame):
        _refuse_settings(layout, path, "header", "no header", "rows")
    frame = found if isinstance(found, Frame) else framed(str(path), found, layout, is_board)
    if not frame.rows:
        raise refusal(at, f"{path.name} has no rows of data.", "Check that it was saved.")
    for line in layout.filters:
        frame = _filtered(frame, line.parts[1], line.parts[2].parts)
    if len(frame.rows) > limits.TABLE_ROWS or len(frame.titles) > limits.TABLE_COLUMNS:
        most = f"{limits.TABLE_ROWS:,} rows or {limits.TABLE_COLUMNS:,} columns"
        raise refusal(at, f"{path.name} is past the limit of {most}.", "Pick some with `rows` or `only`.")
    names.meter.step(at, len(frame.rows) * (20 + len(frame.titles)))
    names.note_data([frame.titles, [row.cells for row in frame.rows]])
    names.remarks += frame.remarks
    return frame


def _read(path: Path, at: Span, layout: Layout, name: str, is_board: bool) -> Frame | list[Row]:
    if is_workbook(path):
        from ruleslawyer.front.data.excel_rows import from_excel  # openpyxl is slow to import

        _refuse_settings(layout, path, "under", "separator")
        return from_excel(path, at, layout, name)
    if is_json(path.name, text := read_text(path, at)) and path.suffix.lower() not in (".csv", ".tsv"):
        _refuse_settings(layout, path, "sheet", "separator")
        return from_json(str(path), text, layout, name, is_board)
    _refuse_settings(layout, path, "sheet", "under")
    return from_csv(path, text.split("\n"), layout)


def _refuse_settings(layout: Layout, path: Path, *settings: str) -> None:
    for setting in settings:
        if (line := layout.settings.get(setting)) and (setting == "rows" or not layout.is_swapped):
            raise refusal(line.span, f"`{setting}` does not apply to {path.name}.", "Remove this line.")


def _filtered(frame: Frame, title: Syntax, values: Sequence[Syntax]) -> Frame:
    place = frame.place(title)
    cells = ["" if row[place] is None else name_of(frame.cell(row, place)) for row in frame.rows]
    for value in values:
        if gist(value.text) not in map(gist, cells):
            mend = did_you_mean(value.text, cells, "Remove it.")
            raise refusal(value.span, f"No row is left that has `{value.text}` under `{title.text}`.", mend)
    wanted = {gist(value.text) for value in values}
    return replace(frame, rows=[row for row, x in zip(frame.rows, cells, strict=True) if gist(x) in wanted])


def check_stray_cells(names: Names, frame: Frame, layout: Layout, used: Sequence[int] = ()) -> None:
    """A cell past the last title has mostly slipped there, and has pushed others out of their columns."""
    if not frame.header:
        return
    used = [*used, *(frame.place(source) for source in layout.sources if source.kind == "NUMBER")]
    untitled = [place for place, title in enumerate(frame.titles) if not title and place not in used]
    strays = [(row, place) for row in frame.rows for place in untitled if row[place] is not None]
    for row, place in strays:
        if place >= len(frame.header.cells):
            mend = "Put a cell that holds the separator in quotes, or give this column a title."
            raise frame.fault(row, place, "the row has more cells than the header.", mend)
    for row, _ in strays[:1]:
        names.remarks.append(row.remark("has a cell under a column without a title, which is not read."))
    width = max((place + 1 for place, title in enumerate(frame.titles) if title), default=0)
    for row in [row for row in frame.rows if len(row.cells) < width and not used][:1]:
        names.remarks.append(row.remark("is shorter than the header. Its last cells are taken as empty."))
