"""Text that an editor holds, which stands in for the `.rules` files on disk for the length of a call."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_texts: ContextVar[Mapping[Path, str]] = ContextVar("unsaved")


@contextmanager
def standing_in(texts: Mapping[Path, str]) -> Iterator[None]:
    """`texts` go by real paths, and are as `read_text` would give them. Other threads see the disk."""
    token = _texts.set(texts)
    try:
        yield
    finally:
        _texts.reset(token)


def unsaved(path: Path) -> str | None:
    texts = _texts.get(None)
    return texts.get(Path(os.path.realpath(path))) if texts and "\0" not in str(path) else None
