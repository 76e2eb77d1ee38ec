"""From findings to entries: one for each cause, gravest first, and then commonest first."""

from collections.abc import Iterable, Sequence

from ruleslawyer.explain.summaries import title
from ruleslawyer.report.contents import BANDS, NOTE, STALL, SUSPICION, WINNER, Entry, Quoted, Verification
from ruleslawyer.results import NOTES, SEVERITIES, Citation, Finding
from ruleslawyer.rulebook.coverage import Coverage
from ruleslawyer.rulebook.text import Rulebook, cited_pages, written
from ruleslawyer.simulation.figures import FEW_PLAYS, Rate, Simulation

Source = tuple[Rulebook, Coverage]


def band(finding: Finding) -> str:
    if finding.evidence == "position":
        return SUSPICION
    return NOTE if finding.kind in NOTES else WINNER if finding.severity == "high" else STALL


def rates_in(simulation: Simulation | None) -> dict[str, Rate]:
    """By finding. A handful of plays ranks nothing."""
    is_enough = simulation and simulation.plays >= FEW_PLAYS
    return {fault.number: fault.rate for fault in simulation.faults} if simulation and is_enough else {}


def entries(
    findings: Iterable[Finding],
    errata: Sequence[Verification],
    source: Source | None,
    simulation: Simulation | None = None,
) -> tuple[Entry, ...]:
    rates = rates_in(simulation)
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        # Faults of the game as a whole all point at its first line, which is no common cause.
        cause = finding.cause if finding.rules else finding.number
        groups.setdefault((cause, band(finding) == SUSPICION, finding.kind in NOTES), []).append(finding)
    return tuple(sorted((_entry(group, errata, source, rates) for group in groups.values()), key=_rank))


def _rank(entry: Entry) -> tuple[int, bool, int, int]:
    place, is_accepted, severity = _gravity(entry.findings[0])
    return place, is_accepted, -entry.met.count if entry.met else 0, severity


def _gravity(finding: Finding) -> tuple[int, bool, int]:
    return BANDS.index(band(finding)), finding.accepted is not None, SEVERITIES.index(finding.severity)


def _entry(
    group: Sequence[Finding], errata: Sequence[Verification], source: Source | None, rates: dict[str, Rate]
) -> Entry:
    # By number, not by place, so that moving rules about leaves the same finding in front.
    findings = sorted(group, key=lambda finding: (_gravity(finding), finding.number))
    cited = {citation.name: citation for finding in findings for citation in finding.citations}
    numbers = {finding.number for finding in findings}
    return Entry(
        number=findings[0].number,
        band=band(findings[0]),
        title=title(findings[0]),
        cards=tuple(dict.fromkeys(card for finding in findings for card in finding.cards)),
        rules=tuple(_quoted(citation, source) for citation in cited.values()),
        findings=tuple(findings),
        errata=tuple(e.name for e in errata if any(numbers & set(mend.findings) for mend in e.mends)),
        met=max((rates[number] for number in numbers & rates.keys()), key=lambda x: x.count, default=None),
    )


def _quoted(citation: Citation, source: Source | None) -> Quoted:
    if source is None or not citation.source_lines:
        return Quoted(citation, lines=written(citation.source_lines))
    book, coverage = source
    place = coverage.place(citation.source_lines)
    lines, pages = written(place or citation.source_lines), cited_pages(book.pages(place))
    quote = book.quote(place)
    if quote[1:] and quote[0].strip() == citation.card:  # the heading stands above it already
        quote = quote[1:]
    return Quoted(citation, quote, lines, stale=not place, pages=pages)
