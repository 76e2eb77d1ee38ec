"""What a file that lists spaces by `id` holds, whichever its format."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruleslawyer.errors import Span, did_you_mean, refusal

OWN_COLUMNS = {name: name for name in ("id", "neighbours", "x", "y", "q", "r")} | {"neighbors": "neighbours"}
NESTED = "(nested data)"


class OtherForm(Exception):
    """The file is no list of spaces with a number or one word for an `id`."""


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


def is_id(cell: Any) -> bool:
    return type(cell) is int or isinstance(cell, str) and cell.isidentifier()


def require_plain_ids(ids: list[Any]) -> None:
    """A stray word among numbers is a slip, and no sign of another form."""
    has_long_names = any(isinstance(one, str | list) and not is_id(one) for one in ids)
    if has_long_names and 2 * sum(type(one) is int for one in ids) < len(ids):
        raise OtherForm


def listed(cell: Any) -> list[Any]:
    if cell is None:
        return []
    return cell if isinstance(cell, list) else [cell]
