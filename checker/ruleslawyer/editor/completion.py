"""The words that may be typed at a place. The editor narrows them down."""

import re
from collections.abc import Iterator

from ruleslawyer.editor.documents import KEYWORDS, Document
from ruleslawyer.editor.hover import declared
from ruleslawyer.editor.index import Index
from ruleslawyer.front import functions
from ruleslawyer.front.cards.reads import FUNCTIONS
from ruleslawyer.front.values import as_written

BUILT_IN = (*functions.NAMES, *FUNCTIONS, "wins", "won", "lost", "bool", "setup")


def completions(index: Index, document: Document, line: int, column: int) -> Iterator[tuple[str, str, str]]:
    """Each word, with its kind and the line that declares it."""
    lines = document.lines[:line]
    typed = re.sub(r'["“„](?:[^"“”\\]|\\.)*+["“”]', "", lines[-1][: column - 1])
    if re.search('[#"“„]', typed):
        return
    owner = re.search(r"(\w+)\.\w*$", typed)
    # A blank line that is indented carries on the block above it.
    above = max((n for n, text in enumerate(lines, 1) if text.strip()), default=0) if typed else line
    for symbol, definitions in index.definitions.items():
        first = definitions[0]
        if owner:
            is_parameter = first.node.kind == "parameter"
            fits = symbol.owner == owner[1] and (symbol.space == "member" or is_parameter)
        elif symbol.space == "local":
            own = (x for x in definitions if x.place.path == document.path)
            fits = any(x.place.line <= line and above <= x.last_line for x in own)
        else:
            fits = symbol.space == "global" or first.kind == "value"
        if fits:
            yield as_written(symbol.name), first.kind, declared(first)
    if not owner:
        yield from ((word, "def", "built in") for word in BUILT_IN)
        yield from ((word, "keyword", "") for word in sorted(KEYWORDS))
