"""The protocol's requests. Whatever reads a game runs in a thread, so the server always listens."""

import logging
from asyncio import to_thread
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from ruleslawyer.editor import rename as renaming
from ruleslawyer.editor.completion import completions
from ruleslawyer.editor.documents import Place
from ruleslawyer.editor.hover import hover
from ruleslawyer.editor.index import index_for
from ruleslawyer.editor.mentions import HEADINGS
from ruleslawyer.editor.outline import Entry, outline
from ruleslawyer.editor.project import Project
from ruleslawyer.editor.session import Session, path_of

# Names that the protocol has both for an outline's entries and for completions. The rest are variables.
_KINDS = {
    **dict.fromkeys(HEADINGS, "Module"),
    **dict.fromkeys(("enum", "reading", "type", "die"), "Enum"),
    **dict.fromkeys(("board", "table"), "Struct"),
    **dict.fromkeys(("const", "option", "unknown"), "Constant"),
    **dict.fromkeys(("def", "ruling", "ask"), "Function"),
    **dict.fromkeys(("action", "flow", "step"), "Method"),
    **dict.fromkeys(("rule", "erratum"), "Property"),
    **{"event": "Event", "value": "EnumMember", "column": "Field", "keyword": "Keyword"},
}
server = Session()


def serve() -> None:
    logging.getLogger("pygls").addHandler(logging.NullHandler())  # it logs each refusal with a traceback
    server.start_io()


@server.feature(lsp.INITIALIZE)
def initialize(params: lsp.InitializeParams) -> None:
    if isinstance(options := params.initialization_options, dict):
        server.source = str(options.get("source") or "")


@server.feature(lsp.SHUTDOWN)
async def shutdown(_: None) -> None:
    await server.stop_checks()


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
async def opened(params: lsp.DidOpenTextDocumentParams) -> None:
    await server.edited(path_of(params.text_document.uri))


@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
async def changed(params: lsp.DidChangeTextDocumentParams) -> None:
    await server.edited(path_of(params.text_document.uri))


@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
async def closed(params: lsp.DidCloseTextDocumentParams) -> None:
    await server.edited(path_of(params.text_document.uri))


@server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
async def saved(params: lsp.DidSaveTextDocumentParams) -> None:
    await server.saved(path_of(params.text_document.uri))


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
async def hovered(params: lsp.HoverParams) -> lsp.Hover | None:
    project = server.project()
    path, line, column = server.cursor(project, params.text_document.uri, params.position)
    index = await to_thread(index_for, project, path)
    if not (found := index.at(path, line, column)):
        return None
    place, symbols = found
    # An erratum may declare a name again, and the card's words stand with the first declaration.
    first = min(index.definitions[symbols[0]], key=lambda definition: definition.node.start[1])
    text = await to_thread(hover, index, first, project.mains(path)[0], server.source)
    return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, text), server.range(project, place))


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
async def definition(params: lsp.DefinitionParams) -> list[lsp.Location]:
    project = server.project()
    path, line, column = server.cursor(project, params.text_document.uri, params.position)
    index = await to_thread(index_for, project, path)
    found = index.at(path, line, column)
    places = [x.place for symbol in (found[1] if found else ()) for x in index.definitions[symbol]]
    parts = (project.imported(path, name) for at, name in project[path].imports if at.line == line)
    places += (Place(part, 1, 1, 1) for part in parts if project[part].raw)
    return [server.location(project, place) for place in places]


@server.feature(lsp.TEXT_DOCUMENT_REFERENCES)
async def references(params: lsp.ReferenceParams) -> list[lsp.Location]:
    project = server.project()
    path, line, column = server.cursor(project, params.text_document.uri, params.position)
    index = await to_thread(index_for, project, path)
    found = index.at(path, line, column)
    places: set[Place] = set()
    for symbol in found[1] if found else ():
        places.update(index.places(symbol))
        if not params.context.include_declaration:
            places.difference_update(x.place for x in index.definitions[symbol])
    return [server.location(project, place) for place in sorted(places)]


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except renaming.Refused as refused:
        raise JsonRpcException(str(refused), code=lsp.LSPErrorCodes.RequestFailed.value) from None


@server.feature(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
async def prepare_rename(params: lsp.PrepareRenameParams) -> lsp.Range:
    project = server.project()
    cursor = server.cursor(project, params.text_document.uri, params.position)
    with _refusing():
        place, _, _ = await to_thread(renaming.renamable, project, *cursor)
    return server.range(project, place)


@server.feature(lsp.TEXT_DOCUMENT_RENAME)
async def rename(params: lsp.RenameParams) -> lsp.WorkspaceEdit:
    project, new = server.project(), params.new_name.strip()
    cursor = server.cursor(project, params.text_document.uri, params.position)
    with _refusing():
        places = await to_thread(renaming.rename, project, *cursor, new)
        now = server.project()
        if any(now[place.path] != project[place.path] for place in places):
            raise renaming.Refused("The text has changed meanwhile. Try again.")
    changes = defaultdict(list)
    for place in places:
        changes[server.uri(place.path)].append(lsp.TextEdit(server.range(project, place), new))
    return lsp.WorkspaceEdit(changes=dict(changes))


@server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=["."]))
async def completion(params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    project = server.project()
    path, line, column = server.cursor(project, params.text_document.uri, params.position)
    index = await to_thread(index_for, project, path)
    items: dict[str, lsp.CompletionItem] = {}
    for word, kind, detail in completions(index, project[path], line, column):
        icon = lsp.CompletionItemKind[_KINDS.get(kind, "Variable")]
        items.setdefault(word, lsp.CompletionItem(word, kind=icon, detail=detail))
    return list(items.values())


@server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
async def symbols(params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
    project = server.project()
    entries = await to_thread(outline, project[path_of(params.text_document.uri)])
    return [_symbol(project, entry) for entry in entries]


def _symbol(project: Project, entry: Entry) -> lsp.DocumentSymbol:
    name = server.range(project, entry.place)
    last = server.range(project, project[entry.place.path].rest_of(entry.last_line))
    return lsp.DocumentSymbol(
        name=entry.name,
        detail=entry.kind,
        kind=lsp.SymbolKind[_KINDS.get(entry.kind, "Variable")],
        range=lsp.Range(lsp.Position(name.start.line, 0), last.end),
        selection_range=name,
        children=[_symbol(project, inner) for inner in entry.inner],
    )
