"""The files at one moment, open or on disk, and the games that they make up."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from ruleslawyer.api import Rules, load
from ruleslawyer.editor.documents import Document, on_disk
from ruleslawyer.front.editions import ROOT, Shelf
from ruleslawyer.front.unsaved import standing_in

_FOLDERS = 2000  # searched in a workspace, which may be somebody's whole home
_PARENTS = 3  # a file's own folder and those above it, where its main file may lie


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(str(path).replace("\0", "")))


def is_built_in(path: Path) -> bool:
    return path.is_relative_to(real(ROOT))


def file_named(shown: str, otherwise: Path) -> Path:
    """The file of a problem or a finding. Games are loaded by absolute paths, so only built-ins lack one."""
    if os.path.isabs(shown):
        return real(shown)
    return real(ROOT / shown.removeprefix("rules/")) if shown.startswith("rules/") else otherwise


@dataclass(frozen=True)
class Project:
    opened: Mapping[Path, Document]
    folders: tuple[Path, ...] = ()

    def __getitem__(self, path: Path) -> Document:
        return self.opened.get(path) or on_disk(path)

    @cached_property
    def _texts(self) -> dict[Path, str]:
        return {path: document.text for path, document in self.opened.items()}

    def load(self, main: Path, errata: Iterable[str] = ()) -> Rules:
        with standing_in(self._texts):
            return load(main, errata=errata)

    def imported(self, path: Path, name: str) -> Path:
        with standing_in(self._texts):
            return real(Shelf().locate(name, path.parent))

    def files(self, *mains: Path) -> tuple[Document, ...]:
        """These and all that they import."""
        paths = list(dict.fromkeys(mains))
        for path in paths:
            for _, name in self[path].imports:
                if (part := self.imported(path, name)) not in paths:
                    paths.append(part)
        return tuple(self[path] for path in paths)

    def mains(self, path: Path) -> list[Path]:
        """The files that lead to this one and that nothing imports, nearest first. It may be one itself."""
        above = [path]
        for file in above:
            above += sorted(self._importers.get(file, set()) - set(above))
        tops = [file for file in above if file not in self._importers] or [path]
        return sorted(tops, key=lambda top: not path.is_relative_to(top.parent))

    @cached_property
    def _importers(self) -> dict[Path, set[Path]]:
        importers = defaultdict(set)
        for path in {*self.opened, *map(real, self._near_by())}:
            for _, name in self[path].imports:
                importers[self.imported(path, name)].add(path)
        return dict(importers)

    def _near_by(self) -> Iterator[str]:
        for parent in {parent for path in self.opened for parent in path.parents[:_PARENTS]}:
            yield from _rules_under(parent, 1)
        for folder in self.folders:
            yield from _rules_under(folder, _FOLDERS)


def _rules_under(top: Path, most: int) -> Iterator[str]:
    for folder, inner, names in islice(os.walk(top), most):
        inner[:] = sorted(name for name in inner if not name.startswith(".") and name != "node_modules")
        yield from (os.path.join(folder, name) for name in names if name.endswith(".rules"))
