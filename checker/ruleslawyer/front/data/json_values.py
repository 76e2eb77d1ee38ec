"""Parsing JSON so that a key that is given twice still shows."""

import json
from typing import Any

from ruleslawyer.errors import Span, refusal
from ruleslawyer.front.data.cells import number

_STRAIGHT_QUOTES = str.maketrans(dict.fromkeys("“”„", '"'))


class JsonObject(tuple[tuple[str, Any], ...]):
    """An object's pairs."""


def is_json(name: str, text: str) -> bool:
    return name.lower().endswith(".json") or text.lstrip().startswith(("{", "["))


def straightened(text: str) -> str:
    return text if '"' in text else text.translate(_STRAIGHT_QUOTES)


def parse_json(file: str, text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=JsonObject, parse_int=number, parse_float=number)
    except json.JSONDecodeError as error:
        span = Span(file, error.lineno, error.colno, text.split("\n")[error.lineno - 1])
        mend = "Check commas and brackets, and use straight double quotes."
        raise refusal(span, f"This is not JSON: {error.msg}.", mend) from None
    except RecursionError:
        raise refusal(Span(file), "This file is past the limit on nesting.") from None
