"""Reading a board's spaces from JSON or CSV."""

import json
import re
from pathlib import Path
from typing import Any

from ruleslawyer import limits
from ruleslawyer.errors import Span, refusal
from ruleslawyer.front.board_csv import from_csv
from ruleslawyer.front.board_rows import NESTED, THOUSANDS, BoardRow, Sheet, number, suggests_links, titles_of
from ruleslawyer.front.text import read_text

_STRAIGHT_QUOTES = str.maketrans(dict.fromkeys("“”„", '"'))


def read_sheet(path: Path, asked_at: Span) -> Sheet:
    """No more rows than one past the limit on spaces."""
    text = read_text(path, asked_at)
    is_json = path.suffix.lower() == ".json" or text.lstrip().startswith(("{", "["))
    return (_from_json if is_json else from_csv)(str(path), text)


class _Object(tuple[tuple[str, Any], ...]):
    """An object's pairs, in which a key that is given twice still shows."""


def _from_json(file: str, text: str) -> Sheet:
    text = text if '"' in text else text.translate(_STRAIGHT_QUOTES)
    try:
        data = json.loads(text, object_pairs_hook=_Object, parse_int=number, parse_float=number)
    except json.JSONDecodeError as error:
        span = Span(file, error.lineno, error.colno, text.split("\n")[error.lineno - 1])
        mend = "Check commas and brackets, and use straight double quotes."
        raise refusal(span, f"This is not JSON: {error.msg}.", mend) from None
    except RecursionError:
        raise refusal(Span(file), "This file is past the limit on nesting.") from None

    def places(key: str) -> list[int]:
        return [found.start() for found in re.finditer(rf'"{re.escape(key)}"\s*:', text, re.IGNORECASE)]

    def at(offset: int) -> Span:
        return Span(file, text.count("\n", 0, offset) + 1, 1)

    pairs = data if isinstance(data, _Object) else [("spaces", data)]
    spaces, *again = [value for key, value in pairs if key.lower() == "spaces"] or [None]
    if again:
        raise refusal(at(max(places("spaces"), default=0)), "`spaces` is given twice.", "Join the lists.")
    if not isinstance(spaces, list) or not all(isinstance(space, _Object) for space in spaces):
        mend = 'Write {"spaces": [{"id": 1, ...}, ...]}.'
        raise refusal(at(0), "A board needs a list of spaces.", mend)
    rows, ids = [], places("id")
    for place, space in enumerate(spaces[: limits.SPACES + 1]):
        span = at(ids[place] if len(ids) == len(spaces) else 0)
        titles = titles_of((key for key, _ in space), span)
        rows.append(
            BoardRow(span, {title: _flat(value) for title, (_, value) in zip(titles, space, strict=True)})
        )
    extras = [key for key, value in pairs if value is not spaces and _may_be_links(key, value)]
    extras = sorted(extras, key=suggests_links, reverse=True)[: limits.PROBLEMS]
    return Sheet(rows, extras={key: at(min(places(key), default=0)) for key in extras})


def _may_be_links(key: str, value: Any) -> bool:
    if not value or not isinstance(value, list | _Object):
        return False
    members = value if isinstance(value, list) else [member for _, member in value]
    return suggests_links(key) or all(isinstance(member, list | _Object) for member in members)


def _flat(value: Any, is_member: bool = False) -> Any:
    """What is nested deeper than a list of values is a remark, and fits in no table."""
    if isinstance(value, list) and not is_member:
        return [_flat(member, True) for member in value]
    if isinstance(value, str):
        return value if THOUSANDS.fullmatch(value) else number(value)  # some exports quote every value
    return NESTED if isinstance(value, list | _Object) else value
