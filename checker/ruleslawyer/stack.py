"""Room to recurse through a game at the limits, lent for the length of a call."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from ruleslawyer import limits

_lock = Lock()
_found: list[int] = []  # the limit as each call still under way found it; the first is the caller's own


@contextmanager
def deep_stack() -> Iterator[None]:
    """Also a decorator. All threads share the limit, so the last call to leave puts it back."""
    with _lock:
        _found.append(sys.getrecursionlimit())
        sys.setrecursionlimit(max(limits.STACK, _found[-1]))
    try:
        yield
    finally:
        with _lock:
            sys.setrecursionlimit(_found.pop())
