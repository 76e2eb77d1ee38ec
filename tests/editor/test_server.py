"""`ruleslawyer lsp` as a process, through a real client. One server serves all, since it is slow to start."""

import asyncio
import sys

import pytest
import pytest_lsp
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from ruleslawyer.rulebook.text import Rulebook

pytestmark = pytest.mark.asyncio(loop_scope="module")

BOOK = "Storm\nIn a storm, the *climb* costs three.\n"
MAIN = """game "Tower"
import "parts/cards.rules"
enum Keeper = ada, bo
state höhe: 0..9 = 0
phrase höhe "the tower is {} high"
ruling cost(k: Keeper): 1..3
action climb(k: Keeper) when höhe < 3:
    höhe += cost(k)
"""
PART = f"""card "Storm" lines 1..2 mark "{Rulebook(BOOK).mark(((1, 2),))}"
says "The climb costs 3."
rule storm: cost(k) = 3
card "Ada"
rule sure_footed: cost(k) = 1 when k == ada
"""


@pytest_lsp.fixture(
    scope="module",
    config=pytest_lsp.ClientServerConfig(server_command=[sys.executable, "-m", "ruleslawyer", "lsp"]),
)
async def client(lsp_client: pytest_lsp.LanguageClient):
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(lsp.InitializeParams(capabilities=capabilities))
    yield
    await lsp_client.shutdown_session()


class Buffer:
    def __init__(self, client, path, text):
        self.client, self.uri = client, path.as_uri()
        self.id = lsp.TextDocumentIdentifier(self.uri)
        item = lsp.TextDocumentItem(self.uri, "ruleslawyer", 0, text)
        client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))

    def type(self, text):
        change = lsp.TextDocumentContentChangeWholeDocument(text)
        versioned = lsp.VersionedTextDocumentIdentifier(1, self.uri)
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(versioned, [change]))

    async def shows(self, count):
        async with asyncio.timeout(120):
            while self.uri not in self.client.diagnostics or len(self.client.diagnostics[self.uri]) != count:
                await self.client.wait_for_notification(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        return self.client.diagnostics[self.uri]

    async def hover(self, *at):
        found = await self.client.text_document_hover_async(lsp.HoverParams(self.id, lsp.Position(*at)))
        return found.contents.value

    async def rename(self, new, *at):
        params = lsp.RenameParams(text_document=self.id, position=lsp.Position(*at), new_name=new)
        return (await self.client.text_document_rename_async(params)).changes


@pytest.fixture
def game(tmp_path):
    (tmp_path / "parts").mkdir()
    for name, text in {"tower.rules": MAIN, "parts/cards.rules": PART, "tower.txt": BOOK}.items():
        (tmp_path / name).write_text(text, "utf-8")
    return tmp_path / "tower.rules", tmp_path / "parts" / "cards.rules"


def spot(range_):
    return range_.start.line, range_.start.character, range_.end.character


async def test_a_part_shows_errors_as_it_is_typed_and_findings_once_it_is_saved(client, game):
    part = Buffer(client, game[1], PART.replace("== ada", "== adda"))
    [error] = await part.shows(1)
    assert spot(error.range) == (4, 40, 44) and error.severity == lsp.DiagnosticSeverity.Error
    assert error.message == "`adda` is not declared. Did you mean `ada`?"
    part.type(PART)
    await part.shows(0)

    client.text_document_did_save(lsp.DidSaveTextDocumentParams(part.id))
    assert "Card: Storm" in await part.hover(2, 6)
    assert not client.diagnostics[part.uri], "the hover has waited for the check"
    [finding] = await part.shows(1)
    assert finding.code.startswith("contradiction-") and finding.severity == lsp.DiagnosticSeverity.Warning
    assert "Ada" in finding.message and "sure_footed" not in finding.message
    assert "Storm: The climb costs 3." in [x.message for x in finding.related_information]
    part.type("\n" + PART)
    await part.shows(0)


async def test_names_lead_across_files(client, game):
    main, part = Buffer(client, game[0], MAIN), Buffer(client, game[1], PART)
    assert await part.hover(2, 6) == (
        "rule storm: cost(k) = 3\n\nCard: Storm\n\nThe climb costs 3.\n\ntower.txt, lines 1..2:\n" + BOOK[:-1]
    )
    assert "Phrase: the tower is {} high" in await main.hover(7, 5)
    game[0].with_suffix(".txt").write_text("Storm\nIt is free.\n")
    assert "have changed" in await part.hover(2, 6)

    at = lsp.Position(2, 13)
    [home] = await client.text_document_definition_async(lsp.DefinitionParams(part.id, at))
    assert (home.uri, spot(home.range)) == (main.uri, (5, 7, 11))
    params = lsp.ReferenceParams(lsp.ReferenceContext(False), part.id, at)
    uses = [(x.uri, x.range.start.line) for x in await client.text_document_references_async(params)]
    assert uses == [(part.uri, 2), (part.uri, 4), (main.uri, 7)]
    assert {uri: len(its) for uri, its in (await part.rename("toll", 2, 13)).items()} == {
        main.uri: 2,
        part.uri: 2,
    }
    with pytest.raises(JsonRpcException, match="`climb` is in use already"):
        await part.rename("climb", 2, 13)

    cards = await client.text_document_document_symbol_async(lsp.DocumentSymbolParams(part.id))
    assert [(x.name, x.children[0].name) for x in cards] == [("Storm", "storm"), ("Ada", "sure_footed")]
    main.type(MAIN + "    if Keeper.")
    items = await client.text_document_completion_async(lsp.CompletionParams(main.id, lsp.Position(8, 14)))
    assert [item.label for item in items] == ["ada", "bo"]


async def test_places_count_as_the_editor_does_in_a_file_that_was_never_saved(client, tmp_path):
    # Two units for the die, two for the accent that stands apart, and a separator that ends no line.
    line = 'action go when Mood."🎲" == Mood.mu\u0308de and n == 0: n = 1'
    text = f'# \u2028\r\nenum Mood = "🎲", müde\r\nstate n: 0..1 = 0\r\n{line}\r\n'
    buffer = Buffer(client, tmp_path / "neu ü.rules", text)
    start = line.index("n ==") + 1
    assert (3, start, start + 1) in [spot(x.range) for x in (await buffer.rename("m", 3, start))[buffer.uri]]
    edits = (await buffer.rename("wach", 1, 19))[buffer.uri]
    assert [spot(x.range) for x in edits] == [(1, 18, 22), (3, start - 10, start - 5)]
    buffer.type(text.replace("n ==", "q =="))
    [error] = await buffer.shows(1)
    assert spot(error.range) == (3, start, start + 1)
