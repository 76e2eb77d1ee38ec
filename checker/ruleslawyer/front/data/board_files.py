"""Reading a list of spaces by `id`, from JSON or CSV."""

import re
from pathlib import Path
from typing import Any

from ruleslawyer import limits
from ruleslawyer.errors import Span, refusal
from ruleslawyer.front.data.board_csv import from_csv
from ruleslawyer.front.data.board_rows import NESTED, BoardRow, OtherForm, Sheet, require_plain_ids, titles_of
from ruleslawyer.front.data.cells import THOUSANDS, number, suggests_links
from ruleslawyer.front.data.json_values import JsonObject, is_json, parse_json, straightened
from ruleslawyer.front.text import read_text


def read_sheet(path: Path, asked_at: Span) -> Sheet:
    """No more rows than one past the limit on spaces."""
    text = read_text(path, asked_at)
    return (_from_json if is_json(path.name, text) else from_csv)(str(path), text)


def _from_json(file: str, text: str) -> Sheet:
    data = parse_json(file, text := straightened(text))

    def places(key: str) -> list[int]:
        return [found.start() for found in re.finditer(rf'"{re.escape(key)}"\s*:', text, re.IGNORECASE)]

    def at(offset: int) -> Span:
        return Span(file, text.count("\n", 0, offset) + 1, 1)

    pairs = data if isinstance(data, JsonObject) else [("spaces", data)]
    spaces, *again = [value for key, value in pairs if key.lower() == "spaces"] or [None]
    if again:
        raise refusal(at(max(places("spaces"), default=0)), "`spaces` is given twice.", "Join the lists.")
    if not isinstance(spaces, list) or not all(isinstance(space, JsonObject) for space in spaces):
        raise OtherForm
    rows, ids = [], places("id")
    for place, space in enumerate(spaces[: limits.SPACES + 1]):
        span = at(ids[place] if len(ids) == len(spaces) else 0)
        titles = titles_of((key for key, _ in space), span)
        rows.append(
            BoardRow(span, {title: _flat(value) for title, (_, value) in zip(titles, space, strict=True)})
        )
    if rows and not any("id" in row.cells for row in rows):
        raise OtherForm
    require_plain_ids([row.cells.get("id") for row in rows])
    extras = [key for key, value in pairs if value is not spaces and _may_be_links(key, value)]
    extras = sorted(extras, key=suggests_links, reverse=True)[: limits.PROBLEMS]
    return Sheet(rows, extras={key: at(min(places(key), default=0)) for key in extras})


def _may_be_links(key: str, value: Any) -> bool:
    if not value or not isinstance(value, list | JsonObject):
        return False
    members = value if isinstance(value, list) else [member for _, member in value]
    return suggests_links(key) or all(isinstance(member, list | JsonObject) for member in members)


def _flat(value: Any, is_member: bool = False) -> Any:
    """What is nested deeper than a list of values is a remark, and fits in no table."""
    if isinstance(value, list) and not is_member:
        return [_flat(member, True) for member in value]
    if isinstance(value, str):
        return value if THOUSANDS.fullmatch(value) else number(value)  # some exports quote every value
    return NESTED if isinstance(value, list | JsonObject) else value
