"""The block under a `table` or a `board`, which says how its file is laid out."""

from dataclasses import dataclass, field

from ruleslawyer.errors import did_you_mean, refusal
from ruleslawyer.front.parser import Syntax, parts_of

# For each setting: the kinds of word that follow it, and an example.
_SETTINGS = {
    "sheet": ("STRING", 'sheet "Cards"'),
    "under": ("STRING", 'under "cards"'),
    "separator": ("STRING", 'separator ";"'),
    "header": ("NUMBER", "header 3"),
    "no header": ("", "no header"),
    "rows": ("NUMBER NUMBER", "rows 4..40"),
    "only": ("STRING sources", 'only "Set" = "Base", "Promo"'),
    "one way": ("", "one way"),
    "y upwards": ("", "y upwards"),
    "spaces": ("STRING", 'spaces "cities.csv"'),
}
_FOR_BOARDS = ("one way", "y upwards", "spaces")


@dataclass(frozen=True)
class Column:
    """`name[index]: type = sources else default`. Each source is a title or a place, counted from 1."""

    name: Syntax
    index: Syntax | None
    type: Syntax | None
    sources: list[Syntax]
    default: Syntax | None


@dataclass(frozen=True)
class Layout:
    settings: dict[str, Syntax] = field(default_factory=dict)
    columns: dict[str, Column] = field(default_factory=dict)
    filters: list[Syntax] = field(default_factory=list)  # each `only`
    is_swapped: bool = False  # the file is not the one that this was written for, and may have another format

    def words(self, setting: str) -> list[str]:
        parts = parts_of(self.settings.get(setting))
        return [part.text for part in parts if part.kind in ("STRING", "NUMBER")]

    @property
    def sources(self) -> list[Syntax]:
        return [source for column in self.columns.values() for source in column.sources]


def layout_of(owner: Syntax, is_board: bool = False, is_swapped: bool = False) -> Layout:
    layout = Layout(is_swapped=is_swapped)
    for line in parts_of(owner.part("layout")):
        is_column = line.kind == "column"
        name = line.parts[0].text if is_column else _setting(line, is_board)
        name = "neighbours" if is_board and name == "neighbors" else name
        if name in (layout.columns if is_column else layout.settings):
            raise refusal(line.span, f"`{name}` is given twice.", "Remove one.")
        if is_column:
            layout.columns[name] = _column(*line.parts)
        elif name == "only":
            layout.filters.append(line)
        else:
            layout.settings[name] = line
    if {"header", "no header"} <= layout.settings.keys():
        raise refusal(layout.settings["header"].span, "There is `no header` too.", "Remove one.")
    return layout


def _column(
    name: Syntax, index: Syntax | None, type_: Syntax | None, sources: Syntax | None, default: Syntax | None
) -> Column:
    if sources and sources.kind == "no_source" and name.text != "name":
        raise refusal(name.span, "Only `name` can be `none`.", "Give a title in quotes, or a number.")
    return Column(name, index, type_, list(sources.parts) if sources else [name], default)


def _setting(line: Syntax, is_board: bool) -> str:
    name = " ".join(part.text for part in line.parts if part.kind == "NAME")
    known = [setting for setting in _SETTINGS if is_board or setting not in _FOR_BOARDS]
    if name not in known:
        mend = f'Write a column as `cost = "Cost"`, or one of: {", ".join(known)}.'
        raise refusal(line.span, f"`{name}` is no setting here.", did_you_mean(name, known, mend))
    wanted, example = _SETTINGS[name]
    given = [part.kind for part in line.without("NAME", *(["layout"] if name == "spaces" else []))]
    is_path = name == "under" and set(given) == {"STRING"}
    if given != wanted.split() and not is_path:
        raise refusal(line.span, f"`{name}` is not written like this.", f"Write `{example}`.")
    return name
