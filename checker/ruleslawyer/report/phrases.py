"""The sentences about a report's own parts, for HTML and Markdown. Names of the game stand in backticks."""

from collections import Counter
from collections.abc import Iterator, Sequence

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
from ruleslawyer.rulebook.links import SourceLink
from ruleslawyer.rulebook.text import written
from ruleslawyer.simulation import charts

BAND_TITLES = {
    WINNER: "Faults that can change who wins",
    STALL: "Faults that stall play or leave it in doubt",
    NOTE: "Notes",
    SUSPICION: "Suspicions",
}
VERDICT_WORDS = {VERIFIED: "verified", UNDECIDED: "undecided", FAILED: "failed", UNNEEDED: "nothing to mend"}
_SUMMARY_ROWS = 16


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
    question = f"Can each seat {still}win?" if answer.has_seats else f"Can the game {still}be won?"
    return f"{question} {answer.answer.capitalize()}. {answer.reason}"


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


def frequency(entry: Entry) -> str:
    return f"It came up in {charts.said(entry.met)} of the simulated games." if entry.met else ""
