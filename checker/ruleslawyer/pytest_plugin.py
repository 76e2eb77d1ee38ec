"""Collects the `expect` lines of `.rules` files as tests.

pytest loads this in every run, so the checker is imported only once a game is met.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from ruleslawyer.model.game import Question

_TITLE = re.compile(r'^game\s*"', re.MULTILINE)
_EXPECT = re.compile(r'^[^#\n]*\bexpect\s*"', re.MULTILINE)
_IMPORT = re.compile(r'^import\s*"([^"\n]+)"', re.MULTILINE)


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


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> RulesFile | None:
    if file_path.suffix == ".rules" and _is_game(file_path, parent.config.rootpath):
        return RulesFile.from_parent(parent, path=file_path)
    return None


def _glance(path: Path) -> str:
    """Enough to find keywords in, whatever the encoding."""
    try:
        data = path.read_bytes() if path.is_file() else b""
    except OSError:
        return ""
    return (
        data.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff").decode(errors="replace").replace("\r", "\n")
    )


def _is_game(path: Path, root: Path) -> bool:
    """Other programs have `.rules` files too, and a part of a game is tested through its main file."""
    text = _glance(path)
    if _TITLE.search(text):
        return True
    if not (_EXPECT.search(text) or _IMPORT.search(text)):
        return False
    folders = [path.parent, *(folder for folder in path.parents[1:] if folder.is_relative_to(root))]
    others = (other for folder in folders for other in folder.glob("*.rules") if other != path)
    imported = (other.parent / name for other in others for name in _IMPORT.findall(_glance(other)))
    return path.resolve() not in map(Path.resolve, imported)


class RulesFile(pytest.File):
    def collect(self) -> Iterator[Expectation]:
        from ruleslawyer.api import load
        from ruleslawyer.errors import RulesError
        from ruleslawyer.front.sources import Sources
        from ruleslawyer.output.words import printable

        try:
            # Base rules do not load alone, which is no fault while they expect nothing.
            if not any(d.kind == "ask" and d.syntax.parts[4] for d in Sources.read(self.path).declarations):
                return
            rules = load(self.path)
        except RulesError as error:
            raise self.CollectError(printable(str(error))) from None
        for name, question in rules.saved.items():
            if question.expect is not None:
                yield Expectation.from_parent(self, name=name, question=question)


class Expectation(pytest.Item):
    def __init__(self, *, question: Question, **more: Any) -> None:
        super().__init__(**more)
        self.question = question

    def runtest(self) -> None:
        if complaint := self._complaint():
            pytest.fail(complaint, pytrace=False)

    def _complaint(self) -> str:
        from ruleslawyer.effort import Effort
        from ruleslawyer.errors import RulesError
        from ruleslawyer.output import terminal
        from ruleslawyer.output.words import printable
        from ruleslawyer.questions.plan import ask
        from ruleslawyer.workers import why_stopped

        effort = Effort(self.config.getoption("rules_timeout"), self.config.getoption("rules_workers"))
        try:
            answer = ask(self.question, effort)
        except RulesError as error:
            return printable(str(error))
        if why_stopped(KeyboardInterrupt()) in answer.notes:
            raise KeyboardInterrupt
        if answer.exit_status == 0:
            return ""
        verdict = f"the answer is {answer.answer}" if answer.as_expected is False else "it is not settled"
        return printable(f'Expected "{answer.expected}", but {verdict}.\n\n{terminal.answer(answer)}')

    def reportinfo(self) -> tuple[Path, int, str]:
        span = self.question.span
        return Path(span.file), span.line - 1, f"ask {self.name}"
