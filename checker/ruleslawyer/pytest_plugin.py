"""Collects the `expect` lines of `.rules` files as tests.

pytest loads this in every run, so the checker is imported only once a game is met.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from ruleslawyer.model.game import Question

_TITLE = re.compile(r'^game[ \t]*["“”„]', re.MULTILINE)
_EXPECT = re.compile(r'^[^#\n]*\bexpect[ \t]*["“”„]', re.MULTILINE)
# Either half of a saved question's opening will do, so that one with a typing error is still reported.
_ASK = re.compile(
    r"^ask +\w|^[ \t]*\w+ +\w+ *(with [^:\n]*)?: *"
    r"(possible|always|guaranteed|chance|doomed|highest|lowest|setups|terminates)\b",
    re.MULTILINE,
)
_IMPORT = re.compile(r'^import[ \t]*["“”„]([^"“”\n\0]+)["“”]', re.MULTILINE)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("ruleslawyer")
    group.addoption(
        "--rules-timeout", type=float, metavar="SECONDS", help="bound each `expect` of a .rules file"
    )
    group.addoption("--rules-workers", type=int, metavar="N", help="worker processes for each; 0: none")


def pytest_configure(config: pytest.Config) -> None:
    timeout, workers = config.getoption("rules_timeout"), config.getoption("rules_workers")
    if timeout is not None and not 0 < timeout < float("inf"):
        raise pytest.UsageError(f"--rules-timeout: write a number of seconds above 0, not {timeout:g}")
    if workers is not None and workers < 0:
        raise pytest.UsageError(f"--rules-workers: write 0 or more, not {workers}")


# pytest refuses to start if a hook names an argument that it does not have.
if hasattr(pytest, "version_tuple"):  # from pytest 7 on

    def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> RulesFile | None:
        return RulesFile.from_parent(parent, path=file_path) if _is_game(file_path, parent) else None

else:

    def pytest_collect_file(path: Any, parent: pytest.Collector) -> RulesFile | None:  # type: ignore[misc]
        return RulesFile.from_parent(parent, fspath=path) if _is_game(Path(path), parent) else None


def _glance(path: Path) -> str:
    """Enough to find keywords in, even in a file that the checker will refuse."""
    from ruleslawyer import limits
    from ruleslawyer.front.text import encoding_of, plain

    if not os.path.isfile(path):
        return ""
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES)
    except OSError:
        return ""
    return plain(data.decode(encoding_of(data) or "ascii", "replace")).replace("\r", "\n")


def _is_game(path: Path, parent: pytest.Collector) -> bool:
    """Other programs have `.rules` files too, and a part of a game is tested through its main file."""
    if path.suffix != ".rules":
        return False
    text = _glance(path)
    if _TITLE.search(text):
        return True
    if not (_expects(text) or any(map(_is_rules, _imports(path, text)))):
        return False
    root = parent.config.rootpath
    folders = [path.parent, *(folder for folder in path.parents[1:] if folder.is_relative_to(root))]
    others = (other for folder in folders for other in folder.glob("*.rules") if other != path)
    imported = (one for other in others for one in _imports(other, _glance(other)))
    return os.path.realpath(path) not in map(os.path.realpath, imported)


def _expects(text: str) -> bool:
    return bool(_ASK.search(text) and _EXPECT.search(text))


def _imports(path: Path, text: str) -> Iterator[Path]:
    for name in _IMPORT.findall(text):
        from ruleslawyer.front.editions import Shelf

        yield Shelf().locate(name, path.parent)


def _is_rules(imported: Path) -> bool:
    """YARA has `import "pe"`, which names a module."""
    return imported.suffix == ".rules" or _expects(_glance(imported))


class RulesFile(pytest.File):
    def collect(self) -> Iterator[Expectation]:
        from ruleslawyer.api import load
        from ruleslawyer.errors import RulesError
        from ruleslawyer.explain.words import printable
        from ruleslawyer.front.sources import Sources

        path = self.path if hasattr(self, "path") else Path(self.fspath)  # pytest 6 has no `path`
        try:
            # Base rules do not load alone, which is no fault while they expect nothing.
            if not any(d.kind == "ask" and d.syntax.parts[4] for d in Sources.read(path).declarations):
                return
            rules = load(path)
        except RulesError as error:
            raise self.CollectError(printable(str(error))) from None
        for name, question in rules.saved.items():
            if question.expect is not None:
                yield Expectation.from_parent(self, name=name, question=question)


class Expectation(pytest.Item):
    def __init__(self, *, question: Question, **more: Any) -> None:
        super().__init__(**more)
        self.question = question
        self.funcargs: dict[str, object] = {}  # some plugins take every test for a function

    def runtest(self) -> None:
        if complaint := self._complaint():
            pytest.fail(complaint, pytrace=False)

    def _complaint(self) -> str:
        from ruleslawyer.analysis.ask import ask
        from ruleslawyer.cli import terminal
        from ruleslawyer.errors import RulesError
        from ruleslawyer.explain.words import printable
        from ruleslawyer.schedule.effort import Effort
        from ruleslawyer.schedule.queue import INTERRUPTED

        effort = Effort(self.config.getoption("rules_timeout"), self.config.getoption("rules_workers"))
        try:
            answer = ask(self.question, effort)
        except RulesError as error:
            return printable(str(error))
        if INTERRUPTED in answer.notes:
            raise KeyboardInterrupt
        if answer.as_expected:
            return ""
        verdict = f"the answer is {answer.answer}" if answer.as_expected is False else "it is not settled"
        return printable(f'Expected "{answer.expected}", but {verdict}.\n\n{terminal.answer(answer)}')

    def reportinfo(self) -> tuple[Path, int, str]:
        span = self.question.span
        return Path(span.file), span.line - 1, f"ask {self.name}"
