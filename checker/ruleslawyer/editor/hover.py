"""What a name means, in the card's words. It is plain text, so that nothing in them is taken for markup."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from ruleslawyer.editor.index import Index
from ruleslawyer.editor.mentions import Definition
from ruleslawyer.editor.project import is_built_in
from ruleslawyer.errors import RulesError
from ruleslawyer.explain.summaries import STALE
from ruleslawyer.front.parser import Syntax
from ruleslawyer.model.parts import Heading, Link
from ruleslawyer.rulebook.links import source_links
from ruleslawyer.rulebook.text import Rulebook, written

_SUFFIXES = (".txt", ".md", ".pdf", ".docx")
_QUOTED = 20  # lines


def hover(index: Index, definition: Definition, main: Path, source: str) -> str:
    return "\n\n".join(_paragraphs(index, definition, main, source))


def declared(definition: Definition) -> str:
    return definition.node.source.lines[definition.place.line - 1].strip()


def _paragraphs(index: Index, definition: Definition, main: Path, source: str) -> Iterator[str]:
    symbol, heading, says = definition.symbol, definition.heading, definition.says
    yield declared(definition)
    if symbol.space == "local":
        return
    if heading:
        yield f"{heading.kind.capitalize()}: {heading.parts[0].text}"
    if says:
        yield says.parts[0].text
    targets = ([symbol.name], [symbol.owner, symbol.name])
    phrases = [x for x in index.phrases if [part.text for part in x.parts[0].parts] in targets]
    if phrases and symbol.space in ("global", "member"):
        yield "Phrase: " + ", or else ".join(text.text for text in phrases[-1].parts[2:] if text)
    linked = next((node for node in (says, heading) if node and node.part("link")), None)
    if linked:
        # The rulebook of a legend is not that of the built-in rules which it imports.
        is_foreign = is_built_in(definition.place.path) and not is_built_in(main)
        yield _quoted(linked, None if is_foreign else _rulebook(main, source))


def _quoted(node: Syntax, book: Rulebook | None) -> str:
    *parts, mark = next(part for part in node.parts if part and part.kind == "link").parts
    stretches = tuple((int(a.text), int((b or a).text)) for a, b in (part.parts for part in parts))
    if not book or any(not 1 <= first <= last for first, last in stretches):
        return f"Rulebook, lines {written(stretches)}."
    heading = Heading(node.kind, "", node.span, Link(stretches, mark.text if mark else ""))
    [link] = source_links([heading], book)
    if not link.now:
        return STALE
    lines = book.quote(link.now)
    more = ["..."] if len(lines) > _QUOTED else []
    return "\n".join([f"{Path(book.name).name}, lines {written(link.now)}:", *lines[:_QUOTED], *more])


def _rulebook(main: Path, source: str) -> Rulebook | None:
    usual = [stem + suffix for stem in (main.stem, "rulebook") for suffix in _SUFFIXES]
    for path in (main.parent / name for name in ([source] if source else usual)):
        with suppress(OSError, ValueError, RulesError):
            if path.is_file():
                return _read(path, path.stat().st_mtime_ns)
    return None


@lru_cache(maxsize=4)
def _read(path: Path, _version: int) -> Rulebook:
    return Rulebook.read(path)
