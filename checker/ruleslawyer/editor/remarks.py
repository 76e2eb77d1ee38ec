"""What is shown on a line: the errors of the text as it is typed, and the findings of the saved game."""

import asyncio
import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any, Literal

from ruleslawyer.editor.documents import Place
from ruleslawyer.editor.index import index_for
from ruleslawyer.editor.mentions import Symbol
from ruleslawyer.editor.project import Project, file_named, is_built_in
from ruleslawyer.errors import Problem, RulesError
from ruleslawyer.results import NOTES, Answer, Row

Weight = Literal["error", "fault", "note"]


@dataclass(frozen=True)
class Remark:
    place: Place
    weight: Weight
    text: str
    number: str | None = None
    related: tuple[tuple[Place, str], ...] = ()


def errors(project: Project, main: Path) -> list[Remark]:
    try:
        return _errors(project, main)
    except Exception as fault:  # or the last text's errors would stay, as if they were this one's
        return [Remark(project[main].rest_of(1), "error", f"ruleslawyer failed on this game: {fault!r}")]


def _errors(project: Project, main: Path) -> list[Remark]:
    """An erratum is typed only when it is applied, so those in open files are tried as well."""
    try:
        errata = project.load(main).game.errata
    except RulesError as error:
        return [_error(project, main, problem) for problem in error.problems]
    names = [x.name for x in errata if file_named(x.origin.span.file, main) in project.opened]
    if not names or not _problems(project, main, names):
        return []
    return [_error(project, main, x) for name in names for x in _problems(project, main, [name])]


def _problems(project: Project, main: Path, errata: list[str]) -> tuple[Problem, ...]:
    try:
        project.load(main, errata)
    except RulesError as error:
        return error.problems
    return ()


def _error(project: Project, main: Path, problem: Problem) -> Remark:
    span, text = problem.span, f"{problem.message} {problem.mend}".strip()
    path = file_named(span.file, main)
    if path.suffix != ".rules" and path not in project.opened or _is_foreign(path, main):
        return Remark(project[main].rest_of(1), "error", f"{span}: {text}")
    place = project[path].rest_of(span.line, span.column)
    if word := re.match(r'\w+|"[^"]*"|.', project[path].lines[place.line - 1][place.start - 1 :]):
        place = replace(place, end=place.start + word.end())
    return Remark(place, "error", text)


def _is_foreign(path: Path, main: Path) -> bool:
    """The user does not have such a file open, so what is wrong in it is shown on a file of theirs."""
    return is_built_in(path) and not is_built_in(main)


async def findings(saved: Project, main: Path) -> list[Remark]:
    """Runs `check` in a process of its own, which ends if this is cancelled."""
    command = (sys.executable, "-P", "-m", "ruleslawyer", "check", str(main), "--json")
    process = await asyncio.create_subprocess_exec(*command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE)
    try:
        output, complaint = await process.communicate()
    finally:
        with suppress(ProcessLookupError):
            process.terminate()
        await process.wait()
    try:
        result = json.loads(output)
    except ValueError:
        why = complaint.decode(errors="replace").strip()[:500]
        return [Remark(saved[main].rest_of(1), "note", f"The saved game was not checked. {why}")]
    return await asyncio.to_thread(lambda: list(told(saved, main, result)))


def told(saved: Project, main: Path, result: dict[str, Any]) -> Iterator[Remark]:
    top = saved[main].rest_of(1)
    yield from (_finding(saved, main, found) for found in result["findings"] if found["accepted"] is None)
    for given in result["expectations"]:
        answer = Answer(
            given["question"],
            given["answer"],
            given["reason"],
            table=tuple(Row(**row) for row in given["table"]),
            expected=given["expected"],
            failed=given["failed"],
        )
        if not answer.as_expected:
            asked = index_for(saved, main).definitions.get(Symbol("ask", given["name"]))
            place = asked[0].place if asked and not _is_foreign(asked[0].place.path, main) else top
            text = f"`{given['name']}` expects {answer.expected}, and the answer is {answer.answer}."
            yield Remark(place, "note" if answer.as_expected is None else "fault", f"{text} {answer.reason}")
    if count := len(result["undecided"]):
        yield Remark(top, "note", f"Undecided checks, which are no pass: {count}. `check` lists them.")
    yield from (Remark(top, "note", text) for text in (*result["notes"], result["stopped"]) if text)


def _finding(saved: Project, main: Path, found: dict[str, Any]) -> Remark:
    def place(file: str, line: int) -> Place:
        return saved[file_named(file, main)].rest_of(line)

    account = found["account"]
    situation = " ".join([*account["settings"], *account["situation"], account["when"]]).strip()
    doubt = "No play is known to get there." if found["evidence"] == "position" else ""
    sentences = [account["question"], situation, account["problem"], *account["outcomes"], doubt]
    cited = [
        (place(x["file"], x["line"]), ": ".join(filter(None, [x["card"], x["says"] or x["name"]])))
        for x in found["citations"]
    ]
    places = [place(found["file"], found["line_number"]), *(where for where, _ in cited)]
    own = next((x for x in places if not _is_foreign(x.path, main)), saved[main].rest_of(1))
    weight: Weight = "note" if found["kind"] in NOTES or doubt else "fault"
    return Remark(own, weight, "\n".join(filter(None, sentences)), found["number"], tuple(cited))
