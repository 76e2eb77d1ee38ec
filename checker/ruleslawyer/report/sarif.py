"""The report as SARIF 2.1.0, for code scanning: one result for each finding."""

from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ruleslawyer.output.words import facts, is_play, numbered, printable
from ruleslawyer.report import phrases
from ruleslawyer.report.contents import NOTE, STALL, SUSPICION, WINNER, Entry, Report
from ruleslawyer.report.entries import band
from ruleslawyer.results import Finding

Json = dict[str, Any]
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {WINNER: "error", STALL: "warning", NOTE: "note", SUSPICION: "note"}


def sarif(report: Report) -> Json:
    result = report.result
    kinds = sorted({finding.kind for finding in result.findings})
    rules = [{"id": kind, "shortDescription": _text(f"{phrases.KINDS.get(kind, kind)}.")} for kind in kinds]
    notifications = [
        *(
            {
                "level": "warning",
                "message": _text(f"The check {check.number} is undecided. {check.reason}"),
                "locations": [_place(check.file, check.line_number)],
            }
            for check in result.undecided
        ),
        *(
            {"level": "warning", "message": _text(f"{a.name} is {a.answer}: {phrases.expectation(a)}.")}
            for a in result.expectations
            if not a.as_expected
        ),
        *({"level": "note", "message": _text(notice)} for notice in report.notices),
    ]
    run = {
        "tool": {"driver": {"name": "ruleslawyer", "version": version("ruleslawyer"), "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": [
            _result(report, entry, finding) for entry in report.entries for finding in entry.findings
        ],
        "properties": {
            "game": result.title,
            "settings": result.settings,
            "assumptions": result.assumptions,
            "omitted": result.omitted,
            "cleared": [check.number for check in result.cleared],
            "errata": {erratum.name: erratum.verdict for erratum in report.errata},
        },
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _result(report: Report, entry: Entry, finding: Finding) -> Json:
    sentences = [finding.title, finding.message, phrases.kind(finding)]
    sentences += [f"Situation: {facts(finding.situation)}."] * bool(finding.situation)
    sentences += [f"Settings needed: {facts(finding.needs)}."] * bool(finding.needs)
    sentences += [
        f"Proposed wording ({phrases.VERDICT_WORDS[erratum.verdict]}): {erratum.wording}"
        for erratum in report.errata
        if erratum.name in entry.errata
    ]
    told: Json = {
        "ruleId": finding.kind,
        "level": _LEVELS[band(finding)],
        "message": _text(" ".join(sentences)),
        "locations": [_place(finding.file, finding.line_number)],
        "relatedLocations": [
            {"id": n, **_place(cited.file, cited.line), "message": _text(cited.says or cited.name)}
            for n, cited in enumerate(finding.citations)
        ],
        "partialFingerprints": {"findingNumber/v1": finding.number},
        "properties": {
            "entry": entry.number,
            "evidence": finding.evidence,
            "cards": finding.cards,
            "assumptions": finding.assumptions,
        },
    }
    if finding.line and finding.line.steps:
        steps = enumerate(finding.line.steps, 0 if is_play(finding.line) else 1)
        place = _place(finding.file, finding.line_number)
        flow = [{"location": {**place, "message": _text(numbered(n, step))}} for n, step in steps]
        told["codeFlows"] = [{"threadFlows": [{"locations": flow}]}]
    if finding.accepted is not None:
        told["suppressions"] = [{"kind": "inSource", "justification": finding.accepted}]
    return told


def _text(text: str) -> Json:
    """In SARIF, braces make placeholders and `[…](…)` makes a link."""
    return {"text": printable(text).replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _place(file: str, line: int) -> Json:
    path = Path(file)
    if path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": max(1, line)}}}
