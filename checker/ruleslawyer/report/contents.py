"""What a report says: plain data, the same for every format."""

from dataclasses import asdict, dataclass, field
from typing import Any

from ruleslawyer.results import Answer, Citation, Finding, Result
from ruleslawyer.rulebook.coverage import Passage
from ruleslawyer.rulebook.links import SourceLink
from ruleslawyer.simulation.figures import Rate, Simulation

BANDS = WINNER, STALL, NOTE, SUSPICION = "winner", "stall", "note", "suspicion"  # gravest first
VERDICTS = FAILED, UNDECIDED, VERIFIED, UNNEEDED = (
    "failed",
    "undecided",
    "verified",
    "unneeded",
)  # worst first


@dataclass(frozen=True)
class Quoted:
    """A cited rule beside the rulebook's words. `stale`: the text has changed since it was linked."""

    citation: Citation
    quote: tuple[str, ...] = ()
    lines: str = ""
    stale: bool = False
    pages: str = ""  # as in `page 3` or `pages 3–4`, if the rulebook has pages


@dataclass(frozen=True)
class Entry:
    """The findings with one cause. The first lends its number and title."""

    number: str
    band: str
    title: str
    cards: tuple[str, ...]
    rules: tuple[Quoted, ...]
    findings: tuple[Finding, ...]
    errata: tuple[str, ...]
    met: Rate | None = None  # the simulated plays that met the commonest of its findings, if any did


@dataclass(frozen=True)
class Mend:
    """What an erratum does to one fault. `findings` are the fault's numbers without the erratum."""

    fault: str
    findings: tuple[str, ...]
    verdict: str
    reason: str


@dataclass(frozen=True)
class Winnable:
    """`answer` is yes, no or unknown. With seats, it says whether each of them can win."""

    answer: str
    reason: str
    has_seats: bool = False


@dataclass(frozen=True)
class Aftermath:
    """What else an erratum does. Of the `checks` that it can affect, `unsettled` stayed undecided."""

    new: tuple[Finding, ...]
    checks: int
    unsettled: int
    winnable: Winnable | None  # none in a game that has no way to win
    note: str = ""
    only_narrows: bool = False  # it rules out settings and no more, so it can bring no fault


@dataclass(frozen=True)
class Verification:
    """`together` is the verdict with every erratum applied. A broken erratum has no `aftermath`."""

    name: str
    wording: str
    verdict: str
    mends: tuple[Mend, ...]
    aftermath: Aftermath | None = None
    together: str = UNDECIDED


@dataclass(frozen=True)
class Amended:
    """The check with every erratum applied. With a `problem`, there was none."""

    new: tuple[Entry, ...] = ()
    remaining: tuple[str, ...] = ()  # numbers of findings
    cleared: int = 0
    undecided: int = 0
    winnable: Winnable | None = None
    same_boards: bool = True
    note: str = ""
    problem: str = ""


@dataclass(frozen=True)
class Covered:
    """Lines of the rulebook by status. Only the passages that nothing accounts for are quoted."""

    source: str
    counts: dict[str, int]
    unaccounted: tuple[Passage, ...]
    stale: tuple[SourceLink, ...]


@dataclass(frozen=True)
class Report:
    result: Result
    entries: tuple[Entry, ...]
    winnable: Winnable | None
    errata: tuple[Verification, ...] = ()
    amended: Amended | None = None
    odds: tuple[Answer, ...] = ()
    coverage: Covered | None = None
    notices: tuple[str, ...] = ()
    simulation: Simulation | None = None
    inputs: tuple[str, ...] = field(default=(), repr=False)  # every file that was read

    def to_json(self) -> dict[str, Any]:
        """All that `check --json` prints, and more. Entries name their findings by number."""
        more = asdict(self)
        for entry in more["entries"]:
            entry["findings"] = [finding["number"] for finding in entry["findings"]]
        more["verifications"] = more.pop("errata")
        del more["result"], more["inputs"]
        return self.result.to_json() | more
