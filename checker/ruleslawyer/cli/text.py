"""`ruleslawyer text`"""

import argparse
from collections.abc import Iterator

from ruleslawyer.cli.console import show, tell
from ruleslawyer.cli.options import Commands
from ruleslawyer.rulebook.text import Rulebook, cited_pages


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser("text", help="show a rulebook with the line numbers that links refer to")
    parser.add_argument("source", metavar="RULEBOOK", help="a PDF, a Word file or plain text")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    book = read_source(options.source)
    show("\n".join(_numbered(book)))
    if book.margins:
        tell(f"Left out as running headers and footers: {' | '.join(book.margins)}")
    return 0


def read_source(path: str) -> Rulebook:
    """The rulebook, with a warning of whatever in it could not be read."""
    book = Rulebook.read(path)
    for note in book.notes:
        tell(note)
    return book


def _numbered(book: Rulebook) -> Iterator[str]:
    page: tuple[int, ...] = ()
    for number, line in enumerate(book.lines, 1):
        if (here := book.pages(((number, number),))[:1]) != page:
            yield f"--- {cited_pages(here)} ---"
            page = here
        sign = "# " if number in book.headings else ""
        yield f"{number:>{len(str(len(book.lines)))}}  {sign}{line}".rstrip()
