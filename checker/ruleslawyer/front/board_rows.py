"""What a board file holds, whichever its format."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruleslawyer.errors import Span, did_you_mean, refusal

OWN_COLUMNS = {name: name for name in ("id", "neighbours", "x", "y", "q", "r")} | {"neighbors": "neighbours"}
THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}([.,][0-9]{3})+")
NESTED = "(nested data)"
_NUMBER = re.compile(r"[-+]?[0-9]{0,18}\.?[0-9]{1,20}([eE][-+]?[0-9]{1,2})?")


@dataclass(frozen=True)
class BoardRow:
    """One space: its columns as numbers, truth values, names, lists of those, or None."""

    span: Span
    cells: dict[str, Any]
    unnamed: Mapping[str, list[Any]] = field(default_factory=dict)  # by the named column to their left


@dataclass(frozen=True)
class Sheet:
    rows: list[BoardRow]
    remarks: tuple[str, ...] = ()
    extras: Mapping[str, Span] = field(default_factory=dict)  # keys beside `spaces` that may hold links


def remark(span: Span, text: str) -> str:
    return f"{Path(span.file).name}:{span.line}: {text}"


def title_of(written: str) -> str:
    return OWN_COLUMNS.get(written.strip().lower(), written.strip())


def titles_of(written: Iterable[str], span: Span) -> list[str]:
    titles = list(map(title_of, written))
    for title, count in Counter(filter(None, titles)).items():
        if count > 1:
            raise refusal(span, f"`{title}` is given twice.", "Remove or rename one.")
        if "neighbours" not in titles and title[0] in "nN" and did_you_mean(title, ["neighbours"]):
            raise refusal(span, f"There is a `{title}`, but no `neighbours`.", "Write `neighbours`.")
    return titles


def suggests_links(title: str) -> bool:
    stems = "neig|nbr|adj|link|connect|edge|exit|border|route|road|path|nachbar|voisin|vecin"
    return re.search(rf"(?<![a-z])({stems})", title.lower()) is not None


def number(text: str) -> int | float | str:
    """A spreadsheet may write 3 as 3.0."""
    if not _NUMBER.fullmatch(text):
        return text
    if text.lstrip("+-").isdigit():
        return int(text)
    return int(value) if (value := float(text)).is_integer() else value


def is_id(cell: Any) -> bool:
    return type(cell) is int or isinstance(cell, str) and cell.isidentifier()


def listed(cell: Any) -> list[Any]:
    if cell is None:
        return []
    return cell if isinstance(cell, list) else [cell]
