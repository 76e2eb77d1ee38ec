"""`ruleslawyer new`"""

import argparse
import os
import shlex
from pathlib import Path

from ruleslawyer.cli.console import show
from ruleslawyer.cli.options import Commands
from ruleslawyer.cli.text import read_source
from ruleslawyer.errors import Span, refusal
from ruleslawyer.rulebook.starter import starter
from ruleslawyer.storage import files


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser("new", help="write a starter file")
    parser.add_argument("file", metavar="FILE", help="the file to make; `.rules` is added if it is missing")
    parser.add_argument(
        "--source", metavar="FILE", help="a rulebook (PDF, Word or text) to take headings from"
    )
    parser.add_argument("--title", help="the game's title (default: from the file's name)")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    stem = options.file.removesuffix(".rules")
    if not os.path.basename(stem).strip(". "):
        raise refusal(Span("new"), "The file has no name.", "Give it one, as in `new my-game.rules`.")
    path = Path(f"{stem}.rules")
    book = None if options.source is None else read_source(options.source)
    title = options.title or path.stem.replace("_", " ").replace("-", " ").capitalize()
    files.create(path, starter(title, book))
    name = shlex.quote(str(path))
    then = f"coverage {name} --source {shlex.quote(book.name)}" if book else f"check {name}"
    show(f"Wrote {path}. Next: ruleslawyer {then}")
    return 0
