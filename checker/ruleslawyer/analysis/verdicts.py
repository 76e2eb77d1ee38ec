"""What the engines report about checks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ruleslawyer.analysis.cases import named_rows
from ruleslawyer.analysis.findings import rough_finding
from ruleslawyer.bench import Bench
from ruleslawyer.execute.trace import Lead, Trace
from ruleslawyer.explain import reasons
from ruleslawyer.model.parts import UNWINNABLE, Check
from ruleslawyer.model.types import Value
from ruleslawyer.parameters.choices import Cube
from ruleslawyer.results import Finding
from ruleslawyer.symbolic.terms import Term
from ruleslawyer.witness.validate import confirmed


@dataclass(frozen=True)
class Found:
    """A finding or a suspicion. One that `is_rough` has been replayed, but not yet made small."""

    check: Check
    finding: Finding
    lead: Lead | None = None
    is_rough: bool = False
    lost: tuple[Cube, ...] = ()  # for `unwinnable`, the settings in which players who cooperate have no win


@dataclass(frozen=True)
class Fired:
    """A play in which the rule or action took effect has been replayed."""

    check: Check
    lead: Lead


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
    """What helps later jobs: traces to wins and to deep situations, and proved facts."""

    wins: tuple[Trace, ...] = ()
    visits: tuple[tuple[int, Trace], ...] = ()  # each with the place of its hint among the game's
    facts: tuple[Term, ...] = ()
    reached: tuple[Trace, ...] = ()  # to wherever else a search has got
    is_bounded: bool = False  # it is proved that no play goes on for ever

    def __add__(self, more: "Learnt") -> "Learnt":
        facts = tuple(dict.fromkeys(self.facts + more.facts))
        reached, is_bounded = self.reached + more.reached, self.is_bounded or more.is_bounded
        return Learnt(self.wins + more.wins, self.visits + more.visits, facts, reached, is_bounded)

    @property
    def traces(self) -> list[Trace]:
        return [*self.wins, *(trace for _, trace in self.visits), *self.reached]


@dataclass(frozen=True)
class Stored:
    """The answers of Z3 that a job has used, for the cache."""

    answers: dict[str, Any]


def verdicts_on(bench: Bench, check: Check, lead: Lead, work: float = 40_000) -> Iterator[Found | Fired]:
    """Nothing, unless the lead is borne out when replayed."""
    if not (shown := confirmed(bench, check, lead, work)):
        return
    if check.kind != "dead":
        lead = Lead(lead.line, shown.last, lead.other)
        yield Found(shown.check, rough_finding(bench, lead, shown), lead, is_rough=True)
    elif lead.is_play:
        yield Fired(check, lead)


def without_wins(bench: Bench, lost: Mapping[Value, Sequence[Cube]], reason: str) -> Found:
    """`lost` are settings: by seat, or under none for players who cooperate."""
    rows = {seat: named_rows(bench.setups, cubes) for seat, cubes in lost.items()}
    return Found(UNWINNABLE, reasons.unwinnable(bench.game, rows, reason), lost=tuple(lost.get(None, ())))
