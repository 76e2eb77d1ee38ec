"""The standard streams. All that the commands print goes through here, so that a user's text stays text."""

import io
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from ruleslawyer.explain.words import printable


class OutputLost(Exception):
    """Standard output takes no more."""

    def __init__(self, error: OSError) -> None:
        super().__init__(f"Cannot write the output: {error.strerror or error}.")
        self.reader_left = isinstance(error, BrokenPipeError)


def prepare() -> None:
    """A closed stream counts as the null device, and what the console cannot show becomes an escape."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def show(text: str) -> None:
    with _output():
        print(printable(text))


def show_json(data: object) -> None:
    with _output():
        print(json.dumps(data, indent=1))


def flush() -> None:
    with _output():
        sys.stdout.flush()


def tell(text: str) -> None:
    """Progress and errors. The work goes on if nobody hears them."""
    try:
        print(printable(text), file=sys.stderr, flush=True)
    except OSError:
        _discard(sys.stderr)


def read(prompt: str) -> str:
    """Raises `EOFError` once nothing more can be read."""
    flush()
    try:
        text = input(printable(prompt)).strip()
    except OSError:
        raise EOFError from None
    if not sys.stdin.isatty():
        show(text)  # so that a transcript reads like the screen
    return text


@contextmanager
def _output() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        _discard(sys.stdout)
        raise OutputLost(error) from None


def _discard(stream: TextIO) -> None:
    """Or Python would try again as it exits, and change the exit status."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
