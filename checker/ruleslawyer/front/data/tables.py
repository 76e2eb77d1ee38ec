"""`table`: a type with one value for each row of a file."""

from collections.abc import Sequence

from ruleslawyer.front.data.cells import is_numeric, name_of
from ruleslawyer.front.data.columns import Columns
from ruleslawyer.front.data.files import check_stray_cells, read_frame
from ruleslawyer.front.data.layout import Layout, layout_of
from ruleslawyer.front.data.rows import Frame, Row
from ruleslawyer.front.names import Names, Rows
from ruleslawyer.front.sources import Declaration
from ruleslawyer.front.text import beside
from ruleslawyer.model.spelling import gist
from ruleslawyer.model.types import NUMBER, Type, ascending


def table(names: Names, declaration: Declaration) -> Rows:
    name, node = declaration.name, declaration.syntax.parts[1]
    layout = layout_of(declaration.syntax, is_swapped=name in names.board_files)
    path = names.board_files.get(name) or beside(declaration.folder, node.text)
    frame = read_frame(names, path, node.span, layout, name)
    check_stray_cells(names, frame, layout)
    places = name_places(frame, layout, name)
    places = _first_words(frame) if places is None else places
    labels = row_names(names, frame, places) if places else [str(n + 1) for n in range(len(frame.rows))]
    type_, keys = named_type(names, name, labels)
    return Rows(type_, Columns(names, type_, frame, keys).all(layout, ["name"]))


def name_places(frame: Frame, layout: Layout, name: str) -> list[int] | None:
    """The columns that name the rows, if the layout or a title tells."""
    if "name" in layout.columns:
        return frame.places(layout.columns["name"])
    place = frame.find("key", "name", name, f"{name} name", "title", "id")
    return None if place is None else [place]


def _first_words(frame: Frame) -> list[int]:
    """The first column, if it holds different words in every row."""
    first = next((place for place, title in enumerate(frame.titles) if title), 0)
    words = {name_of(x) for row in frame.rows if isinstance(x := row[first], str) and not is_numeric(x)}
    return [first] if len(words) == len(frame.rows) else []


def row_names(names: Names, frame: Frame, places: Sequence[int]) -> list[str]:
    seen: dict[str, Row] = {}
    labels = [" ".join(frame.name(row, place) for place in places) for row in frame.rows]
    for label, row in zip(labels, frame.rows, strict=True):
        if (first := seen.setdefault(label, row)) is not row:
            cause = f"`{label}` is listed twice; see {first.where[0].lower()}{first.where[1:]}."
            mend = 'Rename one, join columns as in `name = "Suit", "Rank"`, or number rows by `name = none`.'
            raise frame.fault(row, places[0], cause, mend)
    remark_on_twins(names, seen)
    return labels


def remark_on_twins(names: Names, rows: dict[str, Row]) -> None:
    """A slip of the pen would quietly make another card, or another space."""
    gists: dict[str, str] = {}
    twins = [(label, other) for label in rows if (other := gists.setdefault(gist(label), label)) != label]
    for label, other in [pair for pair in twins if len(pair[0]) > 1][:3]:
        names.remarks.append(rows[label].remark(f"has `{label}`, which is not taken to be `{other}`."))


def named_type(names: Names, name: str, labels: Sequence[str]) -> tuple[Type, list[int]]:
    """The type with these values, and the value of each."""
    if all(label.isascii() and label.removeprefix("-").isdecimal() and len(label) < 19 for label in labels):
        return Type(NUMBER, ascending(map(int, labels)), name=name), list(map(int, labels))
    return names.add_rows(name, labels), list(range(len(labels)))
