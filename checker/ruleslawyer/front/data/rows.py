"""What a data file holds, whichever its format: rows of cells under titles."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruleslawyer import limits
from ruleslawyer.errors import RulesError, Span, did_you_mean, refusal
from ruleslawyer.front.data.cells import name_of, title_gist
from ruleslawyer.front.data.layout import Column
from ruleslawyer.front.parser import Syntax


@dataclass(frozen=True)
class Unreadable:
    """A cell that is refused only if its column is used."""

    cause: str
    mend: str


@dataclass(frozen=True)
class Row:
    """Each cell is None, a truth value, a number, text, a list, a dict or `Unreadable`."""

    span: Span
    where: str  # such as "Row 3"
    cells: Sequence[Any]
    number: int = 0  # by which `header` and `rows` speak of it

    def __getitem__(self, place: int) -> Any:
        return self.cells[place] if place < len(self.cells) else None

    @property
    def filled(self) -> list[Any]:
        return [cell for cell in self.cells if cell is not None]

    def remark(self, text: str) -> str:
        return f"{Path(self.span.file).name}: {self.where} {text}"


@dataclass(frozen=True)
class Frame:
    """Rows under titles. A column without a title has an empty one."""

    file: str
    titles: list[str]
    rows: list[Row]
    header: Row | None = None
    remarks: list[str] = field(default_factory=list)
    spaces_key: str = ""  # the key beside a JSON file's links under which it lists the spaces

    def find(self, *titles: str) -> int | None:
        """The place of the first of these columns that there is."""
        named = [(place, own) for place, own in enumerate(self.titles) if own]
        for title in titles:
            places = [place for place, own in named if own == title]
            places = places or [place for place, own in named if title_gist(own) == title_gist(title)]
            if len(places) > 1:
                span = self.header.span if self.header else Span(self.file)
                mend = f"Rename one, or give the column by its number: {places[0] + 1} or {places[1] + 1}."
                raise refusal(span, f"The column `{title}` is given twice.", mend)
            if places:
                return places[0]
        return None

    def place(self, source: Syntax) -> int:
        """Of the column that the rules give by its title or its number."""
        name = Path(self.file).name
        if source.kind == "NUMBER":
            if not 1 <= int(source.text) <= len(self.titles):
                mend = f"Its columns are numbered from 1 to {len(self.titles)}."
                raise refusal(source.span, f"{name} has no column {source.text}.", mend)
            return int(source.text) - 1
        if (place := self.find(source.text)) is None:
            known = list(filter(None, self.titles))
            mend = f"Its columns are: {', '.join(known[:20])}." if known else "Give the column by its number."
            message = f"{name} has no column `{source.text}`."
            raise refusal(source.span, message, did_you_mean(source.text, known, mend))
        return place

    def places(self, column: Column) -> list[int]:
        """A `*` in a title stands for any text."""
        places = []
        for source in column.sources:
            start, star, end = source.text.casefold().partition("*")
            titles = enumerate(title.casefold() for title in self.titles)
            matches = [n for n, title in titles if title and title.startswith(start) and title.endswith(end)]
            is_pattern = star and matches and source.text not in self.titles
            places += matches if is_pattern else [self.place(source)]
        return places

    def only_place(self, column: Column) -> int:
        if len(places := self.places(column)) != 1:
            raise refusal(column.name.span, f"`{column.name.text}` takes one column.", "Give only one.")
        return places[0]

    def fault(self, row: Row, place: int, cause: str, mend: str = "") -> RulesError:
        title = self.titles[place] if place < len(self.titles) else ""
        return refusal(row.span, f"{row.where}, column {f'`{title}`' if title else place + 1}: {cause}", mend)

    def cell(self, row: Row, place: int) -> Any:
        if isinstance(cell := row[place], Unreadable):
            raise self.fault(row, place, cell.cause, cell.mend)
        return cell

    def name(self, row: Row, place: int) -> str:
        """A cell that names something."""
        cell = self.cell(row, place)
        if cell is None or cell == "none" or isinstance(cell, list | dict):
            raise self.fault(row, place, "one name is needed here.", "Fill it in, or remove the row.")
        if len(name := name_of(cell)) > limits.NAME_LENGTH:
            raise self.fault(row, place, f"this name is past the limit of {limits.NAME_LENGTH} characters.")
        return name
