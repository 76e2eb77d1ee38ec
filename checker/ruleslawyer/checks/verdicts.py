"""What the engines report about checks, and the ledger that gathers it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ruleslawyer.bench import Bench
from ruleslawyer.checks.findings import CONFIRMING_WORK, confirmed, finding
from ruleslawyer.execute.trace import Lead, Trace
from ruleslawyer.explain import citations
from ruleslawyer.model.game import Game
from ruleslawyer.model.parts import Check
from ruleslawyer.results import NOTES, Checked, Finding
from ruleslawyer.symbolic.terms import Term

SOFTLOCK, UNWINNABLE = Check("softlock"), Check("unwinnable")
_MOST_SAMPLES = 600
_STOPS_PLAY = ("contradiction", "gap", "range", "loop")
_GRAVEST_FIRST = ("high", "medium", "low")
_MAY_HIDE = "A fault stops some plays. It may hide later faults, and make rules or a win look impossible."


@dataclass(frozen=True)
class Found:
    """A finding or a suspicion. A contradiction's check names its rules, and a soft-lock's its action."""

    check: Check
    finding: Finding


@dataclass(frozen=True)
class Fired:
    """A play in which the rule or action took effect has been run."""

    check: Check


@dataclass(frozen=True)
class Never:
    """No play leaves the mark, other than as already found."""

    check: Check
    reason: str


@dataclass(frozen=True)
class Tried:
    """How far one engine got; with no check, on all of them."""

    check: Check | None
    engine: str
    reason: str


Verdict = Found | Fired | Never | Tried


@dataclass(frozen=True)
class Learnt:
    """What helps later jobs: lines to wins and to hinted situations, sample positions, and proved facts."""

    wins: tuple[Trace, ...] = ()
    visits: tuple[Trace, ...] = ()
    reached: tuple[int, ...] = ()  # the numbers of the `hint visit` lines among those
    samples: tuple[dict[Term, int], ...] = ()
    facts: tuple[Term, ...] = ()

    def __add__(self, more: "Learnt") -> "Learnt":
        facts = tuple(dict.fromkeys(self.facts + more.facts))
        samples = (self.samples + more.samples)[-_MOST_SAMPLES:]
        visits, reached = self.visits + more.visits, self.reached + more.reached
        return Learnt(self.wins + more.wins, visits, reached, samples, facts)


def listed_as(mark: Check) -> Check:
    """The check that a mark belongs to."""
    return (
        SOFTLOCK
        if mark.kind == "softlock"
        else mark._replace(others=())
        if mark.kind == "contradiction"
        else mark
    )


def verdicts_on(
    bench: Bench, check: Check, lead: Lead, work: float = CONFIRMING_WORK
) -> Iterator[Found | Fired]:
    """Nothing, unless the lead is borne out when replayed."""
    if shown := confirmed(bench, check, lead, work):
        if check.kind != "dead":
            yield Found(shown.check, finding(bench, lead, shown))
        elif lead.is_play:
            yield Fired(check)


@dataclass
class Ledger:
    game: Game
    checks: list[Check]
    found: dict[Check, Finding] = field(default_factory=dict)
    suspected: dict[Check, Finding] = field(default_factory=dict)
    fired: set[Check] = field(default_factory=set)
    never: dict[Check, str] = field(default_factory=dict)
    tried: dict[Check | None, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))

    def record(self, verdict: Verdict) -> None:
        match verdict:
            case Found(check, Finding(evidence="position") as suspicion):
                self.suspected[listed_as(check)] = suspicion
            case Found(check, new):
                self.found[check] = min(
                    self.found.get(check, new), new, key=lambda f: len(f.line.steps) if f.line else 0
                )
                self.suspected.pop(listed_as(check), None)
            case Fired(check):
                self.fired.add(check)
            case Never(check, reason):
                self.never.setdefault(check, reason)
            case Tried(check, engine, reason):
                self.tried[check][engine] = reason

    def is_open(self, check: Check) -> bool:
        """A contradiction or a soft-lock stays open when one is found: there may be others."""
        endless = check.kind == "unbounded" and check._replace(kind="loop") in self.found
        return not (check in self.found or check in self.fired or check in self.never or endless)

    @property
    def open(self) -> list[Check]:
        return [check for check in self.checks if self.is_open(check)]

    def known(self, check: Check) -> list[Check]:
        return [mark for mark in self.found if listed_as(mark) == check]

    @property
    def notes(self) -> tuple[str, ...]:
        return (_MAY_HIDE,) * any(mark.kind in _STOPS_PLAY for mark in self.found)

    def findings(self) -> tuple[Finding, ...]:
        found = {
            m: f
            for m, f in self.found.items()
            if m.kind != "unbounded" or m._replace(kind="loop") not in self.found
        }
        for check in self.checks:
            if check.kind == "dead" and check in self.never and check not in self.fired:
                bare = citations.bare_finding(self.game, check, "proved")
                message = f"It takes effect in no play. {self.never[check]}"
                found[check] = replace(
                    bare, title=f"When does `{bare.rules[0]}` ever apply?", message=message
                )
            elif check in self.suspected and self.is_open(check):
                found[check] = replace(self.suspected[check], notes=(self._how_far(check),))
        for mark in (mark for mark in found if mark.kind in ("dead", "softlock", "unwinnable")):
            found[mark] = replace(found[mark], notes=found[mark].notes + self.notes)
        ordered = (found[mark] for mark in sorted(found, key=lambda mark: (mark.site, mark)))
        return tuple(
            sorted(
                ordered,
                key=lambda f: (f.evidence == "position", f.kind in NOTES, _GRAVEST_FIRST.index(f.severity)),
            )
        )

    def cleared(self) -> tuple[Checked, ...]:
        reasons = {
            check: reason
            for check, reason in self.never.items()
            if check.kind != "dead" and not self.known(check)
        }
        reasons |= dict.fromkeys(self.fired, "It takes effect in a play that was run.")
        return tuple(
            citations.checked(self.game, check, reasons[check]) for check in self.checks if check in reasons
        )

    def undecided(self) -> tuple[Checked, ...]:
        unsettled = (check for check in self.open if check not in self.suspected)
        return tuple(citations.checked(self.game, check, self._how_far(check)) for check in unsettled)

    def _how_far(self, check: Check) -> str:
        further = ["Whether there are others like the one found is not settled."] * bool(self.known(check))
        tried = self.tried[None] | self.tried[check]
        if check in (SOFTLOCK, UNWINNABLE):
            tried.pop("playtest", None)
        return " ".join([*further, *tried.values()]) or "The run ended before it."
