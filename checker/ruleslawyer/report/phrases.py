"""The sentences about a report's own parts, for HTML and Markdown. Names of the game stand in backticks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ruleslawyer.explain.citations import citation
from ruleslawyer.explain.phrasebook import Phrasebook, sentence, spaced
from ruleslawyer.explain.summaries import KINDS
from ruleslawyer.explain.words import counted, listed, printable, some_of
from ruleslawyer.report.contents import (
    FAILED,
    NOTE,
    STALL,
    SUSPICION,
    UNDECIDED,
    UNNEEDED,
    VERDICTS,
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
from ruleslawyer.report.entries import rates_in
from ruleslawyer.results import SEVERITIES, Checked, Citation, Finding, Line, Passage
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
_SUMMARY_ROWS, _SHORT_LINE, _MOST_RULES = 16, 12, 12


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
    return (
        f"{question} {'That was not settled' if answer.answer == 'unknown' else answer.answer.capitalize()}."
    )


def shown(erratum: Verification) -> Iterator[str]:
    """What was shown of an erratum and what was not, one sentence for each of three things."""
    after = erratum.aftermath
    if erratum.verdict == FAILED and not after:
        yield "Nothing was shown, because the erratum cannot be applied on its own."
        return
    yield {
        VERIFIED: "Shown: the fault is gone.",
        FAILED: "The fault is still there, or has only moved.",
        UNDECIDED: "Not shown: that the fault is gone.",
        UNNEEDED: "This run shows no fault for it to mend.",
    }[erratum.verdict]
    if after and after.new:
        yield f"It brings or uncovers {counted(len(after.new), 'new finding')}."
    elif after and (after.only_narrows or not after.unsettled):
        yield "Shown: it brings no new fault."
    else:
        open_ = f" Of the checks that it can affect, {after.unsettled} stayed undecided." if after else ""
        yield f"Not shown: that it brings no new fault.{open_}"
    if after and (answer := after.winnable):
        claim = "each seat can still win" if answer.has_seats else "the game can still be won"
        denial = "With it, a seat cannot win." if answer.has_seats else "With it, the game cannot be won."
        yield {"yes": f"Shown: {claim}.", "no": denial}.get(answer.answer, f"Not shown: that {claim}.")
    if erratum.together == VERIFIED and erratum.verdict in (FAILED, UNDECIDED):
        yield "With all errata applied together, the fault is gone."
    if erratum.together == FAILED and erratum.verdict != FAILED:
        yield "With all errata applied together, the fault shows."


def facets(entry: Entry) -> dict[str, list[str]]:
    """What the page's filters go by."""
    return {
        "card": [printable(card) for card in entry.cards],
        "kind": [KINDS.get(finding.kind, finding.kind) for finding in entry.findings],
        "severity": [finding.severity for finding in entry.findings],
    }


def filters(report: Report) -> dict[str, list[str]]:
    each = [facets(entry) for entry in (*report.entries, *(report.amended.new if report.amended else ()))]
    found = {name: {x for one in each for x in one[name]} for name in ("card", "kind", "severity")}
    graded: list[str] = [severity for severity in SEVERITIES if severity in found["severity"]]
    return {"card": sorted(found["card"]), "kind": sorted(found["kind"]), "severity": graded}


def rule(book: Phrasebook, cited: Citation) -> str:
    return cited.says or sentence(f"the rule on {book.rule(cited.name)}")


def paragraphs(line: Line, passage: Passage) -> Sequence[str]:
    return [" ".join(passage.sentences)] if len(line.steps) > _SHORT_LINE else passage.sentences


def checks(checked: Sequence[Checked], book: Phrasebook) -> Iterator[str]:
    """One sentence for each kind of fault that was looked for."""
    for kind in dict.fromkeys(check.kind for check in checked):
        alike = [check for check in checked if check.kind == kind]
        rules = list(dict.fromkeys(book.rule(check.rules[0]) for check in alike if check.rules))
        where = f", in {some_of(rules, _MOST_RULES, 'and')}" if rules else ""
        yield f"{counted(len(alike), 'check')} for the fault “{KINDS.get(kind, kind)}”{where}."


def unprinted(book: Phrasebook) -> list[str]:
    cited = (citation(book.game, x.name) for x in book.game.parameters if x.role == "unknown")
    return [(x.says or sentence(book.noun(x.name))) + (f" ({x.card})" if x.card else "") for x in cited]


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
        yield f"{winnable(after.winnable, 'still ')} {after.winnable.reason}"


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


def conditions(report: Report, book: Phrasebook) -> Iterator[str]:
    """What a reader of the summary must know beside the entries."""
    result = report.result
    if result.settings:
        yield f"Only these settings were checked. {' '.join(book.facts(result.settings))}"
    if result.errata:
        yield f"Already applied: {listed(list(map(spaced, result.errata)))}."
    if report.winnable:
        yield winnable(report.winnable)
    if unmet := [answer.name for answer in result.expectations if answer.as_expected is False]:
        yield f"Saved questions that are not answered as expected: {listed(list(map(spaced, unmet)))}."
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
        if group := [entry for entry in report.entries if entry.band == band]:
            fit = len(group) if len(group) <= room + 1 else room
            yield band, BAND_TITLES[band], group[:fit], group[fit:]
            room = max(0, room - fit)


def rest(first: Sequence[Entry], more: Sequence[Entry]) -> str:
    return f"and {len(more)} more" if first else f"{len(more)} below"


def frequency(finding: Finding, report: Report) -> str:
    rate = rates_in(report.simulation).get(finding.number)
    return f"It came up in {charts.said(rate)} of the simulated games." if rate else ""


def mending(entry: Entry, erratum: Verification) -> Verification:
    """The erratum as far as it concerns this entry. The table of errata has its whole verdict."""
    numbers = {finding.number for finding in entry.findings}
    mends = tuple(mend for mend in erratum.mends if numbers.intersection(mend.findings))
    return replace(erratum, mends=mends, verdict=min((mend.verdict for mend in mends), key=VERDICTS.index))
