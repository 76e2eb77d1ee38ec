"""Rows from JSON: a list of objects, of lists or of names, or an object that is keyed by name."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ruleslawyer import limits
from ruleslawyer.errors import Span, did_you_mean, refusal
from ruleslawyer.front.data.cells import is_plural, suggests_links, tidy
from ruleslawyer.front.data.json_values import JsonObject, parse_json, straightened
from ruleslawyer.front.data.layout import Layout
from ruleslawyer.front.data.rows import Frame, Row
from ruleslawyer.front.text import plain

_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"(\s*:)?')
_SPACES = ("nodes", "spaces", "vertices")


class _Key(str):
    """A key, which knows where it stands."""

    span: Span


def from_json(file: str, text: str, layout: Layout, name: str, is_board: bool) -> Frame | list[Row]:
    """A list of lists is left as rows, among which the header is still to be found."""
    text = straightened(text)
    whole = data = _plain(file, parse_json(file, text), _key_spans(file, text), 0)
    for key in layout.words("under"):
        keys = list(data) if isinstance(data, dict) else []
        if key not in keys:
            mend = did_you_mean(key, keys, f"The keys there are: {', '.join(keys[:20]) or 'none'}.")
            raise refusal(layout.settings["under"].span, f"There is no key `{key}`.", mend)
        data = data[key]
    if "under" not in layout.settings:
        data = _unwrapped(file, data, name, is_board)
    if not isinstance(data, list | dict):
        raise refusal(Span(file), "There are no rows here.", "Give a list, or an object keyed by name.")
    if isinstance(data, list) and data and all(isinstance(entry, list) for entry in data):
        rows = (Row(Span(file), f"Entry {n}", entry, n) for n, entry in enumerate(data, 1))
        return [row for row in rows if row.filled]
    frame = frame_of(file, list(_entries(file, data, is_board)))
    beside = whole.items() if isinstance(whole, dict) and whole is not data else ()
    listed = (key for key, value in beside if value is not data and isinstance(value, list | dict))
    return replace(frame, spaces_key=next((k for k in listed if k in _SPACES or is_plural(k, name)), ""))


def _entries(
    file: str, data: list[Any] | dict[_Key, Any], is_board: bool
) -> Iterator[tuple[Row, dict[str, Any]]]:
    if isinstance(data, dict):
        for key, value in data.items():
            has_fields = isinstance(value, dict) and not (is_board and value.keys() <= data.keys())
            fields = dict(_fields(value)) if has_fields else {}  # or else they are its neighbours
            own = {"key": str(key), "value": value}
            yield Row(key.span, f"The entry `{key}`", ()), own | fields | {"key": str(key)}
        return
    for n, entry in enumerate(data, 1):
        if isinstance(entry, dict):
            span = next((key.span for key in entry), Span(file))
            yield Row(span, f"Entry {n}", ()), dict(_fields(entry))
        else:
            yield Row(Span(file), f"Entry {n}", ()), {"name": entry}


def _fields(entry: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in entry.items():
        yield f"{prefix}{key}", value
        if isinstance(value, dict) and not suggests_links(key):
            yield from _fields(value, f"{prefix}{key}.")


def frame_of(file: str, entries: list[tuple[Row, dict[str, Any]]]) -> Frame:
    """Each row with these cells, by their titles."""
    titles = list(dict.fromkeys(title for _, fields in entries for title in fields))
    if len(titles) * len(entries) > limits.CELLS:
        raise refusal(Span(file), f"This table is past the limit of {limits.CELLS:,} cells.")
    return Frame(file, titles, [replace(row, cells=list(map(fields.get, titles))) for row, fields in entries])


def _key_spans(file: str, text: str) -> Iterator[Span]:
    """In the order written. No string of sound JSON holds a line end."""
    line, counted = 1, 0
    for found in _STRING.finditer(text):
        if found[1]:
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            yield Span(file, line, 1)


def _plain(file: str, value: Any, spans: Iterator[Span], depth: int) -> Any:
    if depth > limits.NESTING:
        raise refusal(Span(file), "This file is past the limit on nesting.")
    if isinstance(value, JsonObject):
        pairs: dict[_Key, Any] = {}
        for written, member in value:
            key = _Key(_text(written) or "")
            key.span = next(spans)
            if key in pairs:
                raise refusal(key.span, f"The key `{key}` is given twice in one object.", "Remove one.")
            pairs[key] = _plain(file, member, spans, depth + 1)
        return pairs
    if isinstance(value, list):
        return [_plain(file, member, spans, depth + 1) for member in value]
    return _text(value) if isinstance(value, str) else value


def _text(written: str) -> str | None:
    """An escape may spell half a character, or an accent in either form."""
    return tidy(plain(written.encode("utf-8", "replace").decode()))


def _unwrapped(file: str, data: Any, name: str, is_board: bool) -> Any:
    """The rows, where they stand under a key beside a title, a version or other lists."""
    if not isinstance(data, dict):
        return data
    inner = {key: value for key, value in data.items() if value and isinstance(value, list | dict)}
    lists = [key for key, value in inner.items() if _holds_rows(value)]
    picked = [key for key, value in inner.items() if is_plural(key, name) and (key in lists or key != name)]
    if is_board:
        picked = [key for key in lists if suggests_links(key) and key.isalpha()] or picked
    if len(picked) == 1 and not _is_keyed_alike(data):
        return inner[picked[0]]
    if len(inner) == 1 and lists:
        return inner[lists[0]]
    is_keyed = is_board or all(isinstance(value, dict) for value in data.values())
    if lists and not is_keyed:
        mend = f'Say which, as in `under "{lists[0]}"`. The keys are: {", ".join(list(inner)[:20])}.'
        raise refusal(Span(file), "Several keys of this file may hold the rows.", mend)
    return data


def _is_keyed_alike(data: dict[str, Any]) -> bool:
    """Whether these are rows or spaces by name, of which one may happen to be called `Road` or `Cards`."""
    if all(isinstance(value, dict) and not _holds_rows(value) for value in data.values()):
        return len(data) > 1
    members = (member for value in data.values() if isinstance(value, list | dict) for member in value)
    fields = (x for member in members for x in (member.values() if isinstance(member, dict) else [member]))
    return len({x for x in fields if isinstance(x, str) and x in data}) > len(data) // 2


def _holds_rows(value: list[Any] | dict[str, Any]) -> bool:
    return all(isinstance(x, list | dict) for x in (value.values() if isinstance(value, dict) else value))
