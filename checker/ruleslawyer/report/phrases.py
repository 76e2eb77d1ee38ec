"""The sentences that HTML and Markdown share. Names of the game stand in backticks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from ruleslawyer.explain import wording
from ruleslawyer.explain.words import counted, facts
from ruleslawyer.report.contents import (
    FAILED,
    NOTE,
    STALL,
    SUSPICION,
    UNDECIDED,
    UNNEEDED,
    VERIFIED,
    WINNER,
    Aftermath,
    Amended,
    Covered,
    Entry,
    Report,
    Verification,
    Winnable,
)
from ruleslawyer.results import NOT_ASKED, Answer, Checked, Finding, Result
from ruleslawyer.rulebook.links import SourceLink
from ruleslawyer.rulebook.text import written
from ruleslawyer.witness.validate import REREADINGS

BAND_TITLES = {
    WINNER: "Faults that can change who wins",
    STALL: "Faults that stall play or leave it in doubt",
    NOTE: "Notes",
    SUSPICION: "Suspicions",
}
ABOUT_SUSPICIONS = "Each can happen in a position that fits the rules, but no play is known to get there."
ABOUT_ERRATA = "An erratum is verified when, with it applied, the check of its finding is cleared."
ABOUT_UNDECIDED = "These checks were neither cleared nor shown to fail. They are not passes."
NO_SOURCE = "The rulebook's text was not given (`--source`), so it is neither quoted nor compared."
STALE = "These lines of the rulebook have changed since they were transcribed, so they are not quoted."
VERDICT_WORDS = {VERIFIED: "verified", UNDECIDED: "undecided", FAILED: "failed", UNNEEDED: "nothing to mend"}
KINDS = {
    "contradiction": "Two rules give different answers",
    "tie": "A tie that no rule breaks",
    "gap": "A case that no rule covers",
    "order": "The order matters and is not given",
    "range": "A value leaves its track",
    "loop": "Something repeats for ever",
    "unbounded": "Something may repeat any number of times",
    "violation": "A claim of the rulebook is false",
    "stuck": "No move is open",
    "softlock": "The game goes on and can no longer be won",
    "unwinnable": "The game cannot be won",
    "dead": "A rule never takes effect",
    "wording": "A phrase can be read in ways that play differently",
    "unprinted": "The rules need something that they do not print",
}
_SUMMARY_ROWS = 16
_EVIDENCE = {
    "played": "shown by a line of play that was replayed",
    "proved": "proved of every play",
    "position": "shown in a position that play may never reach",
}


def title(finding: Finding) -> str:
    """Where a reading or an unknown `says` a question, nothing asks it better."""
    if finding.board:
        spaces = wording.listed(finding.candidates[:4], "or")
        return f"In `{finding.rules[0]}`, which {finding.board.lower()} is it: {spaces}?"
    says = finding.citations[0].says if finding.kind in REREADINGS and finding.citations else ""
    return says if says.endswith("?") else finding.title


def kind(finding: Finding) -> str:
    return f"{KINDS.get(finding.kind, finding.kind)}; {_EVIDENCE[finding.evidence]}."


def tally(report: Report) -> str:
    bands, result = Counter(entry.band for entry in report.entries), report.result
    found = ((bands[WINNER] + bands[STALL], "fault"), (bands[NOTE], "note"), (bands[SUSPICION], "suspicion"))
    verdicts = Counter(erratum.verdict for erratum in report.errata)
    errata = ", ".join(f"{verdicts[v]} {VERDICT_WORDS[v]}" for v in VERDICT_WORDS if verdicts[v])
    text = (
        f"{', '.join(counted(*pair) for pair in found)}. "
        f"{counted(len(result.cleared), 'check')} cleared, {len(result.undecided)} undecided."
    )
    return f"{text} Errata: {errata}." if errata else text


def winnable(answer: Winnable, still: str = "") -> str:
    return f"Can the game {still}be won? {answer.answer.capitalize()}. {answer.reason}"


def aftermath(after: Aftermath) -> Iterator[str]:
    if after.new:
        yield f"It brings or uncovers {counted(len(after.new), 'new finding')}."
    if after.unsettled and after.only_narrows:
        yield "It only rules out settings, so it brings no new fault. It may leave a rule unused."
    elif after.unsettled:
        which = "all" if after.unsettled == after.checks else f"{after.unsettled} of the"
        yield (
            f"Whether it brings {'further' if after.new else 'new'} findings is unknown: {which} "
            f"{counted(after.checks, 'check')} that it can affect stayed undecided. {after.note}"
        ).strip()
    elif not after.new:
        yield "It brings no new finding."
    if after.winnable:
        yield winnable(after.winnable, "still ")


def effects_in_brief(erratum: Verification) -> tuple[str, str]:
    """New findings and winnability, for a table."""
    if not (after := erratum.aftermath):
        return "unknown", "unknown"
    if after.new:
        new = ", ".join(finding.number for finding in after.new)
    elif not after.unsettled:
        new = "none"
    else:
        new = "no fault" if after.only_narrows else "unknown"
    return new, after.winnable.answer if after.winnable else "no way to win"


def verdicts(erratum: Verification) -> Iterator[str]:
    for mend in erratum.mends:
        which = f"Its check ({mend.fault}): " if mend.fault else ""
        yield f"{which}{VERDICT_WORDS[mend.verdict]}. {mend.reason}"
    if erratum.together == VERIFIED and erratum.verdict in (FAILED, UNDECIDED):
        yield "With all errata applied together, the check is cleared."
    if erratum.together == FAILED and erratum.verdict != FAILED:
        yield "With all errata applied together, the fault shows."
    if erratum.aftermath:
        yield from aftermath(erratum.aftermath)


def status(entry: Entry, report: Report) -> tuple[str, str]:
    """How far an entry is dealt with: a verdict or nothing, and the words for it."""
    if all(finding.accepted is not None for finding in entry.findings):
        return "", "accepted"
    mends = [mend for erratum in report.errata if erratum.name in entry.errata for mend in erratum.mends]
    numbers = {finding.number for finding in entry.findings}
    mended = {number for mend in mends if mend.verdict == VERIFIED for number in mend.findings}
    if numbers <= mended:
        return VERIFIED, "erratum verified"
    if numbers & mended:
        return UNDECIDED, "partly mended"
    if any(mend.verdict == UNDECIDED and numbers & set(mend.findings) for mend in mends):
        return UNDECIDED, "erratum undecided"
    if mends:
        return FAILED, "erratum failed"
    if entry.band == NOTE:
        return "", ""
    return "", "no erratum"


def expectation(answer: Answer) -> str:
    if answer.failed or answer.answer == NOT_ASKED:
        return answer.reason
    if answer.as_expected is False:
        return f"NOT as expected ({answer.expected})"
    return "as expected" if answer.as_expected else f"not settled (expected: {answer.expected})"


def by_reason(checks: Iterable[Checked]) -> Iterator[tuple[str, int, Sequence[str], str]]:
    """Checks that read alike as one row: their kind, how many, their rules, and the reason."""
    ordered = sorted(checks, key=lambda check: (check.kind, check.reason))
    for (kind_, reason), alike in groupby(ordered, lambda check: (check.kind, check.reason)):
        names = [check.rules[0] if check.rules else "" for check in alike]
        yield kind_, len(names), list(dict.fromkeys(filter(None, names))), reason


def conditions(report: Report) -> Iterator[str]:
    """What a reader of the summary must know beside the entries."""
    result = report.result
    if result.settings:
        yield f"Only these settings were checked: {facts(result.settings)}."
    if result.errata:
        yield f"Already applied: {', '.join(result.errata)}."
    if report.winnable:
        yield winnable(report.winnable)
    if unmet := [answer.name for answer in result.expectations if answer.as_expected is False]:
        yield f"Saved questions that are not answered as expected: {', '.join(unmet)}."
    if report.amended and report.amended.new:
        yield f"With all errata applied, further findings show: {len(report.amended.new)}."
    yield from report.notices


def amended(after: Amended) -> Iterator[str]:
    if after.problem:
        yield after.problem
        return
    yield f"{counted(after.cleared, 'check')} cleared, {after.undecided} undecided. {after.note}".strip()
    if after.undecided and not (after.cleared or after.remaining or after.new):
        return
    some = " in the checks that were settled" if after.undecided else ""
    yield (
        f"Still found: {', '.join(after.remaining)}."
        if after.remaining
        else f"No earlier finding shows{some}."
    )
    if after.winnable:
        yield winnable(after.winnable, "still ")
    if after.new:
        yield "New below: what other faults hid, an erratum brings, or the first check did not reach."
    else:
        yield f"Nothing new shows{some}."


def without_entry(report: Report) -> list[Verification]:
    placed = {name for entry in report.entries for name in entry.errata}
    return [erratum for erratum in report.errata if erratum.name not in placed]


def assumptions(result: Result) -> list[str]:
    of_findings = (text for finding in result.findings for text in finding.assumptions)
    return list(dict.fromkeys([*result.assumptions, *of_findings]))


def assumed(finding: Finding | Answer, result: Result) -> str:
    """Its assumptions by their numbers in the list of all, and in words those that only an erratum brings."""
    listed = assumptions(result)
    numbers = [n for n, text in enumerate(listed, 1) if text in finding.assumptions]
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    spans = [f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    return ", ".join([*spans, *(f"“{text}”" for text in finding.assumptions if text not in listed)])


def coverage(covered: Covered) -> str:
    return f"Lines of {covered.source}: {', '.join(f'{n} {status}' for status, n in covered.counts.items())}."


def stale(link: SourceLink) -> str:
    fate = {"moved": f"now stand at {written(link.now)}", "changed": "have changed"}.get(
        link.state, "hold no text"
    )
    return f"Lines {written(link.lines)} {fate} (linked from {link.file}, line {link.line_number})."


def summary(report: Report) -> Iterator[tuple[str, str, Sequence[Entry], Sequence[Entry]]]:
    """Each band with its title, the entries that fit on the first screen, and the rest."""
    room = _SUMMARY_ROWS
    for band in (WINNER, STALL, NOTE):
        if listed := [entry for entry in report.entries if entry.band == band]:
            shown = len(listed) if len(listed) <= room + 1 else room
            yield band, BAND_TITLES[band], listed[:shown], listed[shown:]
            room = max(0, room - shown)


def rest(listed: Sequence[Entry], more: Sequence[Entry]) -> str:
    return f"and {len(more)} more" if listed else f"{len(more)} below"
