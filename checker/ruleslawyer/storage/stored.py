"""Reading back JSON that ruleslawyer wrote, and that a user has kept and may have edited."""

import json
from pathlib import Path
from typing import Any

from ruleslawyer.errors import Span, refusal
from ruleslawyer.results import FORMAT
from ruleslawyer.storage.files import failure


def read_json(path: Path, what: str, shape: dict[str, Any]) -> dict[str, Any]:
    """The file's object, which must have the present format and fit `shape`: see `_misfit`."""
    try:
        data = json.loads(path.read_bytes())
    except json.JSONDecodeError as error:
        raise refusal(Span(str(path), error.lineno, error.colno), f"This is not JSON: {error.msg}.") from None
    except (OSError, ValueError, RecursionError) as error:
        raise failure(path, "read", error) from None
    if isinstance(data, dict) and type(version := data.get("format")) is int and version != FORMAT:
        message = f"This file has format {version}, and this version of ruleslawyer reads format {FORMAT}."
        raise refusal(Span(str(path)), message, "Use the version that wrote it.")
    if place := _misfit(data, {"format": int, **shape}, "$"):
        raise refusal(Span(str(path)), f"This is not {what}: `{place}` is missing or of the wrong kind.")
    return dict(data)


def _misfit(data: Any, shape: Any, place: str) -> str:
    """A shape is a type, `[shape]`, `{key: shape}`, or `{str: shape}` for any keys."""
    wanted: Any = shape if isinstance(shape, type) else type(shape)
    if not isinstance(data, wanted):
        return place
    parts: list[tuple[Any, Any, str]] = []
    if isinstance(shape, list):
        parts = [(item, shape[0], f"{place}[{n}]") for n, item in enumerate(data)]
    elif isinstance(shape, dict):
        shapes = dict.fromkeys(data, shape[str]) if str in shape else shape
        parts = [(data.get(key), inner, f"{place}.{key}") for key, inner in shapes.items()]
    return next(filter(None, (_misfit(*part) for part in parts)), "")
