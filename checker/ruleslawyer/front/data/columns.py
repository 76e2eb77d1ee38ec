"""Typing the columns of a data file."""

from collections.abc import Callable, Collection, Container, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from ruleslawyer.errors import Span, did_you_mean, refusal
from ruleslawyer.front.data.cells import (
    THOUSANDS,
    is_blank,
    is_numeric,
    members_of,
    name_of,
    scalar,
    spelt_as_name,
    text_of,
    truth_of,
)
from ruleslawyer.front.data.layout import Column, Layout
from ruleslawyer.front.data.rows import Frame, Row
from ruleslawyer.front.expressions import Typer
from ruleslawyer.front.names import Names, Table
from ruleslawyer.front.parser import Syntax
from ruleslawyer.front.scope import Scope
from ruleslawyer.model import code as c
from ruleslawyer.model.spelling import Spellings, gist
from ruleslawyer.model.types import BOOL, NOTHING, NUMBER, TRUTH, Sort, Type, Value, set_union, type_of

Key = tuple[int, ...]
_NUMBERS = Type(NUMBER, range(-(10**18), 10**18), optional=True, name="number")


@dataclass(frozen=True)
class _Cell:
    row: Row
    place: int
    value: Any


_Cells = dict[Key, list[_Cell]]


class Columns:
    """The columns of one table. Each is typed when it is used, so a column of remarks is no error."""

    def __init__(self, names: Names, type_: Type, frame: Frame, keys: Sequence[int]) -> None:
        self.names, self.type, self.frame = names, type_, frame
        self.rows = dict(zip(keys, frame.rows, strict=True))
        self._waiting: set[Syntax] = set()

    def all(self, layout: Layout, roles: Collection[str]) -> dict[str, Callable[[], Table]]:
        """`roles` are the lines of the layout that the caller has read."""
        titled = {title: cache(partial(self._titled, title)) for title in self.frame.titles if title}
        spelt = [spelt_as_name(title) for title in titled]
        columns: dict[str, Callable[[], Table]] = {
            name: column if spelt.count(name) == 1 else partial(self._titled, name)
            for name, column in zip(spelt, titled.values(), strict=True)
        }
        columns |= titled
        for name, column in layout.columns.items():
            if name not in roles:
                columns[name] = cache(partial(self._declared, column))
                self.names.declared_columns.append(columns[name])
        return columns

    def _titled(self, title: str) -> Table:
        place = self.frame.find(title)
        assert place is not None
        name = spelt_as_name(title)
        is_shared = sum(spelt_as_name(other) == name for other in self.frame.titles) > 1
        return self._table(title if is_shared else name, (), self._cells([place]), None, False, None)

    def _cells(self, places: Sequence[int]) -> _Cells:
        return {(key,): [self._cell(row, place) for place in places] for key, row in self.rows.items()}

    def _cell(self, row: Row, place: int) -> _Cell:
        return _Cell(row, place, self.frame.cell(row, place))

    def _declared(self, column: Column) -> Table:
        name, node, typer = column.name.text, column.type, Typer(Scope(self.names))
        if column.name in self._waiting:
            raise refusal(column.name.span, f"`{name}` reaches itself.", "Break the circle.")
        self._waiting.add(column.name)
        try:
            is_set = node is not None and node.kind == "set" and len(node.parts) == 1
            node = node.parts[0] if node and is_set else node
            indices = (typer.type(column.index).required,) if column.index else ()
            cells = self._spread(column, *indices) if indices else self._cells(self.frame.places(column))
            is_set |= any(len(own) > 1 for own in cells.values())
            return self._table(name, indices, cells, node, is_set, column.default)
        finally:
            self._waiting.remove(column.name)

    def _spread(self, column: Column, index: Type) -> _Cells:
        """One cell for each row and each member of the index."""
        first, frame = column.sources[0], self.frame
        self.names.meter.step(first.span, index.size * len(self.rows))
        places: list[int | None]
        if len(column.sources) == 1 and "*" in first.text:
            titles = [first.text.replace("*", index.label(member)) for member in index.members]
            places = [frame.find(title) for title in titles]
            if None in places and (not column.default or set(places) == {None}):
                frame.place(replace(first, text=titles[places.index(None)]))
            if first.text != "*" and (unread := set(frame.places(column)) - set(places)):
                title = frame.titles[min(unread)]
                self.names.remarks.append(
                    f"The column `{title}` is for no value of {index}, and is not read."
                )
        elif len(column.sources) == index.size:
            places = [frame.place(source) for source in column.sources]
        elif len(column.sources) == 1:
            return self._spread_list(frame.place(first), index)
        else:
            mend = 'List one for each of its values, or write a pattern such as "cost *".'
            raise refusal(first.span, f"{index} needs {index.size} columns.", mend)
        return {
            (key, member): [] if place is None else [self._cell(row, place)]
            for key, row in self.rows.items()
            for member, place in zip(index.members, places, strict=True)
        }

    def _spread_list(self, place: int, index: Type) -> _Cells:
        cells: _Cells = {}
        for key, row in self.rows.items():
            if len(items := members_of(self.frame.cell(row, place))) != index.size:
                mend = 'For an object or several columns, write a pattern such as "cost *".'
                raise self.frame.fault(row, place, f"a list of {index.size} is needed, for {index}.", mend)
            cells |= {(key, m): [_Cell(row, place, x)] for m, x in zip(index.members, items, strict=True)}
        return cells

    def _table(
        self,
        name: str,
        indices: tuple[Type, ...],
        cells: _Cells,
        declared: Syntax | None,
        is_set: bool,
        default: Syntax | None,
    ) -> Table:
        self.names.meter.step(Span(self.frame.file), 4 * len(cells))
        every = [cell for own in cells.values() for cell in own]
        is_set |= any(isinstance(cell.value, list) for cell in every)
        wanted = self._wanted(name, declared, _items(every, is_set, ()))
        spelt, blank = Spellings(wanted.sort.labels), False if wanted.sort == TRUTH else None
        if default:
            blank, wanted = self._default(default, wanted, is_set)
        entries: dict[Key, c.Constant] = {}
        seen: list[Value] = []
        for key, own in cells.items():
            values = [self._value(item, wanted, spelt) for item in _items(own, is_set, spelt)]
            if not (values or is_set or default or wanted.holds(blank)):
                mend = f"Fill it in, allow it with `{wanted}?`, or add `else` and a value."
                raise self.frame.fault(own[0].row, own[0].place, "the cell is empty.", mend)
            entries[key] = set_union((), values) if is_set else values[0] if values else blank
            seen += values if values or is_set else [blank]
        type_ = type_of(wanted.sort, seen, is_set)
        return Table((self.type, *indices), type_, entries)

    def _wanted(self, name: str, declared: Syntax | None, items: list[_Cell]) -> Type:
        if declared is None:
            return self._inferred(name, items)
        if declared.written == "text" and not self.names.kind("text"):
            return self._text(name, items)
        if declared.written == "number" and not self.names.kind("number"):
            return _NUMBERS
        return Typer(Scope(self.names)).type(declared)

    def _default(self, node: Syntax, wanted: Type, is_set: bool) -> tuple[Any, Type]:
        """Also the type, which only the default tells if every cell is empty."""
        typer = Typer(Scope(self.names))
        expr = typer.fixed(node, typer.check(node, typer.expr(node, wanted.sort), wanted.sort))
        if is_set or not isinstance(expr, c.Const) or isinstance(expr.value, tuple):
            raise refusal(node.span, "`else` gives one fixed value, for a column that holds no lists.")
        if wanted.members and not wanted.holds(expr.value):
            raise refusal(node.span, f"This is no value of {wanted}.", "Mend the value, or widen the type.")
        return expr.value, expr.type if wanted.sort == NOTHING else wanted

    def _inferred(self, name: str, items: list[_Cell]) -> Type:
        """What most cells are. The others are then refused as slips."""
        if not items:
            return Type(NOTHING, (), optional=True)
        if all(isinstance(scalar(item.value), bool) for item in items):
            return BOOL
        if all(is_numeric(item.value) for item in items):
            return _NUMBERS
        texts = {name_of(item.value) for item in items}

        def fit(sort: Sort) -> tuple[int, int, bool]:
            spelt = Spellings(sort.labels)
            self.names.meter.step(Span(self.frame.file), len(texts) + len(sort.labels))
            return sum(text in spelt for text in texts), len(texts & set(sort.labels)), sort == self.type.sort

        best = max(self.names.named_sorts(), key=fit, default=NOTHING)
        if 2 * fit(best)[0] > len(texts):
            return _whole(best)
        if any(is_numeric(item.value) for item in items):
            return _NUMBERS
        if 2 * sum(isinstance(scalar(item.value), bool) for item in items) > len(items):
            return BOOL
        return self._text(name, items)

    def _text(self, name: str, items: list[_Cell]) -> Type:
        labels: dict[str, str] = {}
        for item in items:
            text = name_of(item.value)
            if (other := labels.setdefault(gist(text), text)) != text and len(text) > 1:
                cause = f"`{text}` is spelt `{other}` further up."
                raise self.frame.fault(item.row, item.place, cause, "Spell them alike, or declare an enum.")
        return _whole(Sort(f"{self.type.name}.{name}", tuple(dict.fromkeys(name_of(x.value) for x in items))))

    def _value(self, item: _Cell, wanted: Type, spelt: Spellings) -> int:
        text = name_of(item.value)
        value: Value = None
        if isinstance(item.value, list | dict):
            raise self.frame.fault(item.row, item.place, "this is nested data.", "Use one of its parts.")
        if wanted.sort == TRUTH:
            value = truth_of(item.value)
        elif wanted.sort != NUMBER:
            value = spelt.place(text)
        elif type(scalar(item.value)) is int:
            value = scalar(item.value)
        if value is None or not wanted.holds(value):
            mend = "Mend the cell, or give the column a type below the table's line, as in `face: text`."
            if THOUSANDS.fullmatch(text):
                mend = "Write it without a thousands sign. For a list, give the column the type `{number}`."
            cause = f"`{text_of(item.value)[:60]}` is not {_one_of(wanted)}."
            raise self.frame.fault(item.row, item.place, cause, did_you_mean(text, wanted.sort.labels, mend))
        return value


def _whole(sort: Sort) -> Type:
    return Type(sort, range(len(sort.labels)), optional=True, name=sort.name)


def _items(cells: list[_Cell], is_set: bool, known: Container[str]) -> list[_Cell]:
    """What is left when lists are taken apart and blanks are dropped."""
    if is_set:
        cells = [replace(cell, value=member) for cell in cells for member in members_of(cell.value, known)]
    return [cell for cell in cells if not is_blank(cell.value) or cell.value in known]


def _one_of(type_: Type) -> str:
    if type_.sort == TRUTH:
        return "true or false"
    return "a whole number" if type_ is _NUMBERS else f"a value of {type_.required}"
