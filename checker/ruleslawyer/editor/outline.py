"""A file's headings, with the declarations under each."""

from dataclasses import dataclass, field

from ruleslawyer.editor.documents import Document, Place
from ruleslawyer.editor.mentions import HEADINGS, mentions


@dataclass
class Entry:
    name: str
    kind: str
    place: Place
    last_line: int
    inner: list["Entry"] = field(default_factory=list)


def outline(document: Document) -> list[Entry]:
    named = [x for x in mentions(document).definitions if x.kind not in ("local", "value")]
    entries = [Entry(x.symbol.name, x.kind, x.place, x.node.end[0]) for x in named]
    heading = None
    for node in document.declarations:
        if node.kind in HEADINGS:
            title = node.parts[0].text.strip() or node.kind
            entries.append(heading := Entry(title, node.kind, document.rest_of(node.start[0]), node.end[0]))
        elif heading:
            heading.last_line = node.end[0]
    top: list[Entry] = []
    above: list[Entry] = []
    for entry in sorted(entries, key=lambda entry: entry.place):
        while above and above[-1].last_line < entry.place.line:
            above.pop()
        (above[-1].inner if above else top).append(entry)
        above.append(entry)
    return top
