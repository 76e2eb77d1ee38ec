"""The server's state: the open files, the work in the background, and the remarks that are showing."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from ruleslawyer.editor import remarks
from ruleslawyer.editor.documents import Document, Place, document
from ruleslawyer.editor.project import Project, real
from ruleslawyer.editor.remarks import Remark
from ruleslawyer.front.text import plain

_PAUSE = 0.15  # seconds without a key, after which the game is loaded
_SEVERITIES = {
    "error": lsp.DiagnosticSeverity.Error,
    "fault": lsp.DiagnosticSeverity.Warning,
    "note": lsp.DiagnosticSeverity.Information,
}


def path_of(uri: str) -> Path:
    """A buffer that has no file yet gets a name in the working folder."""
    return real(to_fs_path(uri) or uri.replace("/", "_"))


@dataclass(frozen=True)
class _Checked:
    files: Mapping[Path, Document]  # as they were saved
    remarks: list[Remark]


class Session(LanguageServer):
    def __init__(self) -> None:
        # Whole texts, since pygls would apply a partial edit by Python's idea of a line end.
        super().__init__("ruleslawyer", version("ruleslawyer"), lsp.TextDocumentSyncKind.Full)
        self.source = ""
        self._uris: dict[Path, str] = {}  # as the editor spells them
        self._errors: dict[Path, list[Remark]] = {}
        self._checked: dict[Path, _Checked] = {}
        self._showing: dict[Path, list[lsp.Diagnostic]] = {}
        self._touched: set[Path] = set()
        self._edits = 0
        self._loading, self._checking = asyncio.Lock(), asyncio.Lock()
        self._checks: dict[Path, asyncio.Task[None]] = {}

    def project(self) -> Project:
        buffers = {path_of(text.uri): text for text in self.workspace.text_documents.values()}
        self._uris |= {path: text.uri for path, text in buffers.items()}
        roots = [folder.uri for folder in self.workspace.folders.values()] or [self.workspace.root_uri or ""]
        opened = {path: document(path, text.source) for path, text in buffers.items()}
        return Project(opened, tuple(path_of(uri) for uri in roots if uri))

    def uri(self, path: Path) -> str:
        return self._uris.get(path) or path.as_uri()

    def cursor(self, project: Project, uri: str, position: lsp.Position) -> tuple[Path, int, int]:
        path, line = path_of(uri), position.line + 1
        raw = project[path].raw_line(line)
        at = self.workspace.position_codec.position_from_client_units(
            [raw + "\n"], lsp.Position(0, position.character)
        )
        return path, line, len(plain(raw[: at.character])) + 1

    def range(self, project: Project, place: Place) -> lsp.Range:
        units, text = self.workspace.position_codec.client_num_units, project[place.path]
        start, end = (units(text.before(place.line, column)) for column in (place.start, place.end))
        return lsp.Range(lsp.Position(place.line - 1, start), lsp.Position(place.line - 1, end))

    def location(self, project: Project, place: Place) -> lsp.Location:
        return lsp.Location(self.uri(place.path), self.range(project, place))

    async def edited(self, path: Path) -> None:
        """Loads the open games once typing pauses. Work that a later edit has overtaken is dropped."""
        self._touched.add(path)
        self._edits += 1
        edit = self._edits
        await asyncio.sleep(_PAUSE)
        async with self._loading:
            if edit != self._edits:
                return
            found = await asyncio.to_thread(self._errors_of, self.project(), set(self._touched))
            if edit == self._edits:
                self._errors, touched, self._touched = found, self._touched, set()
                for main in (self._checks.keys() | self._checked.keys()) - found.keys():
                    self._forget(main)
                self._publish(touched)

    def _errors_of(self, project: Project, touched: set[Path]) -> dict[Path, list[Remark]]:
        def errors(main: Path) -> list[Remark]:
            is_same = main in self._errors and touched.isdisjoint(x.path for x in project.files(main))
            return self._errors[main] if is_same else remarks.errors(project, main)

        return {main: errors(main) for main in {x for path in project.opened for x in project.mains(path)}}

    async def saved(self, path: Path) -> None:
        """Checks the nearest game that the file is part of. Others lose their findings, which are stale."""
        main, *others = await asyncio.to_thread(self.project().mains, path)
        for game in (main, *others):
            self._forget(game)
        self._checks[main] = asyncio.create_task(self._check(main))
        await self.edited(path)

    def _forget(self, main: Path) -> None:
        self._checked.pop(main, None)
        if check := self._checks.pop(main, None):
            check.cancel()

    async def _check(self, main: Path) -> None:
        async with self._checking:
            files = {file.path: file for file in await asyncio.to_thread(Project({}).files, main)}
            self._checked[main] = _Checked(files, await remarks.findings(Project(files), main))
        self._publish({main})

    async def stop_checks(self) -> None:
        for check in self._checks.values():
            check.cancel()
        await asyncio.gather(*self._checks.values(), return_exceptions=True)

    def _publish(self, always: set[Path]) -> None:
        project = self.project()
        current = [remark for its in self._errors.values() for remark in its]
        for main, checked in self._checked.items():
            # A finding is about the saved text, so it leaves a file as soon as that is edited.
            same = {path for path, file in checked.files.items() if project[path].text == file.text}
            if not self._errors.get(main):
                current += (remark for remark in checked.remarks if remark.place.path in same)
        wanted = defaultdict(list)
        for remark in dict.fromkeys(current):
            wanted[remark.place.path].append(self._diagnostic(project, remark))
        for path in sorted({*always, *wanted, *self._showing}):
            if path in always or wanted[path] != self._showing.get(path, []):
                self.text_document_publish_diagnostics(
                    lsp.PublishDiagnosticsParams(uri=self.uri(path), diagnostics=wanted[path])
                )
        self._showing = {path: its for path, its in wanted.items() if its}

    def _diagnostic(self, project: Project, remark: Remark) -> lsp.Diagnostic:
        related = [lsp.DiagnosticRelatedInformation(self.location(project, x), t) for x, t in remark.related]
        return lsp.Diagnostic(
            range=self.range(project, remark.place),
            message=remark.text,
            severity=_SEVERITIES[remark.weight],
            code=remark.number,
            source="ruleslawyer",
            related_information=related or None,
        )
