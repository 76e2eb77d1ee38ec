"""`ruleslawyer lsp`"""

import argparse

from ruleslawyer.cli.options import Commands


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser("lsp", help="serve an editor, over standard input and output")
    parser.add_argument("--stdio", action="store_true", help="changes nothing; some editors always pass it")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from ruleslawyer.editor.server import serve  # pygls is slow to load, and `--help` imports this module

    serve()
    return 0
