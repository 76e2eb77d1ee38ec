"""Finding the header among the rows of a sheet, and the rows that are no data."""

from collections.abc import Sequence
from statistics import median_low

from ruleslawyer.errors import refusal
from ruleslawyer.front.data.cells import scalar, suggests_links, text_of, title_gist
from ruleslawyer.front.data.csv_records import TITLE_LINES
from ruleslawyer.front.data.layout import Layout
from ruleslawyer.front.data.rows import Frame, Row

_TOTALS = ("total", "totals", "sum", "grandtotal", "summe", "gesamt")


def framed(file: str, rows: list[Row], layout: Layout, is_board: bool) -> Frame:
    if not rows:
        return Frame(file, [], [])
    header, remarks = None, list[str]()
    if "no header" not in layout.settings:
        place = (
            _given_header(rows, layout) if "header" in layout.settings else _header(rows, layout, is_board)
        )
        doubtful = [row for row in rows[:place] if _breadth(row) > 1 and "header" not in layout.settings]
        remarks += [row.remark("stands above the header, and is not read.") for row in doubtful[:1]]
        header, rows = rows[place], rows[place + 1 :]
        rows = [row for row in rows if row.filled != header.filled]  # a printed sheet repeats it
    if bounds := list(map(int, layout.words("rows"))):
        rows = [row for row in rows if bounds[0] <= row.number <= bounds[1]]
    else:
        _refuse_asides(rows, is_board)
    if not is_board and header and rows and _breadth(header) > 1 and len(rows[-1].filled) == 1:
        remarks.append(rows[-1].remark("has only one cell, and is read as a row like the others."))
    titles = ["" if cell is None else text_of(cell) for cell in header.cells] if header else []
    width = max((len(row.cells) for row in rows), default=0)
    return Frame(file, titles + [""] * (width - len(titles)), rows, header, remarks)


def _refuse_asides(rows: list[Row], is_board: bool) -> None:
    """A sum, a note or a heading among the rows would become a card."""
    is_wide = bool(rows) and not is_board and median_low(len(row.filled) for row in rows) > 2
    for row in rows:
        is_total = title_gist(text_of(row.filled[0])) in _TOTALS and row in rows[-3:]
        if is_total or is_wide and _breadth(row) == 1 and (len(row.filled) == 1 or not _has_number(row)):
            mend = f"Remove it, or say which rows to read, as in `rows {rows[0].number}..{rows[-1].number}`."
            seems = "totals" if is_total else "a note or a heading"
            raise refusal(row.span, f"{row.where} seems to hold {seems}.", mend)


def _breadth(row: Row) -> int:
    """A title that is merged across the sheet counts once."""
    return len(set(map(text_of, row.filled)))


def _reach(row: Row) -> int:
    return max(place for place, cell in enumerate(row.cells) if cell is not None)


def _has_number(row: Row) -> bool:
    return any(type(scalar(cell)) in (int, float) for cell in row.filled)


def _given_header(rows: Sequence[Row], layout: Layout) -> int:
    [number] = layout.words("header")
    for place, row in enumerate(rows):
        if row.number == int(number):
            return place
    raise refusal(layout.settings["header"].span, f"Row {number} is empty.", "Give the row of the titles.")


def _header(rows: Sequence[Row], layout: Layout, is_board: bool) -> int:
    """The first row with the titles that the rules ask for, or else the first that spans the data."""
    top, reach = rows[:TITLE_LINES], median_low(map(_reach, rows))
    wanted = {title_gist(x.text) for x in layout.sources if x.kind != "NUMBER" and "*" not in x.text}
    least = min(2, median_low(map(_breadth, rows)))
    broad = [(place, row) for place, row in enumerate(top) if _breadth(row) >= least] or [(0, top[0])]
    for place, row in broad:
        if wanted and wanted <= {title_gist(text_of(cell)) for cell in row.filled}:
            return place
    place = next((place for place, row in broad if _reach(row) >= reach), broad[0][0])
    # Neighbours, or remarks, may run on past the last title.
    for above, row in reversed([one for one in broad if one[0] < place and not _has_number(one[1])]):
        names_links = is_board and any(suggests_links(text_of(cell)) for cell in row.filled[1:])
        if _has_number(top[place]) or names_links:
            return above
    if _has_number(row := top[place]):
        mend = f"Write `no header` if the file has none, or `header {row.number}` if this is it."
        raise refusal(row.span, f"{row.where} has a number where a title is expected.", mend)
    return place
