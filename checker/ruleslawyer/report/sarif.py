"""The report as SARIF 2.1.0, for code scanning: one result for each finding that is not accepted."""

import os
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ruleslawyer.explain import summaries
from ruleslawyer.explain.words import beginning, facts, is_play, numbered, printable
from ruleslawyer.model.game import Game
from ruleslawyer.report import phrases
from ruleslawyer.report.contents import NOTE, STALL, SUSPICION, WINNER, Entry, Report
from ruleslawyer.report.entries import band
from ruleslawyer.results import Finding

Json = dict[str, Any]
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {WINNER: "error", STALL: "warning", NOTE: "note", SUSPICION: "note"}
_ROOT = "%SRCROOT%"
_MOST_RELATED, _MOST_STEPS = 1000, 10_000  # in one result; GitHub rejects a file with more
# What each kind means, and its usual mend.
_KINDS = {
    "contradiction": (
        "In some play, rules give one ruling different values, or the game is won and lost at once.",
        "Say which rule is the exception, with `overrides`.",
    ),
    "tie": (
        "In some play, a selection ends with several candidates and nothing says which to take.",
        "Add a tie-break, or let the players choose.",
    ),
    "gap": (
        "In some play, no rule decides a ruling that is needed, or there is nothing to take or look up.",
        "Add the missing case, or say what happens when there is nothing.",
    ),
    "order": (
        "In some play, the rules of an event or the rounds of a loop give another result in another order.",
        "Print an order, and transcribe it with `after` or `before`.",
    ),
    "range": ("In some play, a value leaves its type or a divisor is zero.", "Print a cap or a floor."),
    "loop": ("In some play, a repetition gets to a point from which it cannot end.", "Say when to give up."),
    "unbounded": (
        "A repetition can always end but has no bound, as with a reroll.",
        "This is a note, and needs no mend.",
    ),
    "violation": ("In some play, an `always` claim is false.", "Correct the count or the rule."),
    "stuck": (
        "In some play, no ending applies and no move is open.",
        "Allow passing, or end the game.",
    ),
    "softlock": (
        "In some play, a game that could be won goes on but can no longer be won.",
        "Credit what was lost, or end the game.",
    ),
    "unwinnable": ("Under some settings, no play wins.", "Change the numbers."),
    "dead": ("A rule or an action takes effect in no play.", "Remove it, or mend its condition."),
    "wording": (
        "Two readings of a phrase differ in the set-up, an ending, the open moves or a move's result.",
        "Reword the phrase, and settle the reading with an `assume`.",
    ),
    "unprinted": (
        "Play depends on a value that the rulebook's text does not give.",
        "Print the value, and settle the unknown with an `assume`.",
    ),
}


class _Places:
    """GitHub matches a path only if it starts at the repository's root and has no `..` or symbolic link."""

    def __init__(self, game: Game) -> None:
        here, main = Path.cwd().resolve(), Path(game.files[0]).resolve()
        folders = (here, *here.parents, *main.parents)
        self.root = next((folder for folder in folders if os.path.exists(folder / ".git")), here)
        spans = (part.span for parts in (game.sites, game.origins.values()) for part in parts)
        self.widths = {(span.file, span.line): len(span.text) for span in spans}

    def __call__(self, file: str, line: int) -> Json:
        path = Path(file).resolve()
        artifact = {"uri": path.as_uri()}
        if path.is_relative_to(self.root):
            uri = quote(path.relative_to(self.root).as_posix(), errors="surrogateescape")
            artifact = {"uri": uri, "uriBaseId": _ROOT}
        end, line = max(1, self.widths.get((file, line), 0)) + 1, max(1, line)
        region = {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": end}
        return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def sarif(report: Report, game: Game) -> Json:
    result, place = report.result, _Places(game)
    rules = [_rule(kind) for kind in summaries.KINDS]
    notifications = [
        *(
            {
                "level": "warning",
                "message": _text(f"The check {check.number} is undecided. {check.reason}"),
                "locations": [place(check.file, check.line_number)],
            }
            for check in result.undecided
        ),
        *(
            {"level": "warning", "message": _text(f"{a.name} is {a.answer}: {summaries.expectation(a)}.")}
            for a in result.expectations
            if not a.as_expected
        ),
        *({"level": "note", "message": _text(notice)} for notice in report.notices),
    ]
    run = {
        "tool": {"driver": {"name": "ruleslawyer", "version": version("ruleslawyer"), "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "originalUriBaseIds": {_ROOT: {"description": _text("The root of the repository.")}},
        "columnKind": "unicodeCodePoints",
        # GitHub ignores `suppressions`, so an accepted finding is no result at all.
        "results": [
            _result(report, entry, finding, place)
            for entry in report.entries
            for finding in entry.findings
            if finding.accepted is None
        ],
        "properties": {
            "game": result.title,
            "settings": result.settings,
            "assumptions": result.assumptions,
            "omitted": result.omitted,
            "accepted": {f.number: f.accepted for f in result.findings if f.accepted is not None},
            "cleared": [check.number for check in result.cleared],
            "errata": {erratum.name: erratum.verdict for erratum in report.errata},
        },
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(kind: str) -> Json:
    meaning, mend = _KINDS[kind]
    accepting = 'To let a finding stand, write `accept "NUMBER" because "reason"` in a rules file.'
    return {
        "id": kind,
        "shortDescription": _text(f"{summaries.KINDS[kind]}."),
        "fullDescription": _text(meaning),
        "help": {"text": f"{mend} {accepting}", "markdown": f"{mend}\n\n{accepting}"},
    }


def _result(report: Report, entry: Entry, finding: Finding, place: _Places) -> Json:
    said = finding.account
    sentences = [
        said.question,
        *said.situation,
        said.problem,
        *said.outcomes,
        summaries.kind(finding, report.result.seats),
    ]
    if finding.situation:
        sentences.append(f"Situation: {facts(finding.situation)}.")
    if finding.needs:
        sentences.append(f"Settings needed: {facts(finding.needs)}.")
    sentences += [
        f"Proposed wording ({phrases.VERDICT_WORDS[erratum.verdict]}): {erratum.wording}"
        for erratum in report.errata
        if erratum.name in entry.errata
    ]
    sentences.append(f"Its number is {finding.number}.")
    where = place(finding.file, finding.line_number)
    told: Json = {
        "ruleId": finding.kind,
        "level": _LEVELS[band(finding)],
        "message": _text(" ".join(sentences)),
        "locations": [where],
        "relatedLocations": [
            {"id": n, **place(cited.file, cited.line), "message": _text(cited.says or cited.name)}
            for n, cited in enumerate(finding.citations[:_MOST_RELATED])
        ],
        # GitHub reads only the second. Its own hash of the line would not tell two findings there apart.
        "partialFingerprints": dict.fromkeys(("findingNumber/v1", "primaryLocationLineHash"), finding.number),
        "properties": {
            "entry": entry.number,
            "evidence": finding.evidence,
            "cards": finding.cards,
            "assumptions": finding.assumptions,
        },
    }
    if finding.line and finding.line.steps:
        steps = enumerate(finding.line.steps[:_MOST_STEPS], 0 if is_play(finding.line) else 1)
        flow = [{"location": {**where, "message": _text(numbered(n, step))}} for n, step in steps]
        heading = _text(f"The line, from {beginning(finding.line)}")
        told["codeFlows"] = [{"message": heading, "threadFlows": [{"locations": flow}]}]
    return told


def _text(text: str) -> Json:
    """In SARIF, braces make placeholders and `[…](…)` makes a link."""
    return {"text": printable(text).replace("{", "{{").replace("}", "}}").replace("](", "] (")}
